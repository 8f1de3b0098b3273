//! Ask whether the driver, or one function of it, is there.
//!
//! None of this is needed before a call: each entry point loads the driver by itself.
//!
//! ```
//! use cudrv_sys::loader;
//!
//! match loader::load() {
//!     Ok(()) => println!("{:?}: {}", loader::path(), loader::has_function("cuFuncGetParamInfo")),
//!     Err(why) => println!("{why}"),
//! }
//! ```

use super::library::Library;
use super::{CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUresult, symbol};
use std::ffi::c_void;
use std::fmt;
use std::path::PathBuf;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

/// Why the driver's library could not be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    reason: String,
}

impl LoadError {
    /// The system loader's own words, which name the library.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// What entry points return meanwhile: `CUDA_ERROR_SHARED_OBJECT_INIT_FAILED`.
    pub fn code(&self) -> CUresult {
        CUDA_ERROR_SHARED_OBJECT_INIT_FAILED
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the NVIDIA driver: {}", self.reason)
    }
}

impl std::error::Error for LoadError {}

/// Loads the driver's library, unless it is loaded already. Does not call `cuInit`.
///
/// A success lasts until the process ends. A failure is not remembered: the next call tries again.
///
/// # Errors
///
/// When the system cannot find or load the library.
pub fn load() -> Result<(), LoadError> {
    driver().map(drop)
}

/// The full path of the driver's library; none if it does not load.
pub fn path() -> Option<PathBuf> {
    let path = driver().ok()?.path()?;
    Some(std::path::absolute(&path).unwrap_or(path))
}

/// Whether the driver is there and has this function.
///
/// `name` means what it means at the crate root, so `"cuMemAlloc"` asks for the symbol
/// `cuMemAlloc_v2` and `"cuMemAlloc_v1"` for `cuMemAlloc`. Any other name is taken as an exact
/// symbol, such as the per-thread `"cuLaunchKernel_ptsz"`.
pub fn has_function(name: &str) -> bool {
    // The system also searches the libraries that the driver needs, libc among them.
    let is_drivers = name.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_drivers && symbol::lookup(symbol::behind(name)).is_some()
}

/// Takes no lock of its own, so neither a `fork` nor a constructor can find one held.
pub(super) fn driver() -> Result<Library, LoadError> {
    static HANDLE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

    if let Some(handle) = NonNull::new(HANDLE.load(Ordering::Acquire)) {
        return Ok(Library(handle));
    }
    // Threads that race here get the same handle from the system, and none ever closes it.
    let library = Library::open().map_err(|reason| LoadError { reason })?;
    HANDLE.store(library.0.as_ptr(), Ordering::Release);
    Ok(library)
}
