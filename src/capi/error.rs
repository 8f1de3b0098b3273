//! Error lookup.

use std::ffi::{c_char, c_int};

use super::export;
use crate::boundary::text;
use crate::helpers::driver;
use crate::helpers::error::{Description, describe};
use crate::raw::{CUDA_SUCCESS, CUresult};

fn description(code: c_int) -> Description {
    driver::describe(CUresult(code as u32))
}

/// The name of any code, such as "CUDA_ERROR_NO_DEVICE". Like the next two, it needs no driver
/// and returns a static string, never NULL. Of a code newer than cudrv, the driver is asked.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_error_name(code: c_int) -> *const c_char {
    description(code).name.as_ptr()
}

/// What the driver means by a code.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_error_meaning(code: c_int) -> *const c_char {
    description(code).meaning.as_ptr()
}

/// What most often mends a code.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_error_fix(code: c_int) -> *const c_char {
    describe(CUresult(code as u32)).fix.as_ptr()
}

/// Makes the `code` that this thread has just had from the plain driver function `call` its last
/// error, with all that the driver's log and the state of the process say of it. Returns `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_error_diagnose(code: CUresult, call: *const c_char) -> CUresult {
    export(|| {
        // SAFETY: `call` is NULL or a C string.
        let call = unsafe { text(call, "call") }?.to_string_lossy();
        if code == CUDA_SUCCESS { Ok(()) } else { Err(driver::diagnose(code, &call)) }
    })
}
