/* The VDPAU types that cudaVDPAU.h uses. */
#pragma once
typedef unsigned int VdpDevice;
typedef unsigned int VdpFuncId;
typedef unsigned int VdpOutputSurface;
typedef unsigned int VdpStatus;
typedef unsigned int VdpVideoSurface;
typedef VdpStatus VdpGetProcAddress(VdpDevice device, VdpFuncId function_id, void **function);
