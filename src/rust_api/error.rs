//! The error type.

use std::fmt;
use std::panic::Location;

use crate::helpers::driver;
use crate::helpers::error::{self, Api, printable};
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUDA_SUCCESS, CUresult, DriverError};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: where it happened, its cause and its fix. `Display` and `Debug` both show all of it.
///
/// Two errors are equal if their code, cause and fix are, wherever they happened.
#[derive(Clone)]
pub struct Error(Box<Report>);

#[derive(Clone)]
struct Report {
    diagnosis: error::Error,
    call: String,
    location: &'static Location<'static>,
}

/// Runs the body of the public function `call`, and lays its failure to that function's caller.
#[inline]
#[track_caller]
pub(super) fn attempt<T>(call: &str, body: impl FnOnce() -> error::Result<T>) -> Result<T> {
    match body() {
        Ok(value) => Ok(value),
        Err(diagnosis) => Err(Error::new(diagnosis, call)),
    }
}

impl Error {
    #[cold]
    #[track_caller]
    pub(super) fn new(diagnosis: error::Error, call: &str) -> Self {
        let (diagnosis, call) = (diagnosis.addressed_to(Api::Rust), printable(call));
        Self(Box::new(Report { diagnosis, call, location: Location::caller() }))
    }

    /// The code that the driver gives for this mistake, or the nearest one.
    pub fn code(&self) -> CUresult {
        self.0.diagnosis.code
    }

    /// What went wrong, in one or more lines. The wording may change between releases.
    pub fn cause(&self) -> &str {
        &self.0.diagnosis.cause
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.0.diagnosis.fix
    }

    /// The function that failed, such as `cudrv::load`. It is empty for a converted [`DriverError`].
    pub fn call(&self) -> &str {
        &self.0.call
    }

    /// The file and line of your call, or of the `?` that converted a [`DriverError`].
    ///
    /// A function that is passed by name, as in `map_err(Error::from)`, is called from the standard library.
    pub fn location(&self) -> &'static Location<'static> {
        self.0.location
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.0.diagnosis == other.0.diagnosis
    }
}

impl Eq for Error {}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}: ", self.location().file(), self.location().line())?;
        if !self.call().is_empty() {
            write!(formatter, "{}: ", self.call())?;
        }
        let name = driver::describe(self.code()).name.to_string_lossy();
        write!(formatter, "{name} ({})\n{}", self.code().0, self.0.diagnosis.explanation().trim_end())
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
    #[track_caller]
    fn from(error: DriverError) -> Self {
        Self::new(driver::diagnose(error.code(), ""), "")
    }
}

/// Diagnoses the code that this thread has just had from a raw driver call, from the driver's log
/// and the state of the process. `call` is the function's name, or `""` if that is not known.
///
/// It does not see the call's arguments. This module's own loads, copies and launches do, and say more.
///
/// # Errors
///
/// For any code but `CUDA_SUCCESS`.
#[inline]
#[track_caller]
pub fn check(code: CUresult, call: &str) -> Result<()> {
    if code == CUDA_SUCCESS { Ok(()) } else { Err(Error::new(diagnose(code, call), call)) }
}

#[cold]
fn diagnose(code: CUresult, call: &str) -> error::Error {
    let mut diagnosis = driver::diagnose(code, call).addressed_to(Api::Rust);
    if code == CUDA_ERROR_INVALID_VALUE && call.starts_with("cuMemcpy") {
        diagnosis.fix +=
            "\ncudrv::memcpy_htod, memcpy_dtoh and memcpy_dtod give the wrong side and both sizes";
    }
    diagnosis
}
