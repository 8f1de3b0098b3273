/* With CUDRV_CHECKED defined, a program's own driver calls go through cudrv's checks. A call that
 * fails is reported where it stands, and returns its code as before.
 * Include <cudrv.h>, not this file. */
#ifndef CUDRV_CHECKED_H
#define CUDRV_CHECKED_H

#include "checked_calls.h"

static __inline CUresult cudrv_routed_(CUresult code, const char *name, const char *file, int line)
{
    /* The call was ours, so the thread's last error is its own, however far the count has moved. */
    return code == CUDA_SUCCESS
               ? code
               : cudrv_check_report(code, cudrv_failure_count - (1U << 30), name, file, line, -1);
}

#define CUDRV_ROUTE_(name, call) cudrv_routed_(call, name, __FILE__, __LINE__)

/* Each macro has the exact symbol's name, which is what cuda.h turns the plain name into. */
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
#define cuLinkCreate_v2(...)       CUDRV_ROUTE_("cuLinkCreate", cudrv_link_create_(__VA_ARGS__))
#define cuLinkAddData_v2(...)      CUDRV_ROUTE_("cuLinkAddData", cudrv_link_add_data_(__VA_ARGS__))
#define cuLinkAddFile_v2(...)      CUDRV_ROUTE_("cuLinkAddFile", cudrv_link_add_file_(__VA_ARGS__))
#define cuLinkComplete(...)        CUDRV_ROUTE_("cuLinkComplete", cudrv_link_complete_(__VA_ARGS__))
#define cuLinkDestroy(...)         CUDRV_ROUTE_("cuLinkDestroy", cudrv_link_destroy_(__VA_ARGS__))
#define cuEventCreate(...)         CUDRV_ROUTE_("cuEventCreate", cudrv_event_create_(__VA_ARGS__))
#define cuEventDestroy_v2(...)     CUDRV_ROUTE_("cuEventDestroy", cudrv_event_destroy_(__VA_ARGS__))

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define cuLaunchKernel_ptsz(...)            CUDRV_ROUTE_("cuLaunchKernel", cudrv_launch_kernel_(__VA_ARGS__))
#define cuLaunchKernelEx_ptsz(...)          CUDRV_ROUTE_("cuLaunchKernelEx", cudrv_launch_ex_(__VA_ARGS__))
#define cuLaunchCooperativeKernel_ptsz(...) CUDRV_ROUTE_("cuLaunchCooperativeKernel", cudrv_launch_cooperative_(__VA_ARGS__))
#define cuEventRecord_ptsz(...)             CUDRV_ROUTE_("cuEventRecord", cudrv_event_record_(__VA_ARGS__))
#define cuMemcpyHtoD_v2_ptds(...)           CUDRV_ROUTE_("cuMemcpyHtoD", cudrv_htod_(__VA_ARGS__))
#define cuMemcpyDtoH_v2_ptds(...)           CUDRV_ROUTE_("cuMemcpyDtoH", cudrv_dtoh_(__VA_ARGS__))
#define cuMemcpyDtoD_v2_ptds(...)           CUDRV_ROUTE_("cuMemcpyDtoD", cudrv_dtod_(__VA_ARGS__))
#define cuMemcpyHtoDAsync_v2_ptsz(...)      CUDRV_ROUTE_("cuMemcpyHtoDAsync", cudrv_htod_async_(__VA_ARGS__))
#define cuMemcpyDtoHAsync_v2_ptsz(...)      CUDRV_ROUTE_("cuMemcpyDtoHAsync", cudrv_dtoh_async_(__VA_ARGS__))
#define cuMemcpyDtoDAsync_v2_ptsz(...)      CUDRV_ROUTE_("cuMemcpyDtoDAsync", cudrv_dtod_async_(__VA_ARGS__))
#else
#define cuLaunchKernel(...)                 CUDRV_ROUTE_("cuLaunchKernel", cudrv_launch_kernel_(__VA_ARGS__))
#define cuLaunchKernelEx(...)               CUDRV_ROUTE_("cuLaunchKernelEx", cudrv_launch_ex_(__VA_ARGS__))
#define cuLaunchCooperativeKernel(...)      CUDRV_ROUTE_("cuLaunchCooperativeKernel", cudrv_launch_cooperative_(__VA_ARGS__))
#define cuEventRecord(...)                  CUDRV_ROUTE_("cuEventRecord", cudrv_event_record_(__VA_ARGS__))
#define cuMemcpyHtoD_v2(...)                CUDRV_ROUTE_("cuMemcpyHtoD", cudrv_memcpy_htod(__VA_ARGS__))
#define cuMemcpyDtoH_v2(...)                CUDRV_ROUTE_("cuMemcpyDtoH", cudrv_memcpy_dtoh(__VA_ARGS__))
#define cuMemcpyDtoD_v2(...)                CUDRV_ROUTE_("cuMemcpyDtoD", cudrv_memcpy_dtod(__VA_ARGS__))
#define cuMemcpyHtoDAsync_v2(...)           CUDRV_ROUTE_("cuMemcpyHtoDAsync", cudrv_htod_async_(__VA_ARGS__))
#define cuMemcpyDtoHAsync_v2(...)           CUDRV_ROUTE_("cuMemcpyDtoHAsync", cudrv_dtoh_async_(__VA_ARGS__))
#define cuMemcpyDtoDAsync_v2(...)           CUDRV_ROUTE_("cuMemcpyDtoDAsync", cudrv_dtod_async_(__VA_ARGS__))
#endif

#if CUDA_VERSION >= 12000
#define cuGraphAddKernelNode_v2(...)           CUDRV_ROUTE_("cuGraphAddKernelNode", cudrv_add_node_(__VA_ARGS__))
#define cuGraphKernelNodeSetParams_v2(...)     CUDRV_ROUTE_("cuGraphKernelNodeSetParams", cudrv_set_node_(__VA_ARGS__))
#define cuGraphExecKernelNodeSetParams_v2(...) CUDRV_ROUTE_("cuGraphExecKernelNodeSetParams", cudrv_set_exec_node_(__VA_ARGS__))
#define cuLibraryLoadData(...)                 CUDRV_ROUTE_("cuLibraryLoadData", cudrv_library_load_data_(__VA_ARGS__))
#define cuLibraryLoadFromFile(...)             CUDRV_ROUTE_("cuLibraryLoadFromFile", cudrv_library_load_file_(__VA_ARGS__))
#define cuLibraryUnload(...)                   CUDRV_ROUTE_("cuLibraryUnload", cudrv_library_unload(__VA_ARGS__))
#define cuLibraryGetKernel(...)                CUDRV_ROUTE_("cuLibraryGetKernel", cudrv_library_get_kernel_(__VA_ARGS__))
#define cuLibraryGetGlobal(...)                CUDRV_ROUTE_("cuLibraryGetGlobal", cudrv_library_get_global_(__VA_ARGS__))
#define cuTensorMapEncodeTiled(...)            CUDRV_ROUTE_("cuTensorMapEncodeTiled", cudrv_encode_tiled_(__VA_ARGS__))
#define cuTensorMapEncodeIm2col(...)           CUDRV_ROUTE_("cuTensorMapEncodeIm2col", cudrv_encode_im2col_(__VA_ARGS__))
#else
#define cuGraphAddKernelNode(...)              CUDRV_ROUTE_("cuGraphAddKernelNode", cudrv_add_node_(__VA_ARGS__))
#define cuGraphKernelNodeSetParams(...)        CUDRV_ROUTE_("cuGraphKernelNodeSetParams", cudrv_set_node_(__VA_ARGS__))
#define cuGraphExecKernelNodeSetParams(...)    CUDRV_ROUTE_("cuGraphExecKernelNodeSetParams", cudrv_set_exec_node_(__VA_ARGS__))
#endif
#if CUDA_VERSION >= 12080
#define cuTensorMapEncodeIm2colWide(...)       CUDRV_ROUTE_("cuTensorMapEncodeIm2colWide", cudrv_encode_im2col_wide_(__VA_ARGS__))
#endif
/* clang-format on */

#endif
