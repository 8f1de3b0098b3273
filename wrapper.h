/* The headers that bindgen reads. build.rs defines one macro for each feature that is on. */
#include <cuda.h>

#ifdef CUDRV_FEATURE_GL
#include <cudaGL.h>
#endif

#ifdef CUDRV_FEATURE_EGL
#include <cudaEGL.h>
#endif

#ifdef CUDRV_FEATURE_VDPAU
#include <vdpau/vdpau.h>

#include <cudaVDPAU.h>
#endif

#ifdef CUDRV_FEATURE_PROFILER
#include <cudaProfiler.h>
#endif

#ifdef CUDRV_FEATURE_D3D
#include <d3d.h>

#include <cudaD3D10.h>
#include <cudaD3D11.h>
#include <cudaD3D9.h>
#endif
