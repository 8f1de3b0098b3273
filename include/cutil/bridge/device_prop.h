/* The fields that CUDA 13 dropped from cudaDeviceProp, filled from the device's attributes. */
#ifndef CUDRV_BRIDGE_DEVICE_PROP_H
#define CUDRV_BRIDGE_DEVICE_PROP_H
#if defined(__cplusplus) || defined(CUDRV_PROP_FIELDS_INSERTED)

#ifdef __cplusplus
struct cudrv_device_prop : cudaDeviceProp {
    int clockRate, memoryClockRate, computeMode, deviceOverlap, kernelExecTimeoutEnabled, maxTexture1DLinear,
        singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;
};
#define cudaDeviceProp cudrv_device_prop
#endif

static __inline cudaError_t cudrv_get_device_prop(struct cudaDeviceProp *prop, int device)
{
    cudaError_t status = cudaGetDeviceProperties(prop, device);
#define CUDRV_FILL(field, attribute)                                                                         \
    if (status == cudaSuccess)                                                                               \
    status = cudaDeviceGetAttribute(&prop->field, attribute, device)
    CUDRV_FILL(clockRate, cudaDevAttrClockRate);
    CUDRV_FILL(memoryClockRate, cudaDevAttrMemoryClockRate);
    CUDRV_FILL(computeMode, cudaDevAttrComputeMode);
    CUDRV_FILL(deviceOverlap, cudaDevAttrGpuOverlap);
    CUDRV_FILL(kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
    CUDRV_FILL(maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
    CUDRV_FILL(singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#undef CUDRV_FILL
    /* CUDA 13 has no launch across devices. */
    if (status == cudaSuccess)
        prop->cooperativeMultiDeviceLaunch = 0;
    return status;
}

#ifdef __cplusplus
/* An overload: a struct declared before this header is the toolkit's, and gets the toolkit's call. */
CUDRV_HELPER cudaError_t cudaGetDeviceProperties(cudrv_device_prop *prop, int device)
{
    return cudrv_get_device_prop(prop, device);
}
#else
#define cudaGetDeviceProperties cudrv_get_device_prop
#endif

#endif
#endif
