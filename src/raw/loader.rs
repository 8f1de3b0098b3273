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

use super::{CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUresult, library, symbol};
use std::fmt;
use std::path::PathBuf;

#[cfg(all(feature = "run", target_os = "linux", target_env = "gnu"))]
pub(crate) use library::adopt;
#[cfg(feature = "helpers")]
pub(crate) use library::is_loaded;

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
#[inline]
pub fn load() -> Result<(), LoadError> {
    library::driver().map(drop).map_err(|reason| LoadError { reason })
}

/// The full path of the driver's library; none if it does not load.
#[inline]
pub fn path() -> Option<PathBuf> {
    let path = library::driver().ok()?.path()?;
    Some(std::path::absolute(&path).unwrap_or(path))
}

/// Whether the driver is there and has this function.
///
/// `name` means what it means at the crate root, so `"cuMemAlloc"` asks for the symbol
/// `cuMemAlloc_v2` and `"cuMemAlloc_v1"` for `cuMemAlloc`. Any other name is taken as an exact
/// symbol, such as the per-thread `"cuLaunchKernel_ptsz"`.
#[inline]
pub fn has_function(name: &str) -> bool {
    // The system also searches the libraries that the driver needs, libc among them.
    let is_drivers = name.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_drivers && symbol::lookup(symbol::behind(name)).is_some()
}

/// The first CUDA version whose driver has this function: 12040 for 12.4. Needs no driver.
///
/// `name` is read as by [`has_function`]. None for a name that is not in the headers, and for the
/// Direct3D functions, which every supported Windows driver has.
#[inline]
pub fn required_version(name: &str) -> Option<u32> {
    symbol::first_version(symbol::behind(name))
}

/// The function that this thread last called and the driver lacked.
///
/// That call returned `CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND`. As with `errno`, a later success
/// does not clear it.
///
/// ```
/// use cudrv_sys::*;
///
/// if unsafe { cuInit(0) } == CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND {
///     println!("{:?}", loader::last_missing());
/// }
/// ```
#[inline]
pub fn last_missing() -> Option<MissingFunction> {
    symbol::last_missing().map(|symbol| MissingFunction { symbol })
}

/// A function that the driver lacks.
#[derive(Clone, Copy, Debug)]
pub struct MissingFunction {
    symbol: &'static str,
}

impl MissingFunction {
    /// The exact symbol, such as `"cuEventElapsedTime_v2"`.
    #[inline]
    pub fn symbol(self) -> &'static str {
        self.symbol
    }

    /// The first CUDA version whose driver has it, as [`required_version`] gives it.
    #[inline]
    pub fn required_version(self) -> Option<u32> {
        symbol::first_version(self.symbol)
    }
}

/// `the driver has no cuEventElapsedTime_v2, which came with CUDA 12.8`
impl fmt::Display for MissingFunction {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the driver has no {}", self.symbol)?;
        match self.required_version() {
            Some(version) => write!(f, ", which came with CUDA {}.{}", version / 1000, version % 1000 / 10),
            None => Ok(()),
        }
    }
}
