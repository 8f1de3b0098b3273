/* Error lookup and the check macros, with no driver. */
#include "../harness.h"

#include <limits.h>

static char message[1000];
static int asked_status;

static void keep(CUresult code, const char *text, int exit_status, void *calls)
{
    snprintf(message, sizeof message, "%d %s", code, text);
    asked_status = exit_status;
    ++*(int *)calls;
}

static CUresult load_absent(void)
{
    CUmodule module;
    return cudrv_module_load(&module, "absent.ptx");
}

static CUresult gives(int code, int *evaluations)
{
    ++*evaluations;
    return (CUresult)code;
}

static void lookup(void)
{
    const int strangers[] = {-1, 9, 1234, INT_MAX, INT_MIN};
    int described = 1;
    EXPECT("a name", !strcmp(cudrv_error_name(CUDA_ERROR_NO_BINARY_FOR_GPU), "CUDA_ERROR_NO_BINARY_FOR_GPU"));
    EXPECT("a meaning and a fix",
           strstr(cudrv_error_meaning(700), "kernel") && strstr(cudrv_error_fix(700), "compute-sanitizer"));
    EXPECT("1 is not the runtime's old code", strstr(cudrv_error_meaning(1), "launch configuration"));
    for (size_t i = 0; i < COUNT(strangers); i++)
        described &= *cudrv_error_name(strangers[i]) && *cudrv_error_meaning(strangers[i]) &&
                     *cudrv_error_fix(strangers[i]);
    EXPECT("any number is described", described);
    EXPECT("the library is the header's version", cudrv_version() == CUDRV_VERSION);
}

static void reports(void)
{
    char start[200];
    int calls = 0, evaluations = 0;
    cudrv_check_set_handler(keep, &calls);

    CUDRV_CHECK(gives(0, &evaluations));
    EXPECT("success calls no handler", calls == 0 && evaluations == 1);

    snprintf(start, sizeof start,
             "301 %s:%d: load_absent(): CUDA_ERROR_FILE_NOT_FOUND (301)\n  cause: ", __FILE__, __LINE__ + 1);
    CUDRV_CHECK(load_absent());
    EXPECT("file, line, expression and name come first",
           !strncmp(message, start, strlen(start)) && asked_status == 1);
    EXPECT("then the cause and the fix, from inside a wrapper too",
           strstr(message, "absent.ptx") && strstr(message, "\n  fix:   "));

    load_absent();
    CUDRV_CHECK_EXIT(gives(301, &evaluations), 7);
    EXPECT("an older error of the same code is not shown",
           !strstr(message, "absent.ptx") && strstr(message, cudrv_error_meaning(301)));
    EXPECT("the call is evaluated once", evaluations == 2 && calls == 2 && asked_status == 7);

    CUDRV_REPORT(gives(1234, &evaluations));
    EXPECT("a report asks for no exit", asked_status == -1 && strstr(message, "(1234)"));
    EXPECT("and sets the last error", cudrv_last_error_code() == (CUresult)1234);

    cudrv_check_report(CUDA_ERROR_NOT_READY, 0, NULL, NULL, 0, 0);
    EXPECT("a report survives NULL", strstr(message, "CUDA_ERROR_NOT_READY"));
    cudrv_check_set_handler(NULL, NULL);
}

static void default_handler(void)
{
    int ends[2], status = 0;
    char printed[1000] = "";
    if (pipe(ends))
        abort();
    fflush(stdout);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        CUDRV_CHECK_EXIT(load_absent(), 42);
        _exit(0);
    }
    close(ends[1]);
    wait(&status);
    EXPECT("the default handler prints",
           read(ends[0], printed, sizeof printed - 1) > 0 && strstr(printed, "absent.ptx"));
    EXPECT("and exits as asked", WIFEXITED(status) && WEXITSTATUS(status) == 42);
    close(ends[0]);
}

int main(void)
{
    lookup();
    reports();
    default_handler();
    return failures != 0;
}
