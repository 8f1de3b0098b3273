#!/usr/bin/env bash
# Small outside projects, built against the installed tree and run.
. c-tests/install/helpers.sh

c_shared() {
    start_project cudrv
    cc -std=c99 "${warnings[@]}" "$sources/core.c" "${flags[@]}"
    expect_part "$(dynamic NEEDED a.out)" libcudrv.so.0
    expect_no_part "$(dynamic NEEDED a.out)" libcuda
    ./a.out
}

c_static() {
    start_project --static cudrv
    cc -std=c99 "${warnings[@]}" "$sources/core.c" -l:libcudrv.a -Wl,--as-needed "${flags[@]}"
    expect_no_part "$(dynamic NEEDED a.out)" libcudrv
    ./a.out
}

c_with_the_driver() {
    start_project cudrv
    echo '#include <cudrv.h>
        int main(void) { int version; return cuDriverGetVersion(&version) != CUDA_ERROR_STUB_LIBRARY; }' >driver.c
    cc driver.c "${flags[@]}" -lcuda
    expect_part "$(dynamic NEEDED a.out)" libcuda.so.1
    expect "$(dynamic 'R.*PATH' a.out)" "$prefix/lib"
    run_with_some_libcuda ./a.out
}

own_cuda_h_comes_first() {
    start_project "$1"
    mkdir mine
    printf '#define MY_CUDA_H\n#include_next <cuda.h>\n' >mine/cuda.h
    printf '#include <cudrv.h>\n#ifndef MY_CUDA_H\n#error the toolkit came first\n#endif\n' >own.c
    cc -Imine "${flags[@]}" -c own.c
    cc "${flags[@]}" -Imine -c own.c
}

prefix_with_a_space() {
    local name output PKG_CONFIG_PATH="$work/R&D tools/lib/pkgconfig"
    for name in 'my tools' 'R&D' josé; do
        output=$(make_without_cargo install PREFIX="$work/$name" 2>&1) && return 1
        expect_part "$output" CHECK_PATHS=no
        [[ ! -e $work/$name ]]
    done
    make_without_cargo install PREFIX="$work/R&D tools" CHECK_PATHS=no
    start_project cudrv
    cc "$sources/core.c" "${flags[@]}"
    ./a.out
}

survives_dlclose() {
    start_project cudrv
    cc "$sources/unload.c" -pthread -ldl
    ./a.out "$prefix/lib/libcudrv.so.0"
}

# From a moved tree: the package finds its files by its own place.
cmake_package() {
    need cmake
    make_without_cargo install DESTDIR="$work/moved tree" PREFIX=/nowhere
    cmake_project "$work/cmake" -DCMAKE_PREFIX_PATH="$work/moved tree/nowhere"
}

cmake_pkg_config() {
    need cmake
    start_project cudrv-cutil
    cmake_lists 'find_package(PkgConfig)' 'pkg_check_modules(CUTIL REQUIRED IMPORTED_TARGET cudrv-cutil)' \
        "add_executable(it $sources/own_definitions.c)" 'target_link_libraries(it PkgConfig::CUTIL)'
    cmake -B build
    cmake --build build
    run_with_some_libcuda build/it
}

# The SDK's samples say #include <their_kernel.cu>.
finds_headers_in_the_working_directory() {
    start_project cudrv-cutil
    mkdir src
    echo 'int from_here;' >beside.h
    echo '#include <beside.h>' >src/main.cu
    expect_part "$(cc -E -xc src/main.cu "${flags[@]}")" from_here
    expect_part "$("$NVCC" -E src/main.cu "${flags[@]}")" from_here
}

# Each copy of a static library is private to the program or plug-in that links it.
plug_in_exports_nothing_of_ours() {
    start_project cudrv-cutil
    cc -shared -fPIC -Dmain=core -o libcore.so "$sources/core.c" -l:libcudrv.a "${flags[@]}"
    c++ -shared -fPIC -Dmain=legacy -o libold.so "$sources/legacy.cpp" -l:libcudrv-cutil.a -l:libcudrv.a "${flags[@]}"
    expect "$(nm --dynamic libcore.so libold.so | grep -E ' (cudrv_|cut[A-Z]|shr[A-Z])' || true)" ''
    cc -shared -fPIC -Dmain=shared -o libshared.so "$sources/core.c" "${flags[@]}"
    echo '#include <cudrv.h>
        int core(void), shared(void);
        int main(void) { return core() || shared() || cudrv_failure_count || !cudrv_version(); }' >main.c
    cc main.c -L. -lcore -lshared -l:libcudrv.a -Wl,-rpath,"$PWD" "${flags[@]}"
    run_with_some_libcuda ./a.out
}

cutil_with_gxx() {
    start_project cudrv-cutil
    c++ "${warnings[@]}" "$sources/legacy.cpp" "${flags[@]}"
    expect "$(dynamic 'R.*PATH' a.out)" "$prefix/lib"
    run_with_some_libcuda ./a.out
}

runtime_with_gxx() {
    start_project cudrv-cutil
    [[ ${flags[*]} == *-lcudart* ]] || skip 'the toolkit has no static runtime'
    c++ -xc++ "$sources/runtime.cu" "${flags[@]}"
    run_with_some_libcuda ./a.out
}

cutil_with_nvcc() {
    start_project cudrv-cutil
    "$1" -arch=sm_75 "$sources/runtime.cu" "${flags[@]}"
    run_with_some_libcuda ./a.out
}

cutil_with_another_nvcc() {
    local other
    other=$(scripts/toolkit nvcc-12.9) || { (($? == 3)) && skip 'micromamba is not installed'; }
    cutil_with_nvcc "$other/bin/nvcc"
}

# As an SDK Makefile does it: -L and the old names, and no run-time path.
old_link_names() {
    local arch names
    arch=$(uname -m)
    start_project cudrv-cutil
    c++ -c "$sources/legacy.cpp" "${flags[@]}"
    for names in cutil cutilD "cutil_$arch" "cutil_${arch}D" "shrutil_$arch" "shrutil_${arch}D -lcutil_$arch"; do
        # shellcheck disable=SC2086 # the last is two options
        c++ legacy.o -L"$prefix/lib" -l$names -L"$prefix/lib/cudrv" -lcuda -lpthread -ldl
        run_with_some_libcuda ./a.out
    done
}

own_definitions_win() {
    start_project cudrv-cutil
    cc -std=c99 "${warnings[@]}" "$sources/own_definitions.c" "$@" "${flags[@]}"
    run_with_some_libcuda ./a.out
}

# Whichever export a program defines, a static link takes it, and the library's other functions do not.
every_export_gives_way() {
    local archive=$prefix/lib/libcudrv-cutil.a
    cd "$work"
    nm --extern-only --defined-only --portability "$archive" | awk 'NF > 1 { print $1 }' >names
    { sed 's/.*/void &(void) {}/' names && echo 'int main(void) { return 0; }'; } >all.c
    cc all.c -Wl,--whole-archive "$archive" -Wl,--no-whole-archive -lpthread -ldl -lm
    expect "$(readelf --relocs --wide "$archive" | awk '{ print $5 }' | grep -xFf names || true)" ''
}

static_beside_other_rust() {
    start_project cudrv-cutil
    rustc --edition 2021 --crate-type staticlib "$sources/neighbour.rs"
    c++ -DWITH_NEIGHBOUR "$sources/legacy.cpp" libneighbour.a -l:libcudrv-cutil.a -l:libcudrv.a -Wl,--as-needed "${flags[@]}"
    expect_no_part "$(dynamic NEEDED a.out)" libcudrv
    run_with_some_libcuda ./a.out
}

check 'C through pkg-config, shared' c_shared
check 'C through pkg-config, static' c_static
check 'C that also calls the driver' c_with_the_driver
check "the user's cuda.h comes first, with cudrv" own_cuda_h_comes_first cudrv
check "the user's cuda.h comes first, with cudrv-cutil" own_cuda_h_comes_first cudrv-cutil
check 'a prefix with a space is refused, or works if asked for' prefix_with_a_space
check 'a thread ends after dlclose' survives_dlclose
check 'C++ through find_package' cmake_package
check "cutil through CMake's pkg_check_modules" cmake_pkg_config
check 'headers in the working directory are found' finds_headers_in_the_working_directory
check 'a plug-in does not export the static libraries' plug_in_exports_nothing_of_ours
check 'a cutil program with g++' cutil_with_gxx
check 'a runtime program with g++' runtime_with_gxx
check 'a cutil program with nvcc' cutil_with_nvcc "$NVCC"
check "another toolkit's nvcc keeps its own headers and runtime" cutil_with_another_nvcc
check 'the old link names' old_link_names
check "a program's own definitions win, shared" own_definitions_win
check "a program's own definitions win, static" own_definitions_win -l:libcudrv-cutil.a
check 'every cutil export gives way' every_export_gives_way
check 'both libraries link statically beside other Rust code' static_beside_other_rust
