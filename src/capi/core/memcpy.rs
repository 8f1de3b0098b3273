//! Copies.

use std::ffi::c_void;

use super::export;
use crate::driver::copy;
use crate::raw::{CUdeviceptr, CUresult};

/// `cuMemcpyHtoD`. Like the next two, it says after a failure which side was wrong, and how.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_memcpy_htod(
    destination: CUdeviceptr,
    source: *const c_void,
    size: usize,
) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe { copy::to_device(destination, host(source.cast_mut(), size, "source")?, size) })
}

/// `cuMemcpyDtoH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_memcpy_dtoh(
    destination: *mut c_void,
    source: CUdeviceptr,
    size: usize,
) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe { copy::to_host(host(destination, size, "destination")?, source, size) })
}

/// `cuMemcpyDtoD`.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_memcpy_dtod(destination: CUdeviceptr, source: CUdeviceptr, size: usize) -> CUresult {
    export(|| copy::on_device(destination, source, size))
}

/// The driver copies 0 bytes from NULL, which is where an empty `std::vector` points.
fn host(pointer: *mut c_void, size: usize, name: &str) -> crate::error::Result<*mut c_void> {
    if size == 0 { Ok(pointer) } else { super::handle(pointer, name) }
}
