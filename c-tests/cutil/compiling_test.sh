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
    echo '#define CUFFT_VERSION 12000
        typedef int cufftHandle; typedef enum { CUFFT_SUCCESS, CUFFT_NOT_SUPPORTED = 16 } cufftResult;' >"$work/cufft/cufft.h"
    echo '#include <cutil_inline.h>
        int main() { return cufftSetCompatibilityMode(0, 1) != 0 || cufftSetCompatibilityMode(0, 0) != 16; }' |
        c++ "${ours[@]}" -I"$work/cufft" -isystem "$CUDA_INCLUDE" -x c++ -o "$work/cufft/padding" -
    "$work/cufft/padding"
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
    cc -std=c99 "${strict[@]}" "${flags[@]}" -fsyntax-only $here/runtime_in_c.c
    c++ "${strict[@]}" "${flags[@]}" -fsyntax-only $here/cuda_names.cpp $here/bind_by_name.cpp
}

# `make test` has built these with its own nvcc, for the GPU.
device_code_on_cuda_12() {
    local root compile
    root=$(scripts/toolkit nvcc-12.9) || skip "nvcc 12.9 could not be fetched"
    compile=("$root/bin/nvcc" -w -arch=sm_90 "${ours[@]}" -c -o "$work/device.o")
    "${compile[@]}" $here/runtime.cu
    "${compile[@]}" $here/textures.cu
    "${compile[@]}" -DCUDRV_TEXREF $here/textures.cu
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
check "cutil_inline.h brings cufft.h, and the call that it lost" cufft_if_installed
check "CUDRV_CHECKED reaches a program that includes only cuda.h" checked_with_cuda_h_alone
for version in 11.8 12.0 12.9 13.5; do
    check "the headers of CUDA $version" other_headers $version
done
check "device code on CUDA 12.9" device_code_on_cuda_12
check "modern code under the shims" modern_code
