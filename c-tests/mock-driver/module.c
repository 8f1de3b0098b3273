/* Modules. A load takes the first free slot, so handles are reused at once: the worst case for a cache. */
#include "mock.h"

enum { MOST_MODULES = 40 };

static struct CUmod_st modules[MOST_MODULES];

CUresult cuModuleLoadDataEx(CUmodule *loaded, const void *image, unsigned count, CUjit_option *options,
                            void **values)
{
    char *errors = NULL;
    size_t room = 0;
    CUmodule module = modules;
    ENTER(1);
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
            errors = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
            room = (size_t)values[i];
    }
    while (__atomic_exchange_n(&module->loaded, 1, __ATOMIC_SEQ_CST))
        if (++module == modules + MOST_MODULES)
            abort();
    module->function_count = module->global_count = 0;
    module->unresolved = module->relocatable = 0;
    const CUresult code = read_image(module, image, errors, room);
    if (code) {
        __atomic_store_n(&module->loaded, 0, __ATOMIC_SEQ_CST);
        return FAIL(code, NULL);
    }
    for (size_t i = 0; i < module->global_count; i++)
        cuMemAlloc(&module->globals[i].address, module->globals[i].size);
    *loaded = module;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *loaded, const void *image)
{
    return cuModuleLoadDataEx(loaded, image, 0, NULL, NULL);
}

CUresult cuModuleUnload(CUmodule module)
{
    ENTER(1);
    for (size_t i = 0; i < module->global_count; i++)
        cuMemFree(module->globals[i].address);
    __atomic_store_n(&module->loaded, 0, __ATOMIC_SEQ_CST);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    ENTER(1);
    for (size_t i = 0; i < module->function_count && !module->unresolved; i++) {
        if (!strcmp(module->functions[i].name, name)) {
            if (module->relocatable && module->global_count && !module->functions[i].looked_up++)
                return FAIL(CUDA_ERROR_INVALID_IMAGE, NULL);
            *function = &module->functions[i];
            return CUDA_SUCCESS;
        }
    }
    return FAIL(CUDA_ERROR_NOT_FOUND, NULL);
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    ENTER(1);
    for (size_t i = 0; i < module->global_count; i++) {
        if (!strcmp(module->globals[i].name, name)) {
            *address = module->globals[i].address;
            if (size)
                *size = module->globals[i].size;
            return CUDA_SUCCESS;
        }
    }
    return FAIL(CUDA_ERROR_NOT_FOUND, NULL);
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    ENTER(0);
    *module = function->module;
    return CUDA_SUCCESS;
}

#ifndef OLD_DRIVER
CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module)
{
    *count = (unsigned)module->function_count;
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module)
{
    while (count--)
        functions[count] = &module->functions[count];
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    ENTER(0);
    *name = function->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    ENTER(0);
    if (index >= function->count)
        return FAIL(CUDA_ERROR_INVALID_VALUE, "There is no such parameter");
    *offset = function->offsets[index];
    *size = function->sizes[index];
    return CUDA_SUCCESS;
}
#endif
