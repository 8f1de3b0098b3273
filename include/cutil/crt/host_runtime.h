/* nvcc includes this header in the code that registers a file's kernels and variables with the
 * runtime. That is the one place where their names meet their addresses, so record both.
 * The program precedes it, already preprocessed, and with it bridge/registry.h. */
#pragma GCC system_header
#include_next <crt/host_runtime.h>

#if defined(__cudaRegisterVariable) && defined(__ELF__) && !defined(CUDRV_RECORD)
#define CUDRV_RECORD(module, address, name, is_kernel)                                                       \
    do {                                                                                                     \
        static cudrv_symbol symbol = {address, name, is_kernel, &cudrv_this_file, 0, 0};                     \
        cudrv_list_add(&cudrv_own_registry.symbols, &symbol, module);                                        \
    } while (0)

#define __cudaRegisterVar(module, address, name, ...)                                                        \
    __cudaRegisterVar(module, address, name, __VA_ARGS__);                                                   \
    CUDRV_RECORD(module, address, name, false)
#define __cudaRegisterFunction(module, address, name, ...)                                                   \
    __cudaRegisterFunction(module, address, name, __VA_ARGS__);                                              \
    CUDRV_RECORD(module, address, name, true)
#endif
