#!/bin/bash
# `cudrv port` around each kind of build.
# shellcheck disable=SC2016 # make and the scripts expand these
. c-tests/port/helpers.sh

by_make() {
    start_project
    mkdir src
    echo 'CUDA_DIR = /usr/local/cuda-4.2' >make.config
    printf 'all:\n\t$(MAKE) -C src\n' >Makefile
    cd src
    write_old_program
    echo 'int shared;' | tee one.c >two.c
    cat >Makefile <<'END'
include ../make.config
NVCC := $(CUDA_DIR)/bin/nvcc
old: main.o kernel.o one.o two.o
	gcc -m32 -o $@ -L$(CUDA_DIR)/lib -lcudart $^
kernel.o: kernel.cu
	$(NVCC) -O2 -m32 -arch sm_13 -Xopencc -O3 -c $<
END
    cd ..
    before=$(find . -type f -exec cksum {} +)
    port --arch sm_90 -- make -j2
    expect_old_program src/old
    expect_part "$output" "ran 1 nvcc and 4 host"
    expect_part "$output" "sm_13 -> sm_90"
    expect_part "$output" "-Xopencc -O3, -m32"
    expect_part "$output" "CUDA_DIR=/usr/local/cuda-4.2"
    expect_part "$output" "lock-step, as before Volta, in: kernel.cu"
    expect_part "$output" "so cudrv's were used: cutil's functions, cutil.h"
    rm src/*.o src/old
    expect "$(find . -type f -exec cksum {} + | sort)" "$(sort <<<"$before")"
}

# by_cmake TEXT: configures under `cudrv port`, and builds without it.
by_cmake() {
    need cmake
    start_project
    write_old_program
    echo "$1" >CMakeLists.txt
    port -- cmake -B build
    env -u CUDA_PATH -u XDG_DATA_HOME PATH="${PATH#*:}" cmake --build build
    expect_old_program build/old
}

by_find_cuda() {
    by_cmake 'cmake_minimum_required(VERSION 2.8)
project(old CXX)
find_package(CUDA REQUIRED)
find_path(HELPERS helper_cuda.h PATHS ${CUDA_TOOLKIT_ROOT_DIR}/samples/common/inc NO_DEFAULT_PATH REQUIRED)
set(FOR_CMAKE_4 "$ENV{CMAKE_POLICY_VERSION_MINIMUM}" CACHE STRING "")
list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_20,code=sm_20)
find_library(CUTIL cutil PATHS ${CUDA_SDK_ROOT_DIR}/lib NO_DEFAULT_PATH)
find_library(DRIVER cuda REQUIRED)
cuda_add_executable(old main.cpp kernel.cu)
target_link_libraries(old ${CUTIL})'
    grep -q FOR_CMAKE_4:STRING=3.5 build/CMakeCache.txt
    echo '__global__ __device__ void k() {}' >kernel.cu
    expect_part "$(cmake --build build 2>&1 || true)" 'edit:  delete `__device__`'
}

by_cuda_language() {
    CUDAHOSTCXX=$(command -v g++) by_cmake 'cmake_minimum_required(VERSION 3.18)
project(old CUDA)
set_source_files_properties(main.cpp PROPERTIES LANGUAGE CUDA)
add_executable(old main.cpp kernel.cu)'
    # Otherwise CMake would name a current one, and a project that names none would lose lock-step.
    grep -q 'CMAKE_CUDA_ARCHITECTURES:STRING=52' build/CMakeCache.txt
}

without_the_sdks_common_mk() {
    need pkg-config
    start_project
    mkdir -p src/old
    cd src/old
    printf 'EXECUTABLE := a\nPTXFILES := a.cu\ninclude ../../common/common.mk\n' >Makefile
    echo '__global__ void k() {}' >a.cu
    port --no-lockstep --arch sm_86 -- make data/a.ptx
    grep -q '^.target sm_86' data/a.ptx
    printf 'EXECUTABLE := a\nPTXFILES := a.cu\ninclude $(SDK)/C/common/common.mk\n' >Makefile
    port -- make -nB SDK=/gone
    expect_part "$output" "-ptx"
    expect_part "$output" "cudrv's were used: common.mk"
    unset PKG_CONFIG_PATH
    printf 'EXECUTABLE := a\nPTXFILES := a.cu\ninclude $(NVSDKCOMPUTE_ROOT)/C/common/common.mk\n' >Makefile
    port -- make -B data/a.ptx
    expect_part "$output" "ran 1 nvcc"
}

by_configure() {
    start_project
    cat >configure <<'END'
#!/bin/sh -e
cuda=${1#--with-cuda=}
test -f "$cuda/include/cuda.h"
echo 'int main() { return usleep(1); }' >conftest.cpp
if $CXX -c conftest.cpp 2>/dev/null; then exit 1; fi
printf 'a.ptx: a.cu\n\t%s -arch=sm_20 -ptx a.cu\n' "$cuda/bin/nvcc" >Makefile
END
    chmod +x configure
    echo '__global__ void k() {}' >a.cu
    CXX=$(command -v g++) port -- ./configure --with-cuda=/opt/cuda/5.0
    expect_part "$output" "ran 1 configure tests"
    make
    grep -q '^.target sm_60' a.ptx
}

by_script() {
    start_project
    echo 'for nvcc in nvcc $NVCC $CUDA_PATH/bin/nvcc $CUDA_DIR/bin/nvcc $CUDA_INSTALL_PATH/bin/nvcc; do
    $nvcc -arch=sm_11 --dryrun -c a.cu || exit; done' >build.sh
    port -- sh build.sh
    expect_part "$output" "ran 5 nvcc"
}

with_a_hard_coded_path() {
    start_project
    printf 'NVCC = /gone/bin/nvcc\nNVCC += --dryrun\nall:\n\t$(NVCC) -c a.cu\n\t/usr/local/cuda-3.2/bin/nvcc --dryrun -c a.cu\n' >Makefile
    port -- make
    expect_part "$output" "paths replaced: /gone/bin/nvcc, /usr/local/cuda-3.2/bin/nvcc"
    port_fails_with 2 -- make no-such-target
    expect_no_part "$output" "hard-code"
    echo "/gone/bin/nvcc a.cu" >build.sh
    port_fails_with 127 -- sh build.sh
    expect_part "$output" "hard-codes /gone/bin/nvcc"
    echo "$CUDA_PATH/bin/nvcc -E -x cu /dev/null >/dev/null" >build.sh
    port -- sh build.sh
    expect_part "$output" "fix: write plain \`nvcc\` there, or give the build $XDG_DATA_HOME/cudrv/port/"
}

by_scons() {
    need scons
    start_project
    write_old_program
    mkdir site_scons
    echo 'ARCH = "sm_20"' >site_scons/site_init.py
    cat >SConstruct <<END
env = Environment()
env.PrependENVPath("PATH", "$CUDA_PATH/bin")
open(env["CUDA_TOOLKIT_PATH"] + "/include/cuda.h"), open(env["CUDA_SDK_PATH"] + "/common/inc/cutil.h")
env.Command("kernel.o", "kernel.cu", "nvcc -arch=%s -c \$SOURCE" % ARCH)
env.Program("old", ["main.cpp", "kernel.o"], LIBS=["cudart", "cutil"])
END
    port -- scons
    expect_old_program ./old
    expect_part "$output" "ran 1 nvcc and 2 host"
}

by_pkg_config() {
    need pkg-config
    start_project
    printf 'Name: own\nDescription: own\nVersion: 1\nLibs: -lown\n' >cuda-7.5.pc
    echo '#include <cuda_runtime_api.h>
int main(void) { return cudaFree(0); }' >main.c
    PKG_CONFIG_PATH=$PWD port -- sh -c 'pkg-config --libs cuda-7.5 && gcc main.c $(pkg-config --cflags --libs "cudart-7.5 >= 7")'
    expect_part "$output" "-lown"
    expect_part "$output" "cudrv's were used: cudart-7.5.pc"
    readelf -d a.out | grep -q 'NEEDED.*libcudart'
    port_fails_with 1 -- pkg-config --exists absent-7.5
}

a_modern_project() {
    start_project
    mkdir include cuda
    echo 'constexpr int mine = 7;' >include/multithreading.h
    echo '#include <multithreading.h>
enum texture { surface };
__global__ void k(int *x) { *x = __shfl_sync(~0u, mine + surface, 0); }' >cuda/a.cu
    cat >Makefile <<'END'
CUDA_DIR ?= cuda
NVCC ?= $(CUDA_PATH)/bin/nvcc -std=c++17 -arch=sm_80 -Werror all-warnings
all:
	$(NVCC) -Iinclude -cubin -o $(NAME).cubin $(CUDA_DIR)/a.cu
	g++ -std=c++17 -Wall -Werror -O2 -o $(NAME) main.cpp
END
    echo 'int main() { return 0; }' >main.cpp
    make NAME=plain
    port --arch sm_90 -- make NAME=ported
    cmp plain.cubin ported.cubin
    cmp plain ported
    expect_no_part "$output" "lock-step"
}

for_this_machines_gpu() {
    start_project
    LD_LIBRARY_PATH=$CUDRV_OUT/mock port --verbose -- nvcc -arch=sm_10 --dryrun -c 'a b.cu'
    expect_part "$output" "code=[sm_90,compute_75]' --dryrun -c 'a b.cu' "
    port -- nvcc -arch=sm_10 --dryrun -c a.cu
    expect_part "$output" "sm_10 -> PTX for any GPU"
}

misuse() {
    start_project
    port_fails_with 7 -- sh -c 'exit 7'
    port_fails_with 127 -- no-such-command
    port_fails_with 2 --arch sm_13 -- true
    expect_part "$output" "builds for sm_"
    CUDA_PATH=/nowhere port_fails_with 2 -- true
    expect_part "$output" "CUDA_PATH is /nowhere"
    port --quiet -- cudrv port -- nvcc --dryrun -arch=sm_10 -c a.cu
    expect_no_part "$output" "cudrv port:"
}

check "port: make, with a toolkit that is gone" by_make
check "port: CMake's FindCUDA" by_find_cuda
check "port: CMake's CUDA language" by_cuda_language
check "port: make, with no common.mk" without_the_sdks_common_mk
check "port: SCons" by_scons
check "port: pkg-config, by an old toolkit's names" by_pkg_config
check "port: configure" by_configure
check "port: a script, by each variable" by_script
check "port: a hard-coded path is replaced, or gets advice" with_a_hard_coded_path
check "port: a modern project builds as without" a_modern_project
check "port: dead architectures become this machine's" for_this_machines_gpu
check "port: exit statuses and misuse" misuse
