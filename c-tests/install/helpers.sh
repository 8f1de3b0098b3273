# shellcheck shell=bash
# Installs into a prefix outside the checkout, for the scripts beside this one.
# shellcheck disable=SC2034 # they use the variables
. c-tests/harness.sh

sources=$PWD/c-tests/install
prefix=$work/prefix
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
warnings=(-Wall -Wextra -pedantic -Werror)

# With no cargo, as under sudo.
make_without_cargo() { make -C "$sources/../.." CARGO=false "$@"; }

# Moves to an empty directory, and sets $flags to what pkg-config gives for the arguments.
start_project() {
    local words
    need pkg-config
    cd "$(mktemp -d "$work/project.XXXXXX")" || return
    words=$(pkg-config --cflags --libs "$@")
    # shellcheck disable=SC2162 # a backslash escapes a space in a path
    read -a flags <<<"$words"
}

# dynamic TAG FILE: prints the values of that tag.
dynamic() { readelf --dynamic "$2" | sed -n "s/.*($1) .*\[\(.*\)\]/\1/p"; }

# Runs a program that was linked with -lcuda. On a machine with no driver, the stub lets it start.
run_with_some_libcuda() {
    mkdir -p driver
    ln -sf "$prefix/lib/cudrv/libcuda.so" driver/libcuda.so.1
    LD_LIBRARY_PATH=$PWD/driver "$@"
}

# Writes a CMakeLists.txt for C, with the lines given.
cmake_lists() { printf '%s\n' 'cmake_minimum_required(VERSION 3.15)' 'project(it C)' "$@" >CMakeLists.txt; }

# cmake_project BUILD_DIRECTORY OPTION...: builds the project beside this file, and runs its programs.
cmake_project() {
    local program
    cmake -S "$sources" -B "$@"
    cmake --build "$1"
    cd "$1" || return
    for program in core core_static legacy legacy_static; do
        [[ $(dynamic 'R.*PATH' $program) != @(*/lib/cudrv|*/stubs)?(:*) ]]
        [[ $program != *_static ]] || expect_no_part "$(dynamic NEEDED $program)" libcudrv
        run_with_some_libcuda ./$program
    done
}

check 'make install needs no cargo after make' make_without_cargo install PREFIX="$prefix"
