//! PTX, cubins and fatbins, read with no driver.
//!
//! [`Image::parse`] is cheap enough to run before every load, and refuses only what is
//! known to be wrong. [`Image::check`] and [`Image::contents`] look deeper on demand.

#![forbid(unsafe_code)]

mod allocation;
mod arch;
mod bytes;
mod code;
mod compatibility;
mod compression;
mod contents;
mod cubin;
mod driver_bytes;
pub(crate) mod fatbin;
mod file;
mod gpus;
pub mod host;
mod listing;
pub mod names;
mod other_files;
mod parsed;
mod ptx;
mod refusal;

// What the command and the tests use. The compiler can tell when the rest falls out of use.
pub use allocation::MAX_FILE_SIZE;
pub use arch::{Arch, CudaVersion, PtxVersion, Scope};
pub use code::{Code, Kind};
pub use compatibility::{Target, no_code_cause};
pub use compression::Compression;
pub use contents::{Contents, Global, KernelInfo};
pub use file::{open_regular, read_file, read_opened};
pub use gpus::Gpu;
pub use parsed::Image;
pub(crate) use {
    allocation::copy_bytes, contents::libdevice_advice, file::read_any, listing::some_of,
    refusal::is_about_the_image,
};
