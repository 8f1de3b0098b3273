//! The CUDA driver API, spelled as in C.

mod raw;
pub use raw::*;

// The helpers' public surface is the C API. These modules are `pub` only so that the
// `cudrv` command, the tests and the fuzz targets can reach them; any release may change them.
#[cfg(any(feature = "capi", feature = "cutil"))]
#[doc(hidden)]
pub mod error;

#[cfg(feature = "capi")]
#[doc(hidden)]
pub mod signature;

#[cfg(feature = "capi")]
#[doc(hidden)]
pub mod image;

#[cfg(feature = "cutil")]
#[doc(hidden)]
pub mod cutil;

#[cfg(feature = "capi")]
#[doc(hidden)]
pub mod driver;

#[cfg(feature = "capi")]
mod params;

#[cfg(any(feature = "capi", feature = "cutil"))]
#[doc(hidden)]
pub mod capi;
