/* Names that nest as Thrust's do, read on a thread with a 64 KiB stack. */
#include "../driver_checks.h"

#include <pthread.h>

enum { DEEPEST = 40 };

/* A module whose kernel k<thrust::zip<...<int>...>> is there at each depth. */
static void write_module(char *end)
{
    end += sprintf(end, ".version 8.0\n.target sm_80\n.address_size 64\n");
    for (int depth = 1; depth <= DEEPEST; depth++) {
        end += sprintf(end, ".entry _Z1kI");
        for (int level = 0; level < depth; level++)
            end += sprintf(end, "N6thrust3zipI");
        end += sprintf(end, "i");
        for (int level = 0; level < depth; level++)
            end += sprintf(end, "EE");
        end += sprintf(end, "EvPT_(.param .u64 p) { ret; }\n");
    }
}

static void *read_module(void *text)
{
    cudrv_image *image = NULL;
    const cudrv_kernel_info *kernel = NULL;
    CUDRV_CHECK(cudrv_image_new(&image, text, strlen(text)));
    CUDRV_CHECK(cudrv_image_get_kernel(image, 0, "k<thrust::zip<thrust::zip<int>>>", &kernel));
    EXPECT("a nested name is found, with its types", kernel->params[0]->kind == CUDRV_TYPE_POINTER);
    EXPECT_ERROR("all of them are listed", cudrv_image_get_kernel(image, 0, "k", &kernel),
                 CUDA_ERROR_NOT_FOUND, "40 kernels");
    cudrv_image_free(image);
    return NULL;
}

int main(void)
{
    static char text[DEEPEST * (DEEPEST * 16 + 64)];
    pthread_attr_t attributes;
    pthread_t thread;
    write_module(text);
    pthread_attr_init(&attributes);
    /* Some platforms have a larger minimum. */
    if (pthread_attr_setstacksize(&attributes, 64 << 10) != 0)
        skip("a 64 KiB stack", "this platform has none so small");
    else if (EXPECT("the thread starts", pthread_create(&thread, &attributes, read_module, text) == 0))
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return failures != 0;
}
