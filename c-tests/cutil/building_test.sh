#!/bin/bash
# Old build set-ups: Makefiles that include common.mk, and programs that carry their own cutil.h.
. c-tests/harness.sh

export PKG_CONFIG_PATH=$CUDRV_OUT/lib/pkgconfig
kernel=$PWD/c-tests/cutil/driver_kernel.cu
mkdir "$work/common"
ln -s "$CUDRV_OUT/share/cudrv/common.mk" "$work/common/"

# project NAME: enters a folder of that name, with the input and the include as its Makefile.
project() {
    need pkg-config
    mkdir -p "$work/src/$1"
    cd "$work/src/$1"
    cat - <(echo 'include ../../common/common.mk') >Makefile
}

builds_a_program() {
    project sum <<'END'
EXECUTABLE := sum
CUFILES_sm_13 := sum.cu
CCFILES := main.cpp \

CFILES := gold.c
PTXFILES := look_up.cu
GENCODE_ARCH := -gencode=arch=compute_10,code=\"sm_10,compute_10\" -gencode arch=compute_20,code=sm_20
CUDACCFLAGS := -po maxrregcount=16 -DLANES=32
END
    echo 'LIB += -lutil' >>Makefile
    cp "$kernel" look_up.cu
    echo '__global__ void add(int *x) { ++*x; }' >sum_kernel.cu
    printf '#include <sum_kernel.cu>\nint lanes() { return LANES; }\n' >sum.cu
    echo 'int gold(void) { return UNIX; }' >gold.c
    mkdir -p ../../common/inc
    echo 'int lanes() throw(int);' >../../common/inc/lanes.h
    echo '#error its class is in no library' | tee ../../common/inc/stopwatch{,_base}.h
    printf '#include <%s>\n' cutil_inline.h lanes.h stopwatch.h >main.cpp
    printf '%s\n' 'extern "C" int gold();' \
        'int forgets_to_return() { printf("%d ", lanes()); }' \
        'int main() { forgets_to_return(); printf("%d", gold()); }' >>main.cpp
    env -u PKG_CONFIG_PATH make
    expect "$(timeout 10 ../../bin/linux/release/sum | head -c 99)" "32 1"
    expect_part "$(cat data/look_up.ptx)" ".texref table"

    make -q
    touch -d '1 minute' sum_kernel.cu
    expect_part "$(make -n)" "sum.cu.o sum.cu"
    make clean
    [[ ! -e ../../bin/linux/release/sum ]]
}

follows_its_variables() {
    project flags <<'END'
EXECUTABLE := flags
CUFILES := a.cu
CUDA_INSTALL_PATH := /nowhere/cuda-3.2
NVCCFLAGS := -arch sm_11 -m32
END
    touch a.cu
    expect_part "$(make -n)" "-arch=native"
    expect_no_part "$(make -n)" "sm_11"
    expect_no_part "$(make -n)" "-m32"
    expect_part "$(make -n NVCCFLAGS='-arch sm_90')" "nvcc -arch=sm_90 "
    expect_part "$(make -n CUDRV_ARCH=-arch=sm_80)" "nvcc -arch=sm_80 "
    expect_part "$(make -n dbg=1)" "-D_DEBUG"
    expect_part "$(make -n USECUFFT=1)" "-lcufft"
    expect_part "$(make -n)" " -lcuda "
    expect_no_part "$(make -n USECUDADYNLIB=1)" " -lcuda "
    expect_part "$(make -n STATIC_LIB=libflags.a)" "rcs ../../lib/libflags_$(uname -m).a"
}

overrides_a_vendored_header() {
    project vendored </dev/null
    printf '#ifndef _CUTIL_H_\n#error the old cutil.h\n#endif\n' >cutil.h
    printf '#ifndef _CUTIL_INLINE_H_\n#error the old cutil_inline.h\n#endif\n' >cutil_inline.h
    printf '#include "cutil.h"\nvoid tick(void) { CUT_SAFE_CALL(cutStartTimer(1)); }\n' >tick.c
    printf '#include "cutil_inline.h"\nvoid wait() { cudaSafeCall(cudaThreadSynchronize()); cublasSafeCall(0); }\n' >wait.cu
    read -ra flags <<<"$(pkg-config --cflags cudrv-cutil)"
    expect_part "$(cc "${flags[@]}" -c tick.c 2>&1 || true)" "the old cutil.h"
    "$NVCC" -include cutil_override.h "${flags[@]}" -c tick.c wait.cu
}

links_with_gcc() {
    project linking </dev/null
    printf '__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n' >idle.cu
    "$NVCC" -c idle.cu
    read -ra flags <<<"$(pkg-config --libs cudrv-cutil)"
    cc idle.o "${flags[@]}" -o idle
}

check "gcc links what nvcc compiled" links_with_gcc
check "common.mk builds a program" builds_a_program
check "common.mk follows its variables" follows_its_variables
check "cutil_override.h wins over a vendored header" overrides_a_vendored_header
