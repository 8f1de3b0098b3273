//! C++ symbols and the names that people know them by.

mod demangling;
mod index;
mod matching;
mod nesting;
mod spelling;
mod types;

pub use demangling::{demangle, describe};
pub use index::Index;
pub use types::{annotate, parameter_count};
