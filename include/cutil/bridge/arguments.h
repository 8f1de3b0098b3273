/* Lets a call keep the arguments that a function used to take. C or C++.
 *
 * A bridge defines a macro with the function's own name. It has parameters, so it acts on calls alone,
 * and the function's address and type stay the toolkit's. */
#ifndef CUDRV_BRIDGE_ARGUMENTS_H
#define CUDRV_BRIDGE_ARGUMENTS_H

#include "../cudrv_support.h"

/* REWRITE(...) if there are `count` arguments; otherwise the arguments as they are. */
#define CUDRV_IF_COUNT(count, REWRITE, ...)                                                                  \
    CUDRV_APPLY(CUDRV_CHOOSE(CUDRV_PASTE(CUDRV_COUNT_##count##_IS_, CUDRV_COUNT(__VA_ARGS__)) REWRITE,       \
                             CUDRV_UNCHANGED, ~),                                                            \
                (__VA_ARGS__))

#define CUDRV_COUNT_3_IS_3 ~,
#define CUDRV_COUNT_4_IS_4 ~,
#define CUDRV_COUNT_5_IS_5 ~,
#define CUDRV_COUNT_6_IS_6 ~,
#define CUDRV_COUNT(...) CUDRV_EXPAND(CUDRV_THIRTEENTH(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 6, 5, 4, 3, 0, 0, 0))
#define CUDRV_THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, ...) m
#define CUDRV_PASTE(a, b) CUDRV_PASTE_NOW(a, b)
#define CUDRV_PASTE_NOW(a, b) a##b
#define CUDRV_CHOOSE(...) CUDRV_EXPAND(CUDRV_SECOND(__VA_ARGS__))
#define CUDRV_SECOND(a, b, ...) b
#define CUDRV_UNCHANGED(...) __VA_ARGS__
#define CUDRV_APPLY(macro, arguments) macro arguments

/* CUDA 13 gave most of these functions one more pointer, which may be NULL. */
#define CUDRV_NULL_SECOND(a, b, c) a, NULL, b, c
#define CUDRV_NULL_THIRD_OF_3(a, b, c) a, b, NULL, c
#define CUDRV_NULL_FOURTH_OF_4(a, b, c, d) a, b, c, NULL, d
#define CUDRV_NULL_FOURTH_OF_5(a, b, c, d, e) a, b, c, NULL, d, e
#define CUDRV_NULL_SIXTH(a, b, c, d, e, f) a, b, c, d, e, NULL, f

#define CUDRV_OLD_EDGES(...) CUDRV_IF_COUNT(4, CUDRV_NULL_FOURTH_OF_4, __VA_ARGS__)
#define CUDRV_OLD_NEIGHBOURS(...) CUDRV_IF_COUNT(3, CUDRV_NULL_THIRD_OF_3, __VA_ARGS__)
#define CUDRV_OLD_NODE(...) CUDRV_IF_COUNT(5, CUDRV_NULL_FOURTH_OF_5, __VA_ARGS__)

#define CUDRV_CAPTURE_ID_ALONE(a, b, c) a, b, c, NULL, NULL, NULL
#define CUDRV_CAPTURE_OF_CUDA_12(...) CUDRV_IF_COUNT(6, CUDRV_NULL_SIXTH, __VA_ARGS__)
#define CUDRV_OLD_CAPTURE(...)                                                                               \
    CUDRV_CAPTURE_OF_CUDA_12(CUDRV_IF_COUNT(3, CUDRV_CAPTURE_ID_ALONE, __VA_ARGS__))

/* The node at fault and the log are no longer reported, as with the toolkit's own C++ overload. */
#define CUDRV_NO_LOG(exec, graph, node, log, size) exec, graph, ((void)(node), (void)(log), (void)(size), 0)
#define CUDRV_OLD_INSTANTIATE(...) CUDRV_IF_COUNT(5, CUDRV_NO_LOG, __VA_ARGS__)

/* CUDRV_LOCATION(stem, x) is x if that is a location, and otherwise the location of device x. */
#ifdef __cplusplus
#define CUDRV_LOCATION(stem, x) stem##_location(x)
#define CUDRV_LOCATION_OVERLOAD(stem)                                                                        \
    extern "C++" template <class Device> inline stem##_place stem##_location(Device device)                  \
    {                                                                                                        \
        return stem##_device_location(device);                                                               \
    }
#else
#define CUDRV_LOCATION(stem, x)                                                                              \
    (__extension__ _Generic((x), stem##_place : stem##_location, default : stem##_device_location))(x)
#define CUDRV_LOCATION_OVERLOAD(stem)
#endif

/* Defines what CUDRV_LOCATION(stem, ...) needs, for one of the two APIs. -1 was the host. */
#define CUDRV_DEFINE_LOCATIONS(stem, Location, host, gpu)                                                    \
    typedef Location stem##_place;                                                                           \
    static __inline Location stem##_device_location(int device)                                              \
    {                                                                                                        \
        Location location;                                                                                   \
        location.type = device == -1 ? host : gpu;                                                           \
        location.id = device == -1 ? 0 : device;                                                             \
        return location;                                                                                     \
    }                                                                                                        \
    static __inline Location stem##_location(Location location)                                              \
    {                                                                                                        \
        return location;                                                                                     \
    }                                                                                                        \
    CUDRV_LOCATION_OVERLOAD(stem)

#endif
