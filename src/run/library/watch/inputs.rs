//! Reading a call's arguments.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::run::library::table::hash;
use crate::run::library::thread;

/// # Safety
/// `text` is NULL, or a string that lives for `'a`.
pub unsafe fn c_string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: it is not NULL, so it is a string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// # Safety
/// `text` is NULL, or a string that lives for `'a`.
pub unsafe fn c_path<'a>(text: *const c_char) -> Option<&'a Path> {
    // SAFETY: it is NULL or a string.
    unsafe { c_string(text) }.map(|text| OsStr::from_bytes(text.to_bytes()).as_ref())
}

/// Whether it is a pipe or a device. What the driver has read from one is gone, and opening it again may wait for ever.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The details of a failure that only its explanation can tell from the last one.
pub fn distinct() -> u64 {
    hash([thread::current().who(), thread::current().calls.get().into()])
}
