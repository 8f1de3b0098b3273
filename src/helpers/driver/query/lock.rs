//! The one way to lock what we remember.

use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::raw::{CUDA_SUCCESS, cuCtxGetCurrent};

/// Locks our shared state, which stays whole between statements, so a panic does not spoil it.
///
/// None in a child that was forked while another thread held the lock, which is never released
/// there. The driver is of no use in such a child either, and that is how we tell. Telling by
/// the process id, as the log of libcudrv-cutil does, would cost a system call for each lock.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        // SAFETY: the output is a live temporary.
        Err(TryLockError::WouldBlock) => (unsafe { cuCtxGetCurrent(&mut null_mut()) } == CUDA_SUCCESS)
            .then(|| mutex.lock().unwrap_or_else(PoisonError::into_inner)),
    }
}
