//! The caller's pointers, and the `malloc` blocks that the caller gets.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::{io, slice};

pub(crate) use crate::boundary::{null, path};

use crate::boundary;
use crate::cutil::{invalid, out_of_memory};
use crate::helpers::error::Result;

/// A pointer that must not be NULL.
pub fn required<T>(pointer: *mut T, name: &str) -> Result<NonNull<T>> {
    NonNull::new(pointer).ok_or_else(|| null(name))
}

/// A string's bytes.
pub unsafe fn string<'a>(pointer: *const c_char, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the caller's contract.
    unsafe { boundary::text(pointer, name) }.map(CStr::to_bytes)
}

/// An array to read. An empty one may be NULL, as that of an empty `std::vector` is.
pub unsafe fn array<'a, T>(pointer: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    check_array(pointer, len, name)?;
    // SAFETY: checked as far as can be; the rest is the caller's contract.
    unsafe { boundary::array(pointer, len, name) }
}

/// An array to fill.
pub unsafe fn buffer<'a, T>(pointer: *mut T, len: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    check_array(required(pointer, name)?.as_ptr(), len, name)?;
    // SAFETY: checked as far as can be; the rest is the caller's contract.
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
    const PAGES: usize = 1024;
    if end - start <= TRUSTED {
        return true;
    }
    // SAFETY: this call has no precondition.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut residency = [0; PAGES];
    (start - start % page..end).step_by(PAGES * page).all(|at| {
        // SAFETY: the range is only looked up, and `residency` has a byte for each of its pages.
        let status = unsafe { libc::mincore(at as _, (end - at).min(PAGES * page), residency.as_mut_ptr()) };
        status == 0 || io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
    })
}

/// Puts `values` in the caller's buffer, or if that is NULL in a new zeroed block of `capacity`
/// elements or more. Gives the one that it used.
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
    // SAFETY: the block is new and that long, or the caller answers for it.
    for (slot, value) in unsafe { buffer(block, values.len(), "*data") }?.iter_mut().zip(values) {
        slot.write(value);
    }
    Ok(block)
}

/// A new string, for the caller to free.
pub fn new_string(text: &[u8]) -> Result<*mut c_char> {
    // SAFETY: there is no caller's buffer.
    unsafe { store(std::ptr::null_mut(), text.iter().map(|&byte| byte as c_char), text.len() + 1) }
}
