#!/usr/bin/env bash
# The library as a guest in a process: it changes nothing there, and is heard whatever the process does.
# shellcheck source=c-tests/run/helpers.sh
. watched/helpers.sh

program=("${emulator[@]}" watched/awkward)
the_mistake=('8 bytes into an allocation of 256 bytes' reports: 1 head: cuMemFree at: "mistake ($(place awkward.c MISTAKE))")

# heard 'SCENE...' [PART...]
heard() { says '' "$1" "${the_mistake[@]}" "${@:2}"; }

as_root() {
    ((EUID == 0)) || skip 'only root can become another user'
    "$@"
}

in_parallel 'a coroutine' undisturbed coroutine
in_parallel 'a mistake in a coroutine' heard 'coroutine wrong'
in_parallel 'the smallest stack' on_mock undisturbed smallest_stack
in_parallel 'a mistake on the smallest stack' on_mock heard 'smallest_stack wrong'

in_parallel 'a program that tracks its dirty pages' undisturbed dirty_pages
in_parallel 'a program that jumps out of a call' on_mock undisturbed abandoned_call "$work/pipe"
in_parallel 'that call is not blamed for a later crash' on_mock silent '' "crash_after_abandoned_call $work/other" 134
collected() {
    program=("${emulator[@]}" watched/collector)
    undisturbed loads
}
in_parallel 'a collector can stop every thread' on_mock collected
in_parallel 'a handler that gives way to any other' undisturbed polite_handler
in_parallel "a crash in the program's own code" silent '' own_crash 139
in_parallel 'no handler, thread, descriptor or child is added' on_mock undisturbed surroundings

for thread in '' ' new'; do
    in_parallel "a${thread:- first} thread after setuid" as_root heard "as_nobody$thread"
    in_parallel "a${thread:- first} thread with no free descriptor" heard "without_descriptors$thread"
done
in_parallel 'after all descriptors were closed' on_mock heard after_closing_all
in_parallel 'a process that is killed at once' heard killed status: 137
in_parallel 'a process that execs at once' heard replaced status: 0
slow_death() {
    watch '' "${program[@]}" slow_death
    ((status != 96)) || skip 'a process may not be traced here'
    expect_report 'the copy is 256 bytes' head: crashed reports: 1 status: 139
}
in_parallel 'a crash, in a process that is slow to die' on_mock slow_death
in_parallel 'a crash, in a process whose handler is slow' says '' slow_handler head: crashed fix: NUL reports: 1 status: 139
in_parallel 'a mistake outlasts a flood of probes' on_mock heard flood status: 0

# sanitized KIND SCENE
sanitized() {
    program=("watched/awkward-$1")
    "${program[@]}" nothing || skip "the $1 sanitizer does not start on this machine"
    # A finding changes the exit status.
    undisturbed "$2"
    heard mistake
}
in_parallel 'ThreadSanitizer' on_mock sanitized thread racing_threads
in_parallel 'LeakSanitizer, with threads' on_mock sanitized address racing_threads
in_parallel 'LeakSanitizer, in a child' on_mock sanitized address child_that_exits

# debugged PROGRAM...: what gdb and the driver say of it, less numbers that vary.
debugged() {
    "$@" 2>&1 | sed -E 's/0x[0-9a-f]+|(process|LWP) [0-9]+//g'
}

# cuda-gdb prints each call that fails, so a debugger must see none of ours.
under_gdb() {
    need gdb
    local debugger=(env MOCK_ERRORS=1 gdb -nx -batch -ex 'set debuginfod enabled off' -ex run -ex backtrace --args "$@") alone
    alone=$(debugged "${debugger[@]}") || true
    [[ $alone != *ptrace* ]] || skip 'gdb may not trace here'
    expect "$(debugged "${cudrv[@]}" run --log /dev/null -- "${debugger[@]}")" "$alone"
}
in_parallel 'gdb sees no failed call of ours' on_mock under_gdb watched/correct reloads
in_parallel 'gdb sees no thread or signal of ours' on_mock under_gdb watched/awkward ordinary_work
in_parallel 'gdb shows a crash as it is' on_mock under_gdb watched/awkward own_crash

inside_gdb() {
    need gdb
    report=$(timeout 60 gdb -nx -batch -iex 'set debuginfod enabled off' -readnever -ex run \
        --args "${cudrv[@]}" run -- "${program[@]}" mistake 2>&1)
    expect_report "${the_mistake[@]}" all: 'exited with code 01'
}
in_parallel 'the command inside gdb' on_mock inside_gdb

wait
