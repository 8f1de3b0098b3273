#!/usr/bin/env bash
# The command among other processes: terminals, launchers and their workers, other runs, and shared logs.
# shellcheck disable=SC2016 # the watched shells expand these
# shellcheck source=c-tests/run/helpers.sh
. watched/helpers.sh

program=("${emulator[@]}" watched/awkward)
the_mistake='8 bytes into an allocation of 256 bytes'
quietly=("${cudrv[@]}" run --log /dev/null --)

# at_terminal RESULT SCRIPT [TEXT KEYS]...: the script's job ends in that way, whether "$@" is nothing or the command.
at_terminal() {
    local terminal=(python3 watched/terminal.py "${@:3}" -- bash -c "$2" bash)
    expect "$("${terminal[@]}" | tr '\n' ' ')" "$1 "
    expect "$("${terminal[@]}" "${quietly[@]}" | tr '\n' ' ')" "$1 "
}
export sleeps='echo ready; exec sleep 60' reads='echo ready; read -r line; exit "$line"'
in_parallel 'Ctrl-C' at_terminal 'status -2' 'exec "$@" sh -c "$sleeps"' ready $'\x03'
in_parallel 'a line typed' at_terminal 'status 7' 'exec "$@" sh -c "$reads"' ready $'7\n'
# timeout makes a process group of its own, unless it leads one already. Signalled at once, it exits with 130.
in_parallel 'Ctrl-C under timeout' at_terminal 'status 5' \
    'exec "$@" timeout 10 sh -c "trap \"exit 5\" INT; sleep 0.3; echo ready; while :; do sleep 0.1; done"' ready $'\x03'
in_parallel 'a line typed under timeout' at_terminal 'status 7' 'exec "$@" timeout 10 sh -c "$reads"' ready $'7\n'
in_parallel 'Ctrl-Z and fg' at_terminal 'stopped status 7' 'exec "$@" sh -c "$reads"' ready $'\x1a' continued $'7\n'
in_parallel 'a program that stops itself' at_terminal 'stopped status 7' 'exec "$@" sh -c "kill -TSTP \$\$; exit 7"'
in_parallel 'Ctrl-Z and fg under timeout' at_terminal 'stopped status 7' 'exec "$@" timeout 10 sh -c "$reads"' \
    ready $'\x1a' continued $'7\n'
in_parallel 'Ctrl-C ends the script around the command too' at_terminal 'status -2' '"$@" sh -c "$sleeps"; exit 3' ready $'\x03'
in_parallel 'the script has the terminal afterwards' at_terminal 'status 7' '"$@" timeout 10 true; eval "$reads"' ready $'7\n'
in_parallel 'a pager in the same job keeps the terminal' at_terminal 'status 7' \
    '"$@" yes | { read -r _; eval "$reads" </dev/tty; }' ready $'7\n'

# The launcher ends while the loader is halfway through its worker.
worker_starts_late() {
    mkfifo "$work/gate"
    output=$({
        exec 3<>"$work/gate"
        LOADER_GATE=$work/gate timeout 20 "${quietly[@]}" sh -c 'LD_AUDIT=watched/slow_loader.so "$@" & sleep 0.5' \
            sh "${program[@]}" ordinary_work 3>&- || echo 'the command waited for the worker'
    } 2>&1)
    expect "$output" 'code 0'
}
in_parallel 'a worker that starts as its launcher ends' worker_starts_late

worker_outlives() {
    output=$("${quietly[@]}" sh -c '"$@" flood & (sleep 0.5; "$@" flood) & sleep 0.05' sh timeout 60 "${program[@]}" 2>&1)
    expect "$output" $'code 0\ncode 0'
}
in_parallel 'workers that go on after the command' worker_outlives

stopped_command() {
    local command line=''
    mkfifo "$work/start" "$work/progress"
    "${cudrv[@]}" run --log "$work/stopped" -- sh -c 'echo ready; read -r line <"$0"; "$@"' "$work/start" \
        "${program[@]}" flood >"$work/progress" &
    command=$!
    {
        read -r line
        kill -STOP $command
        echo >"$work/start"
        read -rt 60 line || true
        kill -CONT $command
        wait $command
    } <"$work/progress"
    expect "$line" 'code 0'
    report=$(<"$work/stopped")
    expect_report "$the_mistake"
}
in_parallel 'a stopped command does not stop the program' stopped_command

nested() {
    watch '' "${cudrv[@]}" run --log "$work/inner" -- "${program[@]}" mistake
    expect_report "$the_mistake" reports: 1 status: 1
    report=$(<"$work/inner")
    expect_report "$the_mistake" reports: 1
}
in_parallel 'one run inside another: both hear of a mistake' nested

nested_options() {
    watch '--error-exitcode 9' "${cudrv[@]}" run --log "$work/strict" --strict --error-exitcode 8 -- \
        "${emulator[@]}" watched/mistakes unused_bad_pointer freed
    expect_report status: 8
    watch '--error-exitcode 9' "${quietly[@]}" "${program[@]}" replaced
    expect_report status: 9
    watch '--error-exitcode 9' "${cudrv[@]}" run --log "$work/silent" -- "${program[@]}" ordinary_work
    expect "$status $report$(<"$work/silent")" '0 '
}
in_parallel 'each of the two keeps its options' nested_options

other_user() {
    ((EUID == 0)) || skip 'only root can become another user'
    need setpriv
    local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups "${program[@]}" mistake)
    [[ $("${nobody[@]}" 2>&1) == 'code 1' ]] || skip 'other users cannot read the build tree'
    watch '' "${nobody[@]}"
    expect "$output" 'code 1'
    expect_report all: "~$the_mistake|never loaded"
}
in_parallel 'a program started as another user is watched, or the command says that it was not' other_user

log_to_stream() {
    local file=$work/results.$1
    echo yesterday >"$file"
    "${cudrv[@]}" run --log "/dev/$1" -- "${program[@]}" mistake >>"$file" 2>&1 || true
    report=$(<"$file")
    expect_report "$the_mistake" head: '~^yesterday' 'code 1'
    # Without appending, the two writers must still share one position.
    "${cudrv[@]}" run --log "/dev/$1" -- sh -c 'echo before; "$@"; sleep 0.3; echo after' sh "${program[@]}" mistake \
        >"$file" 2>&1
    report=$(<"$file")
    expect_report "$the_mistake" head: '~^before' 'cudrv: cuMemFree: ' 'code 1' after
}
in_parallel "--log /dev/stdout keeps what is in the user's file" log_to_stream stdout
in_parallel '--log /dev/stderr does too' log_to_stream stderr

# two_runs LOG: the second begins and ends while the first, which has had a report, is waiting.
two_runs() {
    "${cudrv[@]}" run --log "$1" -- sh -c '"$@" mistake >&2; sleep 0.5; echo; while echo; do sleep 0.05; done' \
        sh env --default-signal=PIPE "${program[@]}" | {
        read -r _
        "${cudrv[@]}" run --log "$1" -- "${emulator[@]}" watched/mistakes free_twice
    } || true
}

shared_log() {
    two_runs "$work/shared"
    report=$(<"$work/shared")
    expect_report "$the_mistake" 'already freed' reports: 2
}
in_parallel 'two runs share one log' shared_log

named_logs() {
    local logs
    mkdir "$work/logs"
    two_runs "$work/logs/%h.%p.txt"
    logs=("$work"/logs/*)
    [[ "${logs[*]##*/} " =~ ^("$HOSTNAME"\.[0-9]+\.txt\ ){2,}$ ]] || expect "${logs[*]##*/}" "$HOSTNAME.PID.txt for each"
    expect "$(grep -c '^  cause: ' "${logs[@]}" | grep -c ':1$')" 2
}
in_parallel '--log takes %p and %h' named_logs

# ranked VARIABLE: of three workers, the one of rank 12 makes the mistake.
ranked() {
    watch '' sh -c 'env "$0=0" "$@" nothing >&2; env "$0=1" "$@" nothing >&2; env "$0=12" "$@" mistake >&2 & echo $!; wait' \
        "$1" "${program[@]}"
    expect_report "$the_mistake" from: "~(^|[^0-9])$output([^0-9]|\$)" '~rank 12([^0-9]|$)'
}
for variable in RANK OMPI_COMM_WORLD_RANK SLURM_PROCID; do
    in_parallel "a report says which worker it is from: $variable" ranked $variable
done

unranked() {
    local script='"$@" nothing >&2; "$@" mistake >&2 & echo $!; wait'
    watch '' sh -c "$script" sh "${program[@]}"
    expect_report from: "~(^|[^0-9])$output([^0-9]|\$)" '!rank'
    watch --json sh -c "$script" sh "${program[@]}"
    expect_report all: "~\"pid\": ?${output}[,}]"
    says '' mistake from: '!~.'
}
in_parallel 'with no rank it gives the pid, and for one process nothing' unranked
# As in `mpirun cudrv run -- program`.
OMPI_COMM_WORLD_RANK=12 in_parallel 'a command for each rank' says '' mistake from: 'rank 12'

wait
