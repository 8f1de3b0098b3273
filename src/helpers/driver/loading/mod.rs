//! Loading code, and finding kernels and globals in it.

pub mod from_pointer;
pub mod jit;
pub mod lookup;
pub mod module;
pub mod registry;
