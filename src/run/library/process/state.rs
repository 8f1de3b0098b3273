//! What `fork` means to us: a child inherits every lock as it was, even one that another thread held.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::helpers::watching::Time;

/// How many times this process or its ancestors have forked.
static GENERATION: AtomicU64 = AtomicU64::new(0);
static CLOCK: AtomicU64 = AtomicU64::new(1);
/// How many threads are in `fork`, and how many are in [`between_forks`].
static FORKING: AtomicUsize = AtomicUsize::new(0);
static AWAITED: AtomicUsize = AtomicUsize::new(0);
/// A signal handler may fork on the very thread that is awaited.
const PATIENCE: Duration = Duration::from_secs(1);

pub fn start() {
    extern "C" fn before() {
        FORKING.fetch_add(1, Ordering::SeqCst);
        let began = Instant::now();
        while AWAITED.load(Ordering::SeqCst) != 0 && began.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
    }
    extern "C" fn in_parent() {
        FORKING.fetch_sub(1, Ordering::SeqCst);
    }
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
        FORKING.store(0, Ordering::SeqCst);
        AWAITED.store(0, Ordering::SeqCst);
    }
    // SAFETY: the handlers are async-signal-safe, and this library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

/// Runs work that takes a lock of the system's loader, which a child's `dlopen` would wait on for ever.
/// During a fork the work is left out, which costs at most a call site.
pub fn between_forks(work: impl FnOnce()) {
    AWAITED.fetch_add(1, Ordering::SeqCst);
    if FORKING.load(Ordering::SeqCst) == 0 {
        work();
    }
    let _ = AWAITED.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |count| count.checked_sub(1));
}

/// A time later than any that was given before.
#[inline]
pub fn now() -> Time {
    CLOCK.fetch_add(1, Ordering::Relaxed)
}

/// A value that each process makes afresh on first use, and never drops.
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
