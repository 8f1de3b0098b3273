//! PGM and PPM images.

use std::ffi::{c_char, c_uchar, c_uint, c_ushort};

use super::CUTBoolean;
use crate::cutil::exports::common::compare::{Report, images};
use crate::cutil::exports::common::images::{OwnBuffer, load, save};
use crate::cutil::netpbm::{GREY, RGB, RGBA};

/// Loads a grey image. If `*data` is NULL, it gets a new array. Otherwise that buffer is filled,
/// and `*w` and `*h` must be the image's size.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for `*w` by `*h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPGMub(
    file: *const c_char,
    data: *mut *mut c_uchar,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPGMub", file, data, (w, h), GREY, OwnBuffer::Checked).into()
}

/// As `cutLoadPGMub`, for a colour image: three bytes a pixel.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for `*w` by `*h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPPMub(
    file: *const c_char,
    data: *mut *mut c_uchar,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPPMub", file, data, (w, h), RGB, OwnBuffer::Checked).into()
}

/// Loads a colour image as four bytes a pixel, the last one 0. `*data` always gets a new array.
///
/// # Safety
/// `file` is a string. `data`, `w` and `h` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPPM4ub(
    file: *const c_char,
    data: *mut *mut c_uchar,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPPM4ub", file, data, (w, h), RGBA, OwnBuffer::Ignored).into()
}

/// Loads a grey image as floats from 0 to 1. If `*data` is NULL, it gets a new array. Otherwise
/// that buffer is filled, and must be large enough.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for the image. `w` and `h` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPGMf(
    file: *const c_char,
    data: *mut *mut f32,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPGMf", file, data, (w, h), GREY, OwnBuffer::Trusted).into()
}

/// As `cutLoadPGMf`, for unsigned ints from 0 to 255.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for the image. `w` and `h` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPGMi(
    file: *const c_char,
    data: *mut *mut c_uint,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPGMi", file, data, (w, h), GREY, OwnBuffer::Trusted).into()
}

/// As `cutLoadPGMf`, for unsigned shorts from 0 to 255.
///
/// # Safety
/// `file` is a string. `*data` is NULL, or has room for the image. `w` and `h` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutLoadPGMs(
    file: *const c_char,
    data: *mut *mut c_ushort,
    w: *mut c_uint,
    h: *mut c_uint,
) -> CUTBoolean {
    load("cutLoadPGMs", file, data, (w, h), GREY, OwnBuffer::Trusted).into()
}

/// Saves a grey image as a binary PGM file.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePGMub(
    file: *const c_char,
    data: *mut c_uchar,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePGMub", file, data, (w, h), GREY).into()
}

/// Saves three bytes a pixel as a binary PPM file.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePPMub(
    file: *const c_char,
    data: *mut c_uchar,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePPMub", file, data, (w, h), RGB).into()
}

/// Saves four bytes a pixel as a binary PPM file, without the last of them.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePPM4ub(
    file: *const c_char,
    data: *mut c_uchar,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePPM4ub", file, data, (w, h), RGBA).into()
}

/// As `cutSavePGMub`, from floats from 0 to 1: each is multiplied by 255 and truncated.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePGMf(
    file: *const c_char,
    data: *mut f32,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePGMf", file, data, (w, h), GREY).into()
}

/// As `cutSavePGMub`, from the low byte of each unsigned int.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePGMi(
    file: *const c_char,
    data: *mut c_uint,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePGMi", file, data, (w, h), GREY).into()
}

/// As `cutSavePGMub`, from the low byte of each unsigned short.
///
/// # Safety
/// `file` is a string, and `data` has `w` by `h` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutSavePGMs(
    file: *const c_char,
    data: *mut c_ushort,
    w: c_uint,
    h: c_uint,
) -> CUTBoolean {
    save("cutSavePGMs", file, data, (w, h), GREY).into()
}

/// As `cutCompareubt`, for two image files of one size, at four bytes a pixel.
///
/// # Safety
/// `src_file` and `ref_file` are strings.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cutComparePPM(
    src_file: *const c_char,
    ref_file: *const c_char,
    epsilon: f32,
    threshold: f32,
    verbose: bool,
) -> CUTBoolean {
    let report = if verbose { Report::Verbose } else { Report::Stdout };
    images("cutComparePPM", (src_file, ref_file), |image| image.to_rgba(), epsilon, threshold, report).into()
}
