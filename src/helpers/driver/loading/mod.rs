//! Loading and linking code, and finding kernels and globals in it.

pub mod from_pointer;
pub mod jit;
pub mod library;
pub mod link;
pub mod lookup;
pub mod module;
pub mod refusal;

/// What messages call an image that has no file.
pub const IN_MEMORY: &str = "the image in memory";
