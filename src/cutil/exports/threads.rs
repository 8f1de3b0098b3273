//! The functions of multithreading.h.

use std::ffi::{c_int, c_void};
use std::{io, ptr};

use super::common::call::attempt;
use super::common::memory::{array, null};
use crate::cutil::invalid;
use crate::helpers::error::Result;

/// A POSIX thread. 0 is none.
pub type CUTThread = libc::pthread_t;

/// What a thread runs.
pub type CUT_THREADROUTINE = Option<extern "C" fn(*mut c_void) -> *mut c_void>;

/// Runs `routine(data)` in a new thread, and gives that thread, or 0 on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutStartThread(routine: CUT_THREADROUTINE, data: *mut c_void) -> CUTThread {
    let started = attempt("cutStartThread", || {
        let routine = routine.ok_or_else(|| null("routine"))?;
        let mut thread = 0;
        // SAFETY: `thread` can be written, and the caller answers for `routine(data)`.
        check(unsafe { libc::pthread_create(&mut thread, ptr::null(), routine, data) })?;
        Ok(thread)
    });
    started.unwrap_or(0)
}

/// Waits for a thread to end. Once that is done, no function may be given the thread again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutEndThread(thread: CUTThread) {
    // SAFETY: the caller's contract.
    attempt("cutEndThread", || unsafe { join(thread) });
}

/// Asks a thread to end, with `pthread_cancel`, and does not wait for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutDestroyThread(thread: CUTThread) {
    // SAFETY: the caller's contract.
    attempt("cutDestroyThread", || check(unsafe { libc::pthread_cancel(started(thread)?) }));
}

/// As `cutEndThread`, for `num` threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutWaitForThreads(threads: *const CUTThread, num: c_int) {
    attempt("cutWaitForThreads", || {
        // SAFETY: the caller's contract.
        let threads = unsafe { array(threads, num.max(0) as usize, "threads") }?;
        // SAFETY: the caller's contract.
        let joined = threads.iter().map(|&thread| unsafe { join(thread) });
        // One bad entry must not leave the later threads running.
        joined.reduce(Result::and).unwrap_or(Ok(()))
    });
}

unsafe fn join(thread: CUTThread) -> Result<()> {
    // SAFETY: the caller passes a thread that can be joined, and no result is asked for.
    check(unsafe { libc::pthread_join(started(thread)?, ptr::null_mut()) })
}

fn started(thread: CUTThread) -> Result<CUTThread> {
    match thread {
        0 => Err(invalid("the thread is 0", "pass a thread that cutStartThread started")),
        _ => Ok(thread),
    }
}

fn check(status: c_int) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(invalid(
            io::Error::from_raw_os_error(status).to_string(),
            "wait for each thread once, from another thread, and keep their number within `ulimit -u`",
        )),
    }
}
