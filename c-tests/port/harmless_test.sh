#!/bin/bash
# What works without `cudrv port` works with it, and nothing outside its own directory is written.
# shellcheck disable=SC2016 # make and the scripts expand these
. c-tests/port/helpers.sh

# same_with_port COMMAND...: it succeeds, and prints the same both ways.
same_with_port() {
    local plain
    plain=$("$@" 2>&1)
    port --quiet -- "$@"
    expect "$output" "$plain"
}

a_projects_directory_is_not_the_toolkit() {
    use_a_spare_toolkit
    start_project
    local name assignment
    for name in CUDA_DIR CUDA_PATH CUDA_HOME; do
        for assignment in '= $(CURDIR)/build/cuda' '?= $(CURDIR)/build/cuda' ":= $PWD/build/cuda"; do
            printf '%s\nall:\n\t@echo $(%s)\n' "$name $assignment" $name >Makefile
            expect "$(env -u CUDA_PATH PATH="$toolkit/bin:$PATH" cudrv port --quiet -- make)" "$PWD/build/cuda"
        done
    done
    same_with_port make CUDA_HOME="$PWD/out/cuda"
    same_with_port sh -c 'echo "${CUDA_DIR:-mine} ${CUDA_BIN_PATH:-unset}"'
    CUDA_DIR=$PWD/cuda same_with_port sh -c 'echo $CUDA_DIR'
    NVCC=$toolkit/bin/nvcc CUDA_PATH=$PWD/cuda same_with_port sh -c 'echo $CUDA_PATH'
}

a_build_fills_a_toolkit_of_its_own() {
    use_a_spare_toolkit
    start_project
    local command before
    before=$(cksum <"$toolkit/include/cuda.h")
    echo '/* mine */' >cuda.h
    cat >Makefile <<'END'
CUDA_HOME ?= $(CURDIR)/deps/cuda
COMPILER = $(CUDA_HOME)/bin/nvcc
all: ; mkdir -p $(CUDA_HOME)/include && cp cuda.h $(CUDA_HOME)/include/
END
    local fill='mkdir -p $CUDA_HOME/include; cp cuda.h $CUDA_HOME/include/'
    echo ': "${CUDA_HOME:=$PWD/deps/cuda}"; '"$fill" >default.sh
    echo '[ -n "$CUDA_HOME" ] || CUDA_HOME=deps/cuda; '"$fill" >test.sh
    unset CUDA_HOME
    for command in make 'sh default.sh' 'sh -e test.sh'; do
        rm -rf deps
        # shellcheck disable=SC2086 # it has several words
        port -- $command
        expect "$(cksum <"$toolkit/include/cuda.h")" "$before"
        cmp cuda.h deps/cuda/include/cuda.h
    done
    same_with_port sh -c 'echo ${CUDA_HOME:-deps/cuda}'
    same_with_port sh -c 'echo ${CUDA_HOME:-$(echo nvcc)}'
    port --quiet -- sh -c 'test -x ${CUDA_HOME:-/usr/local/cuda-4.2}/bin/nvcc -a -n "${CUDA_HOME:-}"'
}

a_builds_own_toolkit_and_flags_win() {
    start_project
    mkdir -p other/bin
    touch other/bin/nvcc
    unset CUDA_HOME
    printf 'CUDA_HOME ?= %s\nall: ; @echo $(CUDA_HOME)/bin/nvcc; sh inner.sh\n' "$PWD/other" >Makefile
    echo 'echo ${NVCC:-/opt/cuda/bin/nvcc -DDOUBLE}' >inner.sh
    same_with_port make
    same_with_port sh inner.sh
    same_with_port sh -c 'sh inner.sh'
    same_with_port sh -c "echo \${CUDA_HOME:-$PWD/other}"
}

an_installed_program_has_no_empty_run_path() {
    need cmake
    start_project
    echo 'int cudaDeviceSynchronize(void); int main(void) { return cudaDeviceSynchronize(); }' >a.c
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(a C)
add_executable(a a.c)
target_link_libraries(a $ENV{CUDA_PATH}/lib64/libcudart.so)
install(TARGETS a DESTINATION .)
END
    port -- cmake -B build -DCMAKE_INSTALL_PREFIX="$PWD"
    cmake --build build --target install
    expect "$(realpath "$(objdump -p a | sed -n 's/ *R.*PATH *//p')")" "$(realpath "$CUDA_PATH/lib")"
}

a_missing_compiler_stays_missing_in_a_test() {
    start_project
    cat >Makefile <<'END'
all:
	@gcc-3.1 --version 2>/dev/null || echo no
	@if g++-3.1 -x c++ -c - </dev/null 2>/dev/null; then echo yes; else echo no; fi
	@case gcc-3.1 in cc) ;; gcc-3.1|g++-3.1) echo old;; *) echo new;; esac
END
    same_with_port make
}

the_stand_in_shields_the_toolkit() {
    use_a_spare_toolkit
    start_project
    local before stand_in
    before=$(find "$toolkit" | sort)
    stand_in=$(cudrv port --quiet -- sh -c 'echo $CUDA_PATH')
    expect "$(find "$stand_in" -type l -xtype d -exec realpath {} + | grep -v "^$stand_in" || true)" ""
    port -- sh -c 'cd $CUDA_PATH && rm -f include/*.h nvvm/bin/* && touch include/mine.h lib64/libmine.a'
    expect "$(find "$toolkit" | sort)" "$before"
    port -- sh -c 'test -f $CUDA_PATH/include/cuda.h'
}

a_write_for_another_place_misses_the_toolkit() {
    use_a_spare_toolkit
    start_project
    local before place nvcc=$toolkit/bin/nvcc
    echo 'int big[2 << 20] = {1}; int answer(void) { return 41 + big[0]; }' >big.c
    gcc -shared -fPIC big.c -Wl,-soname,libcubig.so.1 -o "$toolkit/lib/libcubig.so.1"
    before=$(cksum "$toolkit"/{include/cuda.h,lib/libcubig.so.1})
    # Where these lead is decided in a script that `cudrv port` cannot read.
    echo 'for file in include/cuda.h lib64/libcubig.so{,.1}; do echo mine >"$1/$file"; done' >fill.sh
    echo 'bash fill.sh "$(eval echo "$PLACE")"' >outer.sh
    unset CUDA_PATH CUDA_HOME
    for place in '${CUDA_HOME:-deps}' '${CUDA_PATH:-/srv/mine}' '${CUDACXX%/bin/nvcc}' '$CUDA_ROOT'; do
        PLACE=$place CUDA_ROOT=/opt/cuda-4.2 PATH=${nvcc%/*}:$PATH port --quiet -- sh outer.sh
        expect "$(cksum "$toolkit"/{include/cuda.h,lib/libcubig.so.1})" "$before"
        expect_part "$output" "displaced/include/cuda.h"
    done
    export PATH=${nvcc%/*}:$PATH
    printf 'CUDA_DIR = /opt/cuda-4.2\nall: ; bash fill.sh $(CUDA_DIR)\n' >Makefile
    port -- make
    port -- sh -c 'bash fill.sh ${0#*=}' --with-cuda=/usr/local/cuda-4.2
    expect "$(cksum "$toolkit"/{include/cuda.h,lib/libcubig.so.1})" "$before"

    # The next build finds the toolkit there again, with its large programs and libraries.
    printf '#include <cuda.h>\nint answer(void);\nint main(void) { return answer() != 42 || !CUDA_VERSION; }\n' >main.c
    port --quiet -- sh -c '$CUDA_HOME/bin/ptxas --version >/dev/null &&
        for name in cubig :libcubig.so.1; do gcc -I$CUDA_HOME/include main.c -L$CUDA_HOME/lib64 -l$name && ./a.out; done &&
        /usr/bin/gcc -I$CUDA_HOME/include main.c -L$CUDA_HOME/lib64 -lcubig -Wl,-rpath,$CUDA_HOME/lib64 && ./a.out'
    expect "$output" ""
    # A makefile that means the toolkit gets its very files.
    printf 'CUDA_HOME ?= %s\nall: ; @cmp $(CUDA_HOME)/lib/libcubig.so.1 %s/lib/libcubig.so.1 # $(CUDA_HOME)/bin/nvcc\n' \
        "$toolkit" "$toolkit" >Makefile
    port -- make

    # What it copies is its own, and cudrv's files are safe too.
    cp "$CUDRV_OUT/include/cutil/helper_cuda.h" .
    CUDA_HOME=$toolkit port -- bash -c 'cp -r $CUDA_HOME/include $CUDA_HOME/lib64 . && cp -r $CUDA_HOME whole &&
        for file in {.,whole}/include/cuda.h {.,whole}/lib64/libcubig.so.1; do cp main.c $file; done
        cp main.c $CUDA_HOME/samples/common/inc/helper_cuda.h'
    expect "$(cksum "$toolkit"/{include/cuda.h,lib/libcubig.so.1})" "$before"
    cmp main.c include/cuda.h
    cmp helper_cuda.h "$CUDRV_OUT/include/cutil/helper_cuda.h"
}

a_builds_files_do_not_reach_the_next() {
    use_a_spare_toolkit
    start_project
    unset CUDA_HOME
    port --quiet -- sh -c 'echo mine >$CUDA_HOME/include/config.h'
    expect "$(<"$(grep -o '/.*/config.h' <<<"$output")")" mine
    # Some packages give all their files one time.
    touch -r "$toolkit/include/cuda.h" time
    echo '/* newer */' >>"$toolkit/include/cuda.h"
    touch -r time "$toolkit/include/cuda.h"
    port --quiet -- sh -c 'test ! -e $CUDA_HOME/include/config.h && tail -n 1 $CUDA_HOME/include/cuda.h'
    expect "$output" '/* newer */'
}

all_of_the_toolkit_is_there() {
    use_a_spare_toolkit
    start_project
    printf '#!/bin/sh\ncat "$(dirname "$0")/../answer"\n' >"$toolkit/bin/sanitizer"
    chmod +x "$toolkit/bin/sanitizer"
    echo 42 | tee "$toolkit"/{answer,lib/libadded.a}
    # Not even root can read this.
    ln -s /proc/self/mem "$toolkit/include/unreadable.h"
    unset CUDA_HOME
    same_with_port sh -c 'for root in $CUDA_PATH ${CUDA_HOME:-$CUDA_PATH}; do $root/bin/sanitizer; cat $root/lib/libadded.a; done'
}

make_keeps_its_meaning() {
    start_project
    cat >Makefile <<'END'
SHELL = /bin/bash
ifdef GPU
CC = /usr/local/cuda/bin/nvcc
CUDA_DIR = /usr/local/cuda
endif
first: ; @echo "$(CC) $(origin CUDA_DIR) $(SHELL) $${BASH_VERSION:+bash} $(strip $(MAKEFILE_LIST))"
%:: ; @echo "made $@"
Makefile: ;
END
    same_with_port make
    same_with_port make -f Makefile -- other
    printf 'all: ; @echo $(MADE) nvcc\ninclude made.mk\nmade.mk: ; @echo MADE = once >$@\n' >Makefile
    port --quiet -- make
    expect "$output" "once nvcc"
}

own_headers_and_libraries_win() {
    start_project
    mkdir include
    echo '#define SOFTENING 10' | tee include/{cutil_math,multithreading}.h
    echo 'int trim(void) { return 42; }' >trim.c
    gcc -c trim.c
    ar rc libcutil.a trim.o
    cat >main.c <<'END'
#include <cutil_math.h>
#include <multithreading.h>
#include <shrQATest.h>
int trim(void);
int main(void) { printf("%d %d", SOFTENING, trim()); }
END
    for option in -I -isystem; do
        port -- gcc $option include main.c -L. -lcutil
        expect "$(./a.out)" "10 42"
        expect_part "$output" "missing, so cudrv's were used: shrQATest.h"
    done
    need pkg-config
    printf 'EXECUTABLE := a\nBINDIR := .\nCFILES := main.c trim.c\nINCLUDES := -I include\ninclude %s\n' \
        "$CUDRV_OUT/share/cudrv/common.mk" >Makefile
    make
    expect "$(release/a)" "10 42"
}

valid_code_stays_valid() {
    start_project
    cat >a.cpp <<'END'
template <class T> int hash(T) { return 0; }
template <int (*F)(int)> struct Policy { static constexpr bool has_hash = F != nullptr; };
static_assert(Policy<&hash<int>>::has_hash, "");
#if __has_include(<stopwatch.h>)
#error not without cudrv port
#endif
END
    same_with_port g++ -c a.cpp
    same_with_port g++ -w -c a.cpp
    echo 'struct List { bool empty() { return !this; } }; bool f(List *list) { return list->empty(); }' >>a.cpp
    port -- g++ -c a.cpp
    echo '__device__ int trap; __global__ void k() { trap = 1; }' >a.cu
    port -- nvcc -arch=sm_90 -ptx a.cu
    expect_part "$output" "a.cu without cudrv's headers"
}

odd_commands() {
    start_project
    echo 'echo ran' >no-first-line
    chmod +x no-first-line
    expect "$(cudrv port --quiet -- ./no-first-line)" ran
    echo 'A B' >$'caf\xe9.c'
    printf '%s\n' "-DA='x' -DB=\"y z\" -m32" >options
    expect_part "$(cudrv port --quiet -- nvcc -E -optf options $'caf\xe9.c')" "'x' y z"
}

a_pipe_is_read_once() {
    need clang
    start_project
    mkfifo a.cpp
    echo 'int a = usleep(1);' >a.cpp &
    status=0
    timeout 10 cudrv port -- clang++ -c a.cpp || status=$?
    expect $status 1
}

signals_reach_the_compiler() {
    start_project
    printf '#!/bin/sh\necho $$ >started\nexec sleep 60\n' >slow-gcc
    chmod +x slow-gcc
    printf 'a.o:\n\t@touch a.o\n\t$(CC) -c a.c\n' >Makefile
    CC=$PWD/slow-gcc cudrv port -- make &
    timeout 20 sh -c 'until [ -s started ]; do sleep 0.05; done'
    kill $!
    status=0
    wait $! || status=$?
    expect $status 143
    [[ ! -e a.o && ! -e /proc/$(<started) ]]
}

an_unusable_store() {
    start_project
    local usual
    usual=$(XDG_DATA_HOME=$PWD cudrv port --quiet -- sh -c 'echo $CUDA_PATH')
    # Permissions do not stop root, so a file takes the stand-in's place.
    rm -r "$usual"
    touch "$usual"
    TMPDIR=$PWD XDG_DATA_HOME=$PWD port --quiet -- sh -c 'echo $CUDA_PATH'
    expect "$output" "$PWD/cudrv-port-$UID/${usual##*/}"
}

check "port: a project's directory is not taken for the toolkit" a_projects_directory_is_not_the_toolkit
check "port: a build that fills a toolkit of its own leaves the real one alone" a_build_fills_a_toolkit_of_its_own
check "port: a build's own toolkit, and its flags for nvcc, win" a_builds_own_toolkit_and_flags_win
check "port: an installed program does not search the current directory" an_installed_program_has_no_empty_run_path
check "port: a rule that looks for a compiler keeps its answer" a_missing_compiler_stays_missing_in_a_test
check "port: nothing is made or deleted in the toolkit through the stand-in" the_stand_in_shields_the_toolkit
check "port: a write for another place cannot reach the toolkit" a_write_for_another_place_misses_the_toolkit
check "port: one build's files do not reach the next" a_builds_files_do_not_reach_the_next
check "port: a build finds the toolkit's other programs and libraries" all_of_the_toolkit_is_there
check "port: a makefile keeps its meaning" make_keeps_its_meaning
check "port: the project's own headers and libraries win" own_headers_and_libraries_win
check "port: valid code stays valid" valid_code_stays_valid
check "port: a script with no #!, an options file, a name that is not UTF-8" odd_commands
check "port: a pipe is read once" a_pipe_is_read_once
check "port: SIGTERM stops the build and its compiler" signals_reach_the_compiler
check "port: a store that cannot be written" an_unusable_store
