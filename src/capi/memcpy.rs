//! Copies.

use std::ffi::c_void;

use super::{export, handle};
use crate::boundary::possible;
use crate::helpers::driver::memory::copy;
use crate::helpers::error::Result;
use crate::raw::{CUdeviceptr, CUresult};

/// `cuMemcpyHtoD`. Like the next two, it says after a failure which side was wrong, and how.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_memcpy_htod(
    destination: CUdeviceptr,
    source: *const c_void,
    size: usize,
) -> CUresult {
    // SAFETY: the host side is NULL or has `size` bytes.
    export(|| unsafe {
        copy::to_device(destination, host(source.cast_mut(), size, "source")?, length(size)?)
    })
}

/// `cuMemcpyDtoH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_memcpy_dtoh(
    destination: *mut c_void,
    source: CUdeviceptr,
    size: usize,
) -> CUresult {
    // SAFETY: the host side is NULL or has `size` bytes.
    export(|| unsafe { copy::to_host(host(destination, size, "destination")?, source, length(size)?) })
}

/// `cuMemcpyDtoD`.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_memcpy_dtod(destination: CUdeviceptr, source: CUdeviceptr, size: usize) -> CUresult {
    export(|| copy::on_device(destination, source, length(size)?))
}

/// The driver copies 0 bytes from NULL, which is where an empty `std::vector` points.
fn host(pointer: *mut c_void, size: usize, name: &str) -> Result<*mut c_void> {
    if size == 0 { Ok(pointer) } else { handle(pointer, name) }
}

/// A larger size would wrap round when added to an address.
fn length(size: usize) -> Result<usize> {
    possible::<u8>(size, "the copy")
}
