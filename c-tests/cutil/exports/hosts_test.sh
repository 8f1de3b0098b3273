#!/usr/bin/env bash
# libcudrv-cutil in programs that the sanitizers and Valgrind cannot stand in for: one that has its own
# allocator, and one that unloads the static library.
. c-tests/harness.sh

here=c-tests/cutil/exports
compile() { "${CC:-cc}" -std=c99 -Wall -Wextra -Werror -Iinclude/cutil "$@" -pthread -ldl -lm; }

short_of_memory() {
    compile -fno-builtin -o "$work/short" $here/short_of_memory.c "$CUDRV_OUT/lib/libcudrv-cutil.a"
    "$work/short"
}

in_a_plugin() {
    compile -shared -fPIC -DPLUGIN -o "$work/plugin.so" $here/plugin.c "$CUDRV_OUT/lib/libcudrv-cutil.a"
    compile -o "$work/host" $here/plugin.c
    cd "$work"
    ./host ./plugin.so
}

check 'cutil: no function aborts when memory runs out' short_of_memory
check 'cutil: the static library can be unloaded' in_a_plugin
