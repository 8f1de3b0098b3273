//! The driver's symbols: their addresses, cached, and the CUDA version that brought each.

use super::{CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, CUresult, loader};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

/// Cached in place of an address when the driver lacks the symbol.
const ABSENT: *mut c_void = ptr::without_provenance_mut(1);

thread_local! {
    // Has no destructor, so it outlives `main`.
    static LAST_MISSING: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// One exact symbol, looked up on first use. Keep it in a `static`.
#[cfg_attr(
    cudrv_link,
    allow(dead_code, reason = "only the helpers look symbols up then")
)]
pub(crate) struct Symbol {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

#[cfg_attr(
    cudrv_link,
    allow(dead_code, reason = "only the helpers look symbols up then")
)]
impl Symbol {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self {
            name,
            address: AtomicPtr::new(ptr::null_mut()),
        }
    }

    /// The address, or the code for a missing driver or symbol. One load once it is known.
    #[inline(always)]
    pub(crate) fn address(&self) -> Result<NonNull<c_void>, CUresult> {
        let address = self.address.load(Ordering::Acquire);
        if address.addr() > ABSENT.addr() {
            // SAFETY: it is above 1.
            Ok(unsafe { NonNull::new_unchecked(address) })
        } else {
            self.resolve()
        }
    }

    /// Threads that race here all find, and store, the same answer.
    #[cold]
    fn resolve(&self) -> Result<NonNull<c_void>, CUresult> {
        if self.address.load(Ordering::Acquire) != ABSENT {
            let found = loader::driver()
                .map_err(|error| error.code())?
                .lookup(self.name);
            self.address
                .store(found.map_or(ABSENT, NonNull::as_ptr), Ordering::Release);
            if let Some(address) = found {
                return Ok(address);
            }
        }
        LAST_MISSING.set(Some(self.name));
        Err(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND)
    }
}

/// Looks up an exact symbol, with no cache. None with no driver, too.
pub(crate) fn lookup(name: &str) -> Option<NonNull<c_void>> {
    loader::driver().ok()?.lookup(name)
}

/// The [`Symbol`] that the calling thread last found the driver to lack.
#[allow(dead_code, reason = "for the helpers")]
pub(crate) fn last_missing() -> Option<&'static str> {
    LAST_MISSING.get()
}

/// Every exact symbol that the toolkit or the snapshot knows, with the first CUDA version that has
/// it (12040 for 12.4). Most appear twice.
#[allow(dead_code, reason = "for the helpers")]
pub(crate) fn versions() -> impl Iterator<Item = (&'static str, u32)> {
    let toolkit = include_str!(concat!(env!("CUDRV_BINDINGS"), "/symbols.txt"));
    let rows = pairs(include_str!("snapshot/symbols.txt")).chain(pairs(toolkit));
    rows.filter_map(|(name, version)| Some((name, version.parse().ok().filter(|v| *v != 0)?)))
}

/// The first CUDA version that has this exact symbol.
#[allow(dead_code, reason = "for the helpers")]
pub(crate) fn first_version(name: &str) -> Option<u32> {
    versions()
        .find(|(symbol, _)| *symbol == name)
        .map(|(_, version)| version)
}

/// The symbol behind a function's name at the crate root.
pub(crate) fn behind(name: &str) -> &str {
    let mut renames = pairs(include_str!(concat!(
        env!("CUDRV_BINDINGS"),
        "/renames.txt"
    )));
    match renames.find(|(from, _)| *from == name) {
        Some((_, symbol)) => symbol,
        None => name.strip_suffix("_v1").unwrap_or(name),
    }
}

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|line| line.split_once(' '))
}
