// Compiled as relocatable code, it needs nothing but the driver, and still must be linked.
#include <cstdio>

__global__ void prints(int number)
{
    printf("%d\n", number);
}
