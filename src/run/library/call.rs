//! The way of every call: to the driver unchanged, and back with the driver's code.

use super::entry::Entry;
use super::process::{self, thread};
use super::report::{self, Finding};
use super::watch;
use crate::helpers::driver::process::fault;
use crate::helpers::watching::crash::Crash;
use crate::raw::{CUDA_ERROR_NOT_READY, CUDA_SUCCESS, CUresult};

/// The driver's function, with the program's arguments bound to it.
pub trait Driver: Fn() -> CUresult + Copy {}

impl<F: Fn() -> CUresult + Copy> Driver for F {}

/// A call that the program has made and the driver has not had yet.
#[derive(Clone, Copy)]
pub struct Call<F> {
    pub entry: &'static Entry,
    driver: F,
}

impl<F: Driver> Call<F> {
    #[inline(always)]
    pub fn new(entry: &'static Entry, driver: F) -> Self {
        Self { entry, driver }
    }

    /// Makes a call whose arguments explain nothing.
    #[inline(always)]
    pub fn plain(self) -> CUresult {
        self.explained(|_| None)
    }

    /// Makes the call, and asks `explain` only if it fails.
    #[inline(always)]
    pub fn explained(self, explain: impl Fn(CUresult) -> Option<Finding>) -> CUresult {
        let code = self.forward(&|crash| crash.in_any_call().into());
        if code != CUDA_SUCCESS {
            failed(self.entry, code, None, &explain);
        }
        code
    }

    /// Makes the call, and leaves its failure to the caller.
    #[inline(always)]
    pub fn forward(self, explain_crash: &dyn Fn(Crash) -> Finding) -> CUresult {
        thread::inside(self.entry, explain_crash, self.driver)
    }
}

/// What to do once a call has succeeded.
pub trait Then {
    fn then(self, note: impl FnOnce()) -> CUresult;
}

impl Then for CUresult {
    #[inline(always)]
    fn then(self, note: impl FnOnce()) -> CUresult {
        if self == CUDA_SUCCESS {
            process::contained(note);
        }
        self
    }
}

/// Reports a failure. Failures at one site with the same `details` count as repeats, unexplained.
#[cold]
#[inline(never)]
pub fn failed(
    entry: &'static Entry,
    code: CUresult,
    details: Option<u64>,
    explain: &dyn Fn(CUresult) -> Option<Finding>,
) {
    // This is the answer to a poll.
    if code == CUDA_ERROR_NOT_READY {
        return;
    }
    process::sheltered(|| match fault::is_fault(code) {
        true => watch::faults::report(entry, code, None),
        false => report::failure(entry, code, details, explain),
    });
}
