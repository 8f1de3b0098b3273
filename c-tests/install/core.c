/* Uses libcudrv as far as it goes with no driver. It is both C and C++. */
#include <cudrv.h>
#include <string.h>

int main(void)
{
    cudrv_params *params = NULL;
    unsigned failures = cudrv_failure_count;

    CUDRV_CHECK(cudrv_params_new(&params));
    CUDRV_CHECK(cudrv_params_push_i32(params, 7));
    cudrv_params_free(params);

    if (cudrv_version() != CUDRV_VERSION || strcmp(cudrv_error_name(700), "CUDA_ERROR_ILLEGAL_ADDRESS") != 0)
        return 1;
    if (cudrv_params_new(NULL) != CUDA_ERROR_INVALID_VALUE || !strstr(cudrv_last_error_cause(), "NULL"))
        return 2;
    /* The program and the library must see one copy of the variable. */
    return cudrv_failure_count == failures ? 3 : 0;
}
