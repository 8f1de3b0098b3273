/* The functions under fork, cancellation, a held stdout and a small stack. */

#include "sandbox.h"
#include "cudrv_thread_functions.h"
#include "workloads.h"

#include <limits.h>
#include <semaphore.h>

static const struct workload *workload;
static sem_t started;

/* A cancelled thread leaves its stack poisoned, and ASan would trip on that while it removes this one. */
const char *__asan_default_options(void)
{
    return "use_sigaltstack=0";
}

static int is_cancelled(CUTThread thread)
{
    void *result = NULL;
    cutDestroyThread(thread);
    return pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED;
}

static void *repeat_workload(void *unused)
{
    sem_post(&started);
    for (;;) {
        workload->run();
        if (!workload->uses_files) {
            pthread_testcancel();
            sched_yield();
        }
    }
    return unused;
}

static CUTThread start(CUT_THREADROUTINE routine, void *data)
{
    const CUTThread thread = cutStartThread(routine, data);
    sem_wait(&started);
    usleep(2000);
    return thread;
}

static void *cancel_self_then_time(void *timed)
{
    cutDestroyThread(pthread_self());
    *(int *)timed = use_timers() && cutComparef(samples, samples, 1);
    pthread_testcancel();
    return NULL;
}

static void a_thread_ends_at_work_on_files_and_no_sooner(void)
{
    for (workload = WORKLOADS; workload < WORKLOADS + COUNT(WORKLOADS); workload++) {
        EXPECT(workload->name, is_cancelled(start(repeat_workload, NULL)) && workload->run());
    }
    int timed = 0;
    cutEndThread(cutStartThread(cancel_self_then_time, &timed));
    EXPECT(__func__, timed);
}

static void *wait_for(void *other)
{
    sem_post(&started);
    cutEndThread(*(CUTThread *)other);
    return NULL;
}

static void *wait_for_all(void *others)
{
    sem_post(&started);
    cutWaitForThreads(others, 1);
    return NULL;
}

static void a_waiting_thread_can_be_destroyed(void)
{
    workload = WORKLOADS;
    CUTThread endless = start(repeat_workload, NULL);
    EXPECT(__func__, is_cancelled(start(wait_for, &endless)) && is_cancelled(start(wait_for_all, &endless)));
    EXPECT(__func__, is_cancelled(endless));
}

static int works_in_a_child(int (*work)(void))
{
    int status = 1, worked[2];
    char answer = 0;
    if (pipe(worked) == 0 && fork() == 0) {
        alarm(20);
        answer = (char)work();
        /* By exec, as the checkers would take the other threads' memory for leaks. */
        _exit(write(worked[1], &answer, 1) != 1 || execlp("true", "true", (char *)NULL));
    }
    close(worked[1]);
    const int answered = read(worked[0], &answer, 1) == 1;
    close(worked[0]);
    return wait(&status) > 0 && answered && answer;
}

static void a_child_can_use_timers(void)
{
    int children = 0;
    workload = WORKLOADS;
    const CUTThread busy = start(repeat_workload, NULL);
    while (children < 20 && works_in_a_child(use_timers)) {
        children++;
    }
    EXPECT(__func__, children == 20 && is_cancelled(busy));
}

static void *log_a_line(void *unused)
{
    sem_post(&started);
    shrLog("line\n");
    return unused;
}

/* The thread holds the log's lock for as long as nobody opens the other end. */
static void a_child_can_log_while_a_thread_is_blocked_in_the_log(void)
{
    EXPECT(__func__, mkfifo("fifo", 0600) == 0);
    shrSetLogFileName("fifo");
    const CUTThread blocked = start(log_a_line, NULL);
    EXPECT(__func__, works_in_a_child(use_log));
    const int reader = open("fifo", O_RDONLY);
    cutEndThread(blocked);
    shrLogEx(LOGFILE | CLOSELOG, 0, "");
    shrSetLogFileName("log");
    close(reader);
}

static void a_program_may_hold_stdout_while_it_logs(void)
{
    flockfile(stdout);
    const CUTThread waiting = start(log_a_line, NULL);
    shrLog("first\n");
    funlockfile(stdout);
    cutEndThread(waiting);
    EXPECT(__func__, holds("stdout", "first\nline\n"));
}

static void *run_workload(void *result)
{
    return workload->run() ? result : NULL;
}

static void a_small_stack_is_enough(void)
{
    const size_t least = (size_t)PTHREAD_STACK_MIN, small = 32 << 10;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    EXPECT(__func__, pthread_attr_setstacksize(&attributes, least > small ? least : small) == 0);
    for (workload = WORKLOADS; workload < WORKLOADS + COUNT(WORKLOADS); workload++) {
        pthread_t thread;
        void *result = NULL;
        EXPECT(workload->name, pthread_create(&thread, &attributes, run_workload, &result) == 0 &&
                                   pthread_join(thread, &result) == 0 && result);
    }
    pthread_attr_destroy(&attributes);
}

int main(void)
{
    begin();
    alarm(120);
    sem_init(&started, 0, 0);
    run(a_small_stack_is_enough);
    run(a_thread_ends_at_work_on_files_and_no_sooner);
    run(a_waiting_thread_can_be_destroyed);
    run(a_child_can_use_timers);
    run(a_child_can_log_while_a_thread_is_blocked_in_the_log);
    run(a_program_may_hold_stdout_while_it_logs);
    return end();
}
