# shellcheck shell=bash
# For the scripts beside this one.

# Runs this script again with the tools for the platform $1, or skips it if one is missing.
enter() {
    local reason
    [[ ${CUDRV_CROSS:-} != "$1" ]] || return 0
    # It picked this script, not programs for the make inside it.
    unset ONLY
    reason=$(scripts/cross/with "$1" true 2>&1)
    case $? in
    0) CUDRV_CROSS=$1 exec scripts/cross/with "$1" "$0" ;;
    3) echo "SKIP $1: ${reason##*$'\n'}" && exit 0 ;;
    *) echo "$reason" && exit 1 ;;
    esac
}

# Runs a make target that ends in scripts/run-checks. Its verdicts become this script's own.
relay() {
    make "$@" 2>&1 | tr -d '\r' | sed -E '/^== failures/,$d; /^[0-9]+ passed, /d'
    # shellcheck disable=SC2034 # harness.sh reads it
    ((PIPESTATUS[0] == 0)) || failures=1
}

# Checks the command, which the function `cudrv` runs on the mock driver. $1 names the platform.
check_command() {
    check "$1: cudrv explain" command_prints CUDA_ERROR_ILLEGAL_ADDRESS explain 700
    check "$1: cudrv doctor" command_prints sm_90 doctor
    check "$1: cudrv inspect and scan, on a path that is not ASCII" inspects_any_path
}

command_prints() { expect_part "$(cudrv "${@:2}")" "$1"; }

# shellcheck disable=SC2154 # harness.sh sets $work
inspects_any_path() {
    mkdir -p "$work/données 日本"
    cd "$work" || return
    cp "$CUDRV_OUT/kernels/picture.fatbin" 'données 日本/é.fatbin'
    command_prints sm_80 inspect 'données 日本/é.fatbin'
    command_prints é.fatbin inspect 'données 日本/é.fatbin'
    command_prints é.fatbin scan 'données 日本'
}
