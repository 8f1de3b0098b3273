//! The error type.

use std::fmt;

use crate::helpers::error::Api;
use crate::helpers::{self, driver};
use crate::raw::{CUDA_SUCCESS, CUresult, DriverError};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with its cause and its fix. `Display` and `Debug` both show all three.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<helpers::error::Error>);

impl Error {
    #[cold]
    pub(super) fn new(error: helpers::error::Error) -> Self {
        Self(Box::new(error.addressed_to(Api::Rust)))
    }

    /// The code that the driver gives for this mistake, or the nearest one.
    pub fn code(&self) -> CUresult {
        self.0.code
    }

    /// What went wrong, in one or more lines. The wording may change between releases.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.0.fix
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = driver::describe(self.code()).name.to_string_lossy();
        write!(formatter, "{name} ({})\n{}", self.code().0, self.0.explanation().trim_end())
    }
}

/// `unwrap` and a `?` in `main` print this form, and their reader needs the cause.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// Diagnoses the failure, so `?` works on a raw call's [`result`](CUresult::result). Convert it at
/// once and in the same thread, as for [`check`].
impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::new(driver::diagnose(error.code(), ""))
    }
}

/// Diagnoses the code that this thread has just had from a raw driver call, from the driver's log
/// and the state of the process. `call` is the function's name, or `""` if that is not known.
///
/// # Errors
///
/// For any code but `CUDA_SUCCESS`.
#[inline]
pub fn check(code: CUresult, call: &str) -> Result<()> {
    if code == CUDA_SUCCESS { Ok(()) } else { Err(Error::new(driver::diagnose(code, call))) }
}
