//! Command-line options.

use std::ffi::{c_char, c_int, c_uint};

use super::shrBOOL;
use crate::cutil::exports::common::options::{is_given, list, number, text};
use crate::cutil::options::Given;

/// Whether the command line has `-name` or `--name`, with or without `=value`.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCheckCmdLineFlag(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
) -> shrBOOL {
    is_given("shrCheckCmdLineFlag", (argc, argv), name).into()
}

/// Gets the int of the last `-name=value`. If there is none, `*val` keeps its value.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrGetCmdLineArgumenti(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut c_int,
) -> shrBOOL {
    number("shrGetCmdLineArgumenti", (argc, argv), name, val, Given::number).into()
}

/// As `shrGetCmdLineArgumenti`, for an unsigned int.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrGetCmdLineArgumentu(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut c_uint,
) -> shrBOOL {
    number("shrGetCmdLineArgumentu", (argc, argv), name, val, Given::unsigned).into()
}

/// As `shrGetCmdLineArgumenti`, for a float.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrGetCmdLineArgumentf(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut f32,
) -> shrBOOL {
    number("shrGetCmdLineArgumentf", (argc, argv), name, val, Given::number).into()
}

/// Gets a new copy of the value of the last `-name=value`. If there is none, `*val` becomes NULL.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrGetCmdLineArgumentstr(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut *mut c_char,
) -> shrBOOL {
    text("shrGetCmdLineArgumentstr", (argc, argv), name, val).into()
}

/// Gets the items of the last `-name=a,b,c`, as one new block of `*len` strings, each directly
/// after the NUL of the one before.
///
/// # Safety
/// `argv` has `argc` strings, or ends in NULL. `name` is a string. `val` and `len` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrGetCmdLineArgumentListstr(
    argc: c_int,
    argv: *mut *const c_char,
    name: *const c_char,
    val: *mut *mut c_char,
    len: *mut c_uint,
) -> shrBOOL {
    list("shrGetCmdLineArgumentListstr", (argc, argv), name, val, len).into()
}
