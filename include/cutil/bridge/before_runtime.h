/* The bridges that must be in place while the toolkit's runtime headers are read. */
#ifndef CUDRV_BRIDGE_BEFORE_RUNTIME_H
#define CUDRV_BRIDGE_BEFORE_RUNTIME_H

#ifndef __CUDA_RUNTIME_H__
#define CUDRV_AHEAD_OF_TOOLKIT
#endif

/* The toolkit still declares the votes that sm_70 lacks. Rename them, so that bridge/warp.h can have
 * their names. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && defined(CUDRV_AHEAD_OF_TOOLKIT)
#define CUDRV_VOTES_RENAMED
#define __any(vote) cudrv_toolkit_vote_any(vote)
#define __all(vote) cudrv_toolkit_vote_all(vote)
#define __ballot(vote) cudrv_toolkit_vote_ballot(vote)
#define any(vote) cudrv_toolkit_any(vote)
#define all(vote) cudrv_toolkit_all(vote)
#define ballot(vote) cudrv_toolkit_ballot(vote)
#endif

/* Programs wrote shuffles for the types that CUDA lacked. In the pass for the host the toolkit still
 * declares its own, which would clash with them. bridge/warp.h has ones that yield. */
#if defined(__CUDACC__) && defined(CUDRV_AHEAD_OF_TOOLKIT)
#define CUDRV_SHUFFLES_RENAMED
#define __shfl cudrv_toolkit_shfl
#define __shfl_up cudrv_toolkit_shfl_up
#define __shfl_down cudrv_toolkit_shfl_down
#define __shfl_xor cudrv_toolkit_shfl_xor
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
