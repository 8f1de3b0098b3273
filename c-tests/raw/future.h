/* Appended to a real cuda.h: kinds of declaration that it does not have yet. */
#include <stdbool.h>
#include <string.h>

#define CU_FUTURE_HANDLE ((CUstream)-1)
#define CU_FUTURE_KIND ((CUmemorytype)0x2)
#define CU_FUTURE_MASK (~0ull)
#define CU_FUTURE_WIDE ((CUdeviceptr)0xffffffffffffff00ull)
#define CU_FUTURE_SUM ((CU_IPC_HANDLE_SIZE) + 1)
#define CU_FUTURE_NAME "a , b"
#define CU_FUTURE_SCALE 0.5
#define CU_FUTURE_INITIALISER                                                                                \
    {                                                                                                        \
        0, 1                                                                                                 \
    }
#define CU_FUTURE_BIT(n) (1u << (n))

enum { CU_FUTURE_ANONYMOUS = 3 };

typedef enum CUfutureFlags_enum { CU_FUTURE_LOW = 1, CU_FUTURE_HIGH = 0x100000000 } CUfutureFlags;

typedef struct CUfutureBits_st {
    unsigned int low : 3, high : 5;
    bool on;
    char text[100];
} CUfutureBits;

typedef struct CUfutureList_st {
    size_t count;
    int items[];
} CUfutureList;

#define cuFutureStart cuInit
#define cuInit cuInit_v2
CUresult CUDAAPI cuInit(unsigned int flags, const CUfutureBits *bits);
void CUDAAPI cuFutureReset(void);
const char *CUDAAPI cuFutureName(int type);
CUresult CUDAAPI cuFutureLog(const char *format, ...);

static inline int cuFutureInline(void)
{
    return 0;
}
