//! The driver's own calls that take a pointer and no size, checked as far as that allows.

use std::ffi::{CStr, c_uint, c_void};
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use super::jit::Jit;
use super::kernel::{self, Count, Kernel};
use super::limits::Shape;
use super::{launch, module, pointers};
use crate::error::{Error, Result};
use crate::image::Image;
use crate::params::{Arg, Signature};
use crate::raw::*;

const MOST_OPTIONS: c_uint = 1024;

/// `cuModuleLoadDataEx`.
///
/// # Safety
/// As for that call.
pub unsafe fn load(
    image: *const c_void,
    count: c_uint,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result<CUmodule> {
    if count > MOST_OPTIONS {
        let cause = format!("{count} JIT options were given, far more than there are");
        return Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "pass the length of the two arrays"));
    }
    // SAFETY: the caller's contract.
    let parsed = unsafe { measure(image.cast()) }.map(|bytes| Image::parse(bytes, module::IN_MEMORY));
    // Its size is our guess, so a refusal of ours would not be sure; the driver decides.
    let (parsed, doubt) = match parsed.transpose() {
        Ok(parsed) => (parsed, None),
        Err(doubt) => (None, Some(doubt)),
    };
    let cleaned = parsed.as_ref().map(Image::driver_bytes);
    let image = cleaned.as_ref().map_or(image, |bytes| bytes.as_ptr().cast());
    let (mut module, mut jit) = (null_mut(), Jit::default());
    // SAFETY: the caller's contract.
    let code = unsafe {
        if count == 0 {
            jit.load(&mut module, image)
        } else {
            // The program's own options come back with its results, so they are passed as they are.
            match cuModuleLoadDataEx(&mut module, image, count, options, values) {
                code @ CUDA_ERROR_INVALID_PTX => {
                    if jit.load(&mut module, image) == CUDA_SUCCESS {
                        let _ = cuModuleUnload(module);
                    }
                    code
                }
                code => code,
            }
        }
    };
    module::loaded(code, module, parsed.as_ref(), &jit.log().to_string_lossy())
        .map_err(|error| doubt.filter(|doubt| doubt.code == code).unwrap_or(error))
}

/// The image that starts here, as long as its own header says; none for a kind that does not say.
///
/// # Safety
/// A whole image starts here.
unsafe fn measure<'a>(start: *const u8) -> Option<&'a [u8]> {
    // SAFETY: every binary image has a NUL in its header, and is as long as that header claims.
    unsafe {
        let text = CStr::from_ptr(start.cast()).to_bytes_with_nul();
        let number = |at: usize, size: usize| {
            from_raw_parts(start.add(at), size).iter().rev().fold(0, |sum, &byte| sum << 8 | byte as usize)
        };
        // A table's offset, entry size and entry count, by their places in an ELF header.
        let table_end =
            |offset, size, count| number(offset, 8).saturating_add(number(size, 2) * number(count, 2));
        let size = match text {
            [0x50, 0xed, 0x55, 0xba, ..] => number(6, 2).saturating_add(number(8, 8)),
            [0x7f, b'E', b'L', b'F', 2, ..] => table_end(32, 54, 56).max(table_end(40, 58, 60)),
            [b'\t'..=b'~', ..] | [0xef, 0xbb, 0xbf, ..] => text.len(),
            _ => return None,
        };
        (size as u64 <= crate::image::MAX_FILE_SIZE).then(|| from_raw_parts(start, size))
    }
}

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
