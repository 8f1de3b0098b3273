/* What CUDA has removed from the driver API. Follows the toolkit's cuda.h. */
#ifndef CUDRV_BRIDGE_DRIVER_H
#define CUDRV_BRIDGE_DRIVER_H

#if defined(CUDRV_CHECKED) || defined(CUDRV_CUTIL_H)
#include "../cudrv_driver_checks.h"
#endif

/* A mode that no device reports any more; programs list it in a switch. */
#define CU_COMPUTEMODE_EXCLUSIVE ((CUcomputemode)1)

/* The macros below take the versioned names and have parameters. So they act on calls alone, and
 * a function's address and type stay those of cuda.h. */

#if CUDA_VERSION >= 13000
#define CUDRV_CTX_CREATE_3(context, flags, device) context, NULL, flags, device
#define CUDRV_CTX_CREATE_4(...) __VA_ARGS__
#define CUDRV_CTX_CREATE_FORM(a, b, c, d, e, f, g, h, count, ...) CUDRV_CTX_CREATE_##count
/* A comma between template arguments makes four look like more. */
#define cuCtxCreate_v4(...)                                                                                  \
    cuCtxCreate_v4(CUDRV_CTX_CREATE_FORM(__VA_ARGS__, 4, 4, 4, 4, 4, 3, 0, 0, 0)(__VA_ARGS__))
#endif

/* Until CUDA 3.2 sizes were unsigned int. One that does not fit reads as the largest that does. */
#ifdef __cplusplus
extern "C++" {
class cudrv_size_out
{
public:
    cudrv_size_out(size_t *size) : wide(size), narrow(NULL), value(0) {}
    /* A template, so that NULL selects the other constructor. */
    template <class Unsigned>
    cudrv_size_out(Unsigned *size) : wide(size ? &value : NULL), narrow(size), value(~(size_t)0)
    {
    }
    ~cudrv_size_out()
    {
        if (narrow && value != ~(size_t)0)
            *narrow = value > ~0u ? ~0u : (unsigned)value;
    }
    operator size_t *() const { return wide; }

private:
    size_t *wide;
    unsigned *narrow;
    size_t value;
};
}

#define cuMemGetInfo_v2(free, total) cuMemGetInfo_v2(cudrv_size_out(free), cudrv_size_out(total))
#define cuDeviceTotalMem_v2(size, device) cuDeviceTotalMem_v2(cudrv_size_out(size), device)
#define cuMemAllocPitch_v2(base, pitch, ...) cuMemAllocPitch_v2(base, cudrv_size_out(pitch), __VA_ARGS__)
#define cuMemGetAddressRange_v2(base, size, ...)                                                             \
    cuMemGetAddressRange_v2(base, cudrv_size_out(size), __VA_ARGS__)
#define cuTexRefSetAddress_v2(offset, ...) cuTexRefSetAddress_v2(cudrv_size_out(offset), __VA_ARGS__)
#ifndef CUDRV_CHECKED
#define cuModuleGetGlobal_v2(base, size, ...) cuModuleGetGlobal_v2(base, cudrv_size_out(size), __VA_ARGS__)
#elif defined(CUDRV_CHECKED_H)
#define cudrv_checked_module_get_global(base, size, ...)                                                     \
    cudrv_checked_module_get_global(base, cudrv_size_out(size), __VA_ARGS__)
#endif
#endif

#endif
