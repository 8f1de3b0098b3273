//! Loading an image that is given as a pointer with no size.

use std::ffi::{CStr, c_uint, c_void};
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use crate::helpers::driver::loading::jit::Jit;
use crate::helpers::driver::loading::module;
use crate::helpers::error::{Error, Result};
use crate::helpers::image::Image;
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
        (size as u64 <= crate::helpers::image::MAX_FILE_SIZE).then(|| from_raw_parts(start, size))
    }
}
