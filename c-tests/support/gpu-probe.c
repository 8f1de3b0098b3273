/* Names the GPU and its driver. It does without libcudrv, so that a fault in the library
 * cannot turn failed checks into skipped ones. */
#include <dlfcn.h>
#include <stdio.h>

enum { HAS_GPU, HAS_DRIVER_ONLY, HAS_NO_DRIVER };

int main(void)
{
    int (*init)(unsigned);
    int (*get_version)(int *);
    int (*get_name)(char *, int, int);
    char name[256];
    int version = 0;
    int status;

    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver) {
        puts("no NVIDIA driver");
        return HAS_NO_DRIVER;
    }
    *(void **)&init = dlsym(driver, "cuInit");
    *(void **)&get_version = dlsym(driver, "cuDriverGetVersion");
    *(void **)&get_name = dlsym(driver, "cuDeviceGetName");
    if (!init || !get_version || !get_name) {
        puts("no GPU (libcuda.so.1 is not a driver)");
        return HAS_DRIVER_ONLY;
    }
    if ((status = init(0)) || (status = get_version(&version)) || (status = get_name(name, sizeof name, 0))) {
        printf("no GPU (the driver answers %d)\n", status);
        return HAS_DRIVER_ONLY;
    }
    printf("%s, driver for CUDA %d.%d\n", name, version / 1000, version % 1000 / 10);
    return HAS_GPU;
}
