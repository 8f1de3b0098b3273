//! The caller's pointers, and the `malloc` blocks that the caller gets.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice;

pub(crate) use crate::boundary::{null, path};

use crate::boundary;
use crate::cutil::errors::{invalid, out_of_memory};
use crate::cutil::system;
use crate::helpers::error::Result;

/// A pointer that must not be NULL.
pub fn required<T>(pointer: *mut T, name: &str) -> Result<NonNull<T>> {
    NonNull::new(pointer).ok_or_else(|| null(name))
}

/// A string's bytes.
///
/// # Safety
/// `pointer` is NULL, or NUL-terminated and unchanged for `'a`.
pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a [u8]> {
    // SAFETY: `pointer` is NULL, or NUL-terminated and unchanged for `'a`.
    unsafe { boundary::text(pointer, name) }.map(CStr::to_bytes)
}

/// An array to read. An empty one may be NULL, as that of an empty `std::vector` is.
///
/// # Safety
/// `pointer` is NULL, or has `len` elements that stay unchanged for `'a`.
pub unsafe fn array<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    check_array(pointer, len, name)?;
    // SAFETY: `pointer` is NULL, or has `len` elements that stay unchanged for `'a`.
    unsafe { boundary::array(pointer, len, name) }
}

/// An array to fill.
///
/// # Safety
/// `pointer` is NULL, or has room for `len` elements that nothing else uses for `'a`.
pub unsafe fn buffer<'a, T>(pointer: *mut T, len: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    check_array(required(pointer, name)?.as_ptr(), len, name)?;
    // SAFETY: it passed the checks, so it has room for `len` elements that nothing else uses for `'a`.
    Ok(unsafe { slice::from_raw_parts_mut(pointer.cast(), len) })
}

fn check_array<T>(pointer: *const T, len: usize, name: &str) -> Result<()> {
    if pointer.is_null() && len > 0 {
        return Err(null(name));
    }
    if !pointer.is_aligned() {
        return Err(invalid(format!("`{name}` is not aligned for its type"), "pass an array of that type"));
    }
    let end = len.checked_mul(size_of::<T>()).and_then(|size| pointer.addr().checked_add(size));
    if !end.is_some_and(|end| is_mapped(pointer.addr(), end)) {
        return Err(invalid(
            format!("`{name}` does not have {len} elements: they would lie outside the program's memory"),
            "pass the number of elements, and a host pointer",
        ));
    }
    Ok(())
}

/// Catches a wild length, such as a negative one made unsigned. Short ranges are taken on trust,
/// as asking the kernel would cost more than the work on them.
fn is_mapped(start: usize, end: usize) -> bool {
    const TRUSTED: usize = 1 << 20;
    end - start <= TRUSTED || system::is_mapped(start, end)
}

/// Puts `values` in the caller's buffer, or if that is NULL in a new zeroed block of `capacity`
/// elements or more. Gives the one that it used.
///
/// # Safety
/// `own` is NULL, or has room for all of `values`.
pub unsafe fn store<T>(
    own: *mut T,
    values: impl ExactSizeIterator<Item = T>,
    capacity: usize,
) -> Result<*mut T> {
    let block = if own.is_null() {
        // SAFETY: this call has no precondition.
        let block = unsafe { libc::calloc(capacity.max(values.len()).max(1), size_of::<T>()) };
        NonNull::new(block).ok_or_else(out_of_memory)?.as_ptr().cast()
    } else {
        own
    };
    // SAFETY: the block is new and that long, or it is `own`, which has room for `values`.
    for (slot, value) in unsafe { buffer(block, values.len(), "*data") }?.iter_mut().zip(values) {
        slot.write(value);
    }
    Ok(block)
}

/// A new string, for the caller to free.
pub fn new_string(text: impl ExactSizeIterator<Item = u8>) -> Result<*mut c_char> {
    let size = text.len() + 1;
    // SAFETY: there is no caller's buffer.
    unsafe { store(std::ptr::null_mut(), text, size) }.map(<*mut u8>::cast)
}
