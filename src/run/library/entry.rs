//! One function of the driver, and our export of the same name.

use std::ffi::{CString, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::process::objects;
use crate::raw::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream};

/// Pairs of the driver's address and ours, in order.
static REPLACEMENTS: OnceLock<Vec<(usize, usize)>> = OnceLock::new();

pub struct Entry {
    /// The exact symbol, such as `cuMemcpyHtoD_v2_ptds`.
    pub symbol: &'static str,
    is_per_thread: bool,
    ours: AtomicPtr<c_void>,
    driver: AtomicPtr<c_void>,
}

impl Entry {
    pub const fn new(symbol: &'static str, ours: *mut c_void) -> Self {
        let is_per_thread = matches!(symbol.as_bytes(), [.., b'_', b'p', b't', _, _]);
        Self { symbol, is_per_thread, ours: AtomicPtr::new(ours), driver: AtomicPtr::new(null_mut()) }
    }

    /// The driver's function, if it has one.
    #[inline(always)]
    pub fn driver(&self) -> Option<NonNull<c_void>> {
        NonNull::new(self.driver.load(Relaxed))
    }

    /// The stream that this function means by `stream`, in a form that means it to every function.
    #[inline]
    pub fn stream(&self, stream: CUstream) -> CUstream {
        match stream.is_null() {
            true if self.is_per_thread => CU_STREAM_PER_THREAD,
            true => CU_STREAM_LEGACY,
            false => stream,
        }
    }
}

/// Finds each entry in the driver. Where the driver lacks one, so do we from now on.
pub fn connect(entries: impl Iterator<Item = &'static Entry>, driver: NonNull<c_void>) {
    let (mut replacements, mut absent) = (Vec::new(), Vec::new());
    for entry in entries {
        let (name, ours) = (CString::new(entry.symbol).unwrap_or_default(), entry.ours.load(Relaxed));
        // SAFETY: the handle is open and the name ends in NUL.
        let address = unsafe { libc::dlsym(driver.as_ptr(), name.as_ptr()) };
        entry.driver.store(address, Relaxed);
        if address.is_null() {
            absent.push(ours);
        } else if !ours.is_null() {
            replacements.push((address as usize, ours as usize));
        }
    }
    // SAFETY: dlerror has no preconditions. Unread, our failure would be the program's next.
    unsafe { libc::dlerror() };
    objects::hide_exports(&absent);
    replacements.sort_unstable();
    let _ = REPLACEMENTS.set(replacements);
}

/// Our export for a function that the driver gave out. The address, unlike a name, settles the type.
pub fn replacement(address: *mut c_void) -> Option<*mut c_void> {
    let replacements = REPLACEMENTS.get()?;
    let position = replacements.binary_search_by_key(&(address as usize), |pair| pair.0).ok()?;
    Some(replacements[position].1 as *mut c_void)
}
