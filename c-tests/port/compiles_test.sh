#!/bin/bash
# What `cudrv port` does with one file: old C++, second tries, edits and lock-step.
. c-tests/port/helpers.sh

old_cpp_behaves_as_it_did() {
    start_project
    cat >old.cpp <<'END'
#include <stdio.h>
struct List { __attribute__((noinline)) int size() { return this ? 1 : 0; } };
int forgets_to_return(int n) { for (int i = 0; i < n; i++) printf("%d", i); }
char *loose = (void *)0;
int main(int argc, char **) { forgets_to_return(argc + 1); printf("%d", ((List *)(long)(argc - 1))->size()); }
END
    port -- g++ -O2 old.cpp
    expect "$(timeout 10 ./a.out | head -c 99)" 010
}

second_tries() {
    start_project
    echo 'void f() throw(int) { usleep(1); }' >old.cpp
    port -- g++ -c old.cpp
    expect_part "$output" "old.cpp (-include unistd.h -std=c++14)"
    expect_no_part "$output" "error"
    printf '#ifndef _CUTIL_H_\n#error the old cutil.h\n#endif\n' >cutil.h
    printf '#include "cutil.h"\nint main(void) { return !cutStartTimer; }\n' >vendored.c
    port -- gcc vendored.c
    expect_part "$output" "-include cutil_override.h"
}

names_the_edit() {
    start_project
    echo '__global__ __device__ void k() {}' >a.cu
    port_fails_with 1 -- nvcc -std=c++17 -ptx a.cu
    expect_part "$output" "edit:  delete \`__device__\`"
    expect "$(grep -c '^a.cu(1): error: illegal' <<<"$output")" 1
}

# target_of SOURCE OPTION... -- NVCC FLAG...: prints the .target that the source gets.
target_of() {
    echo "$1" >a.cu
    port "${@:2}" -ptx a.cu >&2
    sed -n 's/^\.target //p' a.ptx
}

chooses_lockstep() {
    start_project
    local plain='__global__ void k() {}' old='__global__ void k(int *x) { *x = __ballot(*x); }'
    local inline='__global__ void k(int *x) { asm("shfl.up.b32 %0, %0, 1, 0;" : "+r"(*x)); }'
    expect "$(target_of "$old" -- nvcc -arch=sm_90)" sm_60
    expect "$(target_of "$inline" -- nvcc -arch=sm_90)" sm_60
    expect "$(target_of "$plain" --lockstep -- nvcc -arch=sm_90 -G)" "sm_60, debug"
    expect "$(target_of "$plain" --no-lockstep --arch 90 -- nvcc -arch=sm_13)" sm_90
}

converts_ptx_that_is_only_embedded() {
    start_project
    echo '__global__ void k(int *x) { *x = __ballot(*x); }' >a.cu
    port -- nvcc -gencode arch=compute_80,code=compute_80 -no-compress -fatbin a.cu
    grep -qa 'target sm_60' a.fatbin
}

falls_back_and_says_so() {
    start_project
    echo '__global__ void k(int *x) { __nanosleep(1); *x = __ballot(*x); }' >a.cu
    port -- nvcc -arch=sm_35 -no-compress -fatbin a.cu
    expect "$(grep -c "warning: a.cu is built without lock-step warps (.*nanosleep.*wrong results" <<<"$output")" 1
    grep -qa 'target sm_75' a.fatbin
    echo '__global__ void k() {}' >a.cu
    port -- nvcc -rdc=true -cubin a.cu
    expect_part "$output" "relocatable device code"
    expect_part "$output" "lock-step not possible: a.cu"
}

through_common_mk() {
    need pkg-config
    start_project
    printf 'EXECUTABLE := a\nPTXFILES := a.cu\ninclude %s\n' "$CUDRV_OUT/share/cudrv/common.mk" >Makefile
    echo '__global__ void k() {}' >a.cu
    make data/a.ptx CUDRV_ARCH=-arch=sm_90
    grep -q '^.target sm_60' data/a.ptx
    expect_part "$(make -nB CUDRV_LOCKSTEP=0 CUDRV_ASSUME_VOLATILE=1)" " --no-lockstep --assume-volatile -- "
    expect_part "$(make -nB NVCCFLAGS='-arch sm_90 -gencode arch=compute_35,code=sm_35')" " --lockstep "
    expect_no_part "$(make -nB NVCCFLAGS='-arch sm_100')" "lockstep"
}

check "port: old C++ behaves as it did" old_cpp_behaves_as_it_did
check "port: a failed compile gets a second try" second_tries
check "port: a failed build names the edit" names_the_edit
check "port: lock-step is chosen, and can be switched" chooses_lockstep
check "port: lock-step reaches PTX that is only embedded" converts_ptx_that_is_only_embedded
check "port: lock-step falls back and says so" falls_back_and_says_so
check "port: common.mk uses lock-step" through_common_mk
