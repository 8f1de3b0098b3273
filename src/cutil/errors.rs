//! The errors of this library. Its callers never see their codes.

use std::path::Path;

use crate::helpers::error::{Error, printable, printable_path};
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_OUT_OF_MEMORY};

/// An error in an argument or in a file's content.
pub fn invalid(cause: impl Into<String>, fix: impl Into<String>) -> Error {
    Error::new(CUDA_ERROR_INVALID_VALUE, cause, fix)
}

/// An error on one line of a text.
#[cold]
pub fn at_line(line: u64, cause: &str, fix: &str) -> Error {
    invalid(format!("line {line}: {cause}"), fix)
}

/// The error for an allocation that was refused. It holds no text, which would need memory too.
pub fn out_of_memory() -> Error {
    Error::new(CUDA_ERROR_OUT_OF_MEMORY, String::new(), String::new())
}

/// Whether an error is from [`out_of_memory`].
pub fn is_out_of_memory(error: &Error) -> bool {
    error.code == CUDA_ERROR_OUT_OF_MEMORY
}

/// Puts the file's name before the cause of an error that was found in it.
pub fn in_file(path: &Path, mut error: Error) -> Error {
    if !is_out_of_memory(&error) {
        error.cause = format!("{}: {}", printable_path(path), error.cause);
    }
    error
}

/// The start of a word from outside, quoted for a message.
pub fn quoted(word: &[u8]) -> String {
    const SHOWN: usize = 40;
    match word.get(..SHOWN) {
        Some(start) if word.len() > SHOWN => format!("`{}...`", printable(start)),
        _ => format!("`{}`", printable(word)),
    }
}
