//! Copies and memsets.

use super::{Direction, explain, history, memory};
use crate::helpers::watching::misuse;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, failed};
use crate::run::library::process::state::now;
use crate::run::library::report::{self, Finding};

#[inline]
pub fn copy(call: Call<impl Driver>, direction: Direction, to: u64, from: u64, size: usize) -> CUresult {
    let sides = [("destination", to), ("source", from)];
    let code = call.forward(&|crash| crash.in_copy(&sides, size).into());
    if code != CUDA_SUCCESS {
        failed(call.entry, code, Some(report::hash((to, from, size))), &|code| {
            let general = || explain::copy(code, call.entry.symbol, direction, [to, from], size).into();
            Some(freed_side(code, &sides).unwrap_or_else(general))
        });
    }
    code
}

/// `cuMemcpyDtoH`, which many programs use as their only wait.
pub fn copy_and_wait(call: Call<impl Driver>, to: u64, from: u64, size: usize) -> CUresult {
    let began = now();
    let code = copy(call, Direction::ToHost, to, from, size);
    if code == CUDA_SUCCESS && size > 0 {
        history::finished(Some(call.entry.stream(std::ptr::null_mut())), std::ptr::null_mut(), began);
    }
    code
}

/// # Safety
/// `copy` is the call's argument.
pub unsafe fn copy_rows(call: Call<impl Driver>, copy: *const CUDA_MEMCPY2D_st) -> CUresult {
    call.explained(|code| {
        // SAFETY: the caller's contract.
        let copy = unsafe { copy.as_ref() }.filter(|_| code == CUDA_ERROR_INVALID_VALUE)?;
        let sides = [
            ("destination", copy.dstMemoryType, copy.dstDevice, copy.dstPitch, [copy.dstXInBytes, copy.dstY]),
            ("source", copy.srcMemoryType, copy.srcDevice, copy.srcPitch, [copy.srcXInBytes, copy.srcY]),
        ];
        sides.into_iter().filter(|side| side.1 != CU_MEMORYTYPE_ARRAY).find_map(
            |(side, kind, start, pitch, corner)| {
                let start = Some(start).filter(|_| kind != CU_MEMORYTYPE_HOST);
                let rows =
                    misuse::Rows { start, pitch, corner, width: copy.WidthInBytes, height: copy.Height };
                misuse::bad_rows(&memory::allocations(), side, &rows)
            },
        )
    })
}

fn freed_side(code: CUresult, sides: &[(&str, u64)]) -> Option<Finding> {
    let mut sides = sides.iter().filter(|_| code == CUDA_ERROR_INVALID_VALUE);
    sides.find_map(|&(side, address)| misuse::use_after_free(&memory::allocations(), side, address))
}
