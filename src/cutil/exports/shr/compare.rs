//! Comparisons.

use std::ffi::{c_char, c_int, c_uchar, c_uint};

use super::shrBOOL;
use crate::cutil::compare::Tolerance::{AtMost, Below};
use crate::cutil::exports::common::compare::{Report, exactly, images, in_l2, within};

/// Whether two arrays of floats are equal. NaN and infinity equal nothing.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrComparef(reference: *const f32, data: *const f32, len: c_uint) -> shrBOOL {
    exactly("shrComparef", (reference, data, len)).into()
}

/// Whether two arrays of ints are equal.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrComparei(reference: *const c_int, data: *const c_int, len: c_uint) -> shrBOOL {
    exactly("shrComparei", (reference, data, len)).into()
}

/// Whether two arrays of bytes are equal.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCompareub(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
) -> shrBOOL {
    exactly("shrCompareub", (reference, data, len)).into()
}

/// Whether all floats differ by at most `epsilon`.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrComparefe(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
) -> shrBOOL {
    within("shrComparefe", (reference, data, len), AtMost(epsilon), 0.0, Report::Silent).into()
}

/// Whether the floats that do not differ by less than `epsilon` (0.001 at least) are rarer than the
/// fraction `threshold`; if that is 0, whether there is none. Prints their number.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrComparefet(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> shrBOOL {
    within("shrComparefet", (reference, data, len), Below(epsilon), threshold, Report::Log).into()
}

/// As `shrComparefet`, for bytes.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCompareubt(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> shrBOOL {
    within("shrCompareubt", (reference, data, len), Below(epsilon), threshold, Report::Log).into()
}

/// As `shrCompareubt`, with a threshold of 0.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCompareube(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
    epsilon: f32,
) -> shrBOOL {
    within("shrCompareube", (reference, data, len), Below(epsilon), 0.0, Report::Log).into()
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
    within("shrCompareuit", (reference, data, len), Below(epsilon), threshold, Report::Log).into()
}

/// Whether the difference's L2 norm over the reference's is below `epsilon`. A reference whose
/// squared norm is under 1e-7 fails.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrCompareL2fe(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
) -> shrBOOL {
    in_l2("shrCompareL2fe", (reference, data, len), epsilon).into()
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
