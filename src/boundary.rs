//! The one panic boundary and the one set of pointer checks for every export.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::helpers::error::{Error, Result, printable};
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_UNKNOWN};

/// No address space holds more, so a larger size is a negative number or garbage.
const LARGEST_BUFFER: u64 = 1 << 47;

/// Runs `body`, and turns a panic into an error so that none unwinds into C.
#[inline]
pub(crate) fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(panicked(&*panic)))
}

/// Runs `body` with `pthread_cancel` held off: it would unwind through Rust's frames, which aborts.
/// A request that arrives meanwhile takes effect at the program's next cancellation point.
#[inline]
pub(crate) fn uncancellable<T>(body: impl FnOnce() -> T) -> T {
    const PTHREAD_CANCEL_DISABLE: c_int = 1;
    let previous = set_cancellation(PTHREAD_CANCEL_DISABLE);
    let result = body();
    set_cancellation(previous);
    result
}

#[inline]
#[cfg_attr(not(unix), allow(unused_mut))]
fn set_cancellation(mut state: c_int) -> c_int {
    #[cfg(unix)]
    {
        // The libc crate lacks it.
        unsafe extern "C" {
            fn pthread_setcancelstate(state: c_int, previous: *mut c_int) -> c_int;
        }
        // SAFETY: the output is a live local.
        unsafe { pthread_setcancelstate(state, &mut state) };
    }
    state
}

#[cold]
fn panicked(panic: &(dyn std::any::Any + Send)) -> Error {
    let reason = (panic.downcast_ref::<&str>().copied())
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no reason given");
    Error::new(
        CUDA_ERROR_UNKNOWN,
        format!("cudrv itself failed: {}", printable(reason)),
        "report this as a bug in cudrv, with the input that caused it",
    )
}

/// The error for a NULL passed as the argument `name`.
#[cold]
pub(crate) fn null(name: &str) -> Error {
    Error::new(
        CUDA_ERROR_INVALID_VALUE,
        format!("the argument `{name}` is NULL"),
        format!("pass a valid `{name}`; if another call was to set it, check that call's result"),
    )
}

/// The value that an input points at.
///
/// # Safety
/// `pointer` is NULL, or valid and unchanged for `'a`.
pub(crate) unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: `pointer` is NULL, or valid and unchanged for `'a`.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

/// The value that an in-out argument points at.
///
/// # Safety
/// `pointer` is NULL, or valid and otherwise unused for `'a`.
pub(crate) unsafe fn in_out<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: `pointer` is NULL, or valid and otherwise unused for `'a`.
    unsafe { pointer.as_mut() }.ok_or_else(|| null(name))
}

/// The place for an output, which C may have left uninitialised.
///
/// # Safety
/// `pointer` is NULL, or writable and otherwise unused for `'a`.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    // SAFETY: the place is NULL or ours to write, and `MaybeUninit<T>` has the layout of `T`.
    unsafe { in_out(pointer.cast(), name) }
}

/// A C string.
///
/// # Safety
/// `pointer` is NULL, or NUL-terminated and unchanged for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a CStr> {
    if pointer.is_null() {
        return Err(null(name));
    }
    // SAFETY: it is not NULL, so it ends in a NUL and is unchanged for `'a`.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// A C string as a file name.
///
/// # Safety
/// As for [`text`].
pub(crate) unsafe fn path<'a>(pointer: *const c_char, name: &str) -> Result<std::borrow::Cow<'a, Path>> {
    // SAFETY: `pointer` is NULL, or NUL-terminated and unchanged for `'a`.
    unsafe { text(pointer, name) }.map(|name| path_from_c(name.to_bytes()))
}

/// The path that a C string's bytes name.
#[cfg(unix)]
pub(crate) fn path_from_c(name: &[u8]) -> std::borrow::Cow<'_, Path> {
    Path::new::<std::ffi::OsStr>(std::os::unix::ffi::OsStrExt::from_bytes(name)).into()
}

/// The path that a C string's bytes name: in UTF-8 if they can be, or else in the ANSI code page, as `argv` is.
#[cfg(windows)]
pub(crate) fn path_from_c(name: &[u8]) -> std::borrow::Cow<'_, Path> {
    use std::os::windows::ffi::OsStringExt;
    use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
    if let Ok(name) = str::from_utf8(name) {
        return Path::new(name).into();
    }
    let mut wide = vec![0; name.len()];
    let len = name.len().try_into().unwrap_or(0);
    // SAFETY: both buffers have `len` elements or more.
    let len = unsafe { MultiByteToWideChar(CP_ACP, 0, name.as_ptr(), len, wide.as_mut_ptr(), len) };
    std::path::PathBuf::from(std::ffi::OsString::from_wide(&wide[..len as usize])).into()
}

/// An array of `count` elements. With a count of 0 the pointer is not looked at.
///
/// # Safety
/// `pointer` is NULL, or `count` is impossibly large, or the array is valid and unchanged for `'a`.
pub(crate) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null(name));
    }
    possible::<T>(count, name)?;
    // SAFETY: it is not NULL and of a possible size, so it is valid and unchanged for `'a`.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// `size` bytes.
///
/// # Safety
/// As for [`array`].
pub(crate) unsafe fn bytes<'a>(pointer: *const c_void, size: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: `pointer` is NULL, or `size` is impossible, or that many bytes are unchanged for `'a`.
    unsafe { array(pointer.cast(), size, name) }
}

/// A count of `T` that some memory could hold.
pub(crate) fn possible<T>(count: usize, name: &str) -> Result<usize> {
    if count as u64 > LARGEST_BUFFER / size_of::<T>() as u64 {
        return Err(impossible_size(count, name));
    }
    Ok(count)
}

#[cold]
fn impossible_size(count: usize, name: &str) -> Error {
    Error::new(
        CUDA_ERROR_INVALID_VALUE,
        format!("the size given for `{name}`, {count}, is more than any memory holds"),
        "check the size for a negative or uninitialised value",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_reason() {
        let error = guard::<()>(|| panic!("index {}", 3)).unwrap_err();
        assert_eq!(error.code, CUDA_ERROR_UNKNOWN);
        assert!(error.cause.contains("index 3"));
    }
}
