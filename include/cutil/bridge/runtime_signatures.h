/* The runtime functions whose arguments CUDA 13 changed, and the names that it dropped. C or C++. */
#ifndef CUDRV_BRIDGE_RUNTIME_SIGNATURES_H
#define CUDRV_BRIDGE_RUNTIME_SIGNATURES_H

#include "arguments.h"

#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#define cudaDevAttrMaxTimelineSemaphoreInteropSupported cudaDevAttrTimelineSemaphoreInteropSupported

/* In CUDA 12 these names were the way to today's signatures. */
#define cudaGraphAddDependencies_v2 cudaGraphAddDependencies
#define cudaGraphAddNode_v2 cudaGraphAddNode
#define cudaGraphGetEdges_v2 cudaGraphGetEdges
#define cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependencies
#define cudaGraphNodeGetDependentNodes_v2 cudaGraphNodeGetDependentNodes
#define cudaGraphRemoveDependencies_v2 cudaGraphRemoveDependencies
#define cudaMemAdvise_v2 cudaMemAdvise
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_v3 cudaStreamGetCaptureInfo
#define cudaStreamUpdateCaptureDependencies_v2 cudaStreamUpdateCaptureDependencies
#define cudaEventElapsedTime_v2 cudaEventElapsedTime

#define cudaGraphAddDependencies(...) cudaGraphAddDependencies(CUDRV_OLD_EDGES(__VA_ARGS__))
#define cudaGraphRemoveDependencies(...) cudaGraphRemoveDependencies(CUDRV_OLD_EDGES(__VA_ARGS__))
#define cudaGraphGetEdges(...) cudaGraphGetEdges(CUDRV_OLD_EDGES(__VA_ARGS__))
#define cudaGraphNodeGetDependencies(...) cudaGraphNodeGetDependencies(CUDRV_OLD_NEIGHBOURS(__VA_ARGS__))
#define cudaGraphNodeGetDependentNodes(...) cudaGraphNodeGetDependentNodes(CUDRV_OLD_NEIGHBOURS(__VA_ARGS__))
#define cudaGraphAddNode(...) cudaGraphAddNode(CUDRV_OLD_NODE(__VA_ARGS__))

/* With a default stream for each thread, the toolkit's macros lead to the _ptsz names. */
#ifdef cudaStreamGetCaptureInfo
#define cudaStreamGetCaptureInfo_ptsz(...) cudaStreamGetCaptureInfo_ptsz(CUDRV_OLD_CAPTURE(__VA_ARGS__))
#else
#define cudaStreamGetCaptureInfo(...) cudaStreamGetCaptureInfo(CUDRV_OLD_CAPTURE(__VA_ARGS__))
#endif

CUDRV_DEFINE_LOCATIONS(cudrv_runtime, struct cudaMemLocation, cudaMemLocationTypeHost,
                       cudaMemLocationTypeDevice)

#ifdef __cplusplus
/* Overloads, because both forms may have four arguments. */
CUDRV_HELPER cudaError_t cudaMemPrefetchAsync(const void *memory, size_t size, int device,
                                              cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(memory, size, cudrv_runtime_device_location(device), 0, stream);
}

CUDRV_HELPER cudaError_t cudaMemAdvise(const void *memory, size_t size, cudaMemoryAdvise advice, int device)
{
    return cudaMemAdvise(memory, size, advice, cudrv_runtime_device_location(device));
}
#else
#define CUDRV_RUNTIME_PREFETCH(memory, size, device, stream)                                                 \
    memory, size, cudrv_runtime_device_location(device), 0, stream
#define CUDRV_RUNTIME_ADVISE(memory, size, advice, where)                                                    \
    memory, size, advice, CUDRV_LOCATION(cudrv_runtime, where)
#ifdef cudaMemPrefetchAsync
#define cudaMemPrefetchAsync_ptsz(...)                                                                       \
    cudaMemPrefetchAsync_ptsz(CUDRV_IF_COUNT(4, CUDRV_RUNTIME_PREFETCH, __VA_ARGS__))
#else
#define cudaMemPrefetchAsync(...) cudaMemPrefetchAsync(CUDRV_IF_COUNT(4, CUDRV_RUNTIME_PREFETCH, __VA_ARGS__))
#endif
#define cudaMemAdvise(...) cudaMemAdvise(CUDRV_IF_COUNT(4, CUDRV_RUNTIME_ADVISE, __VA_ARGS__))
#endif

#endif
