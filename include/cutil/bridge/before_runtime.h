/* The bridges that must be in place while the toolkit's runtime headers are read. */
#ifndef CUDRV_BRIDGE_BEFORE_RUNTIME_H
#define CUDRV_BRIDGE_BEFORE_RUNTIME_H

/* The toolkit builds any(), all() and ballot() on votes that sm_70 lacks. These macros make it build
 * them on ours. Where it declares its own votes, `cudrv_active()` parses as a parameter, and so
 * declares an overload that nothing calls; where it calls them, it is a value of that type. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && !defined(__CUDA_RUNTIME_H__)
#define CUDRV_VOTES_REDIRECTED
struct cudrv_active {
};
static inline __attribute__((device)) int cudrv_toolkit_any(int vote, cudrv_active);
static inline __attribute__((device)) int cudrv_toolkit_all(int vote, cudrv_active);
static inline __attribute__((device)) unsigned cudrv_toolkit_ballot(int vote, cudrv_active);
#define __any(vote) cudrv_toolkit_any(vote, cudrv_active())
#define __all(vote) cudrv_toolkit_all(vote, cudrv_active())
#define __ballot(vote) cudrv_toolkit_ballot(vote, cudrv_active())
#endif

/* Programs wrote atomicAdd for the types that their GPU lacked. These guards hold back the toolkit's,
 * which bridge/intrinsics.h then reads in a form that yields. */
#if defined(__CUDACC__) && !defined(__SM_20_ATOMIC_FUNCTIONS_H__) && !defined(__SM_60_ATOMIC_FUNCTIONS_H__)
#define CUDRV_ATOMICS_HELD_BACK
#define __SM_20_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__
#endif

/* C has no inheritance, so the fields that CUDA 13 dropped go into cudaDeviceProp itself, ahead of
 * the padding named `reserved` that ends it; every other field keeps its place. Other structs use
 * that word too: the macro waits on the stack until a field that only CUDA 13 has, and acts once. */
#if !defined(__cplusplus) && !defined(__DRIVER_TYPES_H__)
#define CUDRV_PROP_FIELDS_INSERTED
#pragma push_macro("reserved")
#define reserved                                                                                             \
    clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled, maxTexture1DLinear,    \
        singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch,                                      \
        _Pragma("pop_macro(\"reserved\")") reserved
#pragma push_macro("reserved")
#undef reserved
#define hostNumaMultinodeIpcSupported hostNumaMultinodeIpcSupported _Pragma("pop_macro(\"reserved\")")
#endif

#endif
