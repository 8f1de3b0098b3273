//! The functions of shrUtils.h.

// The parameters keep the names that programs' copies of the header give them.
#![allow(non_snake_case)]

mod images;
mod log;

// The modules `compare`, `data` and `options` of `cut`, under these names.
include!(concat!(env!("OUT_DIR"), "/twins.rs"));

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_void};
use std::ptr;

use super::common::attempt::{attempt, attempt_with_files};
use super::common::compare::{Report, within};
use super::common::options::number;
use super::common::pointers::{array, buffer, path, store};
use super::common::search::file_path;
use crate::cutil::compare::{Tolerance, mismatches};
use crate::cutil::errors::invalid;
use crate::cutil::memory::headroom;
use crate::cutil::options::Given;
use crate::cutil::{file, search, timer};
use crate::helpers::error::{Result, printable_path};

/// Where the comparisons say how many values differ.
const MISMATCHES: Report = Report::Log;

/// Success is 1, the reverse of CUDA's codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum shrBOOL {
    /// Failure, or no.
    shrFALSE = 0,
    /// Success, or yes.
    shrTRUE = 1,
}

impl From<bool> for shrBOOL {
    fn from(value: bool) -> Self {
        if value { Self::shrTRUE } else { Self::shrFALSE }
    }
}

/// The same as `free`. Every array and string that these functions make is from `malloc`.
///
/// # Safety
/// `ptr` is NULL, or from `malloc` and not yet freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrFree(ptr: *mut c_void) {
    libc::free(ptr);
}

/// The path of a file in the working directory, in `data/`, or where the SDK's tree would have it,
/// as a new string; NULL if there is none. `executablePath` is `argv[0]` or NULL.
///
/// # Safety
/// `filename` is a string, and `executablePath` a string or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrFindFilePath(
    filename: *const c_char,
    executablePath: *const c_char,
) -> *mut c_char {
    file_path("shrFindFilePath", filename, executablePath, search::in_sdk_tree)
}

/// The first `size` bytes of a file, as a new array; NULL if it does not have that many.
///
/// # Safety
/// `filename` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrLoadRawFile(filename: *const c_char, size: usize) -> *mut c_uchar {
    let loaded = attempt_with_files("shrLoadRawFile", || {
        let path = path(filename, "filename")?;
        let block = store(ptr::null_mut(), file::read_raw(&path, size)?.into_iter(), 0)?;
        if headroom().is_ok() {
            super::common::log::both(&format!(" Read '{}', {size} bytes\n", printable_path(&path)));
        }
        Ok(block)
    });
    loaded.unwrap_or(ptr::null_mut())
}

/// The seconds since the previous call with this counter, or 0 on the first; -9999 if the counter
/// is not 0, 1 or 2.
#[unsafe(no_mangle)]
pub extern "C" fn shrDeltaT(counter: c_int) -> f64 {
    attempt("shrDeltaT", || Ok(timer::lap(counter))).flatten().unwrap_or(-9999.0)
}

/// The least multiple of `group_size` that is not below `global_size`; 0 if `group_size` is not
/// positive or `global_size` is negative.
#[unsafe(no_mangle)]
pub extern "C" fn shrRoundUp(group_size: c_int, global_size: c_int) -> usize {
    let rounded = attempt("shrRoundUp", || {
        let rounded = length(global_size)?.checked_next_multiple_of(length(group_size)?);
        rounded.ok_or_else(|| invalid("`group_size` is 0", "pass a size of 1 or more"))
    });
    rounded.unwrap_or(0)
}

/// Fills an array with `rand()`, scaled to the range from 0 to 1.
///
/// # Safety
/// `data` has room for `size` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrFillArray(data: *mut f32, size: c_int) {
    attempt("shrFillArray", || {
        for slot in buffer(data, length(size)?, "data")? {
            slot.write(libc::rand() as f32 / libc::RAND_MAX as f32);
        }
        Ok(())
    });
}

/// The number of places at which two arrays differ by more than 1e-5 or hold NaN; -1 on failure.
///
/// # Safety
/// `first` and `second` have `size` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrDiffArray(first: *const f32, second: *const f32, size: c_int) -> c_int {
    let count = attempt("shrDiffArray", || {
        let len = length(size)?;
        mismatches(array(first, len, "first")?, array(second, len, "second")?, Tolerance::AtMost(1e-5))
    });
    count.map_or(-1, |count| count as c_int)
}

/// As `shrComparefet`, for unsigned ints.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCompareuit(
    reference: *const c_uint,
    data: *const c_uint,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> shrBOOL {
    within("shrCompareuit", (reference, data, len), Tolerance::Below(epsilon), threshold, MISMATCHES).into()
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

fn length(size: c_int) -> Result<usize> {
    size.try_into().map_err(|_| invalid(format!("a size is {size}"), "pass one that is not negative"))
}
