/* Stands in for the SDK's stopwatch.h. C++. The name is a common one, so any other header that
 * has it, later on the path, comes first. The SDK's own needs its stopwatch.cpp; common.mk
 * says when that is not being built. */
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include "cudrv_support.h"
#if CUDRV_HAS_NEXT(<stopwatch.h>) && !(defined(CUDRV_NO_SDK_STOPWATCH) && __has_include(<stopwatch_base.h>))
#include_next <stopwatch.h>
#elif !defined(_STOPWATCH_H_)
#define _STOPWATCH_H_

#include <map>
#include <vector>
#ifdef _MSC_VER
#include <mutex>
#else
#include <pthread.h>
#endif

#include "cutil.h"
#include "cudrv_timer.h"

typedef cudrv_timer StopWatchC;

/* Inline, so that these stay apart from the functions of a program's own stopwatch.cpp. */
namespace StopWatch
{
inline namespace cudrv
{
inline unsigned create()
{
    unsigned name = 0;
    cutCreateTimer(&name);
    return name;
}

inline void destroy(unsigned name)
{
    cutDeleteTimer(name);
}

/* Programs keep the reference, so the view outlives the call. */
inline StopWatchC &get(unsigned name)
{
    static std::map<unsigned, StopWatchC> views;
    const StopWatchC fresh = {name};
#ifdef _MSC_VER
    static std::mutex lock;
    const std::lock_guard<std::mutex> held(lock);
    return views.insert(std::make_pair(name, fresh)).first->second;
#else
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    StopWatchC &view = views.insert(std::make_pair(name, fresh)).first->second;
    pthread_mutex_unlock(&lock);
    return view;
#endif
}
} // namespace cudrv
} // namespace StopWatch

#endif
