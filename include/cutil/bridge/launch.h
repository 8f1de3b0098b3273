/* Lets a launch apply the texture settings that have changed since their binding. C or C++. */
#ifndef CUDRV_BRIDGE_LAUNCH_H
#define CUDRV_BRIDGE_LAUNCH_H

#include "registry.h"

/* A macro, because an extern inline function may not call a static one. */
#define CUDRV_BEFORE_LAUNCH()                                                                                \
    do {                                                                                                     \
        void (*const hook)(void) = __atomic_load_n(&cudrv_own_registry.before_launch, __ATOMIC_RELAXED);     \
        if (hook)                                                                                            \
            hook();                                                                                          \
    } while (0)

#ifdef __CUDACC__
/* The code that nvcc writes for <<<...>>> passes a cudaStream_t *, so this overload is a better match
 * than the runtime's function, which is declared later and takes a void *. */
extern "C++" template <class Dim>
static inline cudaError_t __cudaPopCallConfiguration(Dim *grid, Dim *block, size_t *shared,
                                                     cudaStream_t *stream)
{
    CUDRV_BEFORE_LAUNCH();
    return __cudaPopCallConfiguration(grid, block, shared, (void *)stream);
}
#endif

/* g++ inlines these bodies at each call, and still takes the runtime's function for an address. With
 * a default stream for each thread the names are macros, hence two levels. clang ignores such bodies. */
#if !defined(__clang__)
#define CUDRV_WRAP_LAUNCH(name, parameters, ...) CUDRV_WRAP_LAUNCH_AS(name, parameters, __VA_ARGS__)
#define CUDRV_WRAP_LAUNCH_AS(name, parameters, ...)                                                          \
    extern cudaError_t cudrv_real_##name parameters __asm__(#name);                                          \
    extern __inline__ __attribute__((gnu_inline, always_inline)) cudaError_t name parameters                 \
    {                                                                                                        \
        CUDRV_BEFORE_LAUNCH();                                                                               \
        return cudrv_real_##name(__VA_ARGS__);                                                               \
    }
#define CUDRV_WRAP_PLAIN_LAUNCH(name)                                                                        \
    CUDRV_WRAP_LAUNCH(                                                                                       \
        name, (const void *kernel, dim3 grid, dim3 block, void **args, size_t shared, cudaStream_t stream),  \
        kernel, grid, block, args, shared, stream)
CUDRV_WRAP_PLAIN_LAUNCH(cudaLaunchKernel)
CUDRV_WRAP_PLAIN_LAUNCH(cudaLaunchCooperativeKernel)
CUDRV_WRAP_LAUNCH(cudaLaunchKernelExC, (const cudaLaunchConfig_t *config, const void *kernel, void **args),
                  config, kernel, args)
#undef CUDRV_WRAP_PLAIN_LAUNCH
#undef CUDRV_WRAP_LAUNCH_AS
#undef CUDRV_WRAP_LAUNCH
#endif

#undef CUDRV_BEFORE_LAUNCH
#endif
