/* A failed check prints its report and exits, through the program's exit handlers. */
#include <cudrv.h>
#include <stdio.h>

static void after_main(void)
{
    printf("at exit: %s\n", cudrv_last_error_cause());
}

int main(void)
{
    atexit(after_main);
    CUDRV_CHECK_EXIT(cudrv_params_new(NULL), 42);
    return 0;
}
