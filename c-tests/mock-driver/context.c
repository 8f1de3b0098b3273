/* Contexts, streams, events and graphs. */
#include "mock.h"

struct CUctx_st {
    int holders;
};

struct CUstream_st {
    CUcontext context;
    CUgraph capture;
};

struct CUevent_st {
    CUcontext context;
};

static struct CUctx_st primary;
static __thread CUcontext current;

CUcontext context_of(CUstream stream)
{
    return stream > CU_STREAM_PER_THREAD ? stream->context : current;
}

CUgraph capture_of(CUstream stream)
{
    return stream > CU_STREAM_PER_THREAD ? stream->capture : NULL;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    (void)device;
    ENTER(0);
    __atomic_add_fetch(&primary.holders, 1, __ATOMIC_SEQ_CST);
    *context = &primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    (void)device;
    ENTER(0);
    __atomic_sub_fetch(&primary.holders, 1, __ATOMIC_SEQ_CST);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    (void)device;
    *flags = 0;
    *active = __atomic_load_n(&primary.holders, __ATOMIC_SEQ_CST) > 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    (void)flags, (void)device;
    ENTER(0);
    *context = current = calloc(1, sizeof **context);
    return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *params, unsigned flags, CUdevice device)
{
    (void)params;
    return cuCtxCreate_v2(context, flags, device);
}
#endif

CUresult cuCtxDestroy(CUcontext context)
{
    current = current == context ? NULL : current;
    free(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    ENTER(0);
    current = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    ENTER(0);
    *context = current;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER(1);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
    ENTER(1);
    *value = limit == CU_LIMIT_MALLOC_HEAP_SIZE ? 8 << 20 : 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER(1);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    (void)flags;
    ENTER(1);
    *stream = calloc(1, sizeof **stream);
    (*stream)->context = current;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    free(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    ENTER(stream <= CU_STREAM_PER_THREAD);
    ENTER_UNFAULTED();
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    ENTER_UNFAULTED();
    *context = context_of(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = capture_of(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode)
{
    (void)mode;
    return cuGraphCreate(&stream->capture, 0);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    *graph = stream->capture;
    stream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    ENTER(1);
    *event = malloc(sizeof **event);
    (*event)->context = current;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    free(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return event->context == context_of(stream) ? CUDA_SUCCESS : FAIL(CUDA_ERROR_INVALID_HANDLE, NULL);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    (void)flags;
    *graph = calloc(1, sizeof **graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph, unsigned long long flags)
{
    (void)flags;
    *runnable = memcpy(malloc(sizeof *graph), graph, sizeof *graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec runnable)
{
    free(runnable);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream)
{
    (void)stream;
    ENTER(1);
    if (((CUgraph)runnable)->faults)
        fault();
    return CUDA_SUCCESS;
}
