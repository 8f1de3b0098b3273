//! Copies and memsets.

use super::inputs::distinct;
use super::streams;
use crate::helpers::driver::explain::{self, Direction};
use crate::helpers::driver::observed;
use crate::helpers::driver::query::address;
use crate::helpers::error::Error;
use crate::helpers::watching::record::{Awaited, Event, Facts, Time};
use crate::raw::*;
use crate::run::library::call::{Call, Driver, on_success};
use crate::run::library::entry::Entry;
use crate::run::library::failure::Evidence;
use crate::run::library::table::hash;
use crate::run::library::{recorder, site, thread};

pub fn copy(call: Call<impl Driver>, direction: Direction, to: u64, from: u64, size: usize) -> CUresult {
    // The driver may block or crash on the host's memory, so those copies need their site beforehand.
    let has_host_side = !matches!(direction, Direction::OnDevice | Direction::Fill);
    call.marked(if has_host_side { site::cheaply() } else { 0 }, size as u64).explained(
        || hash([to, from, size as u64]),
        |code| {
            with_sides(
                code,
                Some(explain::copy(code, call.entry.symbol, direction, [to, from], size)),
                [to, from],
            )
        },
    )
}

/// A blocking copy. One to the host is many programs' only wait.
pub fn copy_and_wait(
    call: Call<impl Driver>,
    direction: Direction,
    to: u64,
    from: u64,
    size: usize,
) -> CUresult {
    let began = recorder::now();
    on_success(copy(call, direction, to, from, size), || {
        if size > 0 && direction != Direction::ToDevice {
            waited(call.entry, (direction == Direction::Unified).then_some([to, from]), began);
        }
    })
}

/// # Safety
/// `copy` is the call's argument.
pub unsafe fn copy_rows(
    call: Call<impl Driver>,
    copy: *const CUDA_MEMCPY2D_st,
    is_blocking: bool,
) -> CUresult {
    // SAFETY: the driver reads it too.
    let (began, Some(copy)) = (recorder::now(), unsafe { copy.as_ref() }) else { return call.plain() };
    let code = call.marked(site::cheaply(), 0).explained(distinct, |code| {
        let on_device = |kind, start| {
            if [CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_UNIFIED].contains(&kind) { start } else { 0 }
        };
        let sides =
            [on_device(copy.dstMemoryType, copy.dstDevice), on_device(copy.srcMemoryType, copy.srcDevice)];
        with_sides(code, observed::bad_rows(copy).filter(|_| code == CUDA_ERROR_INVALID_VALUE), sides)
    });
    let is_to_host = copy.dstMemoryType == CU_MEMORYTYPE_HOST && copy.srcMemoryType != CU_MEMORYTYPE_HOST;
    on_success(code, || {
        (is_blocking && is_to_host && copy.WidthInBytes.min(copy.Height) > 0)
            .then(|| waited(call.entry, None, began))
    })
}

fn waited(entry: &Entry, unified: Option<[u64; 2]>, began: Time) {
    let awaited = Awaited::Copy { queue: streams::queue(entry, std::ptr::null_mut()), unified };
    thread::trace(&Event::Finished { awaited, began });
}

fn with_sides(code: CUresult, error: Option<Error>, sides: [u64; 2]) -> Evidence {
    let facts = (code == CUDA_ERROR_INVALID_VALUE)
        .then(|| Facts::Copy(sides.map(|side| (side, address::verdict(side)))));
    Evidence { facts: facts.unwrap_or_default(), ..error.into() }
}
