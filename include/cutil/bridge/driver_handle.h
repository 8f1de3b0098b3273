/* From a runtime program's .texref or .surfref to the driver's handle for it, by the name that
 * crt/host_runtime.h recorded. */
#ifndef CUDRV_BRIDGE_DRIVER_HANDLE_H
#define CUDRV_BRIDGE_DRIVER_HANDLE_H

#include "symbols.h"

/* Every .cu file reads this header, and some have their own declarations of the driver in place of
 * cuda.h. So the few functions that a surface needs go by other names. */
extern "C" {
int cudrv_module_of(struct CUmod_st **module, cudaFunction_t kernel) __asm__("cuFuncGetModule");
int cudrv_get_surfref(void **surfref, struct CUmod_st *module,
                      const char *name) __asm__("cuModuleGetSurfRef");
int cudrv_set_surfref(void *surfref, cudaArray_const_t array, unsigned flags) __asm__("cuSurfRefSetArray");
}

/* The runtime and the driver give these errors the same numbers. */
#define CUDRV_TRY(call)                                                                                      \
    if (const int status = (call))                                                                           \
    return (cudaError_t)status

extern "C++" {

/* Looks in the module of a kernel that was compiled with the reference.
 * The handle stays NULL if no kernel reads the reference: nvcc then leaves it out. */
template <class Handle, class Getter>
__attribute__((visibility("hidden"))) inline cudaError_t
cudrv_find_reference(Handle &handle, const void *reference, Getter get)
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
    CUmod_st *module;
    CUDRV_TRY(cudaGetFuncBySymbol(&function, kernel->address));
    CUDRV_TRY(cudrv_module_of(&module, function));
    const cudaError_t found = (cudaError_t)get(&handle, module, own->name);
    if (found != cudaErrorSymbolNotFound)
        return found;
    handle = nullptr;
    return cudaSuccess;
}
}

#endif
