//! Data files. `verbose` is ignored: a failure is always described.

#![allow(unused_variables)]

use std::ffi::{c_char, c_int, c_uchar, c_uint};

use super::shrBOOL;
use crate::cutil::exports::common::data::{read_characters, read_numbers, write_characters, write_numbers};

/// Reads a text file of floats. If `*data` is NULL, it gets a new array and `*len` its length.
/// Otherwise that buffer is filled, and `*len` must be the number of values in the file.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFilef(
    filename: *const c_char,
    data: *mut *mut f32,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_numbers("shrReadFilef", filename, data, len).into()
}

/// As `shrReadFilef`, for doubles.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFiled(
    filename: *const c_char,
    data: *mut *mut f64,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_numbers("shrReadFiled", filename, data, len).into()
}

/// As `shrReadFilef`, for ints.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFilei(
    filename: *const c_char,
    data: *mut *mut c_int,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_numbers("shrReadFilei", filename, data, len).into()
}

/// As `shrReadFilef`, for unsigned ints.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFileui(
    filename: *const c_char,
    data: *mut *mut c_uint,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_numbers("shrReadFileui", filename, data, len).into()
}

/// As `shrReadFilef`, for single characters.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFileb(
    filename: *const c_char,
    data: *mut *mut c_char,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_characters("shrReadFileb", filename, data.cast(), len).into()
}

/// As `shrReadFilef`, for single characters.
///
/// # Safety
/// `filename` is a string. `*data` is NULL, or has room for `*len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrReadFileub(
    filename: *const c_char,
    data: *mut *mut c_uchar,
    len: *mut c_uint,
    verbose: bool,
) -> shrBOOL {
    read_characters("shrReadFileub", filename, data, len).into()
}

/// Writes `# epsilon` on one line and the floats on the next, each with 6 significant digits.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFilef(
    filename: *const c_char,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
    verbose: bool,
) -> shrBOOL {
    write_numbers("shrWriteFilef", filename, data, len, epsilon).into()
}

/// As `shrWriteFilef`, for doubles.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFiled(
    filename: *const c_char,
    data: *const f64,
    len: c_uint,
    epsilon: f64,
    verbose: bool,
) -> shrBOOL {
    write_numbers("shrWriteFiled", filename, data, len, epsilon).into()
}

/// As `shrWriteFilef`, for ints.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFilei(
    filename: *const c_char,
    data: *const c_int,
    len: c_uint,
    verbose: bool,
) -> shrBOOL {
    write_numbers("shrWriteFilei", filename, data, len, 0).into()
}

/// As `shrWriteFilef`, for unsigned ints.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFileui(
    filename: *const c_char,
    data: *const c_uint,
    len: c_uint,
    verbose: bool,
) -> shrBOOL {
    write_numbers("shrWriteFileui", filename, data, len, 0).into()
}

/// As `shrWriteFilef`, for single characters.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFileb(
    filename: *const c_char,
    data: *const c_char,
    len: c_uint,
    verbose: bool,
) -> shrBOOL {
    write_characters("shrWriteFileb", filename, data.cast(), len).into()
}

/// As `shrWriteFilef`, for single characters.
///
/// # Safety
/// `filename` is a string, and `data` has `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrWriteFileub(
    filename: *const c_char,
    data: *const c_uchar,
    len: c_uint,
    verbose: bool,
) -> shrBOOL {
    write_characters("shrWriteFileub", filename, data, len).into()
}
