//! Links. Their inputs are kept, so that a failed one can be made again with a log.

use std::ffi::{c_char, c_void};

use super::inputs::{c_path, c_string, distinct, is_stream};
use crate::helpers::driver::explain::{self, LinkInput};
use crate::helpers::error::Result;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, on_success};
use crate::run::library::shelter::sheltered;
use crate::run::library::site;

/// # Safety
/// The arguments are the call's.
pub unsafe fn create(call: Call<impl Driver>, state: *mut CUlinkState) -> CUresult {
    // SAFETY: the driver has written the state.
    on_success(call.plain(), || sheltered(|| explain::begin_link(unsafe { *state })))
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
    // SAFETY: the driver takes it as a string.
    let Some(path) = (unsafe { c_path(path) }) else { return call.plain() };
    add(call, state, || {
        if is_stream(path) {
            explain::forget_link(state);
            return Ok(());
        }
        explain::record_link_input(state, kind, LinkInput::File(path))
    })
}

fn add(call: Call<impl Driver>, state: CUlinkState, record: impl Fn() -> Result<()>) -> CUresult {
    let explain =
        |code| record().err().unwrap_or_else(|| explain::link(code, call.entry.symbol, state, true));
    on_success(call.marked(site::here(), 0).explained(distinct, explain), || sheltered(|| record().is_ok()))
}

pub fn complete(call: Call<impl Driver>, state: CUlinkState) -> CUresult {
    let code = call
        .marked(site::here(), 0)
        .explained(distinct, |code| explain::link(code, call.entry.symbol, state, false));
    on_success(code, || sheltered(|| explain::forget_link(state)))
}

pub fn destroy(call: Call<impl Driver>, state: CUlinkState) -> CUresult {
    sheltered(|| explain::forget_link(state));
    call.plain()
}
