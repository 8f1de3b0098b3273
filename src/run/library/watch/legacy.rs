//! `cuLaunchGrid`, and the calls that set its arguments.

use std::ptr::null_mut;

use super::launches::{self, Request};
use super::{Config, Setter, faults, kernels};
use crate::helpers::driver::registry::LegacyState;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then};
use crate::run::library::report;

fn with_state<T>(function: CUfunction, visit: impl FnOnce(&mut LegacyState) -> T) -> Option<T> {
    kernels::known()
        .handles
        .get_mut(&function.addr())
        .map(|handle| visit(handle.legacy.get_or_insert_default()))
}

/// Forwards a call that changes a function's state, and notes the change if the driver accepts it.
pub fn set(call: Call<impl Driver>, function: CUfunction, change: impl FnOnce(&mut LegacyState)) -> CUresult {
    call.plain().then(|| _ = with_state(function, change))
}

/// # Safety
/// If the call succeeds, `value` has `size` bytes.
pub unsafe fn set_argument(
    call: Call<impl Driver>,
    function: CUfunction,
    offset: i32,
    (value, size): (*const u8, u32),
    setter: Setter,
) -> CUresult {
    set(call, function, |state| {
        if let Some(offset) = usize::try_from(offset).ok().filter(|_| !value.is_null()) {
            // SAFETY: the caller's contract.
            let value = unsafe { std::slice::from_raw_parts(value, size as usize) };
            state.staged.get_or_insert_default().write(offset, value, setter);
        }
    })
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn launch(
    call: Call<impl Driver>,
    function: CUfunction,
    [width, height]: [i32; 2],
    stream: CUstream,
) -> CUresult {
    let LegacyState { staged, block, shared_bytes } =
        with_state(function, |state| state.clone()).unwrap_or_default();
    let config = Config {
        stream,
        ..Config::new([width as u32, height as u32, 1], block.unwrap_or([1; 3]), shared_bytes)
    };
    let (kernel, staged) = (kernels::describe(function), staged.unwrap_or_default());

    // From here on it is a launch with a parameter buffer.
    let (mut buffer, mut size) = (staged.bytes().to_vec(), staged.size);
    buffer.resize(size, 0);
    let (pointer, size) = (buffer.as_mut_ptr().cast(), (&raw mut size).cast());
    let mut extra =
        [CU_LAUNCH_PARAM_BUFFER_POINTER, pointer, CU_LAUNCH_PARAM_BUFFER_SIZE, size, CU_LAUNCH_PARAM_END];
    let request = Request { function, array: null_mut(), extra: extra.as_mut_ptr() };
    // SAFETY: the buffer has the size given, and the caller's contract covers the rest.
    unsafe {
        request.submit(call, kernel, || Some(config)).then(|| {
            let flaw = kernel.layout.as_ref().and_then(|_| staged.check(kernel.signature()).err());
            // A buffer that is only short is reported with the launch.
            let flaw = flaw.filter(|flaw| Err(flaw) != kernel.signature().check_size(staged.size).as_ref());
            faults::doubt(call.entry, kernel, report::hash(function), flaw);
            launches::accepted(call.entry, request, kernel, &config);
        })
    }
}
