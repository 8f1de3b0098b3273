#!/usr/bin/env bash
# What `cudrv run` says of each mistake with memory, a launch or the process, in a program of the driver API.
# shellcheck source=c-tests/run/helpers.sh
. watched/helpers.sh

program=("${emulator[@]}" watched/mistakes)
at() { place mistakes.c "$1"; }
# row NAME 'SCENE...' PART...
row() { in_parallel "$1" says '' "${@:2}"; }
gpu_row() { in_parallel "$1" on_gpu says '' "${@:2}"; }

store='.visible .entry k(.param .u64 a)\n{\n.reg .b64 %a;\n.reg .b32 %r<120>;\nld.param.u64 %a, [a];\n'
ptx registers.ptx "$store$(
    for i in {0..119}; do echo "ld.volatile.global.u32 %r$i, [%a+$((4 * i))];"; done
    for i in {0..119}; do echo "st.volatile.global.u32 [%a+$((4 * i))], %r$((119 - i));"; done
)\nret;\n}"
ptx tile.ptx "$store.shared .align 4 .b8 tile[40000];\nld.volatile.shared.u32 %r0, [tile];\nst.global.u32 [%a], %r0;\nret;\n}"

row 'data copied to a pointer' copy_to_pointer '32 bytes' ' 8 bytes' fix: "buffer's address"
row 'a copy too large' copy_too_much '1000 bytes' source '256 bytes' head: 'cuMemcpyDtoH: CUDA_ERROR_INVALID_VALUE (1)'
row 'a swapped copy' copy_swapped swapped
row 'a copy past host memory' copy_past_host_memory 'the copy is 256 bytes' source head: crashed status: 139
row 'a copy to freed memory' copy_freed destination '16 bytes into' freed: "freed ($(at FREED))"
row 'a second free' free_twice 'already freed' freed: "freed ($(at FREED))"
row 'frees are told apart' free_the_second_twice freed: "free_the_second_twice ($(at SECOND))"
row 'a free inside an allocation' free_inside '8 bytes into an allocation of 256 bytes'
row 'a free of host memory' free_host 'host pointer'
gpu_row 'the wrong free' free_as_pinned 'is device memory' fix: 'with cuMemFree' '!cuMemFreeHost'
row 'no memory' out_of_memory '4398046511104 bytes' 'MiB free' head: 'the program failed'

shared=('blur(float*, int)' 100000 49152 fix: CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
row 'too much shared memory' 'launch_shape 1,32,100000' "${shared[@]}" at: "~^launch_shape \\($(at SHAPE)\\)"
row 'a block too large' 'launch_shape 1,2048,0' 2048 1024
row 'an empty grid' 'launch_shape 0,32,0' "~grid[^,]* 0" fix: 'no work' '!long axis'
row 'cuLaunchKernelEx' launch_ex "${shared[@]}" head: 'cuLaunchKernelEx: '
row 'a per-thread function pointer' launch_by_pointer "${shared[@]}" head: 'cuLaunchKernel: '
row 'a CUkernel' launch_library_kernel "${shared[@]}" cuKernelSetAttribute
row 'a cooperative grid' launch_cooperative 100000 'at once'
row 'a graph node' launch_node 2048 1024 head: 'cuGraphAddKernelNode: '
row 'a grid that the cluster does not divide' 'launch_cluster 3,2' "grid's x is 3" 'which is 2' fix: 'up to 4'
row 'a cluster too large' 'launch_cluster 16,16' '16 blocks' 'limit is 8'
gpu_row 'too many registers' "launch_from_file $work/registers.ptx" '1024 threads' 'registers a thread' head: '(701)'
gpu_row 'static shared memory counts' "launch_from_file $work/tile.ptx" '60000 bytes' '40000 static' 49152
row '.reqntid' launch_inexact '128 threads' '32 threads'
row 'a __block_size__ kernel with too much shared memory' launch_sized_block 100000 49152 '!128 threads' fix: '!128'
row 'a function of another context' launch_in_other_context 'blur(float*, int) belongs to context 0x'
row 'a stream of another context' launch_in_other_stream 'belongs to context 0x' 'the stream 0x'
row 'an event of another context' record_in_other_context 'the event 0x' 'belongs to context 0x'
row 'a tensor map' tensor_map 'globalStrides[0] is 40' 'multiple of 16'
row 'repeats are counted' launch_repeatedly 2048 4096 head: 'happened 999 times' reports: 2 status: 0

row 'an array that ends in NULL' 'launch_short_array null' '6 parameters' '2 arguments'
row 'a buffer too long' 'launch_buffer 16' '12 bytes' 'given 16'
in_parallel 'a buffer too short' says --strict 'launch_buffer 8' '12 bytes' 'given 8' head: 'suspect argument' status: 0
row 'a pointer in cuParamSeti' launch_old_style '12 bytes' 'given 8' head: '(700)'

crash() {
    says '' 'launch_short_array junk' 'six(' '6 parameters' '2 arguments' head: 'cuLaunchKernel: the program crashed' \
        at: "launch_short_array ($(at SHORT))" status: "$1"
}
in_parallel 'a short array crashes with a report' crash 139
HANDLE_FAULTS=1 in_parallel "and the program's own handler still runs" crash 41

faulty=(head: '(700)' fix: compute-sanitizer all: '!scale<float>'
    cause: 'an earlier kernel faulted' 'lost its context' 'blur(float*, int), grid 2, block 32' 'argument 1 of blur')
row 'a fault by a host pointer' 'fault host' "${faulty[@]}" 'host pointer'
row 'a fault by a cut pointer' 'fault cut' "${faulty[@]}" '32 bits' 'the whole address is'
row 'a fault by NULL' 'fault null' "${faulty[@]}" 'is NULL'
row 'a fault by a freed pointer' 'fault freed' "${faulty[@]}" freed: "freed ($(at FREED))"
row 'a fault by stream-ordered memory' 'fault in_order' "${faulty[@]}" freed: "($(at IN_ORDER))"
row 'a fault by virtual memory' 'fault unmapped' "${faulty[@]}" freed: "($(at UNMAPPED))"
row 'a fault in a graph' fault_in_graph 'in a graph' 'argument 1 of blur' freed: "($(at UNDER_GRAPH))"
row 'a misaligned address' misaligned 'blur(float*, int)' head: 'cuMemcpyDtoH: ' '(716)' fix: compute-sanitizer
in_parallel '--sync names the launch' says --sync 'fault null' 'this launch faulted' \
    'blur(float*, int), grid 2, block 32, arguments (0x0, 5)' '!ignore' at: "fault ($(at FAULT))" \
    head: 'cuLaunchKernel: ' '!cuCtxSynchronize'

only_if_strict() {
    silent '' "unused_bad_pointer $1"
    says --strict "unused_bad_pointer $1" 'argument 1 of ignore(float*)' "$2" head: 'suspect argument' status: 0
    expect "$output" 'code 0'
}
in_parallel 'an unused freed pointer' only_if_strict freed 'already freed'
in_parallel "a graph's memory, freed" says --strict 'unused_bad_pointer graph' 'already freed' \
    freed: "($(at AFTER_GRAPH))" status: 0
in_parallel 'an unused host pointer' only_if_strict host 'host pointer'
in_parallel 'an unused cut pointer' only_if_strict cut '32 bits'

for kind in event stream module function; do
    row "a NULL $kind" "null_handle $kind" "~$kind.* is NULL|NULL $kind" '!another context'
done
row 'a new thread' new_thread 'no context is current' head: '(201)'
row 'a forked child' after_fork forked head: '(3)'
row 'a call after shut-down' after_shut_down 'shut down' head: 'cuMemFree: CUDA_ERROR_DEINITIALIZED (4)'
row 'a bare name' bare_name 32-bit head: '(201)'
row 'a name with a suffix' versioned_name cuMemAlloc_v2 fix: 'ask for cuMemAlloc:'
in_parallel 'a function that the driver lacks' on_mock says '' newer_function cuFuncGetParamCount 'needs CUDA 13.2'
row 'but not one that the program does without' 'newer_function optional' all: '!cuFuncGetParamCount'

wait
