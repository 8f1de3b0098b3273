//! Loads and unloads.

use std::ffi::{c_char, c_void};

use super::images::{self, Whereabouts};
use super::inputs::{c_path, distinct, is_stream};
use super::kernels;
use crate::helpers::driver::explain::{self, Owner};
use crate::helpers::driver::loading::from_pointer;
use crate::helpers::driver::query::host;
use crate::helpers::driver::query::stream::current_context;
use crate::helpers::driver::{diagnosis, observed};
use crate::helpers::watching::record::Facts;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, on_success};
use crate::run::library::failure::{self, Evidence};
use crate::run::library::shelter::sheltered;
use crate::run::library::site;
use crate::run::library::table::hash_bytes;

fn loaded(owner: Owner, image: Whereabouts) {
    images::loaded(owner, if owner.is_library { 0 } else { current_context().addr() }, image);
}

/// `owner` reads the call's output.
///
/// # Safety
/// `path` is the call's argument.
pub unsafe fn load_file(call: Call<impl Driver>, path: *const c_char, owner: impl Fn() -> Owner) -> CUresult {
    // SAFETY: the driver takes it as a string.
    let Some(path) = (unsafe { c_path(path) }) else {
        return call.explained(|| 0, |code| observed::nothing_to_load(code, "path"));
    };
    let details = hash_bytes(path.as_os_str().as_encoded_bytes());
    // The driver never returns from this one, so there would be no failure to report.
    if let Some(error) = sheltered(|| observed::truncated_fatbin(path)).flatten() {
        failure::doubted(call.entry, details, &|| Evidence {
            facts: Facts::WillHang,
            ..error.clone().into()
        });
    }
    let code = call.marked(site::here(), 0).explained(
        || details,
        |code| {
            observed::text_as_path(code, path)
                .or_else(|| (!is_stream(path)).then(|| explain::load_file(code, call.entry.symbol, path)))
        },
    );
    on_success(code, || sheltered(|| loaded(owner(), Whereabouts::file(path))))
}

/// `owner` reads the call's output.
///
/// # Safety
/// `image` is the call's argument.
pub unsafe fn load(call: Call<impl Driver>, image: *const c_void, owner: impl Fn() -> Owner) -> CUresult {
    let (symbol, image) = (call.entry.symbol, image.cast::<u8>());
    if image.is_null() {
        return call.explained(|| 0, |code| observed::nothing_to_load(code, "image"));
    }
    // SAFETY: its first byte can be read, and `measure` checks each later page of text.
    let runs_off = || unsafe {
        (host::can_read(image.addr())? && image.read().is_ascii())
            .then(|| from_pointer::measure(image))?
            .err()
    };
    if let Some(error) = sheltered(runs_off).flatten() {
        failure::may_crash(call.entry, 0, &error);
    }
    // SAFETY: the driver has read the image.
    let code = call.marked(site::here(), 0).explained(distinct, |code| unsafe {
        let start = images::unwrapped(image);
        let Some(label) = images::label(start.addr()) else {
            return explain::load_data(code, symbol, start.cast());
        };
        let mut inspect = || {
            from_pointer::measure(start)
                .map_or_else(Some, |bytes| from_pointer::why_refused(code, bytes?, &label))
        };
        observed::for_runtime(diagnosis::explain(code, symbol, &mut inspect), None)
    });
    // SAFETY: the driver has loaded the image.
    let note = || loaded(owner(), unsafe { Whereabouts::memory(image) }.unwrap_or_default());
    on_success(code, || sheltered(note))
}

/// `cuLibraryGetModule`.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn module_of(call: Call<impl Driver>, module: *mut CUmodule, library: Owner) -> CUresult {
    let code = call.explained(
        || library.handle::<()>() as u64,
        |code| images::refused_late(code, call.entry.symbol, library, None),
    );
    // SAFETY: the driver has written the module.
    let note = || images::viewed(library, Owner::module(unsafe { *module }), current_context().addr());
    on_success(code, || sheltered(note))
}

/// It is forgotten first, since another thread may be given the handle before the call returns.
pub fn unload(call: Call<impl Driver>, owner: Owner) -> CUresult {
    sheltered(|| images::unloaded(owner));
    kernels::handles_changed();
    call.plain()
}
