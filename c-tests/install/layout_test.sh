#!/usr/bin/env bash
# What make install puts where, what the libraries show to the outside, and make uninstall.
. c-tests/install/helpers.sh

shared=$prefix/lib/libcudrv.so
shared_cutil=$prefix/lib/libcudrv-cutil.so

exports() { nm --dynamic --defined-only --portability "$1" | cut -d' ' -f1 | sort; }
globals() { nm --extern-only --defined-only --portability "$1" | awk 'NF > 1 { print $1 }' | sort; }

has_sonames() {
    expect "$(dynamic SONAME "$shared") $(dynamic SONAME "$shared_cutil")" 'libcudrv.so.0 libcudrv-cutil.so.0'
    [[ $shared.0 -ef $shared && $shared_cutil.0 -ef $shared_cutil ]]
}

exports_only_its_own_names() {
    expect "$(exports "$shared" | cut -c1-6 | uniq)" cudrv_
    expect "$(exports "$shared_cutil" | cut -c1-3 | uniq | xargs)" 'cut shr'
    expect "$(globals "${shared%.so}.a")" "$(exports "$shared")"
    expect "$(globals "${shared_cutil%.so}.a")" "$(exports "$shared_cutil")"
}

needs_only_the_c_libraries() {
    expect "$(dynamic NEEDED "$1" | sed -E '/^(lib(c|m|dl|pthread|gcc_s)\.so|ld-linux)/d')" ''
    expect "$(dynamic 'R.*PATH' "$1")" ''
}

is_small() {
    [[ $PROFILE == release ]] || skip 'the limit is for the release profile'
    strip -o "$work/stripped.so" "$shared"
    stat -c '%s bytes' "$work/stripped.so"
    (($(stat -c %s "$work/stripped.so") <= 1500000))
}

command_runs() { expect_part "$("$prefix/bin/cudrv" explain 700)" CUDA_ERROR_ILLEGAL_ADDRESS; }

stub_is_for_linking_only() {
    expect "$(dynamic SONAME "$prefix/lib/cudrv/libcuda.so")" libcuda.so.1
    expect "$(find "$prefix" -name 'libcuda.so.*')" ''
}

# The C compiler says which symbols cuda.h stands for, in each of its modes.
stub_has_every_function() {
    local mode declared
    for mode in '' -DCUDA_API_PER_THREAD_DEFAULT_STREAM -D__CUDA_API_VERSION_INTERNAL; do
        declared=$(cc -E -P $mode "$CUDA_INCLUDE/cuda.h" | grep -oP '\bcu[A-Z]\w*(?= *\()' | sort -u)
        expect_part "$declared" cuInit
        expect "$(comm -23 - <(exports "$prefix/lib/cudrv/libcuda.so") <<<"$declared")" ''
    done
}

stages_in_destdir() {
    local stage="$work/a stage" libdir=/usr/lib/some-triplet
    umask 077
    DATADIR=/data make_without_cargo install DESTDIR="$stage" PREFIX=/usr LIBDIR=$libdir
    expect "$(ls "$stage")" usr
    [[ -f $stage$libdir/libcudrv.so && -f $stage/usr/include/cudrv.h && -x $stage/usr/bin/cudrv ]]
    expect "$(grep -rlF "$stage" "$stage"; find "$stage" -lname '/*' -o -mindepth 1 ! -perm -o+r)" ''
    expect "$(grep -rIE '@[A-Z_]+@' "$stage$libdir" || true)" ''
    expect_no_part "$(<"$stage$libdir/pkgconfig/cudrv.pc")" -rpath
}

# With --link-mode symlink, uv runs the command from a wheel that is only unpacked.
finds_its_files_in_an_unpacked_wheel() {
    mkdir -p "$work/wheel/cudrv.data/scripts"
    cp "$prefix/bin/cudrv" "$work/wheel/cudrv.data/scripts"
    ln -s "$prefix" "$work/wheel/cudrv"
    expect "$("$work/wheel/cudrv.data/scripts/cudrv" prefix)" "$work/wheel/cudrv"
}

uninstalls_its_own_files_only() {
    touch "$prefix/include/cutil/mine.h"
    make_without_cargo uninstall PREFIX="$prefix"
    expect "$(find "$prefix" ! -type d -printf '%P\n' -o -name 'cudrv*' -print)" include/cutil/mine.h
}

check 'a second make does nothing' make_without_cargo --question all
check 'the shared libraries have SONAMEs' has_sonames
check 'the libraries export only their own names' exports_only_its_own_names
check 'libcudrv needs only the C libraries' needs_only_the_c_libraries "$shared"
check 'libcudrv-cutil needs only the C libraries' needs_only_the_c_libraries "$shared_cutil"
check 'libcudrv.so is at most 1.5 MB stripped' is_small
check 'the installed command runs' command_runs
check 'the command finds its files in an unpacked wheel' finds_its_files_in_an_unpacked_wheel
check 'the loader cannot find the libcuda stub' stub_is_for_linking_only
check 'the libcuda stub has every function of cuda.h' stub_has_every_function
check 'DESTDIR stages a system install' stages_in_destdir
check 'make install over an earlier one' make_without_cargo install PREFIX="$prefix"
check 'make uninstall removes its own files only' uninstalls_its_own_files_only
