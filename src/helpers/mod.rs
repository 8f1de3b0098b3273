//! The helper library, with no C in it. Every diagnosis is written here, once.

pub mod error;

#[cfg(feature = "helpers")]
pub mod args;
#[cfg(feature = "helpers")]
pub mod driver;
#[cfg(feature = "helpers")]
pub mod image;
#[cfg(feature = "helpers")]
pub mod signature;
#[cfg(feature = "helpers")]
mod stack;
#[cfg(all(feature = "run", target_os = "linux", target_env = "gnu"))]
pub(crate) mod watching;
