//! Comparisons of arrays. `build/twins.rs` makes the `shr` functions from this file too.

use std::ffi::{c_int, c_uchar, c_uint};

use super::{CUTBoolean, MISMATCHES};
use crate::cutil::compare::Tolerance::{AtMost, Below};
use crate::cutil::exports::common::compare::{Report, exactly, in_l2, within};

/// Whether two arrays of floats are equal. NaN and infinity equal nothing.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutComparef(reference: *const f32, data: *const f32, len: c_uint) -> CUTBoolean {
    exactly("cutComparef", (reference, data, len)).into()
}

/// Whether two arrays of ints are equal.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutComparei(reference: *const c_int, data: *const c_int, len: c_uint) -> CUTBoolean {
    exactly("cutComparei", (reference, data, len)).into()
}

/// Whether two arrays of bytes are equal.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCompareub(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
) -> CUTBoolean {
    exactly("cutCompareub", (reference, data, len)).into()
}

/// Whether all floats differ by at most `epsilon`.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutComparefe(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
) -> CUTBoolean {
    within("cutComparefe", (reference, data, len), AtMost(epsilon), 0.0, Report::Silent).into()
}

/// Whether the floats that do not differ by less than `epsilon` (0.001 at least) are rarer than the
/// fraction `threshold`; if that is 0, whether there is none. Prints their number.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutComparefet(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> CUTBoolean {
    within("cutComparefet", (reference, data, len), Below(epsilon), threshold, MISMATCHES).into()
}

/// As `cutComparefet`, for bytes.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCompareubt(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
    epsilon: f32,
    threshold: f32,
) -> CUTBoolean {
    within("cutCompareubt", (reference, data, len), Below(epsilon), threshold, MISMATCHES).into()
}

/// As `cutCompareubt`, with a threshold of 0.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCompareube(
    reference: *const c_uchar,
    data: *const c_uchar,
    len: c_uint,
    epsilon: f32,
) -> CUTBoolean {
    within("cutCompareube", (reference, data, len), Below(epsilon), 0.0, MISMATCHES).into()
}

/// Whether the difference's L2 norm over the reference's is below `epsilon`. A reference whose
/// squared norm is under 1e-7 fails.
///
/// # Safety
/// `reference` and `data` have `len` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCompareL2fe(
    reference: *const f32,
    data: *const f32,
    len: c_uint,
    epsilon: f32,
) -> CUTBoolean {
    in_l2("cutCompareL2fe", (reference, data, len), epsilon).into()
}
