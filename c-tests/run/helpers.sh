# shellcheck shell=bash
# Sourced by the tests of `cudrv run`. They run in the build tree or the GPU bundle, where make has put
# this directory's files and programs under watched/. To run one by hand, go there and start bin/run_NAME.
#
#   CUDRV_SETTING        mock (the default) or gpu
#   CUDRV_COMMAND        the command to test, instead of bin/cudrv
#   CUDRV_CHECKS         a regular expression that picks checks by name
#   CUDRV_SHOW_REPORTS   a file that gets every report

# shellcheck source=c-tests/harness.sh
. watched/harness.sh

[[ -n ${CUDRV_SETTING:-} ]] || export CUDRV_SETTING=mock LD_LIBRARY_PATH=$PWD/mock
# Under an emulator, each program is started through it.
read -ra emulator <<<"${CUDRV_EMULATOR:-}"
command_path=${CUDRV_COMMAND:-$PWD/bin/cudrv}
cudrv=("${emulator[@]}" "$command_path")
at_once=$(($(nproc) > 8 ? 8 : 4))
ulimit -c 0

# in_turn NAME COMMAND...: a check.
in_turn() {
    [[ ! $1 =~ ${CUDRV_CHECKS:-.} ]] || check "$@"
}

# in_parallel NAME COMMAND...: a check. A GPU takes about a second to start each process.
in_parallel() {
    (($(jobs -rp | wc -l) < at_once)) || wait -n
    in_turn "$@" &
}

on_gpu() {
    [[ $CUDRV_SETTING == gpu ]] || skip 'the mock driver does not model this'
    "$@"
}

on_mock() {
    [[ $CUDRV_SETTING == mock ]] || skip 'only the mock driver can be made to do this'
    "$@"
}

# with_package NAME COMMAND...: skips unless Python has it.
with_package() {
    python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))" 2>/dev/null || skip "$1 is not installed"
    "${@:2}"
}

# place FILE MARK: FILE:LINE of the line that has the comment MARK.
place() {
    echo "$1:$(grep -nE "(/\*|//|#) $2\b" "watched/$1" | cut -d: -f1)"
}

# ptx NAME BODY [VERSION [TARGET [BITS]]]: writes that file in $work.
ptx() {
    printf '.version %s\n.target %s\n.address_size %s\n%b\n' "${3:-7.8}" "${4:-sm_75}" "${5:-64}" "$2" >"$work/$1"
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

# read_field LABEL: sets $text to the lines of $report under that label. Headlines are under "head:".
read_field() {
    local line label
    text=''
    while IFS= read -r line; do
        if [[ $line != ' '* ]]; then
            label=head:
        elif [[ $line =~ ^\ \ ([a-z]+:)\ +(.*) ]]; then
            label=${BASH_REMATCH[1]} line=${BASH_REMATCH[2]}
        fi
        [[ $1 != "$label" ]] || text+=${text:+$'\n'}$line
    done <<<"$report"
}

# expect_report [LABEL] PART...: each part is in $report, under the label before it; at first that is "cause:".
# A part that starts with ~ is a regular expression, and one that starts with ! is not there.
# "all:" is the whole text. After "reports:" comes their number, and after "status:" the exit status.
expect_report() {
    local part label=cause: text wanted found
    for part; do
        if [[ $part =~ ^(head|cause|fix|at|freed|from|all|reports|status):$ ]]; then
            label=$part
            continue
        fi
        case $label in
        reports:) text=$(grep -c '^  cause: ' <<<"$report" || true) part="~^($part)\$" ;;
        status:) text=$status part="~^($part)\$" ;;
        all:) text=$report ;;
        *) read_field "$label" ;;
        esac
        wanted=${part#!} found=!
        if [[ $wanted == '~'* ]]; then
            [[ ! $text =~ ${wanted#'~'} ]] || found=''
        else
            [[ $text != *"$wanted"* ]] || found=''
        fi
        [[ $part != "$found$wanted" ]] || continue
        printf 'expected %s %s\nstatus %s, output:\n%s\nreport:\n%s\n' "$label" "$part" "${status:-}" "${output:-}" "$report"
        return 1
    done
}

# says 'OPTION...' 'SCENE...' PART...: the report on the array $program, which the script sets.
# Unless the parts give a status, the program fails with 1. The code that it printed must head a report.
says() {
    local scene
    read -ra scene <<<"$2"
    watch "$1" "${program[@]}" "${scene[@]}"
    shift 2
    expect_no_part "$output" unexpected
    expect_report "$@" all: '!cudrv_'
    [[ " $* " == *' status: '* ]] || expect_report status: 1
    if [[ $output =~ code\ ([1-9][0-9]*)$ ]]; then expect_report head: "(${BASH_REMATCH[1]})"; fi
}

# silent 'OPTION...' 'SCENE...' [STATUS]: there is no report.
silent() {
    says "$1 --error-exitcode 9" "$2" all: '!~.' status: "${3:-0}"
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
