//! The way of every call: to the driver unchanged, and back with the driver's code.

use super::entry::Entry;
use super::failure::{self, Evidence};
use super::{faults, thread};
use crate::helpers::driver::fault::is_fault;
use crate::helpers::watching::record::Id;
use crate::raw::{CUDA_ERROR_NOT_READY, CUDA_SUCCESS, CUresult};

/// The driver's function, with the program's arguments bound to it.
pub trait Driver: Fn() -> CUresult + Copy {}

impl<F: Fn() -> CUresult + Copy> Driver for F {}

/// A call that the program has made and the driver has not had yet.
#[derive(Clone, Copy)]
pub struct Call<F> {
    pub entry: &'static Entry,
    /// What its NULL handle is, if it has one.
    null_handle: Option<&'static str>,
    site: Id,
    detail: u64,
    driver: F,
}

impl<F: Driver> Call<F> {
    pub fn new(entry: &'static Entry, null_handle: Option<&'static str>, driver: F) -> Self {
        Self { entry, null_handle, site: 0, detail: 0, driver }
    }

    /// For a handle that this call needs, though others take it as NULL.
    pub fn requiring<T>(self, handle: *mut T, noun: &'static str) -> Self {
        Self { null_handle: handle.is_null().then_some(noun), ..self }
    }

    /// Gives what the record should say of the call if it never returns.
    pub fn marked(self, site: Id, detail: u64) -> Self {
        Self { site, detail, ..self }
    }

    /// Makes a call whose arguments explain nothing.
    pub fn plain(self) -> CUresult {
        let code = self.forward();
        if code != CUDA_SUCCESS {
            failed(self.entry, code, self.null_handle, 0, &|_| Evidence::default());
        }
        code
    }

    /// Makes the call, and asks `look` only if it fails. `details` tells one such failure from another.
    pub fn explained<E: Into<Evidence>>(
        self,
        details: impl FnOnce() -> u64,
        look: impl Fn(CUresult) -> E,
    ) -> CUresult {
        let code = self.forward();
        if code != CUDA_SUCCESS {
            failed(self.entry, code, self.null_handle, details(), &|code| look(code).into());
        }
        code
    }

    /// Makes the call, and leaves its failure to the caller.
    pub fn forward(self) -> CUresult {
        let thread = thread::current();
        let code = thread.inside(self.entry.number, self.site, self.detail, self.driver);
        if code == CUDA_SUCCESS {
            thread.note_success(self.entry.family);
        }
        code
    }
}

/// Records what a call did, if it succeeded, and gives its code back.
pub fn on_success<T>(code: CUresult, record: impl FnOnce() -> T) -> CUresult {
    if code == CUDA_SUCCESS {
        record();
    }
    code
}

#[cold]
#[inline(never)]
pub fn failed(
    entry: &'static Entry,
    code: CUresult,
    null_handle: Option<&str>,
    details: u64,
    look: &dyn Fn(CUresult) -> Evidence,
) {
    match code {
        // This is the answer to a poll.
        CUDA_ERROR_NOT_READY => {}
        _ if is_fault(code) => faults::note(entry, code, false),
        _ => failure::refused(entry, code, null_handle, details, &|| look(code)),
    }
}
