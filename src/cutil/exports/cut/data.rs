//! Data files. `verbose` is ignored: a failure is always described.
//! `build/twins.rs` makes the `shr` functions from this file too.

#![allow(unused_variables)]

use std::ffi::{c_char, c_int, c_uchar, c_uint};

use super::CUTBoolean;
use crate::cutil::exports::common::data::{read, write};

/// Reads a text file of floats. If `*data` is NULL, it gets a new array and `*len` its length.
/// Otherwise that buffer is filled, and `*len` must be the number of values in the file.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFilef(
    filename: *const c_char,
    data: *mut *mut f32,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read("cutReadFilef", filename, data, len).into()
}

/// As `cutReadFilef`, for doubles.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFiled(
    filename: *const c_char,
    data: *mut *mut f64,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read("cutReadFiled", filename, data, len).into()
}

/// As `cutReadFilef`, for ints.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFilei(
    filename: *const c_char,
    data: *mut *mut c_int,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read("cutReadFilei", filename, data, len).into()
}

/// As `cutReadFilef`, for unsigned ints.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFileui(
    filename: *const c_char,
    data: *mut *mut c_uint,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read("cutReadFileui", filename, data, len).into()
}

/// As `cutReadFilef`, for single characters.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFileb(
    filename: *const c_char,
    data: *mut *mut c_char,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read::<u8>("cutReadFileb", filename, data.cast(), len).into()
}

/// As `cutReadFilef`, for single characters.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutReadFileub(
    filename: *const c_char,
    data: *mut *mut c_uchar,
    len: *mut c_uint,
    verbose: bool,
) -> CUTBoolean {
    read("cutReadFileub", filename, data, len).into()
}

/// Writes `# epsilon` on one line and the floats on the next, each with 6 significant digits.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFilef(
    filename: *const c_char,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
    verbose: bool,
) -> CUTBoolean {
    write("cutWriteFilef", filename, data, len, epsilon).into()
}

/// As `cutWriteFilef`, for doubles.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFiled(
    filename: *const c_char,
    data: *const f64,
    len: c_uint,
    epsilon: f64,
    verbose: bool,
) -> CUTBoolean {
    write("cutWriteFiled", filename, data, len, epsilon).into()
}

/// As `cutWriteFilef`, for ints.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFilei(
    filename: *const c_char,
    data: *const c_int,
    len: c_uint,
    verbose: bool,
) -> CUTBoolean {
    write("cutWriteFilei", filename, data, len, 0).into()
}

/// As `cutWriteFilef`, for unsigned ints.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFileui(
    filename: *const c_char,
    data: *const c_uint,
    len: c_uint,
    verbose: bool,
) -> CUTBoolean {
    write("cutWriteFileui", filename, data, len, 0).into()
}

/// As `cutWriteFilef`, for single characters.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFileb(
    filename: *const c_char,
    data: *const c_char,
    len: c_uint,
    verbose: bool,
) -> CUTBoolean {
    write::<u8>("cutWriteFileb", filename, data.cast(), len, 0).into()
}

/// As `cutWriteFilef`, for single characters.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutWriteFileub(
    filename: *const c_char,
    data: *const c_uchar,
    len: c_uint,
    verbose: bool,
) -> CUTBoolean {
    write("cutWriteFileub", filename, data, len, 0).into()
}
