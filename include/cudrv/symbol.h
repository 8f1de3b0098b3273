/* Typed lookup of driver functions, for programs that do not link the driver.
 * Include <cudrv.h>, not this file. */
#ifndef CUDRV_SYMBOL_H
#define CUDRV_SYMBOL_H

#define CUDRV_STRING_(text) #text

/* The exact symbol that cuda.h means by `function`, for dlsym: "cuMemAlloc_v2" for cuMemAlloc. */
#define CUDRV_SYMBOL_NAME(function) CUDRV_STRING_(function)

/* The type of a pointer to `function`. */
#ifdef __cplusplus
#define CUDRV_SYMBOL_TYPE(function) decltype(&function)
#else
#define CUDRV_SYMBOL_TYPE(function) __typeof__(&function)
#endif

#ifdef __cplusplus
#define CUDRV_TYPED_(function, pointer) (true ? (pointer) : static_cast<CUDRV_SYMBOL_TYPE(function) *>(0))
#elif !defined(__GNUC__)
/* The compiler warns of the wrong function pointer in this assignment, which is never made. */
#define CUDRV_TYPED_(function, pointer) ((void)sizeof(*(pointer) = &function), (pointer))
#else
/* C would only warn of the wrong function pointer, so a mismatch is made a negative width. */
#define CUDRV_MATCHES_(function, pointer)                                                                    \
    __builtin_types_compatible_p(__typeof__(*(pointer)), CUDRV_SYMBOL_TYPE(function))
#define CUDRV_TYPED_(function, pointer)                                                                      \
    ((void)sizeof(                                                                                           \
         struct { int cudrv_pointer_has_wrong_type : CUDRV_MATCHES_(function, pointer) ? 1 : -1; }),         \
     (pointer))
#endif

/* Loads the driver and sets `*pointer` to the version of `function` that cuda.h declares.
 * Gives a CUresult. It does not compile if `*pointer` is not a CUDRV_SYMBOL_TYPE(function). */
#define CUDRV_SYMBOL_GET(function, pointer)                                                                  \
    cudrv_symbol_get(CUDRV_SYMBOL_NAME(function), CUDRV_TYPED_(function, pointer))

#endif
