//! What `--strict`, `--sync` and `--locate` add to a launch.

use super::{kernels, streams};
use crate::helpers::driver::fault::is_fault;
use crate::helpers::watching::record::{Awaited, Event, Id};
use crate::raw::*;
use crate::run::library::entry::Entry;
use crate::run::library::shelter::sheltered;
use crate::run::library::{faults, recorder, site, thread};
use crate::run::shared::option;

/// The site of a launch, where an option needs it.
pub fn before_launch() -> Id {
    if recorder::has(option::SITES) { prepare() } else { 0 }
}

#[cold]
fn prepare() -> Id {
    if recorder::has(option::LOCATE) {
        faults::prepare_fence(kernels::epoch());
    }
    site::here()
}

/// Whether [`judge`] or [`after_launch`] has anything to do.
pub fn are_any() -> bool {
    recorder::has(option::STRICT | option::SYNC | option::LOCATE)
}

/// Whether [`judge`] is wanted. A dump ends in an abort, after which the driver cannot be asked.
pub fn need_verdicts() -> bool {
    recorder::has(option::STRICT | option::LOCATE)
}

/// Records the driver's verdict on the pointer arguments of the work just recorded. `site` is that work's, or 0.
#[cold]
pub fn judge(entry: &'static Entry, site: Id, pointers: &dyn Fn() -> Vec<u64>) {
    let look = || Some(faults::verdicts(pointers().into_iter())).filter(|verdicts| !verdicts.is_empty());
    if let Some(verdicts) = sheltered(look).flatten() {
        let (who, site) = (thread::current().who(), if site == 0 { site::here() } else { site });
        sheltered(|| {
            recorder::trace_large(who, &Event::Unmapped { symbol: entry.symbol.into(), site, verdicts })
        });
    }
}

/// Follows or awaits work that the driver has just accepted outside a capture.
///
/// # Safety
/// `stream` is alive.
#[cold]
pub unsafe fn after_launch(entry: &'static Entry, stream: CUstream) {
    if recorder::has(option::LOCATE) {
        // SAFETY: the stream is alive, and has just taken work to run.
        unsafe { faults::fence(entry.stream(stream)) };
    }
    if recorder::has(option::SYNC) {
        let (began, mut mode) = (recorder::now(), CU_STREAM_CAPTURE_MODE_RELAXED);
        // SAFETY: the stream is alive, and the mode is a live local. In any other mode, a wait would
        // break a capture that another thread or stream has begun.
        let code = thread::current().inside(entry.number, site::here(), 0, || unsafe {
            let _ = cuThreadExchangeStreamCaptureMode(&mut mode);
            let code = cuStreamSynchronize_v1(entry.stream(stream));
            let _ = cuThreadExchangeStreamCaptureMode(&mut mode);
            code
        });
        if code == CUDA_SUCCESS {
            thread::trace(&Event::Finished {
                awaited: Awaited::Stream(streams::queue(entry, stream)),
                began,
            });
        } else if is_fault(code) {
            faults::note(entry, code, true);
        }
    }
}
