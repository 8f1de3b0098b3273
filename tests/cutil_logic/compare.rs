//! The bounds of each comparison.

use cudrv_sys::__internal::cutil::compare::Tolerance::{AtMost, Below};
use cudrv_sys::__internal::cutil::compare::{close_in_l2, mismatches, passes};

use crate::assert_fails;

#[test]
fn a_bound_is_included_or_not() {
    assert_eq!(mismatches(&[1.0, 1.0], &[1.5, 0.25], AtMost(0.5)), Ok(1));
    assert_eq!(mismatches(&[1.0, 1.0], &[1.5, 0.25], Below(0.5)), Ok(2));
    assert_eq!(mismatches(&[1.0, 1.0], &[1.0005, 1.002], Below(0.0)), Ok(1));
    assert_eq!(mismatches(&[f32::NAN], &[f32::NAN], AtMost(f32::INFINITY)), Ok(1));
    assert_fails(mismatches(&[1.0], &[1.0], Below(-1.0)), &["epsilon is -1"]);
}

#[test]
fn integers_do_not_wrap() {
    assert_eq!(mismatches(&[5u32, 5, 0], &[4, 6, u32::MAX], AtMost(1.0)), Ok(1));
    assert_eq!(mismatches(&[i32::MIN, i32::MAX], &[i32::MAX, i32::MAX - 1], AtMost(0.0)), Ok(2));
    assert_eq!(mismatches(&[0u8, 255], &[255, 254], Below(2.0)), Ok(1));
}

#[test]
fn the_threshold_is_strict() {
    assert!(passes(0, 4, 0.0) && passes(1, 4, 0.5));
    assert!(!passes(1, 4, 0.0) && !passes(2, 4, 0.5));
}

#[test]
fn l2_is_relative_to_the_reference() {
    assert_eq!(close_in_l2(&[0.0, 4.0], &[1.0, 4.0], 0.26), Ok(true));
    assert_eq!(close_in_l2(&[0.0, 4.0], &[1.0, 4.0], 0.25), Ok(false));
    assert_eq!(close_in_l2(&[1e-4], &[1e-4], 1.0), Ok(false));
}
