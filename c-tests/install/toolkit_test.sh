#!/usr/bin/env bash
# An installed tree uses its user's toolkit, and outlives the one that it was built with.
# shellcheck disable=SC2016 # CMake expands the quoted texts
. c-tests/install/helpers.sh

old=$(scripts/toolkit headers-11.8) other=$(scripts/toolkit headers-12.4) pinned=$(scripts/toolkit nvcc-13.0)
unset CUDA_PATH CUDA_HOME CUDAToolkit_ROOT CONDA_PREFIX VIRTUAL_ENV

# install_with TOOLKIT PREFIX: as if make had chosen that toolkit.
install_with() {
    prefix=$2 PKG_CONFIG_PATH=$2/lib/pkgconfig
    make_without_cargo install PREFIX="$2" CUDA_ROOT="$1" CUDA_INCLUDE="$1/include" CUDA_LIB="$1/lib"
}

# Installs with a toolkit that was fetched or not, as $1 says, and then deletes the toolkit.
install_and_delete() {
    cp -al "$pinned/." "$work/doomed" 2>/dev/null || cp -a --remove-destination "$pinned/." "$work/doomed"
    [[ $1 == fetched ]] || rm "$work/doomed/.complete"
    install_with "$work/doomed" "$work/$1"
    rm -rf "$work/doomed"
}

# Prints the CUDA_VERSION that a CMake project sees. The arguments are for cmake.
version_in_cmake() {
    need cmake
    cd "$(mktemp -d "$work/project.XXXXXX")"
    cmake_lists 'find_package(cudrv REQUIRED)' "add_executable(it $sources/cuda_version.c)" \
        'target_link_libraries(it cudrv::cudrv)'
    cmake -B build -DCMAKE_PREFIX_PATH="$prefix" "$@" >&2
    # As when a build runs CMake again, in another shell.
    env -u CUDA_PATH cmake build >&2
    cmake --build build >&2
    build/it
}

cmake_takes_the_users_toolkit() {
    expect "$(CUDA_PATH=$old version_in_cmake)" 11080
    expect "$(CUDA_PATH=$old version_in_cmake -DCUDAToolkit_ROOT="$other")" 12040
}

meson_gets_cuda_h() {
    need meson cmake ninja
    start_project cudrv
    cat >meson.build <<END
project('it', 'c')
executable('it', '$sources/cuda_version.c', dependencies: dependency('cudrv', method: 'cmake', modules: 'cudrv::cudrv'))
END
    CUDA_PATH=$other meson setup --fatal-meson-warnings build -Dcmake_prefix_path="$prefix"
    ninja -C build
    expect "$(LD_LIBRARY_PATH=$prefix/lib build/it)" 12040
}

pkg_config_takes_another_toolkit() {
    start_project cudrv --define-variable=cuda_root="$other"
    cc "$sources/cuda_version.c" "${flags[@]}"
    expect "$(./a.out)" 12040
}

outlives_a_fetched_toolkit() {
    install_and_delete fetched
    expect "$(grep -rlF "$work/doomed" "$prefix/lib"/{pkgconfig,cmake,cudrv/*.so} || true)" ''
    start_project cudrv-cutil
    c++ -xc++ "$sources/runtime.cu" "${flags[@]}"
    run_with_some_libcuda ./a.out
    echo '__global__ void kernel() {}' >kernel.cu
    "$(pkg-config --variable=cuda_root cudrv)/bin/nvcc" -cubin -arch=sm_90 kernel.cu
    env -i HOME="$work" PATH=/usr/bin:/bin "$prefix/bin/cudrv" port -- nvcc -cubin -arch=sm_13 kernel.cu
    # An nvcc on PATH would come first.
    mv "$prefix" "$work/moved"
    command -v nvcc || expect "$(prefix=$work/moved version_in_cmake)" 13000
    make_without_cargo uninstall PREFIX="$work/moved"
    expect "$(find "$work/moved" ! -type d)" ''
}

outlives_an_installed_toolkit() {
    install_and_delete installed
    [[ ! -e $prefix/lib/cudrv/toolkit ]]
    start_project cudrv-cutil
    cc "$sources/cuda_version.c" "${flags[@]}" -I"$old/include"
    expect "$(run_with_some_libcuda ./a.out)" 11080
}

cmake_takes_the_newest_usual_toolkit() {
    local toolkits="$work/programs/NVIDIA GPU Computing Toolkit/CUDA" usual
    for usual in "$(command -v nvcc)" /usr/local/cuda* /opt/cuda; do
        [[ ! -e $usual ]] || skip "this machine has $usual"
    done
    mkdir -p "$toolkits"
    ln -s "$old" "$toolkits/v9.2"
    ln -s "$other" "$toolkits/v12.4"
    expect "$(prefix=$work/installed ProgramFiles=$work/programs version_in_cmake)" 12040
    mkdir -p "$work/venv/lib/python3.12/site-packages/nvidia"
    ln -s "$old" "$work/venv/lib/python3.12/site-packages/nvidia/cuda_runtime"
    expect "$(prefix=$work/installed VIRTUAL_ENV=$work/venv version_in_cmake)" 11080
}

check "CMake takes the user's toolkit" cmake_takes_the_users_toolkit
check "Meson's CMake method gets cuda.h" meson_gets_cuda_h
check 'pkg-config takes another toolkit' pkg_config_takes_another_toolkit
check 'the tree outlives a fetched toolkit' outlives_a_fetched_toolkit
check 'the tree outlives an installed toolkit' outlives_an_installed_toolkit
check 'CMake then takes the newest toolkit in the usual places, or the one from pip' cmake_takes_the_newest_usual_toolkit
