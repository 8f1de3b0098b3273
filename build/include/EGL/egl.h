/* The core EGL type that cudaEGL.h uses. */
#pragma once
typedef int EGLint;
