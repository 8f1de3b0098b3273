/* With CUDRV_CHECKED defined, a program's own driver calls go through cudrv's checks. A call that
 * fails is reported where it stands, and returns its code as before.
 * Include <cudrv.h>, not this file. */
#ifndef CUDRV_CHECKED_H
#define CUDRV_CHECKED_H

static __inline CUresult cudrv_routed_(CUresult code, const char *name, const char *file, int line)
{
    /* The call was ours, so the thread's last error is its own, however far the count has moved. */
    const unsigned long_ago = cudrv_failure_count - (1U << 30);
    return code == CUDA_SUCCESS ? code : cudrv_check_report(code, long_ago, name, file, line, -1);
}

#define CUDRV_ROUTE_(name, call) cudrv_routed_(call, name, __FILE__, __LINE__)

/* clang-format off */
#define cuModuleLoad(...)          CUDRV_ROUTE_("cuModuleLoad", cudrv_module_load(__VA_ARGS__))
#define cuModuleLoadData(...)      CUDRV_ROUTE_("cuModuleLoadData", cudrv_checked_module_load_data(__VA_ARGS__, 0, 0, 0))
#define cuModuleLoadDataEx(...)    CUDRV_ROUTE_("cuModuleLoadDataEx", cudrv_checked_module_load_data(__VA_ARGS__))
#define cuModuleLoadFatBinary(...) CUDRV_ROUTE_("cuModuleLoadFatBinary", cudrv_checked_module_load_data(__VA_ARGS__, 0, 0, 0))
#define cuModuleUnload(...)        CUDRV_ROUTE_("cuModuleUnload", cudrv_module_unload(__VA_ARGS__))
#define cuModuleGetFunction(...)   CUDRV_ROUTE_("cuModuleGetFunction", cudrv_checked_module_get_function(__VA_ARGS__))
#define cuModuleGetGlobal_v2(...)  CUDRV_ROUTE_("cuModuleGetGlobal", cudrv_checked_module_get_global(__VA_ARGS__))
#define cuParamSeti(...)           CUDRV_ROUTE_("cuParamSeti", cudrv_checked_param_seti(__VA_ARGS__))
#define cuParamSetf(...)           CUDRV_ROUTE_("cuParamSetf", cudrv_checked_param_setf(__VA_ARGS__))
#define cuParamSetv(...)           CUDRV_ROUTE_("cuParamSetv", cudrv_checked_param_setv(__VA_ARGS__))
#define cuParamSetSize(...)        CUDRV_ROUTE_("cuParamSetSize", cudrv_checked_param_set_size(__VA_ARGS__))
#define cuFuncSetBlockShape(...)   CUDRV_ROUTE_("cuFuncSetBlockShape", cudrv_checked_func_set_block_shape(__VA_ARGS__))
#define cuFuncSetSharedSize(...)   CUDRV_ROUTE_("cuFuncSetSharedSize", cudrv_checked_func_set_shared_size(__VA_ARGS__))
#define cuLaunch(...)              CUDRV_ROUTE_("cuLaunch", cudrv_checked_launch_grid(__VA_ARGS__, 1, 1))
#define cuLaunchGrid(...)          CUDRV_ROUTE_("cuLaunchGrid", cudrv_checked_launch_grid(__VA_ARGS__))
#define cuLaunchGridAsync(...)     CUDRV_ROUTE_("cuLaunchGridAsync", cudrv_checked_launch_grid_async(__VA_ARGS__))

/* Ours use the legacy default stream, so a program that asked for another keeps the driver's. */
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cuLaunchKernel(...)        CUDRV_ROUTE_("cuLaunchKernel", cudrv_checked_launch_kernel(__VA_ARGS__))
#define cuMemcpyHtoD_v2(...)       CUDRV_ROUTE_("cuMemcpyHtoD", cudrv_memcpy_htod(__VA_ARGS__))
#define cuMemcpyDtoH_v2(...)       CUDRV_ROUTE_("cuMemcpyDtoH", cudrv_memcpy_dtoh(__VA_ARGS__))
#define cuMemcpyDtoD_v2(...)       CUDRV_ROUTE_("cuMemcpyDtoD", cudrv_memcpy_dtod(__VA_ARGS__))
#endif
/* clang-format on */

#endif
