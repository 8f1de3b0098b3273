//! Kernel arguments: collected, checked against a signature, and packed.

mod check;
mod legacy;
mod list;

pub use check::Signature;
pub use legacy::{Setter, Staged};
pub use list::Params;

use crate::helpers::signature::Class;

/// One argument of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a> {
    /// Its value.
    pub bytes: &'a [u8],
    /// What the caller says it is.
    pub class: Class,
}

/// A launch's arguments, in order. They can be walked twice and cost no allocation.
pub trait Args<'a>: ExactSizeIterator<Item = Arg<'a>> + Clone {}

impl<'a, T: ExactSizeIterator<Item = Arg<'a>> + Clone> Args<'a> for T {}

/// The most argument bytes that we hold. Kernels take 32764 today, and that may grow.
pub const LARGEST_TOTAL: usize = 1 << 20;
