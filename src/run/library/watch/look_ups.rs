//! Finding kernels and globals.

use std::ffi::{CString, c_char, c_uint};

use super::inputs::c_string;
use super::{images, kernels, memory};
use crate::helpers::driver::explain::{self, Owner};
use crate::helpers::driver::query::stream::current_context;
use crate::helpers::driver::registry::Queries;
use crate::helpers::watching::record::Origin;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, on_success};
use crate::run::library::recorder;
use crate::run::library::shelter::sheltered;
use crate::run::library::table::{hash, hash_bytes};

/// Runs `note` unless it has run for this answer: some programs look a kernel up before every launch.
fn once(function: CUfunction, question: u64, note: impl FnOnce() -> Option<()>) {
    let (key, answer) = (hash([function as u64, 3]), hash([question, kernels::epoch()]));
    if recorder::recall(key) != Some(answer) {
        sheltered(note);
        recorder::remember(key, answer);
    }
}

/// # Safety
/// `name` is NULL or a string.
unsafe fn question(owner: Owner, name: *const c_char) -> u64 {
    // SAFETY: it is NULL or a string.
    hash([owner.handle::<()>() as u64, hash_bytes(unsafe { c_string(name) }.unwrap_or_default().to_bytes())])
}

/// Makes a call that finds a kernel or a global by its name.
///
/// # Safety
/// `owner` and `name` are the call's arguments.
unsafe fn find(call: Call<impl Driver>, owner: Owner, name: *const c_char, is_kernel: bool) -> CUresult {
    // SAFETY: the driver has read the name and the owner.
    unsafe {
        let look = |code| {
            let (symbol, name) = (call.entry.symbol, c_string(name)?);
            let explain = match code {
                CUDA_ERROR_NOT_FOUND | CUDA_ERROR_INVALID_IMAGE if is_kernel => explain::kernel_lookup,
                CUDA_ERROR_NOT_FOUND => explain::global_lookup,
                _ => return images::refused_late(code, symbol, owner, is_kernel.then_some(name)),
            };
            Some(images::with_image_of(owner, || explain(code, symbol, owner, name)))
        };
        call.explained(|| question(owner, name), look)
    }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn find_kernel(
    call: Call<impl Driver>,
    function: *mut CUfunction,
    owner: Owner,
    name: *const c_char,
) -> CUresult {
    // SAFETY: on success the driver has read the name, and written the function.
    unsafe {
        on_success(find(call, owner, name, true), || {
            once(*function, question(owner, name), || {
                c_string(name).map(|name| kernels::found(*function, owner, name.into()))
            })
        })
    }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn list_kernels(
    call: Call<impl Driver>,
    functions: *mut CUfunction,
    room: c_uint,
    owner: Owner,
) -> CUresult {
    // SAFETY: the owner is loaded, and the driver has written this many functions.
    let note = || unsafe {
        for function in (0..owner.function_count().map_or(0, |count| count.min(room)))
            .map(|at| *functions.add(at as usize))
        {
            if kernels::identity(function).is_none_or(|known| known.owner != Some(owner)) {
                kernels::found(function, owner, CString::default());
            }
        }
    };
    on_success(call.plain(), || sheltered(note))
}

/// `cuKernelGetFunction`.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn function_of(
    call: Call<impl Driver>,
    function: *mut CUfunction,
    kernel: CUfunction,
) -> CUresult {
    let code =
        call.explained(|| kernel as u64, |code| kernels::refused_late(code, call.entry.symbol, kernel));
    // SAFETY: the driver has written the function, which is alive.
    on_success(code, || unsafe {
        once(*function, kernel as u64, || {
            let (known, module) = (kernels::identity(kernel)?, Queries::new(*function, false).owner().ok()?);
            images::viewed(known.owner?, module, current_context().addr());
            kernels::found(*function, module, (*known.symbol).into());
            Some(())
        })
    })
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn find_global(
    call: Call<impl Driver>,
    start: *mut u64,
    size: *mut usize,
    owner: Owner,
    name: *const c_char,
) -> CUresult {
    // SAFETY: on success the driver has written each output that is not NULL.
    unsafe {
        let note = || {
            start.as_ref().zip(size.as_ref()).map(|(at, size)| memory::note(Origin::Global, *at, *size, 0))
        };
        on_success(find(call, owner, name, false), note)
    }
}
