/* Rust's standard library imports this one function, from a DLL that wine 8 lacks. */
#include <stddef.h>

unsigned char SystemFunction036(void *bytes, unsigned long size);

__declspec(dllexport) int ProcessPrng(void *bytes, size_t size)
{
    return SystemFunction036(bytes, (unsigned long)size);
}
