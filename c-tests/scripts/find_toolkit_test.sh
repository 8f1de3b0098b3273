#!/usr/bin/env bash
# scripts/find-toolkit takes the first toolkit in the documented order.
. c-tests/harness.sh

unset CUDA_PATH CUDA_HOME CONDA_PREFIX
# A PATH with no nvcc, whatever this machine has.
mkdir "$work/tools"
for tool in dirname realpath sort uname; do ln -s "$(command -v $tool)" "$work/tools"; done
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
    expect_part "$output" "$work/links, which has no include/cuda.h"
}

places=("CUDA_PATH=$work/path/" "CUDA_HOME=$work/home" "PATH=$work/links:$work/tools"
    "CONDA_PREFIX=$work/conda" "PYTHONPATH=$work/site")
check 'CUDA_PATH comes first' chooses path "${places[@]}"
check 'then CUDA_HOME' chooses home "${places[@]:1}"
check 'then nvcc on PATH, through a link' chooses on-path "${places[@]:2}"
check 'then conda' chooses "conda/targets/$(uname -m)-linux" "${places[@]:3}"
check 'then the wheels' chooses site/nvidia/cu13 "${places[@]:4}"
check 'a wrong CUDA_PATH is an error' refuses_a_wrong_path
