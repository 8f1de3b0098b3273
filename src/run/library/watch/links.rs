//! Links. Their inputs are kept, so that a failed one can be made again with a log.

use std::ffi::{c_char, c_void};

use super::explain::{self, LinkInput};
use super::{c_path, c_string};
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then, failed};
use crate::run::library::process::sheltered;

/// # Safety
/// The arguments are the call's.
pub unsafe fn create(call: Call<impl Driver>, state: *mut CUlinkState) -> CUresult {
    // SAFETY: the driver has written the state.
    call.plain().then(|| explain::begin_link(unsafe { *state }))
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn add_data(
    call: Call<impl Driver>,
    (state, kind): (CUlinkState, CUjitInputType),
    (data, size): (*mut c_void, usize),
    name: *const c_char,
) -> CUresult {
    if data.is_null() || size > isize::MAX as usize {
        return call.plain();
    }
    // SAFETY: the driver has been promised that many bytes. Of text it reads only up to a NUL.
    add(call, state, || unsafe {
        let size = if kind == CU_JIT_INPUT_PTX { libc::strnlen(data.cast(), size) } else { size };
        let name = c_string(name).unwrap_or_default().to_string_lossy();
        explain::record_link_input(
            state,
            kind,
            LinkInput::Data(&name, std::slice::from_raw_parts(data.cast(), size)),
        )
    })
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn add_file(
    call: Call<impl Driver>,
    (state, kind): (CUlinkState, CUjitInputType),
    path: *const c_char,
) -> CUresult {
    // SAFETY: the caller's contract.
    let Some(path) = (unsafe { c_path(path) }) else { return call.plain() };
    add(call, state, || explain::record_link_input(state, kind, LinkInput::File(path)))
}

fn add(
    call: Call<impl Driver>,
    state: CUlinkState,
    record: impl FnOnce() -> crate::helpers::error::Result<()>,
) -> CUresult {
    let code = call.forward(&|crash| crash.in_any_call().into());
    let unreadable = sheltered(record).and_then(Result::err);
    if code != CUDA_SUCCESS {
        let explained = || explain::link(code, call.entry.symbol, state, true);
        failed(call.entry, code, None, &|_| Some(unreadable.clone().unwrap_or_else(explained).into()));
    }
    code
}

pub fn complete(call: Call<impl Driver>, state: CUlinkState) -> CUresult {
    let code = call.explained(|code| Some(explain::link(code, call.entry.symbol, state, false).into()));
    code.then(|| explain::forget_link(state))
}

pub fn destroy(call: Call<impl Driver>, state: CUlinkState) -> CUresult {
    explain::forget_link(state);
    call.plain()
}
