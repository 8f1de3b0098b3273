/* A file that nvcc's front end never sees could bind a texture, by pointer and by name. */
#include <cuda_runtime_api.h>

cudaError_t bind_by_name(const char *name, const void *memory, size_t size)
{
    const struct textureReference *reference = NULL;
    const cudaError_t status = cudaGetTextureReference(&reference, name);
    return status ? status : cudaBindTexture(NULL, reference, memory, &reference->channelDesc, size);
}
