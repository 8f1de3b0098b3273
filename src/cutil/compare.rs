//! Comparing a result with its reference.

use super::errors::invalid;
use crate::helpers::error::Result;

/// A value whose distance from another can be measured.
pub trait Measurable: Copy {
    /// The absolute difference, in single precision as the original has it.
    fn distance(self, other: Self) -> f32;
}

impl Measurable for f32 {
    fn distance(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Measurable for u8 {
    fn distance(self, other: Self) -> f32 {
        self.abs_diff(other).into()
    }
}

impl Measurable for i32 {
    fn distance(self, other: Self) -> f32 {
        self.abs_diff(other) as f32
    }
}

impl Measurable for u32 {
    fn distance(self, other: Self) -> f32 {
        self.abs_diff(other) as f32
    }
}

/// How far apart two matching values may be. NaN matches nothing.
#[derive(Clone, Copy)]
pub enum Tolerance {
    /// At most this.
    AtMost(f32),
    /// Less than this or than 0.001, whichever is larger.
    Below(f32),
}

/// The number of places at which two arrays do not match.
pub fn mismatches<T: Measurable>(reference: &[T], data: &[T], tolerance: Tolerance) -> Result<usize> {
    let distances = reference.iter().zip(data).map(|(&a, &b)| a.distance(b));
    let matches = match tolerance {
        Tolerance::AtMost(epsilon) => {
            let bound = checked(epsilon)?;
            distances.filter(|&distance| distance <= bound).count()
        }
        Tolerance::Below(epsilon) => {
            let bound = checked(epsilon)?.max(1e-3);
            distances.filter(|&distance| distance < bound).count()
        }
    };
    Ok(reference.len() - matches)
}

/// Whether mismatches are rarer than the fraction `threshold`; if that is 0, whether there is none.
pub fn passes(mismatches: usize, len: usize, threshold: f32) -> bool {
    if threshold == 0.0 { mismatches == 0 } else { (mismatches as f32) < len as f32 * threshold }
}

/// Whether the difference's L2 norm, relative to the reference's, is below `epsilon`.
///
/// The sums are in single precision, and a reference near zero fails: either change would
/// alter the verdict of some old program.
pub fn close_in_l2(reference: &[f32], data: &[f32], epsilon: f32) -> Result<bool> {
    let epsilon = checked(epsilon)?;
    let (mut error, mut norm) = (0.0f32, 0.0f32);
    for (&expected, &actual) in reference.iter().zip(data) {
        error += (expected - actual) * (expected - actual);
        norm += expected * expected;
    }
    Ok(norm >= 1e-7 && error.sqrt() / norm.sqrt() < epsilon)
}

fn checked(epsilon: f32) -> Result<f32> {
    if epsilon >= 0.0 {
        Ok(epsilon)
    } else {
        Err(invalid(format!("epsilon is {epsilon}"), "pass a tolerance of 0 or more"))
    }
}
