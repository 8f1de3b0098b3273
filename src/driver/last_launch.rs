//! The kernel launched last, kept because the driver answers no questions after a fault.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::lock;
use crate::params::Signature;

static KERNEL: Mutex<Option<Arc<Signature>>> = Mutex::new(None);

/// The address of what [`KERNEL`] holds, so that launching it again takes no lock.
static ADDRESS: AtomicUsize = AtomicUsize::new(0);

/// Notes a launch that the driver accepted.
#[inline(always)]
pub fn note(kernel: &Arc<Signature>) {
    if ADDRESS.load(Relaxed) != Arc::as_ptr(kernel).addr() {
        replace(kernel);
    }
}

#[cold]
fn replace(kernel: &Arc<Signature>) {
    let mut last = lock(&KERNEL);
    *last = Some(Arc::clone(kernel));
    ADDRESS.store(Arc::as_ptr(kernel).addr(), Relaxed);
}

/// The kernel of the last launch in any thread.
pub fn kernel() -> Option<Arc<Signature>> {
    lock(&KERNEL).clone()
}
