//! An allocation, a free or a copy that the driver refused, judged by the program's own allocations.

use super::allocations::{Allocations, Origin, Status};
use super::{Finding, Time, suspects};
use crate::helpers::driver::diagnosis::general;
use crate::helpers::driver::memory::address::{self, Unusable};
use crate::helpers::error::{Api, Error, counted};
use crate::raw::*;

/// Why a call that gives back memory of one of the `accepted` origins refused `address`.
pub fn bad_free<S: Clone>(
    allocations: &Allocations<S>,
    address: u64,
    accepted: &[Origin],
    is_known_to_driver: bool,
) -> Option<Finding<S>> {
    let error =
        |what: &str, fix: &str| Error::new(CUDA_ERROR_INVALID_VALUE, format!("{address:#x} {what}"), fix);
    Some(match allocations.status(address, Time::MAX) {
        Status::Freed(old, release) => {
            let mut finding = suspects::freed(address, old, release);
            let fix = "free each allocation once; look for a second owner, such as a copy of an object";
            finding.error = error(&finding.error.cause, fix);
            finding
        }
        Status::Live(live) if !accepted.contains(&live.origin) => {
            let (what, driver_fix, runtime_fix) = release_of(live.origin)?;
            error(&format!("is {what}"), driver_fix).with_fix(Api::Runtime, runtime_fix).into()
        }
        Status::Live(live) if live.range.start != address => {
            let (start, offset) = (live.range.start, counted((address - live.range.start) as usize, "byte"));
            let what =
                format!("is {offset} into an allocation of {} at {start:#x}", counted(live.size(), "byte"));
            error(&what, "free the address that the allocation returned, not one inside it").into()
        }
        Status::Unknown if !is_known_to_driver => {
            let unusable = address::classify(address);
            let fix = match unusable {
                Unusable::Host => "free host memory with the allocator that gave it, such as free or delete",
                _ => "free only an address that an allocation returned, and keep all 64 bits of it",
            };
            error(&format!("is {}", unusable.description()), fix).into()
        }
        _ => return None,
    })
}

/// What such memory is, and how a driver program and a runtime program give it back.
fn release_of(origin: Origin) -> Option<(&'static str, &'static str, &'static str)> {
    const NEVER: &str = "do not free it: it lives as long as its module";
    const UNMAP: &str = "give it back with cuMemUnmap";
    Some(match origin {
        Origin::Device | Origin::Pool => ("device memory", "free it with cuMemFree", "free it with cudaFree"),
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
        Origin::Graph => return None,
    })
}

/// The finding for a call whose `side`, such as `source`, is freed memory.
pub fn use_after_free<S: Clone>(
    allocations: &Allocations<S>,
    side: &str,
    address: u64,
) -> Option<Finding<S>> {
    let Status::Freed(old, release) = allocations.status(address, Time::MAX) else { return None };
    // The system may have given a freed range to the host since.
    if address::classify(address) == Unusable::Host {
        return None;
    }
    let mut finding = suspects::freed(address, old, release);
    finding.error.cause = format!("the {side}, {address:#x}, {}", finding.error.cause);
    Some(finding)
}

/// One side of a 2D copy. All is in bytes but the height and the corner's row.
pub struct Rows {
    /// Its address, unless it is pageable host memory.
    pub start: Option<u64>,
    /// From one row to the next.
    pub pitch: usize,
    /// The column and row at which the copy starts.
    pub corner: [usize; 2],
    /// Of the part that is copied.
    pub width: usize,
    /// Of the part that is copied.
    pub height: usize,
}

/// Why this `side` of a 2D copy was refused, if it was.
pub fn bad_rows<S: Clone>(allocations: &Allocations<S>, side: &str, rows: &Rows) -> Option<Finding<S>> {
    let Rows { start, pitch, corner: [column, row], width, height } = *rows;
    let error = |cause: String| {
        let fix = "give the width and each side's own pitch in bytes, and the height in rows";
        Some(Error::new(CUDA_ERROR_INVALID_VALUE, cause, fix).into())
    };
    let right = column.saturating_add(width);
    if right > pitch && height > 1 {
        return error(format!(
            "each row of the copy ends {right} bytes in, but the {side}'s pitch is {pitch}"
        ));
    }
    let Status::Live(live) = allocations.status(start?, Time::MAX) else {
        return use_after_free(allocations, side, start?);
    };
    let span = row.saturating_add(height.saturating_sub(1)).saturating_mul(pitch).saturating_add(right);
    let room = live.range.end - start?;
    let cause = format!("{height} rows at a pitch of {pitch} span {span} bytes, but the {side} has {room}");
    error(cause).filter(|_| span as u64 > room)
}

/// The error for an allocation of device memory that found no room.
pub fn out_of_memory(code: CUresult, origin: Origin, size: usize) -> Option<Error> {
    let (mut free, mut total) = (0, 0);
    let is_of_device = code == CUDA_ERROR_OUT_OF_MEMORY && matches!(origin, Origin::Device | Origin::Pool);
    // SAFETY: both outputs are live locals.
    is_of_device.then(|| unsafe { cuMemGetInfo_v2(&mut free, &mut total) })?.result().ok()?;
    let cause = format!(
        "{} were asked for; the device has {} MiB free of {} MiB",
        counted(size, "byte"),
        free >> 20,
        total >> 20
    );
    Some(Error { cause, ..general(code) })
}
