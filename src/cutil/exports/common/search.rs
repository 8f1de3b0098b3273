//! File search. A miss is silent, since programs try one name after another.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;

use super::call::attempt;
use super::memory::{new_string, path, required, store};
use crate::cutil::{file, invalid, search};

/// The size of the buffer that cudpp's callers pass, without saying so.
const OUTPUT_SIZE: usize = 100;

/// `cutFindFilePath` and `shrFindFilePath`.
pub unsafe fn file_path(
    function: &str,
    filename: *const c_char,
    executable: *const c_char,
    search: fn(&OsStr, Option<&Path>) -> Option<PathBuf>,
) -> *mut c_char {
    let found = attempt(function, || {
        // SAFETY: the caller's contract.
        let (file, executable) =
            unsafe { (path(filename, "filename")?, path(executable, "executablePath").ok()) };
        search(file.as_os_str(), executable).map(|found| new_string(found.as_os_str().as_bytes())).transpose()
    });
    found.flatten().unwrap_or(ptr::null_mut())
}

/// `cutFindFile` and `cutFindDir`.
pub unsafe fn under_ancestor(
    function: &str,
    output: *mut c_char,
    root: *const c_char,
    name: *const c_char,
    accept: fn(&Path) -> bool,
) -> bool {
    let found = attempt(function, || {
        required(output, "outputPath")?;
        // SAFETY: the caller's contract.
        let (root, name) = unsafe { (path(root, "startDir")?, path(name, "name")?) };
        let Some(found) = search::under_ancestor(root.as_os_str(), name.as_os_str(), accept) else {
            return Ok(false);
        };
        let text = [found.as_os_str().as_bytes(), b"\0"].concat();
        if text.len() > OUTPUT_SIZE {
            let cause = format!("this path does not fit the {OUTPUT_SIZE} bytes of `outputPath`");
            return Err(file::within(&found, invalid(cause, "move it higher in the tree")));
        }
        // SAFETY: the caller's buffer has `OUTPUT_SIZE` bytes.
        unsafe { store(output.cast(), text.into_iter(), 0) }.map(|_| true)
    });
    found == Some(true)
}
