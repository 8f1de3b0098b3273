/* The OpenGL types that cudaGL.h uses. */
#pragma once
typedef unsigned int GLenum;
typedef unsigned int GLuint;
