/* From a runtime program's .texref or .surfref to the driver's handle for it. For nvcc. */
#ifndef CUDRV_BRIDGE_DRIVER_HANDLE_H
#define CUDRV_BRIDGE_DRIVER_HANDLE_H

#include "texture_reference.h"

/* The reference's module on the current device. NULL if it has no kernel to read the reference. */
static inline cudaError_t cudrv_module_of(void **module, cudrv_binding *binding)
{
    for (const cudrv_symbol *symbol = cudrv_own_registry.symbols; symbol && !binding->kernel;
         symbol = symbol->next)
        if (symbol->is_kernel && symbol->module == binding->symbol.module)
            binding->kernel = symbol->address;
    *module = NULL;
    if (!binding->kernel)
        return cudaSuccess;
    cudaFunction_t function;
    CUDRV_TRY(cudaGetFuncBySymbol(&function, binding->kernel));
    CUDRV_TRY_DRIVER(cuFuncGetModule, (void **, cudaFunction_t), module, function);
    return cudaSuccess;
}

static inline cudaError_t cudrv_look_up(void **handle, void *module, const char *name, bool is_surface)
{
    if (is_surface)
        CUDRV_TRY_DRIVER(cuModuleGetSurfRef, (void **, void *, const char *), handle, module, name);
    else
        CUDRV_TRY_DRIVER(cuModuleGetTexRef, (void **, void *, const char *), handle, module, name);
    return cudaSuccess;
}

/* No two contexts of a process have one id, even after a reset. */
static inline cudaError_t cudrv_current_context(unsigned long long *id)
{
    CUDRV_TRY_DRIVER(cuCtxGetId, (void *, unsigned long long *), NULL, id);
    return cudaSuccess;
}

/* Sets the binding's handle, to NULL if no kernel reads the reference: nvcc then leaves it out. */
static inline cudaError_t cudrv_find_handle(cudrv_binding *binding, bool is_surface)
{
    unsigned long long context;
    if (binding->handle && cudrv_current_context(&context) == cudaSuccess && context == binding->context)
        return cudaSuccess;
    binding->handle = NULL;
    binding->handle_is_current = 0;

    void *module, *handle;
    CUDRV_TRY(cudrv_module_of(&module, binding));
    const cudaError_t status =
        module ? cudrv_look_up(&handle, module, binding->symbol.name, is_surface) : cudaErrorSymbolNotFound;
    if (status == cudaErrorSymbolNotFound)
        return cudaSuccess;
    CUDRV_TRY(status);
    CUDRV_TRY(cudrv_current_context(&binding->context));
    binding->handle = handle;
    return cudaSuccess;
}

/* Begins a device function that takes a reference. If nvcc 13 inlines one under -G for sm_100 or later,
 * it moves the reference with an instruction that ptxas refuses. */
#if defined(__CUDACC_DEBUG__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
#define CUDRV_REFERENCE_ACCESS static __device__ __attribute__((noinline))
#else
#define CUDRV_REFERENCE_ACCESS static __device__ __forceinline__
#endif

#ifndef CUDRV_AHEAD_OF_TOOLKIT
/* Our crt/host_runtime.h will not be read, so no kernel is recorded. This one stands for its module. */
static __global__ void cudrv_module_anchor() {}
#endif

static inline void cudrv_register_reference(void **module, const void *reference, const char *name,
                                            cudrv_apply *apply)
{
    cudrv_lock(&cudrv_own_registry);
    /* With -rdc, each file that declares a reference registers it. */
    if (!cudrv_list_at(cudrv_own_registry.references, reference)) {
        cudrv_binding *const binding = cudrv_add_reference(reference, name, module, apply);
#ifndef CUDRV_AHEAD_OF_TOOLKIT
        if (binding)
            binding->kernel = (const void *)cudrv_module_anchor;
#endif
        (void)binding;
    }
    cudrv_unlock(&cudrv_own_registry);
}

#endif
