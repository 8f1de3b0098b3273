/* From a runtime program's .texref or .surfref to the driver's handle for it, by the name that
 * crt/host_runtime.h recorded. */
#ifndef CUDRV_BRIDGE_DRIVER_HANDLE_H
#define CUDRV_BRIDGE_DRIVER_HANDLE_H

#include <cuda.h>

#include "symbols.h"

/* The runtime and the driver give these errors the same numbers. */
#define CUDRV_TRY(call)                                                                                      \
    if (const int status = (call))                                                                           \
    return (cudaError_t)status

extern "C++" {

/* Looks in the module of a kernel that was compiled with the reference.
 * The handle stays NULL if no kernel reads the reference: nvcc then leaves it out. */
template <class Handle>
__attribute__((visibility("hidden"))) inline cudaError_t
cudrv_find_reference(Handle &handle, const void *reference, CUresult (*get)(Handle *, CUmodule, const char *))
{
    handle = nullptr;
    const cudrv_symbol *own = cudrv_symbols(), *kernel = own;
    while (own && own->address != reference)
        own = own->next;
    while (own && kernel && !(kernel->is_kernel && kernel->module == own->module))
        kernel = kernel->next;
    if (!own || !kernel)
        return cudaSuccess;

    cudaFunction_t function;
    CUmodule module;
    CUDRV_TRY(cudaGetFuncBySymbol(&function, kernel->address));
    CUDRV_TRY(cuFuncGetModule(&module, function));
    const CUresult found = get(&handle, module, own->name);
    if (found != CUDA_ERROR_NOT_FOUND)
        return (cudaError_t)found;
    handle = nullptr;
    return cudaSuccess;
}
}

#endif
