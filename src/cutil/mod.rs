//! All of libcudrv-cutil: what the `cut*` and `shr*` functions do and, in `exports`, their C surface.

pub mod compare;
pub mod cores;
pub mod data;
mod exports;
pub mod file;
pub mod log;
pub mod netpbm;
pub mod options;
pub mod search;
pub mod timer;

use crate::helpers::error::{Error, Result, printable};

/// An error in an argument or in a file's content.
pub fn invalid(cause: impl Into<String>, fix: impl Into<String>) -> Error {
    Error::new(crate::raw::CUDA_ERROR_INVALID_VALUE, cause, fix)
}

/// The error for an allocation that was refused.
pub fn out_of_memory() -> Error {
    invalid("there is not enough memory", "use less data")
}

/// Makes room for `more` values, where `Vec` alone would abort the program.
fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values.try_reserve(more).map_err(|_| out_of_memory())
}

/// The start of a word from outside, quoted for a message.
fn quoted(word: &[u8]) -> String {
    const SHOWN: usize = 40;
    match word.get(..SHOWN) {
        Some(start) if word.len() > SHOWN => format!("`{}...`", printable(start)),
        _ => format!("`{}`", printable(word)),
    }
}
