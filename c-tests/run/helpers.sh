# shellcheck shell=bash
# Sourced by the tests of `cudrv run`. They run in the build tree or the GPU bundle, where make has put
# this directory's files and programs under watched/.

# shellcheck source=c-tests/harness.sh
. watched/harness.sh

# Under an emulator, each program is started through it.
read -ra emulator <<<"${CUDRV_EMULATOR:-}"
cudrv=("${emulator[@]}" "$PWD/bin/cudrv")
ulimit -c 0

# in_parallel NAME COMMAND...: a check. A GPU takes about a second to start each process.
in_parallel() {
    (($(jobs -rp | wc -l) < 4)) || wait -n
    check "$@" &
}

on_gpu() {
    [[ $CUDRV_SETTING == gpu ]] || skip 'the mock driver does not model this'
    "$@"
}

on_mock() {
    [[ $CUDRV_SETTING == mock ]] || skip 'only the mock driver can be made to do this'
    "$@"
}

# place FILE MARK: FILE:LINE of the line that has the comment MARK.
place() {
    echo "$1:$(grep -nE "(/\*|//|#) $2\b" "watched/$1" | cut -d: -f1)"
}

# watch 'OPTION...' PROGRAM...: sets $output, $status and $report.
watch() {
    local log options
    log=$(mktemp -p "$work")
    read -ra options <<<"$1"
    shift
    status=0
    output=$("${cudrv[@]}" run --log "$log" "${options[@]}" -- "$@") || status=$?
    report=$(<"$log")
    [[ -z ${CUDRV_SHOW_REPORTS:-} ]] || printf '$ %s\n%s\n' "${options[*]} $*" "$report" >>"$CUDRV_SHOW_REPORTS"
}

# Each part is in $report. One that starts with ! is not.
expect_report() {
    local part
    for part; do
        if [[ $part == !* ]]; then expect_no_part "$report" "${part#!}"; else expect_part "$report" "$part"; fi
    done
}

# says 'OPTION...' 'SCENE...' PART...: the report on the array $program, which the script sets.
says() {
    local scene
    read -ra scene <<<"$2"
    watch "$1" "${program[@]}" "${scene[@]}"
    shift 2
    expect_no_part "$output" unexpected
    expect_report '!cudrv_' "$@"
}

# undisturbed SCENE...: watched in any way, $program prints what it prints alone, and there is no report.
undisturbed() {
    local alone options
    alone=$("${program[@]}" "$@")
    for options in '' '--strict --sync'; do
        watch "$options --error-exitcode 9" "${program[@]}" "$@"
        expect "$report" ''
        expect "$status: $output" "0: $alone"
    done
}

program=()
