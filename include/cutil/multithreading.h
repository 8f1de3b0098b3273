/* Stands in for the SDK's multithreading.h. */
#ifndef MULTITHREADING_H
#define MULTITHREADING_H

#include "cudrv_thread_functions.h"

#define CUT_THREADPROC void
#define CUT_THREADEND

#endif
