//! The driver's symbols: their addresses, cached, and the CUDA version that brought each.

use super::{
    CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, CUresult, library,
};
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

/// Where one symbol's address is kept once it is known. Keep it in a `static`.
///
/// It starts as zero and has no name in it, so the hundreds of them are quick to compile and to load.
#[cfg_attr(cudrv_link, allow(dead_code, reason = "in a linked build only the helpers look symbols up"))]
pub(crate) struct Slot(AtomicPtr<c_void>);

#[cfg_attr(cudrv_link, allow(dead_code, reason = "as above"))]
impl Slot {
    #[allow(clippy::declare_interior_mutable_const, reason = "it only initialises statics")]
    pub(crate) const EMPTY: Self = Self(AtomicPtr::new(ptr::null_mut()));

    /// The address, or the code for a missing driver or symbol. One load once it is known.
    #[inline]
    pub(crate) fn address(&self, name: &'static str) -> Result<NonNull<c_void>, CUresult> {
        match self.cached() {
            Some(address) => Ok(address),
            None => self.require(name),
        }
    }

    /// The address of a function that the caller can do without. It is never [`last_missing`].
    #[cfg(feature = "helpers")]
    pub(crate) fn optional(&self, name: &str) -> Option<NonNull<c_void>> {
        self.cached().or_else(|| self.resolve(name).ok())
    }

    #[inline]
    fn cached(&self) -> Option<NonNull<c_void>> {
        let address = self.0.load(Ordering::Acquire);
        if address.addr() > ABSENT.addr() { NonNull::new(address) } else { None }
    }

    #[cold]
    fn require(&self, name: &'static str) -> Result<NonNull<c_void>, CUresult> {
        let found = self.resolve(name);
        if let Err(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND) = found {
            LAST_MISSING.set(Some(name));
        }
        found
    }

    /// Threads that race here all find, and store, the same answer.
    #[cold]
    fn resolve(&self, name: &str) -> Result<NonNull<c_void>, CUresult> {
        if self.0.load(Ordering::Acquire) != ABSENT {
            let Ok(driver) = library::driver() else { return Err(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED) };
            if let Some(address) = driver.lookup(name) {
                self.0.store(address.as_ptr(), Ordering::Release);
                return Ok(address);
            }
            self.0.store(ABSENT, Ordering::Release);
        }
        Err(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND)
    }
}

/// Looks up an exact symbol, with no cache. None with no driver, too.
#[inline]
pub(crate) fn lookup(name: &str) -> Option<NonNull<c_void>> {
    library::driver().ok()?.lookup(name)
}

/// The symbol that the calling thread last found the driver to lack.
pub(crate) fn last_missing() -> Option<&'static str> {
    LAST_MISSING.get()
}

/// The first CUDA version that has this exact symbol (12040 for 12.4), if the snapshot or the
/// toolkit knows it.
#[inline]
pub(crate) fn first_version(name: &str) -> Option<u32> {
    let version = look_up(include_str!(concat!(env!("CUDRV_BINDINGS"), "/symbols.txt")), name)?;
    version.parse().ok().filter(|version| *version != 0)
}

/// Every exact symbol that the snapshot or the toolkit knows.
#[cfg(all(any(feature = "run", feature = "cli"), target_os = "linux"))]
pub(crate) fn all() -> impl Iterator<Item = &'static str> {
    include_str!(concat!(env!("CUDRV_BINDINGS"), "/symbols.txt"))
        .lines()
        .filter_map(|line| line.split(' ').next())
}

/// The symbol behind a function's name at the crate root.
#[inline]
pub(crate) fn behind(name: &str) -> &str {
    let renamed = look_up(include_str!(concat!(env!("CUDRV_BINDINGS"), "/renames.txt")), name);
    renamed.or(name.strip_suffix("_v1")).unwrap_or(name)
}

/// The second word of the line whose first word is `key`.
#[inline]
fn look_up(table: &'static str, key: &str) -> Option<&'static str> {
    table.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' '))
}

#[cfg(test)]
mod tests {
    use super::first_version;

    #[test]
    fn each_version_of_a_function_has_its_own_release() {
        let names = ["cuCtxCreate", "cuCtxCreate_v2", "cuCtxCreate_v4", "cuLaunchKernel_ptsz", "cuNothing"];
        assert_eq!(names.map(first_version), [Some(2000), Some(3020), Some(12050), Some(7000), None]);
    }
}
