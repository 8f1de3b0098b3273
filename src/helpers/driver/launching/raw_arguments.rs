//! Launches whose arguments come as the driver takes them: an array of pointers, or one buffer.

use std::ffi::c_void;
use std::slice::from_raw_parts;

use super::kernel::{self, Count, Kernel};
use super::limits::Shape;
use super::{launch, pointers};
use crate::helpers::args::{Arg, Signature};
use crate::helpers::error::Result;
use crate::raw::*;

/// `cuLaunchKernel`. An array tells neither count nor sizes, so only its pointers are checked.
///
/// # Safety
/// As for that call.
pub unsafe fn launch(
    function: CUfunction,
    shape: &Shape,
    stream: CUstream,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<()> {
    // SAFETY: the caller's contract.
    let checked = |kernel: &Kernel| unsafe {
        if let Some(signature) = kernel.signature() {
            if !array.is_null() {
                check_array(signature, from_raw_parts(array, signature.params.len()), stream)?;
            } else if let Some((buffer, size)) = buffer_in(extra) {
                signature.check_size(size)?;
                pointers::check_routed(signature, signature.split(from_raw_parts(buffer, size)), stream)?;
            }
        }
        launch::submit(kernel, function, shape, stream, array, extra)
    };
    // SAFETY: the caller's contract.
    unsafe { kernel::with(function, Count::Trust, checked) }
}

/// # Safety
/// Each entry is NULL, which the driver will refuse, or points at its parameter's value.
unsafe fn check_array(signature: &Signature, array: &[*mut c_void], stream: CUstream) -> Result<()> {
    let args = array.iter().zip(&signature.params).map(|(&value, param)| Arg {
        // SAFETY: the caller's contract.
        bytes: if value.is_null() { &[] } else { unsafe { from_raw_parts(value.cast(), param.size) } },
        class: param.class,
    });
    pointers::check_routed(signature, args, stream)
}

/// The parameter buffer that a launch's `extra` list names, and its size.
///
/// # Safety
/// `extra` is NULL, or pairs of key and value up to `CU_LAUNCH_PARAM_END`.
unsafe fn buffer_in(mut extra: *mut *mut c_void) -> Option<(*const u8, usize)> {
    let (mut buffer, mut size) = (None, None);
    // SAFETY: the caller's contract.
    unsafe {
        while *extra.as_ref()? != CU_LAUNCH_PARAM_END {
            let value = *extra.add(1);
            if *extra == CU_LAUNCH_PARAM_BUFFER_POINTER && !value.is_null() {
                buffer = Some(value.cast_const().cast());
            } else if *extra == CU_LAUNCH_PARAM_BUFFER_SIZE {
                size = value.cast::<usize>().as_ref().copied();
            }
            extra = extra.add(2);
        }
    }
    buffer.zip(size)
}
