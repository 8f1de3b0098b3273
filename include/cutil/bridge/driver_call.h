/* Calls the driver from a runtime program. C or C++.
 *
 * Every .cu file reads this header, and some declare the driver themselves or do not link it. So the
 * runtime finds the driver's functions. The two give their errors the same numbers. */
#ifndef CUDRV_BRIDGE_DRIVER_CALL_H
#define CUDRV_BRIDGE_DRIVER_CALL_H

#include <stddef.h>

#define CUDRV_TRY(call)                                                                                      \
    do {                                                                                                     \
        const int cudrv_status = (call);                                                                     \
        if (cudrv_status != 0)                                                                               \
            return (cudaError_t)cudrv_status;                                                                \
    } while (0)

/* `known` keeps the function for the next call. */
static __inline cudaError_t cudrv_find_in_driver(void **entry, void **known, const char *name)
{
    enum cudaDriverEntryPointQueryResult outcome;
    *entry = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (*entry)
        return cudaSuccess;
#if CUDART_VERSION >= 12050
    CUDRV_TRY(cudaGetDriverEntryPointByVersion(name, entry, 12000, cudaEnableDefault, &outcome));
#else
    CUDRV_TRY(cudaGetDriverEntryPoint(name, entry, cudaEnableDefault, &outcome));
#endif
    __atomic_store_n(known, *entry, __ATOMIC_RELAXED);
    return *entry ? cudaSuccess : cudaErrorNotSupported;
}

/* Returns from the caller on failure. */
#define CUDRV_TRY_DRIVER(name, parameters, ...)                                                              \
    do {                                                                                                     \
        static void *cudrv_known;                                                                            \
        union {                                                                                              \
            void *address;                                                                                   \
            int(*call) parameters;                                                                           \
        } cudrv_entry;                                                                                       \
        CUDRV_TRY(cudrv_find_in_driver(&cudrv_entry.address, &cudrv_known, #name));                          \
        CUDRV_TRY(cudrv_entry.call(__VA_ARGS__));                                                            \
    } while (0)

#endif
