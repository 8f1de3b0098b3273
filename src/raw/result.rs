//! `CUresult` as a Rust error.

use super::{CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, CUDA_SUCCESS, CUresult, loader};
use std::ffi::CStr;
use std::fmt;

/// The toolkit's codes and the snapshot's, in ascending order.
static CODES: &[(u32, &CStr)] = include!(concat!(env!("CUDRV_BINDINGS"), "/codes.rs"));

impl CUresult {
    /// The constant's name, such as `"CUDA_ERROR_NO_DEVICE"`; none for a code that neither the
    /// toolkit nor the snapshot knows. Needs no driver.
    pub fn name(self) -> Option<&'static str> {
        self.c_name()?.to_str().ok()
    }

    /// `Ok` for `CUDA_SUCCESS`, so that `?` can follow a call.
    ///
    /// # Errors
    ///
    /// Every other code, `CUDA_ERROR_NOT_READY` included.
    #[inline]
    pub const fn result(self) -> Result<(), DriverError> {
        match self {
            CUDA_SUCCESS => Ok(()),
            code => Err(DriverError(code)),
        }
    }

    /// [`name`](Self::name), for C.
    pub(crate) fn c_name(self) -> Option<&'static CStr> {
        for (code, name) in CODES {
            if *code == self.0 {
                return Some(name);
            }
        }
        None
    }

    /// Each code that has a name, once, in ascending order.
    #[cfg(any(feature = "helpers", feature = "cutil"))]
    pub(crate) fn known() -> impl Iterator<Item = (Self, &'static CStr)> {
        CODES.iter().map(|(code, name)| (Self(*code), *name))
    }
}

/// The name and the number: `CUDA_ERROR_NO_DEVICE (100)`.
impl fmt::Display for CUresult {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name().unwrap_or("unknown CUDA error"), self.0)
    }
}

impl From<CUresult> for Result<(), DriverError> {
    #[inline]
    fn from(code: CUresult) -> Self {
        code.result()
    }
}

/// A [`CUresult`] other than `CUDA_SUCCESS`.
///
/// `CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND` prints with [`loader::last_missing`] of the thread that
/// prints it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DriverError(CUresult);

impl DriverError {
    /// The driver's code.
    #[inline]
    pub const fn code(self) -> CUresult {
        self.0
    }

    #[inline]
    fn name_missing_function(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0, loader::last_missing()) {
            (CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, Some(missing)) => write!(f, ": {missing}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for DriverError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        self.name_missing_function(f)
    }
}

/// `unwrap` and `main` print this form.
impl fmt::Debug for DriverError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DriverError({:?})", self.0)?;
        self.name_missing_function(f)
    }
}

impl std::error::Error for DriverError {}

impl From<DriverError> for CUresult {
    #[inline]
    fn from(error: DriverError) -> Self {
        error.0
    }
}
