//! Allocations and frees.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::graphs;
use crate::helpers::driver::memory::address;
use crate::helpers::driver::process::stream::current_context;
use crate::helpers::watching::allocations::{Allocation, Allocations, Origin, Release};
use crate::helpers::watching::{Time, misuse};
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then};
use crate::run::library::process::stack::Stack;
use crate::run::library::process::state::{PerProcess, now};
use crate::run::library::process::{lock, sheltered};
use crate::run::library::report::{Finding, channel};
use crate::run::protocol::word;

static ALLOCATIONS: PerProcess<Mutex<Allocations<Stack>>> = PerProcess::new();

pub fn allocations() -> MutexGuard<'static, Allocations<Stack>> {
    lock(ALLOCATIONS.get())
}

pub fn note(origin: Origin, start: u64, size: usize) {
    let outlives_context = matches!(origin, Origin::Pool | Origin::Mapped | Origin::Graph);
    let context = if outlives_context { 0 } else { current_context().addr() };
    let range = start..start.saturating_add(size as u64);
    allocations().add(Allocation { range, origin, context, since: now() });
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn allocate(call: Call<impl Driver>, origin: Origin, start: *mut u64, size: usize) -> CUresult {
    let code = call.explained(|code| misuse::out_of_memory(code, origin, size).map(Into::into));
    // SAFETY: the driver has written the address.
    code.then(|| unsafe { start.as_ref() }.into_iter().for_each(|start| note(origin, *start, size)))
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn allocate_pitched(
    call: Call<impl Driver>,
    start: *mut u64,
    pitch: *mut usize,
    rows: usize,
) -> CUresult {
    // SAFETY: the driver has written both.
    call.plain().then(|| unsafe { note(Origin::Device, *start, (*pitch).saturating_mul(rows)) })
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn allocate_in(
    call: Call<impl Driver>,
    stream: CUstream,
    start: *mut u64,
    size: usize,
) -> CUresult {
    // SAFETY: the caller's contract.
    unsafe {
        let origin =
            if graphs::is_capturing(call.entry.stream(stream)) { Origin::Graph } else { Origin::Pool };
        allocate(call, origin, start, size)
    }
}

/// For memory whose address the program chooses.
pub fn map(call: Call<impl Driver>, origin: Origin, start: u64, size: usize) -> CUresult {
    call.plain().then(|| note(origin, start, size))
}

/// For memory whose size the call does not give.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn import(call: Call<impl Driver>, origin: Origin, start: *mut u64) -> CUresult {
    call.plain().then(|| {
        // SAFETY: the driver has written the address.
        let start = unsafe { *start };
        address::extent(start)
            .inspect(|extent| note(origin, start, extent.size.saturating_sub(extent.offset)));
    })
}

pub fn free(call: Call<impl Driver>, accepted: &[Origin], start: u64) -> CUresult {
    let began = now();
    let code = call.explained(|code| bad_free(code, accepted, start));
    // The runtime frees NULL to make a context.
    if start == 0 { code } else { code.then(|| ended(start..start.saturating_add(1), began)) }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn free_in(call: Call<impl Driver>, stream: CUstream, start: u64) -> CUresult {
    // SAFETY: the caller's contract.
    match unsafe { graphs::is_capturing(call.entry.stream(stream)) } {
        true => call.plain(),
        false => free(call, &[Origin::Device, Origin::Pool], start),
    }
}

/// For memory that may stay usable: the host's own, or a handle that was opened twice.
pub fn close(call: Call<impl Driver>, origin: Origin, start: u64) -> CUresult {
    call.explained(|code| bad_free(code, &[origin], start)).then(|| allocations().forget(start))
}

pub fn unmap(call: Call<impl Driver>, start: u64, size: usize) -> CUresult {
    let began = now();
    call.plain().then(|| ended(start..start.saturating_add(size as u64), began))
}

pub fn context_ended(context: usize, began: Time) {
    let release = Release { time: began, with_context: true, site: site() };
    allocations().release_context(context, &release);
}

fn ended(starts: Range<u64>, began: Time) {
    let release = Release { time: began, with_context: false, site: site() };
    allocations().release(starts, &release);
}

/// Python's frames cost too much to take at every free, unless the user is hunting a fault.
fn site() -> Stack {
    let stack = Stack::brief();
    match channel::has(word::SYNC) || channel::has(word::STRICT) {
        true => sheltered(|| stack.with_python()).unwrap_or_default(),
        false => stack,
    }
}

fn bad_free(code: CUresult, accepted: &[Origin], start: u64) -> Option<Finding> {
    let is_known_to_driver = (code == CUDA_ERROR_INVALID_VALUE).then(|| address::is_mapped(start))?;
    misuse::bad_free(&allocations(), start, accepted, is_known_to_driver)
}
