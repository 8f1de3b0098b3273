//! Command-line options. `build/twins.rs` makes the `shr` functions from this file too.

use std::ffi::{c_char, c_int, c_uint};

use super::CUTBoolean;
use crate::cutil::exports::common::options::{is_given, list, number, text};
use crate::cutil::options::Given;

/// Whether the command line has `-name` or `--name`, with or without `=value`.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCheckCmdLineFlag(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
) -> CUTBoolean {
    is_given("cutCheckCmdLineFlag", (argc, argv), name).into()
}

/// Gets the int of the last `-name=value`. If there is none, `*val` keeps its value.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutGetCmdLineArgumenti(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut c_int,
) -> CUTBoolean {
    number("cutGetCmdLineArgumenti", (argc, argv), name, val, Given::number).into()
}

/// As `cutGetCmdLineArgumenti`, for a float.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutGetCmdLineArgumentf(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut f32,
) -> CUTBoolean {
    number("cutGetCmdLineArgumentf", (argc, argv), name, val, Given::number).into()
}

/// Gets a new copy of the value of the last `-name=value`. If there is none, `*val` becomes NULL.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutGetCmdLineArgumentstr(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut *mut c_char,
) -> CUTBoolean {
    text("cutGetCmdLineArgumentstr", (argc, argv), name, val).into()
}

/// Gets the items of the last `-name=a,b,c`, as one new block of `*len` strings, each directly
/// after the NUL of the one before.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` and `len` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutGetCmdLineArgumentListstr(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut *mut c_char,
    len: *mut c_uint,
) -> CUTBoolean {
    list("cutGetCmdLineArgumentListstr", (argc, argv), name, val, len).into()
}
