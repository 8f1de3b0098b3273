#!/usr/bin/env bash
# scripts/find-toolkit takes the first toolkit in the documented order.
. c-tests/harness.sh

unset CUDA_PATH CUDA_HOME CONDA_PREFIX VIRTUAL_ENV CARGO_BUILD_TARGET
# Compiles the finder, while rustc is on PATH.
scripts/find-toolkit &>/dev/null
# A PATH with no nvcc, whatever this machine has.
mkdir "$work/tools"
for tool in dirname find; do ln -s "$(command -v $tool)" "$work/tools"; done
ln -s "$(python3 -c 'import sys; print(sys.executable)')" "$work/tools/python3"

# toolkit ROOT [FOLDER OF include/]
toolkit() {
    mkdir -p "$work/$1/bin" "$work/$1/${2:-}/include"
    touch "$work/$1/${2:-}/include/cuda.h"
    install /dev/null "$work/$1/bin/nvcc"
}
toolkit path
toolkit home
toolkit on-path
toolkit conda "targets/$(uname -m)-linux"
toolkit site/nvidia/cu13
toolkit cross targets/sbsa-linux
[[ $(uname -m) == aarch64 ]] || toolkit cross
mkdir "$work/links"
ln -s "$work/on-path/bin/nvcc" "$work/links"

# chooses INCLUDE VARIABLE=VALUE...
chooses() {
    expect_part "$(env PATH="$work/tools" "${@:2}" scripts/find-toolkit)" "CUDA_INCLUDE := $work/$1/include"
}

refuses_a_wrong_path() {
    local output status=0
    output=$(CUDA_PATH=$work/links scripts/find-toolkit 2>&1) || status=$?
    expect $status 1
    expect_part "$output" "$work/links, which holds no cuda.h"
}

takes_cuda_h_alone() {
    mkdir "$work/bare"
    touch "$work/bare/cuda.h"
    expect_part "$(CUDA_PATH=$work/bare scripts/find-toolkit --need-nvcc)" "CUDA_INCLUDE := $work/bare"$'\n'
}

tests_get_a_compiler() {
    mkdir -p "$work/headers/include"
    touch "$work/headers/include/cuda.h"
    chooses headers "CONDA_PREFIX=$work/headers"
    expect_part "$(PATH=$work/tools CONDA_PREFIX=$work/headers scripts/find-toolkit --need-nvcc)" \
        "CUDA_ROOT := $(scripts/toolkit nvcc-13.0)"
}

# remembered VARIABLE=VALUE...: the root that make settles on.
remembered() {
    env -u MAKEFLAGS "$@" make --no-print-directory -f scripts/make/toolkit.mk -f - TARGET="$work/target" \
        PLATFORM_DIR="$work/target/make" Q=@ root <<<$'root:\n\t@echo $(CUDA_ROOT)'
}

make_remembers() {
    mkdir -p "$work/target/make"
    cp "${CARGO_TARGET_DIR:-target}/make/find-toolkit" "$work/target/make"
    expect "$(remembered CUDA_PATH="$work/path")" "$work/path"
    expect "$(remembered CUDA_HOME=/no/toolkit PATH="$work/links:$PATH")" "$work/on-path"
    # As under sudo: no Rust, and perhaps none of the user's variables.
    rm "$work/target/make/find-toolkit"
    expect "$(remembered RUSTC=/no/rustc CUDA_HOME=/no/toolkit)" "$work/on-path"
    expect "$(remembered RUSTC=/no/rustc)" "$work/on-path"
}

places=("CUDA_PATH=$work/path/" "CUDA_HOME=$work/home" "PATH=$work/links:$work/tools"
    "CONDA_PREFIX=$work/conda" "PYTHONPATH=$work/site")
check 'CUDA_PATH comes first' chooses path "${places[@]}"
check 'then CUDA_HOME' chooses home "${places[@]:1}"
check 'then nvcc on PATH, through a link' chooses on-path "${places[@]:2}"
check 'then conda' chooses "conda/targets/$(uname -m)-linux" "${places[@]:3}"
check 'then the wheels' chooses site/nvidia/cu13 "${places[@]:4}"
check 'a wrong CUDA_PATH is an error' refuses_a_wrong_path
check 'a stale CUDA_HOME is passed over' chooses on-path CUDA_HOME=/no/toolkit "${places[@]:2}"
check 'a directory with only cuda.h is a toolkit' takes_cuda_h_alone
check 'the tests get the pinned toolkit if the one found has no nvcc' tests_get_a_compiler
check 'a cross build gets the headers of its target' chooses cross/targets/sbsa-linux \
    "CUDA_PATH=$work/cross" CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu
check 'make remembers its choice, and then needs no Rust' make_remembers
