//! Copies that say which side was wrong. The driver refuses these itself, so success costs nothing.

use std::ffi::c_void;

use crate::helpers::driver::diagnosis::check_with;
use crate::helpers::driver::memory::address;
use crate::helpers::error::{Error, Result};
use crate::raw::*;

/// Host to device.
///
/// # Safety
/// `source` holds `size` bytes, unless that is more than the destination has room for.
pub unsafe fn to_device(destination: CUdeviceptr, source: *const c_void, size: usize) -> Result<()> {
    // SAFETY: the caller's contract.
    let code = unsafe { cuMemcpyHtoD_v2(destination, source, size) };
    check_with(code, "cuMemcpyHtoD", || {
        swapped(destination, source as CUdeviceptr, "host to device")
            .or_else(|| device_side("destination", destination, size))
            .or_else(|| overrun("source", source as CUdeviceptr, size))
    })
}

/// Device to host.
///
/// # Safety
/// `destination` has room for `size` bytes, unless that is more than the source holds.
pub unsafe fn to_host(destination: *mut c_void, source: CUdeviceptr, size: usize) -> Result<()> {
    // SAFETY: the caller's contract.
    let code = unsafe { cuMemcpyDtoH_v2(destination, source, size) };
    check_with(code, "cuMemcpyDtoH", || {
        swapped(source, destination as CUdeviceptr, "device to host")
            .or_else(|| device_side("source", source, size))
            .or_else(|| overrun("destination", destination as CUdeviceptr, size))
    })
}

/// Device to device.
pub fn on_device(destination: CUdeviceptr, source: CUdeviceptr, size: usize) -> Result<()> {
    // SAFETY: the driver checks both ranges.
    let code = unsafe { cuMemcpyDtoD_v2(destination, source, size) };
    check_with(code, "cuMemcpyDtoD", || {
        device_side("destination", destination, size).or_else(|| device_side("source", source, size))
    })
}

fn swapped(device: CUdeviceptr, host: CUdeviceptr, direction: &str) -> Option<Error> {
    let is_swapped = address::is_on_device(host)
        && !address::is_mapped(device)
        && address::classify(device) == address::Unusable::Host;
    is_swapped.then(|| {
        Error::new(
            CUDA_ERROR_INVALID_VALUE,
            format!(
                "source and destination are swapped: in this copy from {direction}, the device side, \
                 {device:#x}, is host memory, and the host side, {host:#x}, is device memory"
            ),
            "the destination comes first; swap the two, or use the copy for the other direction",
        )
    })
}

fn device_side(side: &str, at: CUdeviceptr, size: usize) -> Option<Error> {
    if at == 0 {
        let cause = format!("the {side} is a NULL device pointer");
        return Some(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "allocate it first, and check the result"));
    }
    if address::is_mapped(at) {
        return overrun(side, at, size);
    }
    let unusable = address::classify(at);
    let cause = format!("the {side}, {at:#x}, must be device memory, but is {}", unusable.description());
    Some(Error::new(CUDA_ERROR_INVALID_VALUE, cause, unusable.fix()))
}

fn overrun(side: &str, at: CUdeviceptr, size: usize) -> Option<Error> {
    let extent = address::extent(at)?;
    let room = extent.size.saturating_sub(extent.offset);
    if size <= room {
        return None;
    }
    let mut cause =
        format!("the copy is {size} bytes, but the {side} is an allocation of {} bytes", extent.size);
    if extent.offset > 0 {
        cause += &format!(", of which {room} lie after the address given");
    }
    let fix = if extent.size == size_of::<CUdeviceptr>() {
        "if that is a __device__ pointer, it needs a buffer's address, not the data: use cudrv_global_attach"
    } else {
        "size the copy as the count times sizeof one element; sizeof a pointer is 8, whatever it points at"
    };
    Some(Error::new(CUDA_ERROR_INVALID_VALUE, cause, fix))
}
