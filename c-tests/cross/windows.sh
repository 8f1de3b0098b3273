#!/usr/bin/env bash
# Builds and installs everything for Windows with CMake, and runs it under wine.
# clang in MSVC's mode builds the libraries and the project beside this file; MinGW builds the C tests.
. c-tests/cross/helpers.sh
enter windows
. c-tests/harness.sh

CUDAToolkit_ROOT=$(scripts/toolkit windows-13.0) || exit
export CUDAToolkit_ROOT
# As in the release profile. Unless the build turns it off, the two static libraries cannot link together.
export CARGO_PROFILE_DEV_LTO=true
tree=$CARGO_TARGET_DIR/windows
prefix=$tree/installed
configure() { cmake -GNinja -DCMAKE_BUILD_TYPE=Release -DCUDRV_PROFILE=dev --no-warn-unused-cli "$@"; }

installs() {
    need cmake ninja
    configure -S . -B "$tree/build"
    cmake --build "$tree/build"
    cmake --install "$tree/build" --prefix "$prefix"
    expect "$(cd "$prefix" && echo bin/* lib/*.lib)" "bin/cudrv-cutil.dll bin/cudrv.dll bin/cudrv.exe \
lib/cudrv-cutil.lib lib/cudrv-cutil_static.lib lib/cudrv.lib lib/cudrv_static.lib"
    diff -r include "$prefix/include"
}

names_in() { llvm-readobj "$1" "$2" | sed -n 's/^  Name: //p' | sort; }

exports_the_abi() {
    expect "$(names_in --coff-exports "$prefix/bin/$1.dll")" \
        "$(sed -nE "s/^symbol (\w+) in lib$1(,.*)?$/\1/p" packaging/abi.txt | sort)"
    expect_no_part "$(names_in --coff-imports "$prefix/bin/$1.dll")" nvcuda
}

# project BUILD_DIRECTORY OPTION...
project() {
    need cmake ninja
    local program
    configure -S c-tests/cross -B "$@"
    cmake --build "$1"
    cd "$1"
    for program in {core,paths,legacy}{,_static}; do
        [[ $program != *_static ]] || expect_no_part "$(names_in --coff-imports "$program.exe")" cudrv
        cp "$CUDRV_OUT/kernels/rgba.ptx" .
        wine "$program.exe"
    done
    for program in exits exits_static; do
        expect "$(wine "$program.exe" >stdout 2>stderr && echo 0 || echo $?)" 42
        grep -F 'cudrv_params_new(NULL): CUDA_ERROR_INVALID_VALUE' stderr
        grep 'at exit: .*NULL' stdout
    done
}

through_find_package() {
    local moved="$work/Program Files/cudrv é"
    mkdir -p "$moved"
    cp -r "$prefix"/{bin,include,lib} "$moved"
    WINEPATH=$moved/bin project "$work/package" -DCMAKE_PREFIX_PATH="$moved"
}

cudrv() { wine "$prefix/mock/cudrv.exe" "$@"; }

# Wine's services would hold the output of the first program open, and start again for each next one.
{ wineserver --persistent=60 && wineboot; } >/dev/null 2>&1
trap 'status=$?; wineserver --kill; (exit $status); finish' EXIT

check 'Windows: CMake builds and installs' installs
check 'Windows: cudrv.dll exports its ABI and no more' exports_the_abi cudrv
check 'Windows: cudrv-cutil.dll exports its ABI and no more' exports_the_abi cudrv-cutil
check 'Windows: programs through find_package' through_find_package
check 'Windows: programs through add_subdirectory' project "$work/subdirectory" -DROUTE=subdirectory

ln -sfn "$CUDRV_OUT/kernels" "$prefix/kernels"
WINEPATH=$prefix/bin CARGO_BUILD_TARGET='' relay --keep-going windows-checks WINDOWS_PREFIX="$prefix" \
    CUDA_CFLAGS="-isystem $CUDAToolkit_ROOT/include"
cp "$prefix/bin/cudrv.exe" "$prefix/mock"
check_command Windows
