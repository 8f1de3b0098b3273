/* Stands in for the SDK's multithreading.h. */
#ifndef MULTITHREADING_H
#define MULTITHREADING_H

#include "cudrv_thread_functions.h"

#ifdef _WIN32
#define CUT_THREADPROC unsigned WINAPI
#define CUT_THREADEND return 0
#else
#define CUT_THREADPROC void
#define CUT_THREADEND
#endif

#endif
