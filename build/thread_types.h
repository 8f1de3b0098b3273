/* CUTThread is a thread, or 0 for none. CUT_THREADROUTINE is what a thread runs. */
#ifdef _WIN32
#include <windows.h>
typedef HANDLE CUTThread;
typedef unsigned(WINAPI *CUT_THREADROUTINE)(void *);
#else
#include <pthread.h>
typedef pthread_t CUTThread;
typedef void *(*CUT_THREADROUTINE)(void *);
#endif
