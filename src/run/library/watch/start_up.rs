//! `cuInit`, and the function pointers that the driver gives out.

use std::ffi::{c_char, c_void};

use super::{c_string, kernels};
use crate::helpers::watching::code;
use crate::raw::{CUDA_SUCCESS, CUresult};
use crate::run::library::call::{Call, Driver};
use crate::run::library::process::{self, crash, python};
use crate::run::library::{entry, report};
use crate::run::protocol::Urgency;

pub fn init(call: Call<impl Driver>) -> CUresult {
    // By now a language's runtime has installed its own handlers, which some do only if there is none.
    process::sheltered(|| {
        crash::watch();
        python::find();
    });
    call.plain()
}

/// A call that shows that the program reads the driver's log.
pub fn read_log(call: Call<impl Driver>) -> CUresult {
    kernels::LOG_IS_READ.store(true, std::sync::atomic::Ordering::Relaxed);
    call.plain()
}

/// `cuGetProcAddress`, which is how the runtime and most libraries reach the driver.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn look_up(call: Call<impl Driver>, name: *const c_char, function: *mut *mut c_void) -> CUresult {
    let code = call.plain();
    process::contained(|| {
        // SAFETY: the name is a string, and on success the driver has written the pointer.
        let (name, found) = unsafe { (c_string(name)?, function.as_mut().filter(|_| code == CUDA_SUCCESS)) };
        if let Some(found) = found.filter(|found| !found.is_null()) {
            *found = entry::replacement(*found)?;
        } else if let Some(error) = code::versioned_look_up(name) {
            report::suspect(call.entry, Urgency::Held, report::hash(name), &|| error.clone().into());
        } else if code::is_newer_than_driver(name) {
            report::probe(call.entry, report::hash(name), &|| code::newer_function(name).into());
        }
        Some(())
    });
    code
}
