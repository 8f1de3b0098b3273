/* Processes that are hard to be a guest in: awkward SCENE [ARGUMENT]. A scene that ends in mistake() must
 * get a report, and any other none. */
#include "plain.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static CUresult mistake(void)
{
    return cuMemFree(buffer + 8); /* MISTAKE */
}

static CUresult nothing(void)
{
    return CUDA_SUCCESS;
}

/* Calls of each kind that is recorded, and one failure that is handled. */
static CUresult ordinary_work(void)
{
    CUdeviceptr too_much;
    const CUdeviceptr address = allocate(256);
    MUST(launch_in(NULL, blur, address));
    MUST(cuCtxSynchronize());
    MUST(cuMemFree(address));
    if (cuMemAlloc(&too_much, (size_t)1 << 42) != CUDA_ERROR_OUT_OF_MEMORY)
        exit(97);
    return cuMemFree(allocate(256));
}

struct errand {
    CUresult (*call)(void);
    CUresult code;
};

static void *run_errand(void *given)
{
    struct errand *errand = given;
    MUST(cuCtxSetCurrent(context));
    errand->code = errand->call();
    return NULL;
}

/* With a `stack_size` of 0 the stack is the usual one. */
static CUresult in_thread(CUresult (*call)(void), size_t stack_size)
{
    struct errand errand = {call, CUDA_SUCCESS};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    if (pthread_create(&thread, &attributes, run_errand, &errand) || pthread_join(thread, NULL))
        exit(97);
    return errand.code;
}

/* Stacks */

static CUresult smallest_stack(void)
{
    return in_thread(argument ? mistake : ordinary_work, (size_t)PTHREAD_STACK_MIN);
}

/* Coroutine libraries put a dummy where the first frame's return address would be. */
static void coroutine_body(void)
{
    ((void **)__builtin_frame_address(0))[1] = (void *)0xdeaddeaddeaddead;
    const CUresult code = argument ? mistake() : ordinary_work();
    printf("code %d\n", code);
    exit(code != CUDA_SUCCESS);
}

static CUresult coroutine(void)
{
    static ucontext_t inner;
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = malloc(1 << 20), .ss_size = 1 << 20};
    makecontext(&inner, coroutine_body, 0);
    setcontext(&inner);
    exit(97);
}

/* Signals */

static char *page_of(const void *address)
{
    return (char *)((uintptr_t)address & -(uintptr_t)sysconf(_SC_PAGESIZE));
}

static void unprotect(int number, siginfo_t *fault, void *unused)
{
    (void)number, (void)unused;
    if (mprotect(page_of(fault->si_addr), 1, PROT_READ | PROT_WRITE))
        _exit(96);
}

static void touch_forbidden_page(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void *heap_start;

/* As a checkpointer does, it learns which pages of its heap are written. A handler must not allocate. */
static CUresult dirty_pages(void)
{
    char *const host = malloc(60000), *const first = page_of(heap_start);
    const size_t size = (size_t)((char *)sbrk(0) - first);
    mprotect(first, size, PROT_READ);
    const CUresult code = cuMemcpyDtoH(host + 30000, buffer, 256);
    mprotect(first, size, PROT_READ | PROT_WRITE);
    free(host);
    return code;
}

static sigjmp_buf escape;

static void jump_out(int number)
{
    siglongjmp(escape, number);
}

/* The call is deep in the stack, so that scribble() overwrites what it left there. */
static void load_from_silent_pipe(void)
{
    volatile char depth[8192];
    depth[0] = 1;
    alarm(depth[0]);
    cuModuleLoad(&module, argument);
}

static void scribble(void)
{
    volatile char junk[32768];
    for (size_t i = 0; i < sizeof junk; i++)
        junk[i] = 'A';
}

/* It gives up on a driver call, and later has a fault that it handles. ARGUMENT is a path for a pipe. */
static CUresult abandoned_call(void)
{
    signal(SIGALRM, jump_out);
    mkfifo(argument, 0600);
    if (!sigsetjmp(escape, 1))
        load_from_silent_pipe();
    scribble();
    touch_forbidden_page();
    return CUDA_SUCCESS;
}

static CUresult crash_after_abandoned_call(void)
{
    abandoned_call();
    MUST(cuMemFree(buffer));
    abort();
}

static void handle_politely(int number)
{
    _exit(number != SIGSEGV || write(STDOUT_FILENO, "handled\n", 8) != 8);
}

/* As Open MPI does, it installs its handler only where there is none. */
static CUresult polite_handler(void)
{
    if (signal(SIGSEGV, handle_politely) != SIG_DFL)
        signal(SIGSEGV, SIG_DFL);
    touch_forbidden_page();
    return CUDA_ERROR_UNKNOWN;
}

static CUresult own_crash(void)
{
    MUST(launch_in(NULL, blur, buffer));
    touch_forbidden_page();
    return CUDA_SUCCESS;
}

static int entries_in(const char *path)
{
    DIR *directory = opendir(path);
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

/* What a program can see of a guest. The JVM checks its handlers in this way. */
static CUresult surroundings(void)
{
    struct sigaction action;
    stack_t alternate;
    sigset_t blocked;
    MUST(ordinary_work());
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        if (!sigaction(number, NULL, &action) &&
            (action.sa_handler != SIG_DFL || sigismember(&blocked, number)))
            printf("signal %d: ours %d\n", number, action.sa_sigaction == unprotect);
    sigaltstack(NULL, &alternate);
    printf("alternate stack %d, threads %d, descriptors %d, children %d\n", alternate.ss_flags != SS_DISABLE,
           entries_in("/proc/self/task"), entries_in("/proc/self/fd"),
           waitpid(-1, NULL, WNOHANG | __WALL) >= 0);
    return CUDA_SUCCESS;
}

/* For the sanitizers */

static void *churn(void *unused)
{
    CUdeviceptr addresses[20];
    MUST(cuCtxSetCurrent(context));
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < 20; i++)
            addresses[i] = allocate(64);
        MUST(ordinary_work());
        for (int i = 0; i < 20; i++)
            MUST(cuMemFree(addresses[i]));
    }
    return unused;
}

static CUresult racing_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    return CUDA_SUCCESS;
}

/* The child looks for leaks when it exits, with all that it inherited. */
static CUresult child_that_exits(void)
{
    int status;
    MUST(ordinary_work());
    MUST(in_thread(ordinary_work, 0));
    if (fork() == 0)
        exit(cuMemAlloc(&buffer, 4) != CUDA_ERROR_NOT_INITIALIZED);
    wait(&status);
    return status ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

/* Processes that can no longer reach a file. With an argument, the mistake is a new thread's first call. */

static CUresult mistake_in_either_thread(void)
{
    return argument ? in_thread(mistake, 0) : mistake();
}

static CUresult as_nobody(void)
{
    if (setgid(65534) || setuid(65534))
        exit(97);
    return mistake_in_either_thread();
}

static CUresult without_descriptors(void)
{
    const struct rlimit few = {256, 256};
    setrlimit(RLIMIT_NOFILE, &few);
    while (dup(STDOUT_FILENO) >= 0) {
    }
    return mistake_in_either_thread();
}

/* As a daemon does. The file that it opens next must stay its own. */
static CUresult after_closing_all(void)
{
    struct stat file;
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    if (chdir("/") || fstat(fileno(tmpfile()), &file))
        exit(97);
    const CUresult code = mistake_in_either_thread();
    return fstat(3, &file) || file.st_size ? CUDA_ERROR_UNKNOWN : code;
}

/* Ends that run no code of the process */

static CUresult killed(void)
{
    mistake();
    raise(SIGKILL);
    return CUDA_SUCCESS;
}

static CUresult replaced(void)
{
    mistake();
    execlp("true", "true", (char *)NULL);
    exit(97);
}

/* A core dump or a busy GPU makes a process slow to die. Here a debugger holds it at its exit. */
static CUresult slow_death(void)
{
    int ready[2], status;
    char is_held = 0;
    const pid_t parent = getpid();
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    if (pipe(ready))
        exit(97);
    if (fork() == 0) {
        is_held = !ptrace(PTRACE_SEIZE, parent, NULL, PTRACE_O_TRACEEXIT);
        if (write(ready[1], &is_held, 1) != 1)
            _exit(97);
        while (waitpid(parent, &status, 0) == parent && status >> 16 != PTRACE_EVENT_EXIT)
            ptrace(PTRACE_CONT, parent, NULL, (long)WSTOPSIG(status));
        usleep(is_held ? 2500000 : 0);
        _exit(0);
    }
    if (read(ready[0], &is_held, 1) != 1 || !is_held)
        exit(96);
    return cuMemcpyHtoD(buffer, at_the_edge(128), 256);
}

static void linger(int signal_number)
{
    usleep(2500000);
    signal(signal_number, SIG_DFL);
}

/* Its handler takes as long as one that prints a backtrace. */
static CUresult slow_handler(void)
{
    signal(SIGSEGV, linger);
    return cuModuleLoadData(&module, memcpy(at_the_edge(sizeof kernels - 1), kernels, sizeof kernels - 1));
}

/* More failures, each unlike the others, than a record is likely to hold unread. */
static CUresult flood(void)
{
    mistake();
    for (unsigned i = 0; i < 20000; i++) {
        char name[32];
        CUfunction absent;
        snprintf(name, sizeof name, "optional_%u", i);
        cuModuleGetFunction(&absent, module, name);
        MUST(launch_in(NULL, blur, buffer));
        MUST(cuMemFree(allocate(256)));
    }
    return cuCtxSynchronize();
}

static int is_among(const char *name, const char *names)
{
    return name && strstr(names, name);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(mistake),
        SCENE(nothing),
        SCENE(ordinary_work),
        SCENE(smallest_stack),
        SCENE(coroutine),
        SCENE(dirty_pages),
        SCENE(abandoned_call),
        SCENE(crash_after_abandoned_call),
        SCENE(polite_handler),
        SCENE(own_crash),
        SCENE(surroundings),
        SCENE(racing_threads),
        SCENE(child_that_exits),
        SCENE(as_nobody),
        SCENE(without_descriptors),
        SCENE(after_closing_all),
        SCENE(killed),
        SCENE(replaced),
        SCENE(slow_death),
        SCENE(slow_handler),
        SCENE(flood),
    };
    const struct sigaction action = {.sa_sigaction = unprotect, .sa_flags = SA_SIGINFO};
    (void)argc;
    heap_start = malloc(1);
    if (is_among(argv[1], "dirty_pages crash_after_abandoned_call surroundings"))
        sigaction(SIGSEGV, &action, NULL);
    return play(scenes, sizeof scenes / sizeof *scenes, argv);
}
