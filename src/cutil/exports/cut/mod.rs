//! The functions of cutil.h.

// The parameters keep the names that programs' copies of the header give them.
#![allow(non_snake_case)]

mod compare;
mod data;
mod images;
mod options;
mod timers;

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::Path;

use super::common::attempt::attempt;
use super::common::compare::{Report, within};
use super::common::pointers::string;
use super::common::search::{file_path, under_ancestor};
use crate::cutil::compare::Tolerance::AtMost;
use crate::cutil::errors::invalid;
use crate::cutil::search;
use crate::helpers::error::printable;

/// Where the comparisons say how many values differ.
const MISMATCHES: Report = Report::Stdout;

/// Success is 1, the reverse of CUDA's codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CUTBoolean {
    /// Failure, or no.
    CUTFalse = 0,
    /// Success, or yes.
    CUTTrue = 1,
}

impl From<bool> for CUTBoolean {
    fn from(value: bool) -> Self {
        if value { Self::CUTTrue } else { Self::CUTFalse }
    }
}

/// The same as `free`. Every array and string that these functions make is from `malloc`.
///
/// # Safety
/// `ptr` is NULL, or from `malloc` and not yet freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutFree(ptr: *mut c_void) {
    libc::free(ptr);
}

/// The path of a file in `data/`, or in `../../../src/PROGRAM/data/` as seen from the program, as a
/// new string; NULL if it is in neither. `executablePath` is `argv[0]` or NULL.
///
/// # Safety
/// `filename` is a string, and `executablePath` a string or NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutFindFilePath(
    filename: *const c_char,
    executablePath: *const c_char,
) -> *mut c_char {
    file_path("cutFindFilePath", filename, executablePath, search::in_sample_data)
}

/// Looks for a file in the whole tree of the nearest directory called `startDir` at or above the
/// working directory. `outputPath` has 100 bytes or more, and gets a relative path.
///
/// # Safety
/// `outputPath` has room for 100 bytes. `startDir` and `name` are strings.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutFindFile(
    outputPath: *mut c_char,
    startDir: *const c_char,
    name: *const c_char,
) -> CUTBoolean {
    under_ancestor("cutFindFile", outputPath, startDir, name, Path::is_file).into()
}

/// As `cutFindFile`, for a directory.
///
/// # Safety
/// `outputPath` has room for 100 bytes. `startDir` and `name` are strings.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutFindDir(
    outputPath: *mut c_char,
    startDir: *const c_char,
    name: *const c_char,
) -> CUTBoolean {
    under_ancestor("cutFindDir", outputPath, startDir, name, Path::is_dir).into()
}

/// As `cutComparefet`, for unsigned ints, but a difference of exactly `epsilon` matches.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCompareuit(
    reference: *const c_uint,
    data: *const c_uint,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> CUTBoolean {
    let report = if threshold == 0.0 { Report::Silent } else { MISMATCHES };
    within("cutCompareuit", (reference, data, len), AtMost(epsilon), threshold, report).into()
}

/// Whether `val` is not 0. If it is, names the file and the line on stderr.
///
/// # Safety
/// `file` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCheckCondition(val: c_int, file: *const c_char, line: c_int) -> CUTBoolean {
    let held = attempt("cutCheckCondition", || {
        let file = string(file, "file")?;
        match val {
            0 => Err(invalid(
                format!("{}:{line}: the condition is false", printable(file)),
                "see what that line requires",
            )),
            _ => Ok(()),
        }
    });
    held.is_some().into()
}

/// Does nothing. It served device emulation, which CUDA 3.1 removed; Nsight Compute counts bank
/// conflicts on the GPU.
#[unsafe(no_mangle)]
#[allow(unused_variables)]
pub extern "C" fn cutCheckBankAccess(
    tidx: c_uint,
    tidy: c_uint,
    tidz: c_uint,
    bdimx: c_uint,
    bdimy: c_uint,
    bdimz: c_uint,
    file: *const c_char,
    line: c_int,
    aname: *const c_char,
    index: c_int,
) {
}
