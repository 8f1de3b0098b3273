/* Allocations and copies. Device addresses are made up, so that the host cannot read them. */
#include "mock.h"

#include <pthread.h>

enum { MOST_ALLOCATIONS = 512 };

static struct allocation {
    CUdeviceptr address;
    size_t size;
    char *bytes;
} allocations[MOST_ALLOCATIONS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Cut to 32 bits, an address must be in no host memory. Wine reserves all below 0x68000000. */
static CUdeviceptr next_address = 0x300070000000;

static struct allocation find(CUdeviceptr address)
{
    struct allocation found = {0, 0, NULL};
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST_ALLOCATIONS && !found.size; i++)
        if (address - allocations[i].address < allocations[i].size)
            found = allocations[i];
    pthread_mutex_unlock(&lock);
    return found;
}

int is_allocated(CUdeviceptr address)
{
    return find(address).size > 0;
}

static CUresult allocate(CUdeviceptr *address, size_t size, int host_visible)
{
    int slot = 0;
    ENTER(1);
    if (size == 0 || size > 1 << 30)
        return size ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    while (allocations[slot].size)
        if (++slot == MOST_ALLOCATIONS)
            abort();
    allocations[slot].size = size;
    allocations[slot].bytes = calloc(size, 1);
    *address = allocations[slot].address = host_visible ? (CUdeviceptr)allocations[slot].bytes : next_address;
    /* As in the driver, allocations of a round size lie end to end. */
    next_address += (size + 511) / 512 * 512;
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    return allocate(address, size, 0);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    (void)flags;
    return allocate(address, size, 1);
}

CUresult cuMemAllocHost(void **pointer, size_t size)
{
    CUdeviceptr address = 0;
    const CUresult code = allocate(&address, size, 1);
    *pointer = (void *)address;
    return code;
}

CUresult cuMemFree(CUdeviceptr address)
{
    CUresult code = CUDA_ERROR_INVALID_VALUE;
    ENTER(1);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < MOST_ALLOCATIONS; i++) {
        if (allocations[i].size && allocations[i].address == address) {
            free(allocations[i].bytes);
            allocations[i].size = 0;
            code = CUDA_SUCCESS;
        }
    }
    pthread_mutex_unlock(&lock);
    return code ? FAIL(code, NULL) : code;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream)
{
    (void)stream;
    return allocate(address, size, 0);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    (void)stream;
    return cuMemFree(address);
}

CUresult cuMemFreeHost(void *pointer)
{
    return cuMemFree((CUdeviceptr)pointer);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    const struct allocation found = find(address);
    ENTER(0);
    for (unsigned i = 0; i < count; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)values[i] = found.size ? CU_MEMORYTYPE_DEVICE : 0;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)values[i] = found.address;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)values[i] = found.size;
    }
    return CUDA_SUCCESS;
}

/* Where the host keeps `size` bytes at `address`, or NULL if they are not all in one allocation. */
static char *backing(CUdeviceptr address, size_t size)
{
    const struct allocation found = find(address);
    const size_t offset = address - found.address;
    return found.size && size <= found.size - offset ? found.bytes + offset : NULL;
}

static CUresult copy(const char *function, void *destination, const void *source, size_t size)
{
    const CUresult refused = refusal(1);
    if (refused || size == 0)
        return refused ? logged(refused, function, NULL) : CUDA_SUCCESS;
    if (!destination || !source)
        return logged(CUDA_ERROR_INVALID_VALUE, function, "The copy does not fit its memobj");
    memcpy(destination, source, size);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr destination, const void *source, size_t size)
{
    return copy(__func__, backing(destination, size), source, size);
}

CUresult cuMemcpyDtoH(void *destination, CUdeviceptr source, size_t size)
{
    return copy(__func__, destination, backing(source, size), size);
}

CUresult cuMemcpyDtoD(CUdeviceptr destination, CUdeviceptr source, size_t size)
{
    return copy(__func__, backing(destination, size), backing(source, size), size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr destination, const void *source, size_t size, CUstream stream)
{
    (void)stream;
    return copy(__func__, backing(destination, size), source, size);
}

CUresult cuMemcpyDtoHAsync(void *destination, CUdeviceptr source, size_t size, CUstream stream)
{
    (void)stream;
    return copy(__func__, destination, backing(source, size), size);
}

/* The 32-bit first version, which dlsym gives for the bare name. */
#undef cuMemAlloc
CUresult cuMemAlloc(unsigned *address, unsigned size)
{
    (void)address, (void)size;
    return FAIL(CUDA_ERROR_INVALID_CONTEXT, NULL);
}
