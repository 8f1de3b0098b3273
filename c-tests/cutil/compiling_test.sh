#!/bin/bash
# The headers under each compiler, language, toolkit and order of the include path.
. c-tests/harness.sh

here=c-tests/cutil
ours=(-Iinclude/cutil -Iinclude)
strict=(-Wall -Wextra -Werror -Wno-deprecated-declarations)
libraries=(-L"$CUDRV_OUT/lib" -lcudrv-cutil -lpthread -lm)

host_names() {
    echo 'int main(void) { return 0; }' >"$work/main.c"
    cc -std=c99 -pedantic "${strict[@]}" -Iinclude/cutil $here/names.c "$work/main.c" "${libraries[@]}" -o "$work/names"
    cc -std=gnu89 "${strict[@]}" -Iinclude/cutil -fsyntax-only $here/names.c
    c++ -std=gnu++98 "${strict[@]}" -Iinclude/cutil -fsyntax-only -x c++ $here/names.c
    c++ -std=c++20 -pedantic "${strict[@]}" -Iinclude/cutil -fsyntax-only -x c++ $here/names.c
}

cuda_names() {
    c++ -std=c++11 -pedantic "${strict[@]}" "${ours[@]}" -isystem "$CUDA_INCLUDE" -fsyntax-only $here/cuda_names.cpp
    c++ -D_DEBUG -DCUDRV_CHECKED "${strict[@]}" "${ours[@]}" -isystem "$CUDA_INCLUDE" -fsyntax-only $here/cuda_names.cpp
}

# accepts COMPILER FLAGS...: compiles its input against the toolkit.
accepts() {
    "$@" "${ours[@]}" -I"$CUDA_INCLUDE" "${strict[@]}" -fsyntax-only -
}

old_dialects() {
    local program='#include <cutil_inline.h>
        int start(CUcontext *c) { cutilSafeCall(cudaThreadSynchronize()); return cuCtxCreate(c, 0, 0); }'
    accepts cc -std=gnu89 -x c <<<"$program"
    accepts c++ -std=gnu++98 -x c++ <<<"$program"
    accepts c++ -x c++ <<<$'extern "C" {\n'"$program"$'\n}'
}

toolkit_ahead_of_the_shims() {
    accepts c++ -I"$CUDA_INCLUDE" -x c++ <$here/cuda_names.cpp
    accepts c++ -I"$CUDA_INCLUDE" -x c++ <<<'#include <cutil.h>
        #include <cuda.h>
        void start() { CU_SAFE_CALL(cuInit(0)); }'
}

names_left_to_the_program() {
    accepts c++ -x c++ <<<'#include <cutil.h>
        struct float3 { float x; }; enum CUresult {}; bool pause, MASTER; double root = sqrt(2.0);'
    accepts c++ -x c++ <<<'#include <cutil_inline.h>
        int texture, surface, clockRate, computeMode;'
    accepts c++ -x c++ <<<'#include <cudrv.h>
        int CUTTrue, cutilSafeCall, CU_SAFE_CALL, cutFree;'
}

checks_as_before_sdk_2_2() {
    accepts c++ -DCUDRV_SDK1 -x c++ <<<'#include <cutil.h>
        cudaError_t start(unsigned *timer) {
            CUT_DEVICE_INIT();
            if (timer) CUDA_SAFE_CALL(cutCreateTimer(timer)); else CUT_SAFE_CALL(cudaFree(0));
            return CUDA_SAFE_CALL(cudaThreadSynchronize());
        }'
}

own_check_on_top_of_ours() {
    accepts c++ -x c++ <<<'#include <cutil_inline.h>
        #undef CUDA_SAFE_CALL
        #define CUDA_SAFE_CALL(call) CUDA_SAFE_CALL_NO_SYNC(call)
        void wait() { CUDA_SAFE_CALL(cudaThreadSynchronize()); }'
}

missing_return() {
    c++ -w -Iinclude/cutil -x c++ -o "$work/falls-off" - <<<'#include <cutil.h>
        int greet() { puts("hello"); }
        int main() { greet(); }'
    expect "$("$work/falls-off")" hello
}

cufft_if_installed() {
    mkdir "$work/cufft"
    echo '#pragma once
        #define CUFFT_VERSION 12000
        typedef int cufftHandle; typedef enum { CUFFT_SUCCESS, CUFFT_NOT_SUPPORTED = 16 } cufftResult;' >"$work/cufft/cufft.h"
    echo '#include "cufft.h"' | tee "$work/cufft/cufftXt.h" >"$work/cufft/cufftw.h"
    for header in cutil_inline.h cufft.h cufftXt.h cufftw.h; do
        echo "#include <$header>
            int main() { return cufftSetCompatibilityMode(0, 1) != 0 || cufftSetCompatibilityMode(0, 0) != 16 ||
                                CUFFT_PARSE_ERROR != 12; }" |
            c++ "${ours[@]}" -I"$work/cufft" -isystem "$CUDA_INCLUDE" -x c++ -o "$work/cufft/padding" -
        "$work/cufft/padding"
    done
}

nvtx_by_its_old_name() {
    mkdir -p "$work/nvtx/nvtx3"
    echo 'int version = 3;' >"$work/nvtx/nvtx3/nvToolsExt.h"
    expect_part "$(cc -E "${ours[@]}" -I"$work/nvtx" - <<<'#include <nvToolsExt.h>')" "version = 3"
    echo 'int version = 2;' >"$work/nvtx/nvToolsExt.h"
    expect_part "$(cc -E "${ours[@]}" -I"$work/nvtx" - <<<'#include <nvToolsExt.h>')" "version = 2"
}

own_helper_headers_win() {
    local name place
    mkdir "$work/own"
    for name in cuda cuda_drvapi functions image math string timer; do
        echo "own_$name" >"$work/own/helper_$name.h"
        for place in -I -isystem -idirafter; do
            expect "$(c++ -E -P "${ours[@]}" $place "$work/own" -x c++ - <<<"#include <helper_$name.h>" | xargs)" "own_$name"
        done
        rm "$work/own/helper_$name.h"
    done
    # One copy of the program's, beside its source, among the rest of ours.
    echo '#define STRING_HELPER_H
        bool checkCmdLineFlag(int, const char **, const char *);
        int getCmdLineArgumentInt(int, const char **, const char *);
        char *sdkFindFilePath(const char *, const char *);' >"$work/own/helper_string.h"
    printf '#include %s\n' '"helper_string.h"' '<helper_cuda.h>' '<helper_functions.h>' >"$work/own/main.cpp"
    echo 'int getFileExtension;' >>"$work/own/main.cpp"
    c++ -std=gnu++98 "${ours[@]}" -isystem "$CUDA_INCLUDE" "${strict[@]}" -fsyntax-only "$work/own/main.cpp"
}

texture_settings_are_plain_fields() {
    accepts c++ -x c++ <<<'#include <cuda_runtime.h>
        #include <stdio.h>
        cudaTextureAddressMode *show(textureReference &t) { printf("%d", t.filterMode); return t.addressMode; }'
}

for_windows() {
    need x86_64-w64-mingw32-g++
    printf '#include <%s.h>\n' cutil_inline cutil_math shrUtils shrQATest sdkHelper stopwatch helper_{cuda,cuda_drvapi,functions} |
        x86_64-w64-mingw32-g++ "${ours[@]}" -isystem "$CUDA_INCLUDE" "${strict[@]}" -fsyntax-only -x c++ -
}

removed_names() {
    local version root roots=()
    for version in 11.8 12.0 12.9; do
        root=$(scripts/toolkit headers-$version) || skip "the headers of CUDA $version could not be fetched"
        roots+=("$root/include")
    done
    python3 $here/removed_names.py "$CUDA_INCLUDE" "${roots[@]}"
}

# ptx FLAGS...: compiles its input, and prints the warnings and the PTX.
ptx() {
    cat >"$work/kernel.cu"
    "$NVCC" -arch=compute_75 "${ours[@]}" "$@" -ptx -o "$work/kernel.ptx" "$work/kernel.cu" 2>&1
    cat "$work/kernel.ptx"
}

old_warp_intrinsics() {
    local output marker='cudrv: needs lock-step'
    local kernel='__global__ void k(int *x) { x[0] = __shfl_xor(x[1], 1) + __ballot(x[2]) + all(x[3]); }'
    output=$(ptx <<<"$kernel")
    expect "$(grep -c 'warning.*silently give a wrong result.*cudrv port' <<<"$output")" 3
    expect "$(grep -c "activemask.*$marker" <<<"$output")" 3
    output=$(NVCC_PREPEND_FLAGS="-I$CUDA_INCLUDE" ptx -include cutil.h <<<"$kernel")
    expect "$(grep -c 'warning.*silently give a wrong result' <<<"$output")" 2
    output=$(ptx -DCUDRV_LOCKSTEP_ -G <<<"$kernel")
    expect_no_part "$output" warning
    expect_part "$output" "$marker"
    expect_no_part "$(ptx -G -rdc=true <<<'__global__ void k(int *x) { *x = __any_sync(~0u, *x); }')" "$marker"
}

device_code_as_cxx03() {
    ptx -std=c++03 <<<'#include <cuda_fp16.h>
        texture<float> table;
        __device__ double atomicAdd(double *sum, double) { return *sum; }
        __global__ void k(__half *h, double *x) { *h = __float2half_rn(tex1Dfetch(table, 0)); atomicAdd(x, 1); }'
}

textures_under_debug_for_new_gpus() {
    echo 'texture<float> table; surface<void> rod;
        __global__ void k() { surf1Dwrite(tex1Dfetch(table, 0), rod, 0); }' >"$work/debug.cu"
    "$NVCC" -G -arch=sm_120 "${ours[@]}" -cubin -o "$work/debug.cubin" "$work/debug.cu"
}

# With no GPU nothing can be bound, but a wrong name would later make each binding do nothing.
references_have_their_names() {
    echo 'texture<float> table; static surface<void> rod;
        int main() {
            const textureReference *t = 0; const surfaceReference *s = 0;
            return cudaGetTextureReference(&t, "table") || cudaGetSurfaceReference(&s, "rod") || t != &table || s != &rod;
        }' >"$work/named.cu"
    "$NVCC" "${ours[@]}" -o "$work/named" "$work/named.cu"
    "$work/named"
}

checked_with_cuda_h_alone() {
    echo '#include <cuda.h>
        CUresult run(CUfunction f) { cuParamSeti(f, 0, 1); return cuLaunchGrid(f, 1, 1); }' |
        cc -DCUDRV_CHECKED "${ours[@]}" -isystem "$CUDA_INCLUDE" -x c -c -o "$work/checked.o" -
    expect_part "$(nm -u "$work/checked.o")" cudrv_checked_param_seti
    expect_no_part "$(nm -u "$work/checked.o")" cuLaunchGrid
}

# The wheels of headers lack crt/, which the toolkit in use lends.
other_headers() {
    local root flags
    root=$(scripts/toolkit "headers-$1") || skip "they could not be fetched"
    flags=("${ours[@]}" -isystem "$root/include" -idirafter "$CUDA_INCLUDE")
    cc -std=c99 "${strict[@]}" "${flags[@]}" -fsyntax-only $here/runtime_in_c.c $here/bind_by_name.c
    c++ "${strict[@]}" "${flags[@]}" -fsyntax-only $here/cuda_names.cpp $here/samples.cpp
}

# `make test` has built these with its own nvcc, for the GPU.
device_code_on_cuda_12() {
    local root compile
    root=$(scripts/toolkit nvcc-12.9) || skip "nvcc 12.9 could not be fetched"
    compile=("$root/bin/nvcc" -w -arch=sm_90 "${ours[@]}" -c -o "$work/device.o")
    "${compile[@]}" $here/runtime.cu
    "${compile[@]}" $here/textures.cu
    "${compile[@]}" -DCUDRV_TEXTURE_OBJECTS $here/textures.cu
}

# CUDA 12 still has these headers, and cub.cuh needs them.
cubs_iterators_on_cuda_12() {
    local root name files
    root=$(scripts/toolkit nvcc-12.9) || skip "nvcc 12.9 could not be fetched"
    files=$("$root/bin/nvcc" -w "${ours[@]}" -M $here/removed.cu)
    for name in constant_input counting_input discard_output transform_input; do
        expect_part "$files" "/include/cub/iterator/${name}_iterator.cuh"
    done
}

modern_code() {
    "$NVCC" -std=c++20 -arch=sm_90 -Werror all-warnings -DCUDRV_NO_TEXTURE_MACRO "${ours[@]}" -c -o "$work/modern.o" $here/modern.cu
}

check "every host name, as C and C++, with no CUDA header" host_names
check "every name that needs CUDA" cuda_names
check "old dialects, and inside extern \"C\"" old_dialects
check "the toolkit ahead of the shims" toolkit_ahead_of_the_shims
check "common words stay the program's" names_left_to_the_program
check "CUDRV_SDK1 makes the checks expressions, and brings the runtime" checks_as_before_sdk_2_2
check "a program may rebuild CUDA_SAFE_CALL" own_check_on_top_of_ours
check "unoptimised code survives a missing return" missing_return
check "cufft.h has the names that it lost, and cutil_inline.h brings it" cufft_if_installed
check "nvToolsExt.h leads to NVTX 3, unless there is another" nvtx_by_its_old_name
check "a program's own helper_*.h wins" own_helper_headers_win
check "a texture's settings are plain fields" texture_settings_are_plain_fields
check "the headers compile for Windows" for_windows
check "all that CUDA has removed is bridged or listed" removed_names
check "the old warp intrinsics warn, and mark the PTX" old_warp_intrinsics
check "device code as C++03, with cuda_fp16.h" device_code_as_cxx03
check "textures under -G for sm_120" textures_under_debug_for_new_gpus
check "textures and surfaces are recorded by name" references_have_their_names
check "CUDRV_CHECKED reaches a program that includes only cuda.h" checked_with_cuda_h_alone
for version in 11.8 12.0 12.9 13.5; do
    check "the headers of CUDA $version" other_headers $version
done
check "device code on CUDA 12.9" device_code_on_cuda_12
check "CUDA 12.9's own iterators of CUB are read" cubs_iterators_on_cuda_12
check "modern code under the shims" modern_code
