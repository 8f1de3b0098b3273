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

#[cfg(all(doctest, feature = "helpers"))]
#[doc = include_str!("../docs/rust-helpers.md")]
struct RustHelpersPage;

mod raw;
pub use raw::*;

#[cfg(any(feature = "helpers", feature = "cutil"))]
#[cfg_attr(not(feature = "capi"), allow(dead_code, unused_imports, reason = "some parts serve only C"))]
mod helpers;

#[cfg(any(feature = "capi", feature = "cutil", feature = "run"))]
#[cfg_attr(not(feature = "capi"), allow(dead_code, reason = "the others need only some of the checks"))]
mod boundary;

#[cfg(feature = "capi")]
mod capi;

#[cfg(feature = "cutil")]
mod cutil;

#[cfg(feature = "helpers")]
#[path = "rust_api/mod.rs"]
pub mod cudrv;

#[cfg(all(target_os = "linux", any(feature = "run", feature = "cli")))]
mod run;

/// For the `cudrv` command, the tests and the fuzz targets. Any release may change it.
#[cfg(any(feature = "helpers", feature = "cutil"))]
#[doc(hidden)]
pub mod __internal {
    pub use crate::helpers::*;
    #[cfg(all(target_os = "linux", any(feature = "run", feature = "cli")))]
    pub use crate::run::protocol as run_protocol;

    #[cfg(feature = "cutil")]
    pub mod cutil {
        pub use crate::cutil::*;
    }
}
