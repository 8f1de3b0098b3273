//! `cuInit`, and the function pointers that the driver gives out.

use std::ffi::{c_char, c_void};

use super::{c_string, kernels};
use crate::helpers::watching::code;
use crate::raw::CUresult;
use crate::run::library::call::{Call, Driver, Then};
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
    call.plain().then(|| {
        // SAFETY: the driver has read the name and written the pointer.
        let (Some(name), Some(function)) = (unsafe { (c_string(name), function.as_mut()) }) else { return };
        if let Some(ours) = entry::replacement(*function) {
            *function = ours;
        } else if let Some(error) = function.is_null().then(|| code::versioned_look_up(name)).flatten() {
            report::suspect(call.entry, Urgency::Held, report::hash(name), &|| error.clone().into());
        }
    })
}
