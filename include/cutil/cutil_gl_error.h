/* Stands in for the SDK's cutil_gl_error.h. Its checks act only with _DEBUG. */
#ifndef CUTIL_GL_ERROR
#define CUTIL_GL_ERROR

#ifdef _WIN32
#include <windows.h>
#endif
#include <GL/gl.h>
#if __has_include(<GL/glu.h>)
#include <GL/glu.h>
#endif

#include "cutil.h"
#include "cudrv_console.h"
#include "cudrv_support.h"

/* Reads and clears OpenGL's error, and reports it. */
CUDRV_HELPER CUTBoolean cutCheckErrorGL(const char *file, int line)
{
    static const char *const names[] = {"GL_INVALID_ENUM",
                                        "GL_INVALID_VALUE",
                                        "GL_INVALID_OPERATION",
                                        "GL_STACK_OVERFLOW",
                                        "GL_STACK_UNDERFLOW",
                                        "GL_OUT_OF_MEMORY",
                                        "GL_INVALID_FRAMEBUFFER_OPERATION"};
    const GLenum error = glGetError(), index = error - GL_INVALID_ENUM;
    if (error == GL_NO_ERROR)
        return CUTTrue;
    cudrv_complain(CUDRV_CARRY_ON, file, line, "OpenGL",
                   index < sizeof names / sizeof *names ? names[index] : "error", (int)error);
    return CUTFalse;
}

#ifdef _DEBUG
#define CUT_GL_HAS_ERROR (cutCheckErrorGL(__FILE__, __LINE__) == CUTTrue ? CUTFalse : CUTTrue)
#define CUT_CHECK_ERROR_GL()                                                                                 \
    {                                                                                                        \
        if (CUT_GL_HAS_ERROR)                                                                                \
            exit(CUDRV_EXIT_MACRO);                                                                          \
    }
#else
#define CUT_GL_HAS_ERROR CUTFalse
#define CUT_CHECK_ERROR_GL()
#endif
#define CUT_CHECK_ERROR_GL2 CUT_CHECK_ERROR_GL

#endif
