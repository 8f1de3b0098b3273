//! Devices.

use std::ffi::{c_char, c_int};

use super::{export, handle};
use crate::helpers::driver::devices;
use crate::helpers::error::Error;
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUresult};

/// Writes what to give NVRTC or nvcc after `-arch=` for device number `ordinal`, such as "sm_90".
/// `arch` has room for `size` bytes; 16 are enough. It initialises the driver, and needs no context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_device_get_arch(ordinal: c_int, arch: *mut c_char, size: usize) -> CUresult {
    export(|| {
        let (arch, text) = (handle(arch, "arch")?, devices::architecture(ordinal)? + "\0");
        if size < text.len() {
            let cause = format!("`arch` has room for {size} bytes, but needs {}", text.len());
            return Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "pass a char[16] and its size"));
        }
        // SAFETY: `arch` has room for `size` bytes, and the text has no more.
        unsafe { arch.copy_from_nonoverlapping(text.as_ptr().cast(), text.len()) };
        Ok(())
    })
}
