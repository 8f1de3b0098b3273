//! What can be concluded from a record of every driver call. Nothing here calls the driver.
//!
//! The library of `cudrv run` writes the [`record`]. The command gives each process's events to a
//! [`process::Process`], which answers with [`report::Report`]s.

mod allocations;
mod arguments;
mod crash;
mod fault;
mod hang;
mod launch;
mod misuse;
pub mod process;
mod queues;
pub mod record;
pub mod report;
mod suspects;
pub mod urgency;

pub use fault::Located;
pub use hang::{LONG_WAIT, Wait};
pub use suspects::is_math_library;
