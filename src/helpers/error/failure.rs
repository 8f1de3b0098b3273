//! The error type.

use crate::raw::CUresult;

/// The result of a helper that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, in the user's own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The code that the driver gives for this mistake, or the nearest one.
    pub code: CUresult,
    /// What went wrong. Text from outside the library has passed through [`printable`](super::printable).
    pub cause: String,
    /// What to do about it, for a caller of `<cudrv.h>`.
    pub fix: String,
    /// The same advice for the callers to whom `fix` would name the wrong functions.
    pub other_fixes: Vec<(Api, String)>,
}

/// What a program calls, which decides the functions that a fix may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// The driver API alone.
    Driver,
    /// The CUDA runtime.
    Runtime,
    /// `cudrv_sys::cudrv`.
    Rust,
}

impl Error {
    /// An error from its three parts.
    #[cold]
    pub fn new(code: CUresult, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), fix: fix.into(), other_fixes: Vec::new() }
    }

    /// Adds the fix for callers of `api`. That for [`Api::Driver`] also serves the others that have none.
    #[cold]
    pub(crate) fn with_fix(mut self, api: Api, fix: impl Into<String>) -> Self {
        self.other_fixes.push((api, fix.into()));
        self
    }

    /// Makes `fix` the one for callers of `api`.
    pub(crate) fn addressed_to(mut self, api: Api) -> Self {
        let mut fixes = std::mem::take(&mut self.other_fixes);
        let position = |wanted| fixes.iter().rposition(|(api, _)| *api == wanted);
        if let Some(at) = position(api).or_else(|| position(Api::Driver)) {
            self.fix = fixes.swap_remove(at).1;
        }
        self
    }

    /// The `cause:` and `fix:` lines that a user reads, each ending in a newline.
    pub fn explanation(&self) -> String {
        let indented = |text: &str| text.replace('\n', "\n         ");
        format!("  cause: {}\n  fix:   {}\n", indented(&self.cause), indented(&self.fix))
    }
}
