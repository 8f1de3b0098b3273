//! Everything that talks to the driver.

pub(crate) mod diagnosis;
pub(crate) mod launching;
pub(crate) mod loading;
pub(crate) mod memory;
mod newer_functions;
pub(crate) mod process;

pub use diagnosis::describe;
pub(crate) use diagnosis::diagnose;
pub use loading::module::try_loading;
pub use process::device::{Device, driver_version as version};
pub use process::installation::library_path;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our shared state stays whole between statements, so a panic does not spoil it.
///
/// Lock only after a driver call has succeeded. None does in a child forked after `cuInit`,
/// where a lock held by one of the parent's threads would never be released.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
