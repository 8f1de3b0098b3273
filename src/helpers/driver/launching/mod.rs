//! Checking and making launches, and explaining those that the driver refuses.

mod config;
mod handle_kind;
pub mod launch;
pub mod legacy;
mod limits;
pub mod pointers;
pub mod raw_arguments;
pub mod refusal;
pub mod signature;
pub mod typed_arguments;

pub use config::Config;
