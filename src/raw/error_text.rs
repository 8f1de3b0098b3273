//! What `cuGetErrorName` and `cuGetErrorString` answer when there is no driver.
//!
//! Programs call them to report that very failure, and do not expect them to fail too.

use super::{CUDA_ERROR_INVALID_VALUE, CUDA_SUCCESS, CUresult};
use std::ffi::{CStr, c_char};

macro_rules! meanings {
    ($($name:ident $meaning:literal)*) => {
        const MEANINGS: &[(CUresult, &str)] = &[$((super::$name, concat!($meaning, "\0"))),*];
    };
}

include!("meanings.rs");

/// What the code means; its name, if it is newer than the table.
#[inline]
pub(crate) fn meaning(code: CUresult) -> Option<&'static CStr> {
    for (known, meaning) in MEANINGS {
        if *known == code {
            return CStr::from_bytes_until_nul(meaning.as_bytes()).ok();
        }
    }
    code.c_name()
}

/// Hands over the text as the driver would: an unknown code gives null and an error.
///
/// # Safety
///
/// `out` is null, or valid for a write.
#[inline]
pub(crate) unsafe fn answer(text: Option<&'static CStr>, out: *mut *const c_char) -> CUresult {
    if out.is_null() {
        return CUDA_ERROR_INVALID_VALUE;
    }
    let (text, status) = match text {
        Some(text) => (text.as_ptr(), CUDA_SUCCESS),
        None => (std::ptr::null(), CUDA_ERROR_INVALID_VALUE),
    };
    // SAFETY: `out` is not null, so it is valid for a write.
    unsafe { out.write(text) };
    status
}
