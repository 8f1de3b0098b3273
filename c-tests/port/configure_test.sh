#!/bin/bash
# A configure test keeps its answer under `cudrv port`, unless it is about CUDA or cutil.
# shellcheck disable=SC2016 # the scripts expand these
. c-tests/port/helpers.sh

# Programs that a second try would get to build.
loose='int main() { int *p = (void *)0; return !p; }'
forgetful='int main() { return getpid(); }'

# compare_answers FILE COMMAND...: the command writes the file. Only the answer about cutil may change.
compare_answers() {
    mkdir plain ported
    (cd plain && "${@:2}")
    (cd ported && port -- "${@:2}" && expect_part "$output" "configure tests")
    expect "$(grep -v CUTIL "ported/$1")" "$(grep -v CUTIL "plain/$1")"
    grep -q 'undef.*FORGETFUL' "ported/$1"
    grep -q 'undef.*CUTIL' "plain/$1"
    grep -q 'define.*CUTIL' "ported/$1"
}

by_autoconf() {
    need autoconf
    start_project
    cat >configure.ac <<END
AC_INIT([it], [1])
AC_CONFIG_HEADERS([config.h])
AC_SEARCH_LIBS([cos], [m])
AC_DEFINE_UNQUOTED([LIBRARIES], ["\$LIBS"], [.])
AC_CHECK_HEADERS([stopwatch.h multithreading.h cutil.h], [], [], [/**/])
AC_CHECK_FUNCS([__cxa_throw])
AC_LANG([C++])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[$loose]])], [AC_DEFINE([LOOSE], [1], [.])])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[$forgetful]])], [AC_DEFINE([FORGETFUL], [1], [.])])
AC_OUTPUT
END
    autoconf
    autoheader
    compare_answers config.h ../configure
}

by_cmake() {
    need cmake
    start_project
    printf '#cmakedefine %s\n' LOOSE FORGETFUL COS STOPWATCH CUTIL >config.in
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.19)
project(it C CXX)
include(CheckSourceCompiles)
include(CheckFunctionExists)
include(CheckIncludeFile)
check_source_compiles(CXX "$loose" LOOSE)
check_source_compiles(CXX "$forgetful" FORGETFUL)
check_function_exists(cos COS)
check_include_file(stopwatch.h STOPWATCH)
check_include_file(cutil.h CUTIL)
configure_file(config.in config.h)
END
    compare_answers config.h cmake ..
}

by_meson() {
    need meson ninja
    start_project
    cat >meson.build <<END
project('it', 'c', 'cpp')
c = meson.get_compiler('c')
cpp = meson.get_compiler('cpp')
configure_file(output: 'config.h', configuration: {
    'LOOSE': cpp.compiles('$loose'),
    'FORGETFUL': cpp.compiles('$forgetful'),
    'COS': c.links('char cos(); int main() { return cos(); }', args: '-fno-builtin'),
    'STOPWATCH': c.check_header('stopwatch.h'),
    'CUTIL': c.check_header('cutil.h'),
})
END
    compare_answers config.h meson setup . ..
}

by_hand() {
    start_project
    echo "$forgetful" >kept.cpp
    printf 'ANSWER := $(shell g++ -c ../kept.cpp 2>/dev/null && echo define)\nall: ; @echo "$(ANSWER) IN_MAKE"\n' >Makefile
    cat >configure <<END
ask() { if eval "\$2"; then echo "define \$1"; else echo "undef \$1"; fi >>config.h; }
make -f ../Makefile >config.h
echo '$loose' >t.cpp
ask LOOSE 'g++ -c t.cpp 2>/dev/null'
ask LOGGED 'g++ -c t.cpp 2>>log'
ask SHOWN 'g++ -c t.cpp'
ask PIPED 'g++ -x c++ -c - <t.cpp'
ask KEPT_LOGGED 'g++ -c ../kept.cpp >log 2>&1'
ask KEPT 'g++ -c ../kept.cpp -o /dev/null'
echo '$forgetful' >t.cpp
ask FORGETFUL 'g++ -c t.cpp'
echo 'char cos(); int main() { return cos(); }' >t.c
ask TWO_STEPS 'gcc -fno-builtin -c t.c && gcc t.o'
echo '#include <cutil.h>' >t.c
ask CUTIL 'gcc -c t.c 2>/dev/null'
END
    compare_answers config.h sh ../configure
    port -- sh -c 'make -f /dev/null kept.o >log 2>&1'
}

check "port: autoconf gets the same answers" by_autoconf
check "port: CMake gets the same answers" by_cmake
check "port: Meson gets the same answers" by_meson
check "port: hand-written tests get the same answers" by_hand
