/* Start-up, the device, its one context and the log. */
#define _POSIX_C_SOURCE 200809L
#include "mock.h"

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t initialised_in;
static int shut_down, holders, faulted;
static char primary;
static __thread CUcontext current;
static __thread char recent_log[512];

CUresult refusal(int needs_context)
{
    if (initialised_in != getpid())
        return CUDA_ERROR_NOT_INITIALIZED;
    if (shut_down)
        return CUDA_ERROR_DEINITIALIZED;
    if (needs_context && !current)
        return CUDA_ERROR_INVALID_CONTEXT;
    return faulted && needs_context ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

void fault(void)
{
    faulted = 1;
}

CUresult logged(CUresult code, const char *function, const char *remark)
{
    const unsigned long thread = pthread_self();
    const int used = remark ? sprintf(recent_log, "[00:00:00.000][%lu][CUDA][E] %s\n", thread, remark) : 0;
    sprintf(recent_log + used, "[00:00:00.000][%lu][CUDA][E] Returning %d (NAME) from %s\n", thread, code,
            function);
    return code;
}

#ifndef OLD_DRIVER
CUresult cuLogsDumpToMemory(unsigned *iterator, char *buffer, size_t *size, unsigned flags)
{
    (void)iterator, (void)flags;
    /* The real one also writes past the size that it is given. */
    memset(buffer, 0, *size + 33);
    *size = (size_t)sprintf(buffer, "%s", recent_log);
    return CUDA_SUCCESS;
}
#endif

static void shut_down_at_exit(void)
{
    shut_down = 1;
}

CUresult cuInit(unsigned flags)
{
    const char *failure = getenv("MOCK_INIT");
    (void)flags;
    if (failure)
        return (CUresult)atoi(failure);
    pthread_mutex_lock(&lock);
    if (!initialised_in) {
        initialised_in = getpid();
        atexit(shut_down_at_exit);
    }
    pthread_mutex_unlock(&lock);
    return refusal(0);
}

CUresult cuDriverGetVersion(int *version)
{
#ifdef OLD_DRIVER
    *version = 11080;
#else
    *version = 13000;
#endif
    return CUDA_SUCCESS;
}

/* One code from the future, so that tests can see a driver newer than the library. */
CUresult cuGetErrorName(CUresult code, const char **name)
{
    *name = (int)code == 998 ? "CUDA_ERROR_FROM_THE_FUTURE" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult code, const char **text)
{
    *text = (int)code == 998 ? "a failure not invented yet" : NULL;
    return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    ENTER(0);
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER(0);
    *device = 0;
    return ordinal ? FAIL(CUDA_ERROR_INVALID_DEVICE, NULL) : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice device)
{
    snprintf(name, (size_t)room, "Mock %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *size, CUdevice device)
{
    (void)device;
    *size = 1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = SM / 10,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = 2147483647,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 232448,
    };
    (void)device;
    ENTER(0);
    *value = values[attribute];
    if (attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
        *value = getenv("MOCK_PAGEABLE") != NULL;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    (void)device;
    ENTER(0);
    __atomic_add_fetch(&holders, 1, __ATOMIC_SEQ_CST);
    *context = (CUcontext)&primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    (void)device;
    ENTER(0);
    __atomic_sub_fetch(&holders, 1, __ATOMIC_SEQ_CST);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    (void)device;
    *flags = 0;
    *active = __atomic_load_n(&holders, __ATOMIC_SEQ_CST) > 0;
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

CUresult cuCtxSynchronize(void)
{
    ENTER(1);
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    (void)stream;
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}
