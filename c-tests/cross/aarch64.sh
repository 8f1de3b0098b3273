#!/usr/bin/env bash
# Cross-builds and installs everything for aarch64, and runs the C tests under qemu.
. c-tests/cross/helpers.sh
enter aarch64
. c-tests/harness.sh

export PROFILE=dev CFLAGS=-O0 CXXFLAGS=-O0
tree=$CARGO_TARGET_DIR/make/$CARGO_BUILD_TARGET/dev
prefix=$work/prefix

installs() {
    make install PREFIX="$prefix"
    local machines
    machines=$(find "$prefix" -type f -exec readelf --file-header {} + 2>/dev/null | grep Machine: | sort -u | xargs) || true
    expect "$machines" 'Machine: AArch64'
    [[ -f $prefix/lib/libcutil_aarch64.a ]]
}

# Any one of the usual variables names the platform.
named_by() {
    expect_part "$(env -u CARGO_BUILD_TARGET make "$1" --dry-run install)" "OUT='${tree#"$PWD"/}'"
}

links_by_pkg_config() {
    need pkg-config
    local flags
    read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs cudrv-cutil)"
    aarch64-linux-gnu-gcc -o "$work/shared" c-tests/install/own_definitions.c "${flags[@]}"
    aarch64-linux-gnu-gcc -o "$work/static" c-tests/install/core.c -l:libcudrv.a "${flags[@]}"
    LD_LIBRARY_PATH=$tree/mock qemu-aarch64 "$work/shared"
    LD_LIBRARY_PATH=$tree/mock qemu-aarch64 "$work/static"
}

builds_with_cmake() {
    need cmake
    unset CARGO_BUILD_TARGET
    cmake -S c-tests/install -B "$work/cmake" -DROUTE=subdirectory -DCUDRV_PROFILE=dev -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
    cmake --build "$work/cmake" --target core_static legacy
    qemu-aarch64 "$work/cmake/core_static"
    LD_LIBRARY_PATH=$tree/mock qemu-aarch64 "$work/cmake/legacy"
}

cudrv() { LD_LIBRARY_PATH=$tree/mock qemu-aarch64 "$prefix/bin/cudrv" "$@"; }

# The kernels are the same for every host, so those of the native build serve.
mkdir -p "$tree"
ln -sfn "$CUDRV_OUT/kernels" "$tree/kernels"

check 'aarch64: make install' installs
relay test-c DATA= RUN_OPTIONS=--verbose
check 'aarch64: CC names the platform' named_by CC=aarch64-linux-gnu-gcc
check 'aarch64: CROSS_COMPILE names the platform' named_by CROSS_COMPILE=aarch64-linux-gnu-
check 'aarch64: programs link by pkg-config' links_by_pkg_config
check 'aarch64: CMake cross-builds from source' builds_with_cmake
check_command aarch64
