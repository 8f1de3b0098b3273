/* The votes and shuffles that take no mask, which sm_70 lacks. They act among the threads that are
 * active, as they did. But from sm_70 on, the threads of a warp need not meet again after a branch, so
 * fewer may be active than the program expects. */
#ifndef CUDRV_BRIDGE_WARP_H
#define CUDRV_BRIDGE_WARP_H

#include "../cudrv_support.h"

/* `cudrv port` and common.mk define CUDRV_LOCKSTEP_ when they bring the old scheduling back. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && !defined(CUDRV_LOCKSTEP_)
#define CUDRV_NEEDS_LOCKSTEP                                                                                 \
    __attribute__((                                                                                          \
        deprecated("cudrv: after a branch or a loop this can miss threads of the warp, and "                 \
                   "silently give a wrong result. Fix: build with `cudrv port -- COMMAND`, which "           \
                   "runs warps in lock-step, or call the _sync form with a mask")))
#else
#define CUDRV_NEEDS_LOCKSTEP
#endif

/* They find the files that need lock-step by this comment in the PTX. */
CUDRV_HELPER __device__ __attribute__((always_inline)) unsigned cudrv_active_threads()
{
    unsigned mask;
    asm volatile("activemask.b32 %0; // cudrv: needs lock-step" : "=r"(mask));
    return mask;
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define CUDRV_VOTE(Result, name, Vote, kind)                                                                 \
    CUDRV_HELPER __device__ CUDRV_NEEDS_LOCKSTEP Result name(Vote vote)                                      \
    {                                                                                                        \
        return __##kind##_sync(cudrv_active_threads(), vote);                                                \
    }
#ifdef CUDRV_VOTES_RENAMED
#undef __any
#undef __all
#undef __ballot
#undef any
#undef all
#undef ballot
CUDRV_VOTE(int, __any, int, any)
CUDRV_VOTE(int, __all, int, all)
CUDRV_VOTE(unsigned, __ballot, int, ballot)
CUDRV_VOTE(bool, any, bool, any)
CUDRV_VOTE(bool, all, bool, all)
CUDRV_VOTE(unsigned, ballot, bool, ballot)
#else
/* The toolkit's have these names, and do not assemble. */
CUDRV_VOTE(int, cudrv_any, int, any)
CUDRV_VOTE(int, cudrv_all, int, all)
CUDRV_VOTE(unsigned, cudrv_ballot, int, ballot)
/* No parameters: libcu++ has a class __any, which must be renamed along with its constructor. */
#define __any cudrv_any
#define __all(vote) cudrv_all(vote)
#define __ballot(vote) cudrv_ballot(vote)
#endif
#undef CUDRV_VOTE
#endif

#ifdef CUDRV_SHUFFLES_RENAMED
#undef __shfl
#undef __shfl_up
#undef __shfl_down
#undef __shfl_xor
#endif

#if defined(CUDRV_SHUFFLES_RENAMED) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700)
#define CUDRV_SHUFFLE(name, Lane)                                                                            \
    extern "C++" template <class T>                                                                          \
    inline __device__ CUDRV_NEEDS_LOCKSTEP T name(T value, Lane lane, int width = 32)                        \
    {                                                                                                        \
        return name##_sync(cudrv_active_threads(), value, lane, width);                                      \
    }
CUDRV_SHUFFLE(__shfl, int)
CUDRV_SHUFFLE(__shfl_up, unsigned)
CUDRV_SHUFFLE(__shfl_down, unsigned)
CUDRV_SHUFFLE(__shfl_xor, int)
#undef CUDRV_SHUFFLE
#endif

#undef CUDRV_NEEDS_LOCKSTEP
#endif
