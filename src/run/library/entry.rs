//! One function of the driver, and our export of the same name.

use std::ffi::{CString, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use super::driver::Handle;
use super::objects;
use super::shelter::{sheltered, system_dlsym};
use crate::helpers::watching::urgency;
use crate::raw::{CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, CUstream};

/// Each entry that the driver has, in the order of the driver's addresses; then those that it lacks.
static ENTRIES: OnceLock<Vec<&'static Entry>> = OnceLock::new();

/// A function of ours, and the one that it forwards to.
pub struct Forward {
    ours: AtomicPtr<c_void>,
    target: AtomicPtr<c_void>,
}

impl Forward {
    pub fn target(&self) -> Option<NonNull<c_void>> {
        NonNull::new(self.target.load(Relaxed))
    }
}

#[repr(C)]
pub struct Entry {
    /// Our export, and the driver's.
    pub export: Forward,
    pub number: u32,
    pub family: u32,
    is_per_thread: bool,
    /// The exact symbol, such as `cuMemcpyHtoD_v2_ptds`.
    pub symbol: &'static str,
    /// For a libcuda that stands before another, and whose `cuGetProcAddress` gives that one's functions.
    pub behind: Forward,
}

impl Entry {
    pub const fn new(symbol: &'static str, export: *mut c_void, behind: *mut c_void) -> Self {
        Self {
            export: Forward { ours: AtomicPtr::new(export), target: AtomicPtr::new(null_mut()) },
            number: urgency::number(symbol),
            family: urgency::family(symbol),
            is_per_thread: matches!(symbol.as_bytes(), [.., b'_', b'p', b't', _, _]),
            symbol,
            behind: Forward { ours: AtomicPtr::new(behind), target: AtomicPtr::new(null_mut()) },
        }
    }

    /// The stream that this function means by `stream`, in a form that means it to every function.
    pub fn stream(&self, stream: CUstream) -> CUstream {
        match stream.is_null() {
            true if self.is_per_thread => CU_STREAM_PER_THREAD,
            true => CU_STREAM_LEGACY,
            false => stream,
        }
    }

    fn rank(&self) -> usize {
        self.export.target().map_or(usize::MAX, |target| target.addr().get())
    }
}

/// Finds each entry in `driver`. Where it lacks one, so do we from now on, and so does `expected`,
/// our own dependency, which the loader would search next.
pub fn connect(entries: impl Iterator<Item = &'static Entry>, [expected, driver]: [Handle; 2]) {
    let dlsym = system_dlsym();
    // SAFETY: the handles are open and the name ends in NUL.
    let find = |library: Handle, entry: &Entry| unsafe {
        dlsym(library.as_ptr(), CString::new(entry.symbol).unwrap_or_default().as_ptr())
    };
    let mut entries: Vec<_> = entries.collect();
    entries.iter().for_each(|entry| entry.export.target.store(find(driver, entry), Relaxed));
    entries.sort_by_key(|entry| entry.rank());
    let absent = &entries[entries.partition_point(|entry| entry.export.target().is_some())..];
    objects::hide_exports(&Vec::from_iter(absent.iter().map(|entry| entry.export.ours.load(Relaxed))));
    if expected != driver {
        objects::hide_exports(&Vec::from_iter(absent.iter().map(|entry| find(expected, entry))));
    }
    // SAFETY: dlerror has no preconditions. Unread, our failure would be the program's next.
    unsafe { libc::dlerror() };
    let _ = ENTRIES.set(entries);
}

/// The driver's function with this exact symbol. Unlike `dlsym`, it takes no lock.
pub fn in_driver(symbol: &str) -> Option<NonNull<c_void>> {
    ENTRIES.get()?.iter().find(|entry| entry.symbol == symbol)?.export.target()
}

/// Our function for one that the driver gave out. The address, unlike the name asked for, settles the type.
pub fn replacement(address: *mut c_void) -> Option<*mut c_void> {
    let entries = ENTRIES.get()?;
    let forward = match entries.binary_search_by_key(&address.addr(), |entry| entry.rank()) {
        Ok(position) => &entries[position].export,
        Err(_) if objects::is_own(address.addr()) => return None,
        Err(_) => sheltered(|| {
            let symbol = objects::symbol_at(address)?;
            let behind = &entries.iter().find(|entry| entry.symbol == symbol)?.behind;
            let _ = behind.target.compare_exchange(null_mut(), address, Relaxed, Relaxed);
            Some(behind).filter(|behind| behind.target.load(Relaxed) == address)
        })??,
    };
    Some(forward.ours.load(Relaxed)).filter(|ours| !ours.is_null())
}
