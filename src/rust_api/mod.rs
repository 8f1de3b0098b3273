//! Loads, look-ups and launches that say what went wrong and how to fix it.
//!
//! Everything here takes and gives the driver's raw handles, so it mixes with plain calls and with
//! other crates' handles. It owns nothing: unload a module and free memory yourself.
//!
//! ```no_run
//! use cudrv_sys::*;
//!
//! # fn run(data: CUdeviceptr) -> cudrv::Result<()> {
//! // SAFETY: a context is current, and `data` holds 1000 floats.
//! unsafe {
//!     let module = cudrv::load("kernels.ptx")?;
//!     let scale = cudrv::function(module, "scale<float>")?;
//!     cudrv::launch(scale, &cudrv::Config::new(4, 256), (data, 2.0f32, 1000i32))?;
//!     cudrv::check(cuCtxSynchronize(), "cuCtxSynchronize")
//! }
//! # }
//! ```

mod arguments;
mod error;
mod image;
mod launch;
mod load;

pub use crate::helpers::args::Kind;
pub use arguments::{Arg, Argument, Arguments};
pub use error::{Error, Result, check};
pub use image::{Global, Image, Kernel, Param};
pub use launch::{Config, Dim, Function, check_launch, launch, set_pointer_checks, with_arguments};
pub use load::{
    Code, LinkInput, function, global, link, load, load_data, load_library, load_library_data, read_global,
    unload, write_global,
};
