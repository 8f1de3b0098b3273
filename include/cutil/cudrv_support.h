/* What the headers of this folder are built from. Not for programs to include. */
#ifndef CUDRV_SUPPORT_H
#define CUDRV_SUPPORT_H

/* Begins a helper that yields to a program's own function of that name. Each SDK had another set
 * of helpers and programs filled the gaps; overload resolution prefers a function to a template. */
#if !defined(__cplusplus)
#define CUDRV_HELPER static __inline__
#elif __cplusplus >= 201103L
#define CUDRV_HELPER extern "C++" template <int = 0> inline
#else
#define CUDRV_HELPER extern "C++" inline
#endif

/* Given a call's arguments and then mocks for the optional ones, these keep as many as are due. */
#define CUDRV_FIRST_4(a, b, c, d, ...) a, b, c, d
#define CUDRV_FIRST_5(a, b, c, d, e, ...) a, b, c, d, e

/* CUDRV_THIRD(arguments, IF_TWO, IF_FEWER, 0) chooses by the number of arguments. */
#define CUDRV_THIRD(a, b, c, ...) c

#endif
