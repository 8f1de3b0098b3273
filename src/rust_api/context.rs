//! Contexts and devices.

use super::Result;
use super::error::attempt;
use crate::helpers::driver::{context, devices};
use crate::raw::CUcontext;

/// Initialises the driver, retains the primary context of device number `ordinal`, and makes it current
/// in this thread. The runtime API, and other threads that call this, share that context.
///
/// # Errors
///
/// With what is wrong with the driver, or why there is no such device.
#[track_caller]
pub fn open_context(ordinal: i32) -> Result<CUcontext> {
    attempt("cudrv::open_context", || context::open(ordinal))
}

/// Undoes one [`open_context`].
///
/// # Errors
///
/// For a context that is not open.
///
/// # Safety
///
/// The last holder's close frees all that the context owns, so none of that is used afterwards.
#[track_caller]
pub unsafe fn close_context(context: CUcontext) -> Result<()> {
    attempt("cudrv::close_context", || context::close(context))
}

/// What to give NVRTC or nvcc after `-arch=` for device number `ordinal`, such as `sm_90`. It
/// initialises the driver, and needs no context.
///
/// # Errors
///
/// As for [`open_context`].
#[track_caller]
pub fn device_arch(ordinal: i32) -> Result<String> {
    attempt("cudrv::device_arch", || devices::architecture(ordinal))
}
