//! PGM and PPM images.

use std::ffi::{c_char, c_uchar, c_uint};

use super::shrBOOL;
use crate::cutil::exports::common::compare::{Report, images};
use crate::cutil::exports::common::images::{OwnBuffer, load, save};
use crate::cutil::netpbm::{GREY, RGBA};

/// Loads a grey image. If `*data` is NULL, it gets a new array. Otherwise that buffer is filled,
/// and `*w` and `*h` must be the image's size.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for `*w` by `*h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrLoadPGMub(
    file: *const c_char,
    data: *mut *mut c_uchar,
    w: *mut c_uint,
    h: *mut c_uint,
) -> shrBOOL {
    load("shrLoadPGMub", file, data, (w, h), GREY, OwnBuffer::Checked).into()
}

/// Loads a colour image as four bytes a pixel, the last one 0. If `*data` is NULL, it gets a new
/// array. Otherwise that buffer is filled, and must be large enough.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for the image. `w` and `h` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrLoadPPM4ub(
    file: *const c_char,
    data: *mut *mut c_uchar,
    w: *mut c_uint,
    h: *mut c_uint,
) -> shrBOOL {
    load("shrLoadPPM4ub", file, data, (w, h), RGBA, OwnBuffer::Trusted).into()
}

/// Saves a grey image as a binary PGM file.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrSavePGMub(
    file: *const c_char,
    data: *mut c_uchar,
    w: c_uint,
    h: c_uint,
) -> shrBOOL {
    save("shrSavePGMub", file, data, (w, h), GREY).into()
}

/// Saves four bytes a pixel as a binary PPM file, without the last of them.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrSavePPM4ub(
    file: *const c_char,
    data: *mut c_uchar,
    w: c_uint,
    h: c_uint,
) -> shrBOOL {
    save("shrSavePPM4ub", file, data, (w, h), RGBA).into()
}

/// As `shrCompareubt`, for two image files of one size, at four bytes a pixel.
///
/// # Safety
/// `src_file` and `ref_file` are strings.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrComparePPM(
    src_file: *const c_char,
    ref_file: *const c_char,
    epsilon: f32,
    threshold: f32,
) -> shrBOOL {
    images("shrComparePPM", (src_file, ref_file), |image| image.to_rgba(), epsilon, threshold, Report::Log)
        .into()
}

/// As `shrCompareubt`, for two grey image files of one size.
///
/// # Safety
/// `src_file` and `ref_file` are strings.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrComparePGM(
    src_file: *const c_char,
    ref_file: *const c_char,
    epsilon: f32,
    threshold: f32,
) -> shrBOOL {
    images("shrComparePGM", (src_file, ref_file), Ok, epsilon, threshold, Report::Log).into()
}
