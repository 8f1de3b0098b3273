//! A kernel's fault, and what `--strict` and `--sync` do after each launch.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{history, memory};
use crate::helpers::driver::memory::address;
use crate::helpers::driver::process::{device, fault::is_fault};
use crate::helpers::error::Error;
use crate::helpers::watching::fault::{self, Work};
use crate::helpers::watching::launch::Kernel;
use crate::helpers::watching::suspects::{Confidence, Judge};
use crate::raw::*;
use crate::run::library::entry::Entry;
use crate::run::library::process::sheltered;
use crate::run::library::process::state::{PerProcess, now};
use crate::run::library::report::{self, channel};
use crate::run::protocol::{Urgency, word};

/// The code of the fault that was reported last. Every later call returns it again.
static REPORTED: PerProcess<AtomicU32> = PerProcess::new();

/// Reports a fault once. `own` is the work of the reporting call, if that is known to have caused it.
pub fn report(entry: &'static Entry, code: CUresult, own: Option<&Work>) {
    if REPORTED.get().swap(code.0, Relaxed) == code.0 {
        return;
    }
    report::fault(entry, code, &|| {
        let unfinished = own.map_or_else(history::unfinished, |work| vec![(now(), work.clone())]);
        let reads_host_memory = reads_host_memory();
        let judge = Judge { allocations: &memory::allocations(), reads_host_memory };
        let mut finding = fault::explain(code, &unfinished, own.is_some(), &judge);
        finding.kernel = own.and_then(Work::symbol);
        finding
    });
}

/// After a fault the context no longer tells its device, so any device will do.
fn reads_host_memory() -> bool {
    let device = device::current_handle().or_else(|| device::handle(0).ok());
    device.and_then(|device| device::attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)) != Some(0)
}

/// Whether [`examine`] has anything to do.
#[inline]
pub fn is_asked_to_examine() -> bool {
    channel::has(word::STRICT) || channel::has(word::SYNC)
}

/// Checks and awaits work that the driver has just accepted outside a capture.
///
/// # Safety
/// `stream` is alive.
#[cold]
pub unsafe fn examine(entry: &'static Entry, work: &Work, stream: CUstream) {
    sheltered(|| {
        if channel::has(word::STRICT) {
            report_suspects(entry, work);
        }
        if channel::has(word::SYNC) {
            // SAFETY: the caller's contract.
            unsafe { wait(entry, work, stream) };
        }
    });
}

/// Reports a flaw in how a launch's arguments were laid out. The kernel may not read the ones concerned.
pub fn doubt(entry: &'static Entry, kernel: &'static Kernel, details: u64, flaw: Option<Error>) {
    let urgency = if channel::has(word::STRICT) { Urgency::Now } else { Urgency::Held };
    if let Some(flaw) = flaw {
        report::suspect(entry, urgency, details, &|| report::Finding {
            kernel: Some(&kernel.symbol),
            ..flaw.clone().into()
        });
    }
}

fn report_suspects(entry: &'static Entry, work: &Work) {
    let reads_host_memory = reads_host_memory();
    for launch in work.launches() {
        let suspects =
            Judge { allocations: &memory::allocations(), reads_host_memory }.suspects(launch, now());
        for suspect in suspects {
            let is_sure = match suspect.confidence {
                Confidence::Sure => true,
                Confidence::UnlessMapped(address) => !address::is_mapped(address),
                Confidence::Hint => false,
            };
            if is_sure {
                let finding = || report::Finding { kernel: work.symbol(), ..suspect.finding.clone() };
                report::suspect(entry, Urgency::Now, report::hash(&suspect.finding.error.cause), &finding);
            }
        }
    }
}

/// # Safety
/// `stream` is alive.
unsafe fn wait(entry: &'static Entry, work: &Work, stream: CUstream) {
    let (began, mut mode) = (now(), CU_STREAM_CAPTURE_MODE_RELAXED);
    // SAFETY: the caller's contract; the mode is a live local. In any other mode, a wait would
    // break a capture that another thread or stream has begun.
    let code = unsafe {
        let _ = cuThreadExchangeStreamCaptureMode(&mut mode);
        let code = cuStreamSynchronize_v1(stream);
        let _ = cuThreadExchangeStreamCaptureMode(&mut mode);
        code
    };
    if code == CUDA_SUCCESS {
        history::finished(Some(stream), std::ptr::null_mut(), began);
    } else if is_fault(code) {
        // Another thread's kernel may have been running too.
        report(entry, code, Some(work).filter(|_| history::unfinished().len() <= 1));
    }
}
