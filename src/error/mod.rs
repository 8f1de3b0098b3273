//! The helpers' one error type: a driver code, its cause and its fix.

mod codes;
mod text;

pub use codes::{Description, describe, known_codes};
pub use text::{counted, printable, printable_path};

use crate::raw::CUresult;

/// The result of a helper that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure, in the user's own terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The code that the driver gives for this mistake, or the nearest one.
    pub code: CUresult,
    /// What went wrong. Text from outside the library has passed through [`printable`].
    pub cause: String,
    /// What to do about it.
    pub fix: String,
}

impl Error {
    /// An error from its three parts.
    #[cold]
    pub fn new(code: CUresult, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), fix: fix.into() }
    }

    /// The `cause:` and `fix:` lines that a user reads, each ending in a newline.
    pub fn explanation(&self) -> String {
        let indented = |text: &str| text.replace('\n', "\n         ");
        format!("  cause: {}\n  fix:   {}\n", indented(&self.cause), indented(&self.fix))
    }
}
