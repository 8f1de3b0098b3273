//! This thread's GPU and its attributes.

use super::stream;
use crate::raw::*;

/// The device of this thread's context or, with no context, the only one that there is.
pub fn current_handle() -> Option<CUdevice> {
    let mut device = 0;
    if stream::current_context().is_null() {
        // SAFETY: the output is a live local.
        return (unsafe { cuDeviceGetCount(&mut device) } == CUDA_SUCCESS && device == 1).then_some(0);
    }
    // SAFETY: the output is a live local.
    (unsafe { cuCtxGetDevice_v1(&mut device) } == CUDA_SUCCESS).then_some(device)
}

fn ask(device: CUdevice, attribute: CUdevice_attribute) -> Result<u32, CUresult> {
    let mut value = 0;
    // SAFETY: the output is a live local.
    unsafe { cuDeviceGetAttribute(&mut value, attribute, device) }.result()?;
    Ok(value as u32)
}

/// An attribute of a device.
pub fn attribute(device: CUdevice, attribute: CUdevice_attribute) -> Option<u32> {
    ask(device, attribute).ok()
}

/// The compute capability of this thread's device.
pub fn current_sm() -> Option<u32> {
    sm(current_handle()?).ok()
}

/// The compute capability of a device.
pub fn sm(device: CUdevice) -> Result<u32, CUresult> {
    let major = ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
    Ok(major * 10 + ask(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
}
