//! What the program's own allocations add to a free, a copy or an allocation that the driver refused.

use std::collections::HashMap;

use super::allocations::{Allocations, Status};
use super::record::{Origin, Time, Words};
use super::report::Report;
use super::suspects::freed;
use crate::helpers::driver::query::address::{Unusable, Verdict};
use crate::helpers::driver::query::suspicion::{History, Suspicion};
use crate::helpers::error::{Api, Error, counted};
use crate::raw::CUDA_ERROR_INVALID_VALUE;

const MOST_HOLDERS: usize = 3;

/// Rewrites the report on a call that gives back memory of one of the `accepted` origins.
pub fn bad_free(
    report: &mut Report,
    allocations: &Allocations,
    address: u64,
    verdict: Verdict,
    accepted: &[Origin],
) {
    if use_after_free(report, allocations, "the pointer", address, verdict) {
        let fix = "free each allocation once; look for a second owner, such as a copy of an object";
        report.words = Words::new(&report.words.cause, fix);
        return;
    }
    let error =
        |what: &str, fix: &str| Error::new(CUDA_ERROR_INVALID_VALUE, format!("{address:#x} is {what}"), fix);
    let error = match (allocations.status(address, Time::MAX), verdict) {
        (_, Verdict::Unusable(Unusable::Host)) => {
            let fix = "free host memory with the allocator that gave it, such as free or delete";
            error(Unusable::Host.description(), fix)
        }
        (_, Verdict::Unusable(unusable)) => {
            let fix = "free only an address that an allocation returned, and keep all 64 bits of it";
            error(unusable.description(), fix)
        }
        (Status::Live(live), _) if !accepted.contains(&live.origin) => {
            let (what, driver_fix, runtime_fix) = release_of(live.origin);
            error(what, driver_fix).with_fix(Api::Runtime, runtime_fix)
        }
        (Status::Live(live), _) if live.range.start != address => {
            let (start, offset) = (live.range.start, counted((address - live.range.start) as usize, "byte"));
            let what =
                format!("{offset} into an allocation of {} at {start:#x}", counted(live.size(), "byte"));
            error(&what, "free the address that the allocation returned, not one inside it")
        }
        _ => return,
    };
    report.words = error.into();
}

/// What such memory is, and how a driver program and a runtime program give it back.
fn release_of(origin: Origin) -> (&'static str, &'static str, &'static str) {
    const NEVER: &str = "do not free it: it lives as long as its module";
    const UNMAP: &str = "give it back with cuMemUnmap";
    match origin {
        Origin::Device | Origin::Pool | Origin::Graph => {
            ("device memory", "free it with cuMemFree", "free it with cudaFree")
        }
        Origin::Pinned => ("pinned host memory", "free it with cuMemFreeHost", "free it with cudaFreeHost"),
        Origin::Registered => (
            "host memory that the program registered",
            "call cuMemHostUnregister, then free it with the allocator that gave it",
            "call cudaHostUnregister, then free it with the allocator that gave it",
        ),
        Origin::Imported => (
            "another process's memory",
            "close it with cuIpcCloseMemHandle",
            "close it with cudaIpcCloseMemHandle",
        ),
        Origin::Mapped => ("mapped virtual memory", UNMAP, UNMAP),
        Origin::Global => ("a __device__ variable", NEVER, NEVER),
    }
}

/// Rewrites the report if `subject`, such as `the source`, is freed memory, and says whether it is.
pub fn use_after_free(
    report: &mut Report,
    allocations: &Allocations,
    subject: &str,
    address: u64,
    verdict: Verdict,
) -> bool {
    let Status::Freed(old, release) = allocations.status(address, Time::MAX) else { return false };
    // The system may have given a freed range to the host since.
    let suspicion = Suspicion::of(verdict, History::Freed(freed(address, old, release)));
    let Some(suspicion) = suspicion.filter(|_| verdict != Verdict::Unusable(Unusable::Host)) else {
        return false;
    };
    (report.words, report.freed_at) = (suspicion.error(subject, address).into(), release.site.clone());
    true
}

/// Rewrites the report on a call that found no room: the request, what is free, and what this process holds.
pub fn no_memory(
    report: &mut Report,
    allocations: &Allocations,
    asked: Option<u64>,
    free_of_total: Option<(u64, u64)>,
) {
    let request = asked.map(|size| format!("{} were asked for", counted(size as usize, "byte")));
    let room = free_of_total
        .map(|(free, total)| format!("the device has {} MiB free of {} MiB", free >> 20, total >> 20));
    let facts: Vec<_> = request.into_iter().chain(room).collect();
    if !facts.is_empty() {
        report.words.cause = facts.join("; ");
    }

    let mut by_site = HashMap::new();
    let is_on_device =
        |origin| matches!(origin, Origin::Device | Origin::Pool | Origin::Mapped | Origin::Graph);
    for allocation in allocations.live().filter(|live| is_on_device(live.origin)) {
        let holder =
            by_site.entry(std::sync::Arc::as_ptr(&allocation.site)).or_insert((0, 0, &allocation.site));
        (holder.0, holder.1) = (holder.0 + allocation.size() as u64, holder.1 + 1);
    }
    let mut holders: Vec<_> = by_site.into_values().collect();
    holders.sort_by_key(|(bytes, ..)| std::cmp::Reverse(*bytes));
    let (bytes, count) = holders.iter().fold((0, 0), |all, holder| (all.0 + holder.0, all.1 + holder.1));
    let share =
        |bytes: u64, count| format!("{} MiB in {}", bytes.div_ceil(1 << 20), counted(count, "allocation"));
    report.words.cause += &format!("\nthis process holds {}", share(bytes, count));
    let is_preallocated =
        holders.first().is_some_and(|(_, count, site)| *count == 1 && site.is_through("xla"));
    holders.retain(|holder| holder.0 >= bytes / 100);
    for (bytes, count, site) in holders.into_iter().take(MOST_HOLDERS) {
        report.add_line(&format!("  {}", share(bytes, count)), " from ", site);
    }

    let Some((_, total)) = free_of_total else { return };
    let fix = if asked > Some(total) {
        "no GPU of this size can give that: check how the size is computed, since a negative int becomes a huge size_t"
    } else if bytes > total / 2 && report.at.is_through("libc10_cuda") {
        "drop what those lines keep alive, or use smaller batches\n\
         a tensor that is kept also keeps its autograd graph: evaluate under torch.no_grad(), and store loss.item()"
    } else if bytes > total / 2 && is_preallocated {
        "JAX took that at its start: set XLA_PYTHON_CLIENT_PREALLOCATE=false, or lower XLA_PYTHON_CLIENT_MEM_FRACTION"
    } else if bytes > total / 2 {
        "free what those lines allocate once it is no longer needed, or work on less at a time"
    } else {
        return;
    };
    report.words = Words::new(&report.words.cause, fix);
}
