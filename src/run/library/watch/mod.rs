//! What is noted when a call succeeds, and what is looked into when it fails.
//!
//! An `unsafe` function here takes the arguments of the call that it is given, and requires of them
//! what the driver does. It reads an output only after a success, and holds no lock while the driver works.

pub mod contexts;
pub mod copies;
pub mod faults;
pub mod graphs;
pub mod history;
mod images;
mod kernels;
pub mod launches;
pub mod legacy;
pub mod links;
pub mod loading;
pub mod memory;
pub mod start_up;

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use crate::helpers::args::Setter;
pub use crate::helpers::driver::explain::{self, Config, Direction, Owner, TensorMap, Tile};
pub use crate::helpers::watching::allocations::Origin;

/// # Safety
/// `text` is NULL, or a string that lives for `'a`.
unsafe fn c_string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's contract.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// # Safety
/// As for [`c_string`].
unsafe fn c_path<'a>(text: *const c_char) -> Option<&'a Path> {
    // SAFETY: the caller's contract.
    unsafe { c_string(text) }.map(|text| OsStr::from_bytes(text.to_bytes()).as_ref())
}
