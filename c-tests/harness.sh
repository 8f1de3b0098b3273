# shellcheck shell=bash
# Sourced by test scripts, to report in PASS, FAIL and SKIP lines.

# A folder of the script's own, outside the checkout.
work=$(mktemp -d) || exit
failures=0

finish() {
    local status=$?
    rm -rf "$work"
    exit $((status || failures))
}
trap finish EXIT

# check NAME COMMAND...: the command runs in a subshell that stops at its first error.
# Its output is shown only if it fails.
check() {
    local name=$1 output status
    shift
    output=$(
        exec 2>&1
        set -eE -o pipefail
        shopt -s inherit_errexit
        trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
        "$@"
    )
    status=$?
    case $status in
    0) echo "PASS $name" ;;
    77) echo "SKIP $name: ${output##*$'\n'}" ;;
    *)
        echo "FAIL $name: exit status $status"
        echo "    ${output//$'\n'/$'\n'    }"
        failures=1
        ;;
    esac
}

# Inside a check: ends it as skipped, for the reason given.
skip() {
    echo "$1"
    exit 77
}

# Inside a check: skips it unless each program named is installed.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# expect ACTUAL EXPECTED
expect() {
    [[ $1 == "$2" ]] && return
    printf 'got:      %s\nexpected: %s\n' "$1" "$2"
    return 1
}

# expect_part TEXT PART
expect_part() {
    [[ $1 == *"$2"* ]] || expect "$1" "...$2..."
}

# expect_no_part TEXT PART
expect_no_part() {
    [[ $1 != *"$2"* ]] || expect "$1" "no $2"
}
