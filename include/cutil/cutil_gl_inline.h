/* Stands in for the SDK's cutil_gl_inline.h. Since CUDA 5 a device needs no set-up for OpenGL, so
 * these choose one as the other helpers do. */
#ifndef _CUTIL_GL_INLINE_H_
#define _CUTIL_GL_INLINE_H_

#include <cuda_gl_interop.h>

#include "cutil_inline.h"

CUDRV_HELPER int cutilGLDeviceInit(int argc, char **argv)
{
    return cutilDeviceInit(argc, argv);
}

CUDRV_HELPER int cutilGLDeviceInitDrv(int unused, int argc, char **argv)
{
    (void)unused;
    return cutilDeviceInitDrv(argc, argv);
}

CUDRV_HELPER int cutilChooseCudaGLDevice(int argc, char **argv)
{
    return cutilChooseCudaDevice(argc, argv);
}

#endif
