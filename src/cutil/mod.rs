//! All of libcudrv-cutil: what the `cut*` and `shr*` functions do and, in `exports`, their C surface.

pub mod compare;
pub mod data;
mod errors;
mod exports;
mod file;
mod fork_safe;
mod log_file;
mod memory;
pub mod netpbm;
pub mod options;
mod search;
mod system;
pub mod timer;
