//! The diagnoses that need a record of a program's earlier calls. Only `cudrv run` has one.
//!
//! A type parameter `S` is the watcher's own note of a call site.

pub mod allocations;
pub mod code;
pub mod crash;
pub mod fault;
pub mod launch;
pub mod misuse;
pub mod suspects;

use crate::helpers::error::Error;

/// Counts a process's launches, allocations and frees, to tell which came first.
pub type Time = u64;

/// A diagnosis, with what a watcher can add to it.
#[derive(Clone)]
pub struct Finding<S> {
    /// The cause and the fix.
    pub error: Error,
    /// Where the memory that the cause speaks of was freed.
    pub freed_at: Option<S>,
    /// The symbol of the kernel that the call launches.
    pub kernel: Option<&'static str>,
}

impl<S> From<Error> for Finding<S> {
    fn from(error: Error) -> Self {
        Self { error, freed_at: None, kernel: None }
    }
}
