/* What the headers of this directory are built from. Not for programs to include. */
#ifndef CUDRV_SUPPORT_H
#define CUDRV_SUPPORT_H

/* Begins a helper that yields to a program's own function of that name. Each SDK had another set
 * of helpers and programs filled the gaps; overload resolution prefers a function to a template. */
#if !defined(__cplusplus)
#define CUDRV_HELPER static __inline
#elif __cplusplus >= 201103L || defined(_MSC_VER)
#define CUDRV_HELPER extern "C++" template <int = 0> inline
#else
#define CUDRV_HELPER extern "C++" inline
#endif

/* Whether a header of this name comes later on the include path. MSVC cannot tell. */
#ifdef __has_include_next
#define CUDRV_HAS_NEXT(header) __has_include_next(header)
#else
#define CUDRV_HAS_NEXT(header) 0
#endif

#ifdef _MSC_VER
#define CUDRV_NORETURN __declspec(noreturn)
#else
#define CUDRV_NORETURN __attribute__((noreturn))
#endif

/* MSVC's traditional preprocessor splits __VA_ARGS__ among a macro's parameters only inside this. */
#define CUDRV_EXPAND(...) __VA_ARGS__

/* Given a call's arguments and then defaults for the optional ones, these keep as many as are due. */
#define CUDRV_FIRST_4(...) CUDRV_EXPAND(CUDRV_KEEP_4(__VA_ARGS__))
#define CUDRV_FIRST_5(...) CUDRV_EXPAND(CUDRV_KEEP_5(__VA_ARGS__))
#define CUDRV_KEEP_4(a, b, c, d, ...) a, b, c, d
#define CUDRV_KEEP_5(a, b, c, d, e, ...) a, b, c, d, e

/* CUDRV_THIRD(arguments, IF_TWO, IF_FEWER, 0) chooses by the number of arguments. */
#define CUDRV_THIRD(...) CUDRV_EXPAND(CUDRV_KEEP_THIRD(__VA_ARGS__))
#define CUDRV_KEEP_THIRD(a, b, c, ...) c

#endif
