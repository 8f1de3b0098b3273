#!/usr/bin/env bash
# The command itself: the program's streams, signals and status, the options, and a bad installation.
# shellcheck disable=SC2016 # the watched shells expand these
# shellcheck source=c-tests/run/helpers.sh
. watched/helpers.sh

program=("${emulator[@]}" watched/mistakes)
refused=("${program[@]}" launch_shape '1,2048,0')
quietly=("${cudrv[@]}" run --log /dev/null --)

streams() {
    expect "$(echo in | "${quietly[@]}" sh -c 'cat; echo "$1" >&2' sh '--json a' 2>&1)" $'in\n--json a'
    expect "$("${quietly[@]}" ls /proc/self/fd)" "$(ls /proc/self/fd)"
    expect "$("${quietly[@]}" ls /proc/self/fd <&-)" "$(ls /proc/self/fd <&-)"
}
in_turn 'streams, descriptors and arguments are its own' streams

# A program may close a descriptor to say that it is ready.
closed_descriptor() {
    mkfifo "$work/go"
    # shellcheck disable=SC2094 # the two ends of a pipe
    "${quietly[@]}" sh -c 'exec 3>&-; read -r line' 3>&1 >/dev/null <"$work/go" |
        { timeout 10 cat && echo; } >"$work/go"
}
in_turn 'a pipe ends when the program closes it' closed_descriptor

# The program goes on only when the report has come.
while_running() {
    # shellcheck disable=SC2094 # the program reads what the command writes
    "${cudrv[@]}" run -- sh -c '"$@"; for _ in $(seq 200); do grep -q "  at: " "$0" && exit; sleep 0.05; done; exit 1' \
        "$work/stderr" "${refused[@]}" 2>"$work/stderr"
    report=$(<"$work/stderr")
    expect_report 2048 head: 'cudrv: cuLaunchKernel: CUDA_ERROR_INVALID_VALUE (1)'
}
in_turn "a grandchild's report reaches stderr while the program runs" while_running

statuses() {
    watch '' sh -c 'exit 7' && expect "$status" 7
    watch '' ./no-such-program 2>/dev/null && expect "$status" 127
    watch '' /dev/null 2>/dev/null && expect "$status" 126
    watch '--error-exitcode 9' "${program[@]}" launch_repeatedly && expect "$status" 9
    watch '--error-exitcode 9' "${refused[@]}" && expect "$status" 1
    watch '' "${program[@]}" launch_repeatedly && expect "$status" 0
    expect "$(python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "${quietly[@]}" sh -c 'kill -TERM $$')" -15
}
in_turn 'exit status' statuses

# signalled kill|killpg: how many times the program gets a SIGUSR1 that is sent to the command, or to its group.
signalled() {
    python3 - "$1" "${quietly[@]}" <<'END'
import os, signal, subprocess, sys, time
counter = """
from signal import *
pthread_sigmask(SIG_BLOCK, [SIGUSR1, SIGUSR2])
print(flush=True)
count = 0
while sigwait([SIGUSR1, SIGUSR2]) == SIGUSR1:
    count += 1
print(count)
"""
command = subprocess.Popen(sys.argv[2:] + ["python3", "-c", counter], stdout=subprocess.PIPE, start_new_session=True)
command.stdout.readline()
getattr(os, sys.argv[1])(command.pid, signal.SIGUSR1)
time.sleep(0.2)
command.send_signal(signal.SIGUSR2)
print(command.communicate(timeout=60)[0].decode(), end="")
END
}
signals() {
    ((${#emulator[@]} == 0)) || skip 'an emulated program cannot start itself again'
    expect "$(signalled kill) $(signalled killpg)" '1 1'
    # The first 28 signals: glibc keeps 32 and 33 for itself.
    local ignored masks=(sed -nE 's/^(Sig(Blk|Ign)).*(.{7})$/\1 \3/p' /proc/self/status)
    for ignored in HUP PIPE; do
        expect "$(trap '' "$ignored" && "${quietly[@]}" "${masks[@]}")" "$(trap '' "$ignored" && "${masks[@]}")"
    done
}
in_turn 'each signal arrives once, and those ignored stay ignored' signals

json() {
    watch --json sh -c '"$@" free_twice; "$@" launch_repeatedly' sh "${program[@]}"
    expect "$(python3 -c '
import json, sys
for line in map(json.loads, sys.stdin):
    freed = line.get("freed_at") or [{}]
    print(line["event"], line["call"], line["code"], line["count"], line["at"][0]["function"], freed[0].get("line"))
' <<<"$report")" "failure cuMemFree 1 1 free_twice $(place mistakes.c FREED | cut -d: -f2)
failure cuLaunchKernel 1 1 launch_repeatedly None
failure cuLaunchKernel 1 1 launch_repeatedly None
repeats cuLaunchKernel 1 999 launch_repeatedly None"
}
in_turn '--json' json

# U+009B starts a command to a terminal.
json_is_ascii() {
    cp watched/mistakes "$work/"$'\xc2\x9b'
    watch --json "${emulator[@]}" "$work/"$'\xc2\x9b' free_twice
    expect_part "$report" '/\u009b"'
}
in_turn 'JSON escapes control characters' json_is_ascii

across_processes() {
    watch '' sh -c '"$@" & "$@" & "$@"; wait' sh "${refused[@]}"
    expect "$(grep -c cause: <<<"$report")" 1
    expect_report head: 'happened 3 times'
}
in_turn 'repeats are counted across processes' across_processes

stripped() {
    need objcopy
    ((${#emulator[@]} == 0)) || skip "objcopy is for this machine's programs"
    objcopy --only-keep-debug watched/mistakes "$work/lean.debug"
    objcopy --strip-all watched/mistakes "$work/bare"
    objcopy --strip-all --add-gnu-debuglink="$work/lean.debug" watched/mistakes "$work/lean"
    watch '' "$work/bare" launch_ex && expect_report at: '~^bare\+0x'
    watch '' "$work/lean" launch_ex && expect_report at: '~^launch_ex \(mistakes.c:'
}
in_turn 'a stripped program, with and without its debug file' stripped

environment() {
    mkdir "$work/tmp" "$work/a:b"
    TMPDIR=$work/tmp watch '' sh -c 'echo "${LD_LIBRARY_PATH#*:}"'
    expect "$output" "$LD_LIBRARY_PATH"
    # Only the user's private, empty parent stays.
    expect "$(find "$work/tmp" -mindepth 1 -printf '%P %m\n')" "cudrv-$EUID 700"
    TMPDIR=$work/a:b watch '' "${refused[@]}" && expect_report 2048
}
in_turn 'the temporary directory' environment

unreached() {
    watch '' env LD_LIBRARY_PATH="$LD_LIBRARY_PATH" "${refused[@]}"
    expect "$output" 'code 1'
    expect_report LD_LIBRARY_PATH '!2048' head: 'never loaded'
}
in_turn 'a program that goes around the library' unreached

broken_driver() {
    mkdir "$work/stub" "$work/junk"
    cp stubs/libcuda.so "$work/stub/libcuda.so.1"
    echo junk >"$work/junk/libcuda.so.1"
    LD_LIBRARY_PATH=$work/stub watch '' "${refused[@]}" && expect_report "$work/stub/libcuda.so.1" head: '(34)'
    LD_LIBRARY_PATH=$work/junk watch '' true && expect_report 'cannot load the NVIDIA driver'
    MOCK_INIT=803 watch '' "${refused[@]}" && expect_report mock/libcuda.so.1 head: 'cuInit: ' '(803)'
    MOCK_INIT=998 watch '' "${refused[@]}" && expect_report 'not invented' head: 'CUDA_ERROR_FROM_THE_FUTURE (998)'
    CUDA_VISIBLE_DEVICES=9 MOCK_INIT=100 watch '' "${refused[@]}" && expect_report 'CUDA_VISIBLE_DEVICES is "9"'
}
in_turn 'a stub, no driver, a mismatch, a new code and no device' broken_driver

old_driver() {
    LD_LIBRARY_PATH=$PWD/mock/old LD_BIND_NOW='' says '' 'fault null' 'blur(float*, int), grid 2, block 32' head: '(700)'
}
in_turn 'a driver for CUDA 11.8' old_driver

command_alone() {
    compgen -G '/usr/local/lib*/cudrv/run' >/dev/null && skip 'cudrv is installed on this machine'
    mkdir -p "$work/cargo/bin"
    cp "$command_path" "$work/cargo/bin"
    local library=("${command_path%/*}"/../lib/cudrv/run/*)
    cudrv=("${emulator[@]}" "$work/cargo/bin/cudrv")
    status=0 report=$("${cudrv[@]}" run -- echo ran 2>&1) || status=$?
    expect_report all: 'cargo install' 'make install' CUDRV_RUN_LIBRARY '!ran' status: 125
    CUDRV_RUN_LIBRARY=${library[0]} watch '' "${refused[@]}" && expect_report 2048
}
in_turn 'the command without its library' command_alone

bad_log() {
    status=0 report=$("${cudrv[@]}" run --log "$work/none/log" -- echo ran 2>&1) || status=$?
    expect_report head: "cannot write $work/none/log" '!ran' status: 125
    status=0 report=$("${cudrv[@]}" run --log /dev/full -- "${refused[@]}" 2>&1) || status=$?
    expect_report 2048 head: 'cannot write the log' status: 1
}
in_turn 'a log that cannot be written' bad_log
