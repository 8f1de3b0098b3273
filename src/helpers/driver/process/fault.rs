//! The kernel launched last, kept because the driver answers no questions after a fault.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::helpers::driver::lock;
use crate::raw::CUresult;

/// Names are kept for good, as a fault may outlive its module and its thread. Later ones go unnamed.
const MOST_NAMES: usize = 16384;

static TAGS: Mutex<BTreeMap<String, Tag>> = Mutex::new(BTreeMap::new());
static LAST: AtomicUsize = AtomicUsize::new(Tag::UNNAMED.0);
static FAULTED: AtomicBool = AtomicBool::new(false);

/// Stands for a kernel's name, so that noting a launch takes no lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tag(usize);

impl Tag {
    const UNNAMED: Self = Self(usize::MAX);

    /// The same tag for the same name.
    pub fn new(name: String) -> Self {
        let mut tags = lock(&TAGS);
        let next = Self(tags.len());
        if next.0 < MOST_NAMES {
            *tags.entry(name).or_insert(next)
        } else {
            tags.get(&name).copied().unwrap_or(Self::UNNAMED)
        }
    }
}

/// Notes a launch that the driver accepted.
#[inline(always)]
pub fn note(kernel: Tag) {
    // Threads that launch one kernel then share the cache line.
    if LAST.load(Relaxed) != kernel.0 {
        LAST.store(kernel.0, Relaxed);
    }
}

/// Notes a launch that failed. One that waits for its kernel returns that kernel's own fault.
#[cold]
pub fn note_failure(code: CUresult, kernel: Tag) {
    if is_fault(code) && launches_wait() && !FAULTED.load(Relaxed) {
        note(kernel);
    }
}

/// Whether this code says that a kernel went wrong as it ran.
pub fn is_fault(code: CUresult) -> bool {
    // By number, as cuda.h 11.8 has no name for the first or the last.
    matches!(code.0, 226 | 700 | 702 | 710 | 714..=719 | 721)
}

/// Which kernel a fault points to.
pub fn suspect() -> String {
    FAULTED.store(true, Relaxed);
    let last = Tag(LAST.load(Relaxed));
    let name = lock(&TAGS).iter().find(|(_, tag)| **tag == last).map(|(name, _)| name.clone());
    let when = if launches_wait() { "a kernel faulted" } else { "an earlier kernel faulted, not this call" };
    match name {
        Some(name) => format!("{when}; the last one launched through cudrv was {name}"),
        None => format!("{when}; only a launch through cudrv leaves its name"),
    }
}

fn launches_wait() -> bool {
    std::env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1")
}
