//! A lock that a child can take, whichever thread held it at `fork`.
//!
//! It needs no `pthread_atfork` handler. One would make `fork` wait for a blocked write, and could
//! deadlock with the program's own handlers.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::time::Duration;
use std::{process, ptr, thread};

use super::memory::headroom;
use crate::helpers::error::Result;

/// A value behind a lock, for a `static`: the last value is never dropped.
pub struct ForkSafe<T> {
    /// The process that holds the lock, or 0. A child finds its parent's id here, and takes over.
    holder: AtomicU32,
    /// NULL, or from `Box::into_raw`. It changes in one store, so a child never sees half a change.
    value: AtomicPtr<T>,
    shared_as: PhantomData<std::sync::Mutex<T>>,
}

/// The lock, held.
pub struct Guard<'a, T>(&'a ForkSafe<T>);

impl<T> ForkSafe<T> {
    /// An unlocked lock with no value yet.
    pub const fn new() -> Self {
        Self { holder: AtomicU32::new(0), value: AtomicPtr::new(ptr::null_mut()), shared_as: PhantomData }
    }

    /// Waits until no other thread of this process holds the lock.
    pub fn lock(&self) -> Guard<'_, T> {
        const YIELDS: u32 = 16;
        let this_process = process::id();
        let mut tries = 0;
        while self.holder.swap(this_process, Acquire) == this_process {
            if tries < YIELDS {
                tries += 1;
                thread::yield_now();
            } else {
                thread::sleep(Duration::from_micros(100));
            }
        }
        Guard(self)
    }
}

impl<T: Clone + Default> Guard<'_, T> {
    /// The value, if it was ever changed.
    pub fn get(&self) -> Option<&T> {
        // SAFETY: the pointer is NULL or a live box. Only `change` frees that, and it needs this guard.
        unsafe { self.0.value.load(Acquire).as_ref() }
    }

    /// Replaces the value with a copy that `edit` has changed.
    pub fn change(&mut self, edit: impl FnOnce(&mut T)) -> Result<()> {
        headroom()?;
        let mut copy = Box::new(self.get().cloned().unwrap_or_default());
        edit(&mut copy);
        let old = self.0.value.swap(Box::into_raw(copy), Release);
        if !old.is_null() {
            // SAFETY: it is from `Box::into_raw`, and no reference from `get` outlives `&mut self`.
            drop(unsafe { Box::from_raw(old) });
        }
        Ok(())
    }
}

impl<T> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.0.holder.store(0, Release);
    }
}
