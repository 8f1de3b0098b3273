//! Kernel arguments: collected, checked against a signature, and packed.

mod buffer;
mod check;
mod list;
mod types;

pub use buffer::{Setter, Staged};
pub use check::Signature;
pub use list::Params;
pub use types::{ArgType, Fingerprint, Kind};

/// The most argument bytes that we hold. Kernels take 32764 today, and that may grow.
pub const LARGEST_TOTAL: usize = 1 << 20;
