//! `CUresult` as a Rust error.

use super::{CUDA_SUCCESS, CUresult};
use std::ffi::CStr;
use std::fmt;

type Codes = &'static [(u32, &'static CStr)];

// The driver may be newer than the toolkit, so the snapshot's names count too.
static TOOLKIT_CODES: Codes = include!(concat!(env!("CUDRV_BINDINGS"), "/codes.rs"));
static SNAPSHOT_CODES: Codes = include!("snapshot/codes.rs");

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
        let mut codes = TOOLKIT_CODES.iter().chain(SNAPSHOT_CODES);
        codes.find(|(code, _)| *code == self.0).map(|(_, name)| *name)
    }

    /// Each code that has a name, once, in ascending order.
    #[cfg(any(feature = "capi", feature = "cutil"))]
    pub(crate) fn known() -> impl Iterator<Item = (Self, &'static CStr)> {
        let highest = TOOLKIT_CODES.iter().chain(SNAPSHOT_CODES).map(|(code, _)| *code).max();
        (0..=highest.unwrap_or(0)).filter_map(|code| Some((Self(code), Self(code).c_name()?)))
    }
}

/// The name and the number: `CUDA_ERROR_NO_DEVICE (100)`.
impl fmt::Display for CUresult {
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DriverError(CUresult);

impl DriverError {
    /// The driver's code.
    #[inline]
    pub const fn code(self) -> CUresult {
        self.0
    }
}

impl fmt::Display for DriverError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for DriverError {}

impl From<DriverError> for CUresult {
    #[inline]
    fn from(error: DriverError) -> Self {
        error.0
    }
}
