//! Living inside another program's process without disturbing it.

pub mod crash;
pub mod objects;
pub mod python;
pub mod stack;
pub mod state;
pub mod thread;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::boundary::uncancellable;

/// Runs work of ours. A bug in it costs a report, not the program.
#[inline(always)]
pub fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// As [`contained`], for work that makes system calls: it keeps `errno`, and cannot be cancelled.
pub fn sheltered<T>(work: impl FnOnce() -> T) -> Option<T> {
    // SAFETY: `errno` is this thread's own.
    let errno = unsafe { *libc::__errno_location() };
    let result = uncancellable(|| contained(work));
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    result
}

/// Our records are only ever read for a diagnosis, so one that a panic left half done still serves.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
