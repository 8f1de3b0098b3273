//! The CUDA driver API, spelled as in C.
//!
//! The driver is loaded on first use, so a program starts on a machine without one.
//!
//! ```
//! use cudrv_sys::*;
//!
//! fn count_devices() -> Result<i32, DriverError> {
//!     let mut count = 0;
//!     unsafe {
//!         cuInit(0).result()?;
//!         cuDeviceGetCount(&mut count).result()?;
//!     }
//!     Ok(count)
//! }
//!
//! println!("{:?}", count_devices());
//! ```
//!
//! A bare name such as [`cuMemAlloc`] means what the cuda.h in use makes it mean. A versioned name
//! such as [`cuCtxCreate_v2`] or [`cuMemAdvise_v1`] keeps its signature on every toolkit.
//! [`loader`] says whether the driver and its functions are there, and [`per_thread`] is the API
//! with the per-thread default stream.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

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
