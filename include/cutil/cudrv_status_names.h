/* _cudaGetErrorEnum for each CUDA library whose header has been read. C++. Not for programs to include. */
#ifndef CUDRV_STATUS_NAMES_H
#define CUDRV_STATUS_NAMES_H

#include <stddef.h>

#include "cudrv_support.h"

/* For any other, such as NPP. The ellipsis makes it the worst match. */
inline const char *_cudaGetErrorEnum(...)
{
    return "<unknown>";
}

#ifdef CUBLAS_API_H_
CUDRV_HELPER const char *_cudaGetErrorEnum(cublasStatus_t status)
{
    return cublasGetStatusName(status);
}
#endif

#ifdef CUSPARSEAPI
CUDRV_HELPER const char *_cudaGetErrorEnum(cusparseStatus_t status)
{
    return cusparseGetErrorName(status);
}
#endif

#define CUDRV_NAMES(Status, ...)                                                                             \
    CUDRV_HELPER const char *_cudaGetErrorEnum(Status status)                                                \
    {                                                                                                        \
        static const struct {                                                                                \
            int code;                                                                                        \
            const char *name;                                                                                \
        } names[] = {__VA_ARGS__};                                                                           \
        for (size_t i = 0; i < sizeof names / sizeof *names; ++i)                                            \
            if (names[i].code == status)                                                                     \
                return names[i].name;                                                                        \
        return "<unknown>";                                                                                  \
    }
#define CUDRV_NAME(status)                                                                                   \
    {                                                                                                        \
        status, #status                                                                                      \
    }

#ifdef _CUFFT_H_
CUDRV_NAMES(cufftResult, CUDRV_NAME(CUFFT_SUCCESS), CUDRV_NAME(CUFFT_INVALID_PLAN),
            CUDRV_NAME(CUFFT_ALLOC_FAILED), CUDRV_NAME(CUFFT_INVALID_TYPE), CUDRV_NAME(CUFFT_INVALID_VALUE),
            CUDRV_NAME(CUFFT_INTERNAL_ERROR), CUDRV_NAME(CUFFT_EXEC_FAILED), CUDRV_NAME(CUFFT_SETUP_FAILED),
            CUDRV_NAME(CUFFT_INVALID_SIZE), CUDRV_NAME(CUFFT_UNALIGNED_DATA),
            CUDRV_NAME(CUFFT_INVALID_DEVICE), CUDRV_NAME(CUFFT_NO_WORKSPACE),
            CUDRV_NAME(CUFFT_NOT_IMPLEMENTED), CUDRV_NAME(CUFFT_NOT_SUPPORTED))
#endif

#ifdef CURAND_H_
CUDRV_NAMES(curandStatus_t, CUDRV_NAME(CURAND_STATUS_SUCCESS), CUDRV_NAME(CURAND_STATUS_VERSION_MISMATCH),
            CUDRV_NAME(CURAND_STATUS_NOT_INITIALIZED), CUDRV_NAME(CURAND_STATUS_ALLOCATION_FAILED),
            CUDRV_NAME(CURAND_STATUS_TYPE_ERROR), CUDRV_NAME(CURAND_STATUS_OUT_OF_RANGE),
            CUDRV_NAME(CURAND_STATUS_LENGTH_NOT_MULTIPLE),
            CUDRV_NAME(CURAND_STATUS_DOUBLE_PRECISION_REQUIRED), CUDRV_NAME(CURAND_STATUS_LAUNCH_FAILURE),
            CUDRV_NAME(CURAND_STATUS_PREEXISTING_FAILURE), CUDRV_NAME(CURAND_STATUS_INITIALIZATION_FAILED),
            CUDRV_NAME(CURAND_STATUS_ARCH_MISMATCH), CUDRV_NAME(CURAND_STATUS_INTERNAL_ERROR))
#endif

#ifdef CUSOLVER_COMMON_H_
CUDRV_NAMES(cusolverStatus_t, CUDRV_NAME(CUSOLVER_STATUS_SUCCESS),
            CUDRV_NAME(CUSOLVER_STATUS_NOT_INITIALIZED), CUDRV_NAME(CUSOLVER_STATUS_ALLOC_FAILED),
            CUDRV_NAME(CUSOLVER_STATUS_INVALID_VALUE), CUDRV_NAME(CUSOLVER_STATUS_ARCH_MISMATCH),
            CUDRV_NAME(CUSOLVER_STATUS_EXECUTION_FAILED), CUDRV_NAME(CUSOLVER_STATUS_INTERNAL_ERROR),
            CUDRV_NAME(CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED), CUDRV_NAME(CUSOLVER_STATUS_NOT_SUPPORTED))
#endif
#undef CUDRV_NAME
#undef CUDRV_NAMES

#endif
