#!/bin/bash
# The exit status and the words of each way to end a program, and when it waits for a key.
. c-tests/harness.sh

program=$work/cutil_exits
c++ -Iinclude/cutil -Iinclude -isystem "$CUDA_INCLUDE" c-tests/cutil/exits.cpp -o "$program" \
    -Wl,-rpath,"$CUDRV_OUT/lib" -L"$CUDRV_OUT/lib" -lcudrv-cutil -lcudrv -L"$CUDRV_OUT/lib/cudrv" -lcudart_fallback \
    -lpthread -ldl -lrt || exit
cd "$work" || exit
# The runtime's calls must fail here, GPU or not.
export CUDA_VISIBLE_DEVICES=

# ends STATUS PART ARGUMENTS...: stdin is a pipe that stays open, so a prompt would wait forever.
ends() {
    local status=0 output
    output=$(timeout 10 "$program" "${@:3}" 2>&1 0<>open-pipe) || status=$?
    expect "$3 ends with $status" "$3 ends with $1"
    expect_part "$output" "$2"
}
mkfifo open-pipe

upper_case_macros() {
    ends 1 $': cudaErrorInvalidValue: invalid argument (1)\n  cause: ' CUDA_SAFE_CALL
    ends 1 ": the kernel: " CUT_CHECK_ERROR
    ends 1 ": the kernel: " CUDA_CHECK_CTX_LOST
    ends 1 "cudaGetDeviceCount" CUT_DEVICE_INIT
    ends 1 "cudaGetDeviceCount" CUT_CHECK_DEVICE
    ends 1 "  fix: " CU_SAFE_CALL
    ends 1 "cuFFT error (4)" CUFFT_SAFE_CALL
    ends 1 "exits.cpp:" CUT_SAFE_CALL
    ends 1 "out of host memory" CUT_SAFE_MALLOC
    ends 1 "argc < 0: does not hold" CUT_CONDITION
    ends 42 "cudaDeviceSynchronize" CUDA_SAFE_THREAD_SYNC
}

inline_macros() {
    ends 255 ": cudaErrorInvalidValue: invalid argument (1)" cutilSafeCall
    ends 255 "  fix:   check each size" cutilSafeCall
    ends 255 "cudaDeviceSynchronize" cutilSafeThreadSync
    ends 255 ": the kernel: " cutilCheckMsg
    ends 255 "cudaGetDeviceCount" cutilDeviceInit
    ends 255 "CUDA_ERROR_OUT_OF_MEMORY (2)" cutilDrvSafeCall
    ends 255 "cuFFT error (4)" cufftSafeCall
    ends 255 "cuRAND error (4)" curandSafeCall
    ends 255 "exits.cpp:" cutilCheckError
    ends 255 "out of host memory" cutilSafeMalloc
    ends 1 "argc < 0: does not hold" cutilCondition
}

sample_helpers() {
    ends 1 "  fix:   make each dimension at least 1" checkCudaErrors
    ends 1 $'a.cu:7: the driver: CUDA_ERROR_OUT_OF_MEMORY (2)\n  cause: ' check
    ends 1 "a.cu:7: a library: <unknown> (-4)" cudrv_check_sample
    ends 1 ": the kernel: " getLastCudaError
    ends 42 "  fix: " printLastCudaError
    ends 1 "  fix: " findCudaDevice
    ends 1 "-device=-2 is no device" findCudaDevice -device=-2
}

shr_helpers() {
    ends 1 "expected 4" shrCheckError
    ends 42 "cleaning up after 1" shrCheckErrorEX
    ends 42 "form of 2009" shrLog
}

verdicts() {
    ends 42 "[cutil_exits] starting..." shrQAStart
    ends 42 "&&&& RUNNING cutil_exits shrQAStart --qatest" shrQAStart --qatest
    ends 1 $'[cutil_exits] test results...\nFAILED' shrQAFinishExit 0
    ends 0 $'\nPASSED' shrQAFinishExit 1
    ends 0 $'\nWAIVED' shrQAFinishExit 2
    ends 0 "&&&& PASSED cutil_exits shrQAFinishExit 1 -qatest" shrQAFinishExit 1 -qatest
    ends 0 "&&&& PASSED cutil_exits shrQAFinishExit2 1 -qatest" shrQAFinishExit2 1 -qatest
}

no_prompt_without_a_terminal() {
    ends 0 "" CUT_EXIT
    ends 0 "" cutilExit
    ends 0 "Exiting..." shrEXIT -prompt
    ends 0 "PASSED" shrQAFinishExit 1 -prompt
}

on_a_terminal() {
    echo | timeout 10 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$program" "$@"
}

prompt_on_a_terminal() {
    expect_part "$(on_a_terminal CUT_EXIT)" "Press ENTER"
    expect_part "$(on_a_terminal shrQAFinishExit 1 -prompt)" "Press ENTER"
    expect_no_part "$(on_a_terminal cutilExit -noprompt)" "Press ENTER"
    expect_no_part "$(on_a_terminal shrQAFinishExit 1)" "Press ENTER"
}

check "the upper-case macros exit with 1" upper_case_macros
check "the cutil* macros exit with 255" inline_macros
check "helper_cuda.h exits with 1" sample_helpers
check "shrCheckError and the old shrLog" shr_helpers
check "verdict lines and their statuses" verdicts
check "no prompt without a terminal" no_prompt_without_a_terminal
check "a prompt on a terminal" prompt_on_a_terminal
