//! Checking arguments that come as the driver takes them: an array of pointers, or one buffer.

use std::ffi::c_void;
use std::slice::from_raw_parts;

use super::pointers;
use super::signature::{self, Count};
use crate::helpers::args::Fingerprint;
use crate::helpers::driver::query::host;
use crate::helpers::driver::registry::{self, Extent, KnownSignature, Queries, accepted};
use crate::helpers::error::{Error, Result};
use crate::raw::*;

/// For an array whose length the compiler does not know.
const UNKNOWN_LENGTH: usize = usize::MAX;

/// Whether [`check_length`] would pass at once. It cannot fail, panic or be cancelled.
#[inline]
pub fn length_has_passed(function: CUfunction, entries: usize) -> bool {
    accepted::contains(function, Fingerprint::of_array(entries))
}

/// The same for [`check`].
///
/// # Safety
/// As for [`buffer_in`].
#[inline]
pub unsafe fn has_passed(function: CUfunction, array: *mut *mut c_void, extra: *mut *mut c_void) -> bool {
    // SAFETY: `extra` is NULL, or pairs of key and value up to `CU_LAUNCH_PARAM_END`.
    let fingerprint = match array.is_null().then(|| unsafe { buffer_in(extra) }).flatten() {
        Some(buffer) => Fingerprint::of_buffer(buffer.len()),
        None => Fingerprint::of_array(UNKNOWN_LENGTH),
    };
    accepted::contains(function, fingerprint) && pointers::are_known_off(true)
}

/// Refuses an array with room for fewer entries than the kernel has parameters.
///
/// # Safety
/// `function` is alive.
pub unsafe fn check_length(function: CUfunction, entries: usize) -> Result<()> {
    let fingerprint = Fingerprint::of_array(entries);
    if !accepted::contains(function, fingerprint) {
        let mut test = |kernel: &KnownSignature| match kernel.signature.params.len() > entries {
            true => Err(kernel.signature.wrong_count(entries)),
            false => Ok(()),
        };
        // SAFETY: `function` is alive.
        unsafe { signature::judge(function, Count::AtLeast(0), &mut test) }?;
        accepted::insert(function, fingerprint);
    }
    Ok(())
}

/// Checks what can be told of the two last arguments of `cuLaunchKernel`.
///
/// # Safety
/// As for that call, except that `array` may be too short.
pub unsafe fn check(
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<()> {
    let is_known = accepted::contains(function, Fingerprint::of_array(UNKNOWN_LENGTH));
    // SAFETY: the handles are alive, and `extra` and the entries that `array` has are valid.
    unsafe {
        match buffer_in(extra) {
            Some(buffer) if array.is_null() => check_buffer(function, stream, buffer),
            _ if is_known && !pointers::enabled(true) => Ok(()),
            _ => check_array(function, stream, array, is_known),
        }
    }
}

/// # Safety
/// As for [`check`].
#[inline(never)]
unsafe fn check_array(
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut c_void,
    is_known: bool,
) -> Result<()> {
    // SAFETY: the handles are alive. Another kernel's signature could lead past the end of a correct
    // array, so the array is read only by one that is new or whose name has been confirmed.
    unsafe {
        if !is_known || !has_same_name(function) {
            let kernel = signature::read(function, Count::AtLeast(0))?;
            if first_bad_entry(&kernel, array).is_some() {
                short_array(&*signature::confirmed(function)?, array).map_or(Ok(()), Err)?;
            }
            accepted::insert(function, Fingerprint::of_array(UNKNOWN_LENGTH));
        }
        if array.is_null() || !pointers::enabled(true) {
            return Ok(());
        }
        let mut test = |kernel: &KnownSignature| {
            let entries = (0..kernel.signature.params.len()).map(|at| (at, array.add(at).read()));
            let entries = entries.take_while(|(_, entry)| !entry.is_null());
            let values = entries.filter(|(at, _)| pointers::is_pointer(kernel, *at));
            let values = values.map(|(at, entry)| (at, entry.cast::<CUdeviceptr>().read_unaligned()));
            pointers::check(kernel, function, stream, values)
        };
        signature::judge(function, Count::AtLeast(0), &mut test).map(drop)
    }
}

/// # Safety
/// `function` is alive.
unsafe fn has_same_name(function: CUfunction) -> bool {
    registry::with_function(function, |known| known.identity.clone()).is_some_and(|noted| {
        // SAFETY: `function` is alive.
        let queries = unsafe { Queries::new(function, noted.is_library_kernel) };
        queries.with_symbol(|symbol| *symbol == *noted.symbol) == Ok(true)
    })
}

/// The first entry that is NULL or would crash the driver: where the array must have ended.
///
/// # Safety
/// `array` is NULL, or nothing writes to it meanwhile.
unsafe fn first_bad_entry(kernel: &KnownSignature, array: *mut *mut c_void) -> Option<usize> {
    let is_unreadable = |address: usize| address == 0 || host::can_read(address) == Some(false);
    (0..kernel.signature.params.len()).find(|&at| {
        let place = array.wrapping_add(at);
        let starts_page = at == 0 || place.addr() % 4096 == 0;
        // SAFETY: the place is on a page that can be read.
        (starts_page && is_unreadable(place.addr())) || is_unreadable(unsafe { place.read_volatile() }.addr())
    })
}

/// The error for an array that ends before the kernel's last parameter, if it can be seen to.
///
/// # Safety
/// `array` is NULL, or nothing writes to it meanwhile.
pub unsafe fn short_array(kernel: &KnownSignature, array: *mut *mut c_void) -> Option<Error> {
    // SAFETY: nothing writes to `array` meanwhile.
    let given = unsafe { first_bad_entry(kernel, array) }?;
    let mut error = kernel.signature.wrong_count(given);
    error.cause += &format!(": entry {} of the argument array points at no value", given + 1);
    Some(error)
}

/// # Safety
/// `function` and `stream` are alive.
unsafe fn check_buffer(function: CUfunction, stream: CUstream, buffer: &[u8]) -> Result<()> {
    let fingerprint = Fingerprint::of_buffer(buffer.len());
    let is_known = accepted::contains(function, fingerprint);
    if is_known && !pointers::enabled(true) {
        return Ok(());
    }
    let mut test = |kernel: &KnownSignature| {
        if kernel.extent == Extent::Whole {
            kernel.signature.check_size(buffer.len())?;
        }
        // SAFETY: `function` and the stream are alive.
        unsafe { pointers::check_buffer(kernel, function, stream, buffer) }
    };
    // SAFETY: `function` is alive.
    unsafe { signature::judge(function, Count::All, &mut test) }?;
    if !is_known {
        accepted::insert(function, fingerprint);
    }
    Ok(())
}

/// The parameter buffer that a launch's `extra` list names.
///
/// # Safety
/// `extra` is NULL, or pairs of key and value up to `CU_LAUNCH_PARAM_END`, which live for `'a`.
#[inline]
pub unsafe fn buffer_in<'a>(mut extra: *mut *mut c_void) -> Option<&'a [u8]> {
    let (mut buffer, mut size) = (None, None);
    // SAFETY: `extra` holds pairs of key and value up to `CU_LAUNCH_PARAM_END`, which live for `'a`.
    unsafe {
        while *extra.as_ref()? != CU_LAUNCH_PARAM_END {
            let value = *extra.add(1);
            if *extra == CU_LAUNCH_PARAM_BUFFER_POINTER && !value.is_null() {
                buffer = Some(value.cast_const().cast());
            } else if *extra == CU_LAUNCH_PARAM_BUFFER_SIZE {
                size = value.cast::<usize>().as_ref().copied().filter(|&size| size <= isize::MAX as usize);
            }
            extra = extra.add(2);
        }
        Some(from_raw_parts(buffer?, size?))
    }
}
