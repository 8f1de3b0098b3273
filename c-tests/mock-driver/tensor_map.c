/* The tensor-map encoders, for 4-byte elements with no interleave. They encode nothing. */
#include "mock.h"

#if !defined(OLD_DRIVER) && CUDA_VERSION >= 12000

static int is_sound(cuuint32_t rank, const void *address, const cuuint64_t *dims, const cuuint64_t *strides,
                    cuuint32_t inner, CUtensorMapSwizzle swizzle)
{
    int sound = rank - 1 < 5 && (size_t)address % 16 == 0 && inner % 4 == 0 &&
                (!swizzle || inner * 4 <= 16U << swizzle);
    for (cuuint32_t i = 0; sound && i < rank; i++)
        sound = dims[i] > 0 && (i == 0 || strides[i - 1] % 16 == 0);
    return sound;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                const cuuint64_t *dims, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill)
{
    size_t bytes = 4;
    int sound = is_sound(rank, address, dims, strides, box[0], swizzle);
    (void)map, (void)type, (void)steps, (void)interleave, (void)promotion, (void)fill;
    for (cuuint32_t i = 0; sound && i < rank; i++)
        sound = box[i] - 1 < 256 && (bytes *= box[i]) <= SHARED_PER_PROCESSOR;
    return sound ? CUDA_SUCCESS : FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                 const cuuint64_t *dims, const cuuint64_t *strides, const int *lower,
                                 const int *upper, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t *steps, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill)
{
    const int sound =
        rank >= 3 && pixels <= 1024 && is_sound(rank, address, dims, strides, channels, swizzle);
    (void)map, (void)type, (void)lower, (void)upper, (void)steps, (void)interleave, (void)promotion,
        (void)fill;
    return sound ? CUDA_SUCCESS : FAIL(CUDA_ERROR_INVALID_VALUE, NULL);
}

#endif
