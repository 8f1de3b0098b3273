/* Calls with the arguments that they had before CUDA 13, and with today's. Built as C, and as C++ by
 * removed.cu. Each function gives 0, or the number of the line that failed. */
#include <cuda.h>
#include <cuda_runtime.h>

#define REQUIRE(...)                                                                                         \
    if (!(__VA_ARGS__))                                                                                      \
    return __LINE__

static int range_attribute(const void *memory, enum cudaMemRangeAttribute attribute)
{
    int value = 99;
    cudaDeviceSynchronize();
    cudaMemRangeGetAttribute(&value, sizeof value, attribute, memory, 4096);
    return value;
}

int managed_memory(void)
{
    const enum cudaMemRangeAttribute last = cudaMemRangeAttributeLastPrefetchLocation;
    const enum cudaMemRangeAttribute preferred = cudaMemRangeAttributePreferredLocation;
    void *memory = NULL;
    REQUIRE(cudaMallocManaged(&memory, 4096, cudaMemAttachGlobal) == cudaSuccess);
    const CUdeviceptr address = (CUdeviceptr)memory;

    REQUIRE(!cudaMemPrefetchAsync(memory, 4096, 0, 0) && range_attribute(memory, last) == 0);
    REQUIRE(!cudaMemPrefetchAsync(memory, 4096, cudaCpuDeviceId, 0) && range_attribute(memory, last) == -1);
    REQUIRE(!cudaMemAdvise(memory, 4096, cudaMemAdviseSetPreferredLocation, 0) &&
            range_attribute(memory, preferred) == 0);
    REQUIRE(!cuMemPrefetchAsync(address, 4096, 0, 0) && range_attribute(memory, last) == 0);
    REQUIRE(!cuMemAdvise(address, 4096, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, CU_DEVICE_CPU) &&
            range_attribute(memory, preferred) == -1);
#if CUDA_VERSION >= 13000
    const struct cudaMemLocation host = {cudaMemLocationTypeHost, 0};
    const CUmemLocation gpu = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    REQUIRE(!cuMemAdvise(address, 4096, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, gpu) &&
            range_attribute(memory, preferred) == 0);
    REQUIRE(!cudaMemAdvise(memory, 4096, cudaMemAdviseSetPreferredLocation, host) &&
            range_attribute(memory, preferred) == -1);
    REQUIRE(!cudaMemPrefetchAsync(memory, 4096, host, 0, 0) && range_attribute(memory, last) == -1);
    REQUIRE(!cuMemPrefetchAsync(address, 4096, gpu, 0, 0) && range_attribute(memory, last) == 0);
#endif
    return cudaFree(memory);
}

int graphs(void)
{
    cudaGraph_t graph = NULL, captured = NULL;
    cudaGraphExec_t exec = NULL;
    cudaGraphNode_t first = NULL, second = NULL, from = NULL, to = NULL;
    size_t count = 1;
    REQUIRE(!cudaGraphCreate(&graph, 0) && !cudaGraphAddEmptyNode(&first, graph, NULL, 0) &&
            !cudaGraphAddEmptyNode(&second, graph, NULL, 0));

    REQUIRE(!cudaGraphAddDependencies(graph, &first, &second, 1));
    REQUIRE(!cuGraphGetEdges(graph, &from, &to, &count) && from == first && to == second);
    REQUIRE(!cudaGraphNodeGetDependentNodes(first, &from, &count) && from == second);
    REQUIRE(!cuGraphNodeGetDependencies(second, &to, &count) && to == first);
    REQUIRE(!cuGraphInstantiate(&exec, graph, NULL, NULL, 0) && !cudaGraphLaunch(exec, 0));
    REQUIRE(!cuGraphRemoveDependencies(graph, &first, &second, 1));
    REQUIRE(!cudaGraphGetEdges(graph, NULL, NULL, &count) && count == 0);
    REQUIRE(!cudaGraphInstantiate(&exec, graph, NULL, NULL, 0) && !cudaGraphLaunch(exec, 0));

    cudaStream_t stream = NULL;
    CUstreamCaptureStatus driver_status = CU_STREAM_CAPTURE_STATUS_NONE;
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    const cudaGraphNode_t *nodes = NULL;
    count = 99;
    REQUIRE(!cudaStreamCreate(&stream) && !cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    REQUIRE(!cudaStreamGetCaptureInfo_v2(stream, &status, NULL, &captured, &nodes, &count) &&
            status == cudaStreamCaptureStatusActive && count == 0);
    REQUIRE(!cuStreamGetCaptureInfo(stream, &driver_status, NULL, NULL, NULL, NULL) &&
            driver_status == CU_STREAM_CAPTURE_STATUS_ACTIVE);
    return cudaStreamEndCapture(stream, &captured);
}

int limits_and_attributes(void)
{
    int value = -1;
    size_t stack = 0;
    REQUIRE(!cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 8) && !cudaGetLastError());
    REQUIRE(!cudaDeviceSetLimit(cudaLimitStackSize, 2048) &&
            !cudaDeviceGetLimit(&stack, cudaLimitStackSize) && stack == 2048);
    REQUIRE(cudaDeviceSetLimit((enum cudaLimit)99, 1) && cudaGetLastError());
    REQUIRE(!cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS, 0) && value >= 0);
    REQUIRE(!cudaDeviceGetAttribute(&value, cudaDevAttrCooperativeMultiDeviceLaunch, 0));
    REQUIRE(!cudaDeviceGetAttribute(&value, cudaDevAttrMaxTimelineSemaphoreInteropSupported, 0));
    return 0;
}
