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

/// One exact symbol, looked up on first use. Keep it in a `static`. In a linked build only the
/// helpers use it.
#[cfg_attr(cudrv_link, allow(dead_code))]
pub(crate) struct Symbol {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

#[cfg_attr(cudrv_link, allow(dead_code))]
impl Symbol {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { name, address: AtomicPtr::new(ptr::null_mut()) }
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
            let found = loader::driver().map_err(|error| error.code())?.lookup(self.name);
            self.address.store(found.map_or(ABSENT, NonNull::as_ptr), Ordering::Release);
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
#[cfg(feature = "helpers")]
pub(crate) fn last_missing() -> Option<&'static str> {
    LAST_MISSING.get()
}

/// The first CUDA version that has this exact symbol (12040 for 12.4), if the snapshot or the
/// toolkit knows it.
#[cfg(feature = "helpers")]
pub(crate) fn first_version(name: &str) -> Option<u32> {
    let toolkit = include_str!(concat!(env!("CUDRV_BINDINGS"), "/symbols.txt"));
    let mut rows = pairs(include_str!("snapshot/symbols.txt")).chain(pairs(toolkit));
    let (_, version) = rows.find(|(symbol, _)| *symbol == name)?;
    version.parse().ok().filter(|version| *version != 0)
}

/// The symbol behind a function's name at the crate root.
pub(crate) fn behind(name: &str) -> &str {
    let mut renames = pairs(include_str!(concat!(env!("CUDRV_BINDINGS"), "/renames.txt")));
    match renames.find(|(from, _)| *from == name) {
        Some((_, symbol)) => symbol,
        None => name.strip_suffix("_v1").unwrap_or(name),
    }
}

fn pairs(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter_map(|line| line.split_once(' '))
}

#[cfg(all(test, feature = "helpers"))]
mod tests {
    use super::first_version;

    #[test]
    fn each_version_of_a_function_has_its_own_release() {
        let names = ["cuCtxCreate", "cuCtxCreate_v2", "cuCtxCreate_v4", "cuLaunchKernel_ptsz", "cuNothing"];
        assert_eq!(names.map(first_version), [Some(2000), Some(3020), Some(12050), Some(7000), None]);
    }
}
