/* What a host program may do to a library: cancel its threads, fork, unload it, rebuild its files,
 * and leave it little memory. */
#include "fixture.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

static int stop;

static int is_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
}

static int is_stopped(void)
{
    return __atomic_load_n(&stop, __ATOMIC_SEQ_CST);
}

static void *open_for_ever(void *unused)
{
    /* Not on the stack: ASan would leave its guards there when the thread is cancelled. */
    static cudrv_image *image;
    for (;;) {
        if (cudrv_image_open(&image, "kernels/api.ptx") == CUDA_SUCCESS)
            cudrv_image_free(image);
        cudrv_module_load(&module, "absent.ptx");
        pthread_testcancel();
    }
    return unused;
}

static void cancelled(void)
{
    int ended = 0;
    for (int i = 0; i < 5; i++) {
        pthread_t thread;
        void *outcome = NULL;
        pthread_create(&thread, NULL, open_for_ever, NULL);
        usleep(2000);
        pthread_cancel(thread);
        pthread_join(thread, &outcome);
        ended += outcome == PTHREAD_CANCELED;
    }
    EXPECT("a thread can be cancelled during a call", ended == 5);
}

static void *look_up_for_ever(void *unused)
{
    CUDRV_CHECK(cuCtxSetCurrent(context));
    while (!is_stopped()) {
        kernel("blur");
        cudrv_check_set_handler(NULL, NULL);
    }
    return unused;
}

/* The other thread holds one of our locks for much of its time. */
static void forked_meanwhile(void)
{
    pthread_t thread;
    int hung = 0;
    set_up(NULL);
    CUfunction blur = kernel("blur");
    pthread_create(&thread, NULL, look_up_for_ever, NULL);
    for (int i = 0; i < (is_under_valgrind() ? 2 : 40); i++) {
        int status = 0;
        if (fork() == 0) {
            cudrv_check_handler handler;
            void *user;
            alarm(20);
            cudrv_check_get_handler(&handler, &user);
            const CUresult code = cudrv_function_launch(blur, one, one, 0, NULL, params);
            /* Unlike _exit, this spares the child a leak check of threads that it does not have. */
            raise(code == CUDA_ERROR_NOT_INITIALIZED ? SIGKILL : SIGTERM);
        }
        wait(&status);
        hung += WTERMSIG(status) != SIGKILL;
    }
    __atomic_store_n(&stop, 1, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    EXPECT("a child forked during a call does not hang", hung == 0);
}

static char hot_file[] = "/tmp/cudrv-hot-XXXXXX";

static void build(int comment_lines)
{
    FILE *file = fopen(hot_file, "w");
    fputs(STORE_PTX("u32"), file);
    while (comment_lines--)
        fputs("// This line stands for the bulk of a large file of kernels, as nvcc would write it.\n", file);
    fclose(file);
}

static void *rebuild_for_ever(void *unused)
{
    for (int round = 0; !is_stopped(); round++)
        build(round % 2 ? 14000 : 13000);
    return unused;
}

/* A load may meet half a file, and then fails. It must not end the process. */
static void rebuilt_meanwhile(void)
{
    pthread_t thread;
    CUmodule loaded;
    CUDRV_CHECK(cudrv_context_open(&context, 0));
    close(mkstemp(hot_file));
    build(14000);
    pthread_create(&thread, NULL, rebuild_for_ever, NULL);
    for (int i = 0; i < (is_under_valgrind() ? 1 : 6); i++)
        if (cudrv_module_load(&loaded, hot_file) == CUDA_SUCCESS)
            CUDRV_CHECK(cudrv_module_unload(loaded));
    __atomic_store_n(&stop, 1, __ATOMIC_SEQ_CST);
    pthread_join(thread, NULL);
    expect_success("a file of over 1 MiB may be rebuilt while it loads",
                   cudrv_module_load(&loaded, hot_file));
    unlink(hot_file);
}

/* There is room for no copy of the image. */
static void little_memory(void)
{
    enum { PADDED = 200 << 20 };
    CUdeviceptr address;
    size_t size, pages = 0;
    CUDRV_CHECK(cudrv_context_open(&context, 0));
    char *cubin = read_file(cubin_for("api", device_sm()), &size),
         *padded = memcpy(calloc(PADDED, 1), cubin, size);
    FILE *usage = fopen("/proc/self/statm", "r");
    if (fscanf(usage, "%zu", &pages) != 1)
        abort();
    const struct rlimit limit = {pages * (size_t)sysconf(_SC_PAGESIZE) + PADDED / 2, RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    expect_success("an image loads with no room for a copy", cudrv_module_load_data(&module, padded, PADDED));
    expect_success("and has its names", cudrv_module_get_global(module, "settings::gain", &address, &size));
    fclose(usage);
    free(padded);
    free(cubin);
}

static void *use_a_plug_in(void *outcome)
{
    void *plug_in = dlopen("./plug-in.so", RTLD_NOW);
    int (*run)(void);
    if (!plug_in)
        return NULL;
    *(void **)&run = dlsym(plug_in, "run");
    *(int *)outcome = run();
    dlclose(plug_in);
    return dlopen("./plug-in.so", RTLD_NOW | RTLD_NOLOAD) ? NULL : outcome;
}

static void unloaded_plug_in(void)
{
    pthread_t thread;
    void *was_unloaded = NULL;
    int code = 0;
    pthread_create(&thread, NULL, use_a_plug_in, &code);
    pthread_join(thread, &was_unloaded);
    EXPECT("a thread ends after the plug-in that holds libcudrv.a is unloaded", code == 301 && was_unloaded);
}

int main(void)
{
#ifdef __SANITIZE_ADDRESS__
    const int is_instrumented = 1;
#else
    const int is_instrumented = is_under_valgrind();
#endif
    in_child("cancellation", cancelled);
    in_child("fork", forked_meanwhile);
    in_child("a rebuilt file", rebuilt_meanwhile);
    if (is_instrumented) {
        skip("a plug-in, and little memory",
             "a checker needs the address space, and sees the plug-in's last error");
    } else {
        in_child("a plug-in", unloaded_plug_in);
        if (in_setting("mock"))
            in_child("little memory", little_memory);
    }
    return failures != 0;
}
