//! The pairs of function and argument types that have passed a check.
//!
//! This is all that a repeated launch reads: one cache line, with no lock and no driver query.
//! A pair that is pushed out is only checked again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::helpers::args::Fingerprint;
use crate::raw::CUfunction;

const WAYS: usize = 8;
const SET_BITS: u32 = 12;

#[repr(align(64))]
struct Set([AtomicU64; WAYS]);

static SETS: [Set; 1 << SET_BITS] = [const { Set([const { AtomicU64::new(0) }; WAYS]) }; 1 << SET_BITS];

#[inline]
fn spread(handle: usize) -> u64 {
    (handle as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline]
fn set_of(handle: usize) -> &'static [AtomicU64; WAYS] {
    &SETS[(spread(handle) >> (64 - SET_BITS)) as usize].0
}

#[inline]
fn key(function: CUfunction, types: Fingerprint) -> u64 {
    spread(function.addr()).rotate_left(31) ^ types.0
}

/// Whether arguments of these types have passed for this function.
#[inline]
pub fn contains(function: CUfunction, types: Fingerprint) -> bool {
    // A free place holds 0, which is also the key of NULL with no arguments.
    !function.is_null() && set_of(function.addr()).iter().any(|way| way.load(Relaxed) == key(function, types))
}

/// Notes that they have.
pub fn insert(function: CUfunction, types: Fingerprint) {
    let (set, key) = (set_of(function.addr()), key(function, types));
    let free = set.iter().find(|way| way.load(Relaxed) == 0);
    free.unwrap_or(&set[(key >> 61) as usize]).store(key, Relaxed);
}

/// Drops all that passed for this handle, and for the few that share its line.
pub(super) fn forget(handle: usize) {
    // Reading first leaves a page that was never used untouched.
    set_of(handle).iter().filter(|way| way.load(Relaxed) != 0).for_each(|way| way.store(0, Relaxed));
}
