#!/usr/bin/env bash
# What `make dist` wrote in $DIST is fit to publish, and works on glibc 2.28. So do pip's and cargo's
# builds from git.
. c-tests/release/installed.sh

dist=$(realpath "${DIST:-dist}")
tools=$(scripts/toolkit wheel-tools)/bin
host=$(uname -m)
wheel() { echo "$dist/cudrv-$version-py3-none-manylinux_2_28_$1.whl"; }
archive() { echo "$dist/cudrv-$version-$1-linux.tar.gz"; }

unpacks() {
    mkdir -p "$work/$1/archive"
    tar -xf "$(archive "$1")" -C "$work/$1/archive" --strip-components=1
    "$python" -m pip install --quiet --no-index --platform "manylinux_2_28_$1" --only-binary :all: \
        --target "$work/$1/wheel" "$(wheel "$1")"
}

is_fit_to_publish() {
    (($(stat -c %s "$(wheel "$1")") < 10000000 && $(stat -c %s "$(archive "$1")") < 10000000))
    "$tools/twine" check --strict "$(wheel "$1")"
    expect "$(grep -rliE 'copyright.*nvidia' "$work/$1" || true; find "$work/$1" -name toolkit)" ''
    expect "$(grep -rlF --exclude=direct_url.json -e "$checkout" -e "$(realpath "$nvcc_root/..")" \
        -e "${CARGO_HOME:-$HOME/.cargo}" -e "$(rustc --print sysroot)" "$work/$1" || true)" ''
    local versions
    versions=$(find "$work/$1" -type f -exec readelf --version-info {} + 2>/dev/null | grep -o 'GLIBC_2[0-9.]*') || true
    expect_part "$versions" GLIBC_2.
    expect "$(sort -V <<<"$versions"$'\nGLIBC_2.28' | tail -1)" GLIBC_2.28
    expect "$(readelf --syms --wide "$work/$1/archive/lib/libcudrv.so" | grep -c cudrv_sys3run || true)" 0
    # auditwheel has left it as it was linked.
    cmp "$work/$1"/{archive,wheel/cudrv}/lib/cudrv/run/"libcudrv-run.so.$version"
}

carries_licences() {
    local tree crate crates
    crates=$(cargo tree --locked --target "$1-unknown-linux-gnu" --package cudrv-archive --features command \
        --edges normal,no-proc-macro --prefix none | awk '$1 !~ /^cudrv/ { print $1 }' | sort -u)
    expect_part "$crates" ruzstd
    for tree in "$work/$1"/{archive,wheel/cudrv}/share/doc/cudrv/third-party; do
        grep -q 'Rust Standard Library' "$tree/rust-standard-library.html"
        for crate in $crates; do
            expect_part "$crate: $(sed -n "/^- package_name: $crate\$/,/^- /p" "$tree/rust-crates.yaml" | sed '$d')" Permission
        done
    done
}

# qemu gives a program the old loader and libraries as its root, on either architecture.
works_on_glibc_2_28() {
    need "qemu-$1" "$1-linux-gnu-gcc"
    local tree=$work/$1/wheel sysroot old cc
    sysroot=$(scripts/toolkit "glibc-$1")/sysroot
    old=("qemu-$1" -L "$sysroot")
    read -ra cc <<<"$(scripts/dist --print-compiler "$1")"
    cd "$(mktemp -d "$work/old.XXXXXX")"
    cc+=(-isystem "$nvcc_root/include" -I"$tree/cudrv/include"{,/cutil} -L"$tree/cudrv/lib"{,/cudrv})
    "${cc[@]}" -shared -fPIC -Wl,-Bsymbolic -o libcuda.so.1 "$checkout"/c-tests/mock-driver/*.c -lpthread -ldl
    "${cc[@]}" -o mistake "$checkout/c-tests/release/mistake.c" -lcuda
    "${cc[@]}" -o shared "$sources/own_definitions.c" -lcudrv-cutil -lcudrv -lcuda
    "${cc[@]}" -o static "$sources/core.c" -lcutil_"$1" -lpthread -ldl -lm
    export LD_LIBRARY_PATH=$PWD:$tree/cudrv/lib
    "${old[@]}" ./shared
    "${old[@]}" ./static
    expect_part "$("${old[@]}" "$tree/bin/cudrv" doctor)" sm_90
    local report
    report=$("${old[@]}" "$tree/bin/cudrv" run -- "${old[@]}" ./mistake 2>&1) || true
    expect_part "$report" 'glibc 2.28'
    expect_part "$report" CUDA_ERROR_INVALID_CONTEXT
}

archive_subcommands() {
    become_user "$1"
    ln -s "$nvcc_root/bin/nvcc" "$1/bin"
    subcommands_work "$1" nvcc-13.0
}

# `run` fails, and the command in its message mends that.
follows_advice_of_cargo_install() {
    local advice
    cargo install --locked --debug --root "$1" --features cli --git "file://$checkout" cudrv-sys
    cd "$work"
    advice=$({ "$1/bin/cudrv" run -- true 2>&1 || true; } | grep -oP 'make install -C [^`]*')
    PROFILE=dev sh -c "$advice"
}

for arch in ${DIST_ARCHS:-x86_64 aarch64}; do
    check "$arch: the wheel and the archive unpack" unpacks "$arch"
    check "$arch: they are small, for glibc 2.28, and hold nothing of NVIDIA's or this machine's" is_fit_to_publish "$arch"
    check "$arch: they have the licence of each crate that is linked in" carries_licences "$arch"
    check "$arch: the command and the libraries work on glibc 2.28" works_on_glibc_2_28 "$arch"
done

check 'the wheel installs' pip_installs "$work/env" --no-index "$(wheel "$host")"
check_environment 'the wheel' "$work/env"

tree=$work/$host/archive
check 'the archive: programs link by pkg-config' links_by_pkg_config "$tree" --define-variable=cuda_root="$nvcc_root"
check 'the archive: programs link by CMake' links_by_cmake "$tree" -DCUDAToolkit_ROOT="$nvcc_root"
check 'the archive: port builds an old project' ports "$tree" CUDA_PATH="$nvcc_root"
check 'the archive: each subcommand works' archive_subcommands "$tree"

# These builds share their dependencies. make runs in another checkout here, so it must not write in our tree.
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/dist/from-git")
export CARGO_TARGET_DIR SKBUILD_CMAKE_DEFINE=CUDRV_PROFILE=dev
check 'pip install git+URL, of the last commit' pip_installs "$work/from-git" "git+file://$checkout"
check_environment 'pip install git+URL' "$work/from-git"
check 'cargo install, and then its advice' follows_advice_of_cargo_install "$work/cargo"
check 'cargo install: programs link by pkg-config, and run explains one' links_by_pkg_config "$work/cargo"
check 'cargo install: port builds an old project' ports "$work/cargo"
check 'cargo publish --dry-run' cargo publish --dry-run --locked --allow-dirty --registry crates-io
