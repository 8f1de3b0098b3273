//! Records that a forked child starts afresh, since another thread may have held their lock.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use crate::helpers::watching::Time;

/// How many times this process or its ancestors have forked.
static GENERATION: AtomicU64 = AtomicU64::new(0);
static CLOCK: AtomicU64 = AtomicU64::new(1);

pub fn start() {
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    // SAFETY: the handler is async-signal-safe, and this library is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// A time later than any that was given before.
#[inline]
pub fn now() -> Time {
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

/// A value that each process makes on first use, and never drops.
pub struct PerProcess<T>(AtomicPtr<(u64, T)>);

impl<T: Default + Sync> PerProcess<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    #[inline]
    pub fn get(&self) -> &T {
        let current = self.0.load(Ordering::Acquire);
        // SAFETY: the pointer is null or a leaked box.
        match unsafe { current.as_ref() } {
            Some((generation, value)) if *generation == GENERATION.load(Ordering::Relaxed) => value,
            _ => self.replace(current),
        }
    }

    #[cold]
    fn replace(&self, stale: *mut (u64, T)) -> &T {
        let fresh = Box::into_raw(Box::new((GENERATION.load(Ordering::Relaxed), T::default())));
        if self.0.compare_exchange(stale, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: the box was never shared.
            drop(unsafe { Box::from_raw(fresh) });
        }
        self.get()
    }
}
