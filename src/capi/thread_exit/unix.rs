//! By a pthread key, which is deleted when the code is unloaded.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const NOT_MADE: usize = usize::MAX;
const DELETED: usize = usize::MAX - 1;

/// Takes no lock, so a `fork` cannot find one held.
static KEY: AtomicUsize = AtomicUsize::new(NOT_MADE);

/// Has the calling thread run `sweep` when it ends. Every caller gives the same function.
pub fn call_at_end(sweep: extern "C" fn(*mut c_void)) {
    let mut key = 0;
    // SAFETY: the output is a live local, only a key of ours is deleted or set, and its value is
    // a mark that nothing follows.
    unsafe {
        if KEY.load(SeqCst) == NOT_MADE && libc::pthread_key_create(&mut key, Some(sweep)) == 0 {
            match KEY.compare_exchange(NOT_MADE, key as usize, SeqCst, SeqCst) {
                // `dlclose` runs a plug-in's exit handlers too.
                Ok(_) => libc::atexit(delete_key),
                Err(_) => libc::pthread_key_delete(key),
            };
        }
        if let key @ 0..DELETED = KEY.load(SeqCst) {
            libc::pthread_setspecific(key as libc::pthread_key_t, std::ptr::dangling());
        }
    }
}

extern "C" fn delete_key() {
    // SAFETY: this runs once, after the key was stored.
    unsafe { libc::pthread_key_delete(KEY.swap(DELETED, SeqCst) as libc::pthread_key_t) };
}
