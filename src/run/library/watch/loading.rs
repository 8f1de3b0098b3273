//! Loads, unloads and look-ups.

use std::ffi::{c_char, c_uint, c_void};

use super::images::{self, Whereabouts};
use super::kernels::{self, Module, known};
use super::{Origin, Owner, c_path, c_string, explain, memory};
use crate::helpers::driver::diagnosis;
use crate::helpers::driver::loading::from_pointer;
use crate::helpers::driver::process::stream::current_context;
use crate::helpers::watching::code;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then, failed};
use crate::run::library::process::sheltered;
use crate::run::library::process::state::now;
use crate::run::library::report;
use crate::run::protocol::Urgency;

/// The context that a module, or a handle from it, ends with. A library has none.
fn context_of(owner: Owner) -> usize {
    if owner.is_library { 0 } else { current_context().addr().max(1) }
}

fn loaded(owner: Owner, image: Whereabouts) {
    let module = Module { image, context: context_of(owner), ..Module::default() };
    known().add(owner, module);
}

/// `owner` reads the call's output.
///
/// # Safety
/// `path` is the call's argument.
pub unsafe fn load_file(call: Call<impl Driver>, path: *const c_char, owner: impl Fn() -> Owner) -> CUresult {
    // SAFETY: the caller's contract.
    let Some(path) = (unsafe { c_path(path) }) else { return call.plain() };
    // The driver never returns from this one, so there would be no failure to report.
    if let Some(error) = sheltered(|| code::truncated_fatbin(path)).flatten() {
        report::suspect(call.entry, Urgency::Now, report::hash(path), &|| error.clone().into());
    }
    let code = call.explained(|code| Some(explain::load_file(code, call.entry.symbol, path).into()));
    code.then(|| loaded(owner(), Whereabouts::file(path)))
}

/// `owner` reads the call's output.
///
/// # Safety
/// `image` is the call's argument.
pub unsafe fn load(call: Call<impl Driver>, image: *const c_void, owner: impl Fn() -> Owner) -> CUresult {
    let symbol = call.entry.symbol;
    let code = call.forward(&|crash| crash.in_load(image.addr() as u64).into());
    if code != CUDA_SUCCESS {
        // SAFETY: the driver has read the image.
        failed(call.entry, code, None, &|code| unsafe {
            let start = (!image.is_null()).then(|| images::unwrapped(image.cast()))?;
            let Some(label) = images::label(start.addr()) else {
                return Some(explain::load_data(code, symbol, start.cast()).into());
            };
            let mut inspect = || {
                from_pointer::measure(start)
                    .map_or_else(Some, |bytes| from_pointer::why_refused(code, bytes?, &label))
            };
            Some(code::for_runtime(diagnosis::explain(code, symbol, &mut inspect), None).into())
        });
    }
    // SAFETY: the driver has loaded the image.
    code.then(|| _ = sheltered(|| loaded(owner(), unsafe { Whereabouts::memory(image.cast()) })))
}

/// `cuLibraryGetModule`.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn module_of(call: Call<impl Driver>, module: *mut CUmodule, library: Owner) -> CUresult {
    let code =
        call.explained(|code| kernels::refused_late(code, call.entry.symbol, library, None).map(Into::into));
    code.then(|| {
        // SAFETY: the driver has written the module.
        let module = Owner::module(unsafe { *module });
        let view = Module { library: Some(library), context: context_of(module), ..Module::default() };
        let mut known = known();
        if known.root(module).0 != library {
            known.add(module, view);
        }
    })
}

pub fn unload(call: Call<impl Driver>, owner: Owner) -> CUresult {
    let began = now();
    call.plain().then(|| {
        let module = known().remove(owner, began);
        module
            .into_iter()
            .flat_map(|module| module.globals)
            .for_each(|start| memory::allocations().forget(start));
    })
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn find_kernel(
    call: Call<impl Driver>,
    handle: *mut usize,
    owner: Owner,
    name: *const c_char,
) -> CUresult {
    let code = call.forward(&|crash| crash.in_any_call().into());
    // SAFETY: the driver has read the name, and on success written the handle.
    unsafe {
        let name = c_string(name);
        if code != CUDA_SUCCESS {
            failed(call.entry, code, Some(report::hash((owner.handle::<()>(), name))), &|code| {
                let (symbol, name) = (call.entry.symbol, name?);
                Some(
                    match code {
                        CUDA_ERROR_NOT_FOUND | CUDA_ERROR_INVALID_IMAGE => {
                            kernels::with_image_of(owner, || {
                                explain::kernel_lookup(code, symbol, owner, name)
                            })
                        }
                        _ => kernels::refused_late(code, symbol, owner, Some(name))?,
                    }
                    .into(),
                )
            });
        }
        code.then(|| {
            let context = context_of(owner);
            known().found(*handle, owner, context, name);
        })
    }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn list_kernels(
    call: Call<impl Driver>,
    handles: *mut usize,
    room: c_uint,
    owner: Owner,
) -> CUresult {
    // SAFETY: the owner is loaded, and the driver has written this many handles.
    call.plain().then(|| unsafe {
        let (count, context) = (owner.function_count().map_or(0, |count| count.min(room)), context_of(owner));
        let mut known = known();
        (0..count as usize).for_each(|index| known.found(*handles.add(index), owner, context, None));
    })
}

/// `cuKernelGetFunction`.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn function_of(call: Call<impl Driver>, function: *mut CUfunction, kernel: usize) -> CUresult {
    call.explained(|code| kernels::refused_late_for(code, call.entry.symbol, kernel).map(Into::into)).then(
        || {
            // SAFETY: the driver has written the function.
            let (function, context) = (unsafe { *function }.addr(), current_context().addr().max(1));
            let mut known = known();
            if let Some((library, symbol)) = known.origin(kernel) {
                known.found(function, library, context, symbol.as_deref());
            }
        },
    )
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
    // SAFETY: the driver has read the name, and on success written each output that is not NULL.
    unsafe {
        let code = call.explained(|code| {
            let (symbol, name) = (call.entry.symbol, c_string(name)?);
            Some(
                match code {
                    CUDA_ERROR_NOT_FOUND => {
                        kernels::with_image_of(owner, || explain::global_lookup(code, symbol, owner, name))
                    }
                    _ => kernels::refused_late(code, symbol, owner, None)?,
                }
                .into(),
            )
        });
        code.then(|| {
            if let (Some(&start), Some(&size)) = (start.as_ref(), size.as_ref()) {
                memory::note(Origin::Global, start, size);
                known().root(owner).1.globals.insert(start);
            }
        })
    }
}
