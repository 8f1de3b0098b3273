//! Everything that talks to the driver: contexts, modules, globals, copies and launches.

mod address;
pub(crate) mod context;
pub(crate) mod copy;
mod device;
mod entry;
mod failure;
pub(crate) mod global;
mod installation;
pub(crate) mod jit;
mod kernel;
mod last_launch;
pub(crate) mod launch;
pub(crate) mod legacy;
pub(crate) mod limits;
mod log;
pub(crate) mod lookup;
pub(crate) mod module;
pub(crate) mod pointers;
mod registry;
pub(crate) mod sizeless;
pub(crate) mod symbol;
mod trial;

pub use device::Device;
pub use failure::describe;
pub(crate) use failure::diagnose;
pub use installation::{library_path, version};
pub use trial::try_loading;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Our shared state stays whole between statements, so a panic does not spoil it.
///
/// Lock only after a driver call has succeeded. None does in a child forked after `cuInit`,
/// where a lock held by one of the parent's threads would never be released.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
