//! A reusable list of argument values.

use std::ops::Range;

use super::{Arg, Args, LARGEST_TOTAL, Signature};
use crate::error::{Error, Result};
use crate::raw::CUDA_ERROR_INVALID_VALUE;
use crate::signature::Class;

/// Arguments in the order pushed. Clearing keeps the memory, so a launch loop allocates once.
#[derive(Debug, Default)]
pub struct Params {
    /// The values at their natural alignment, with no padding after the last.
    values: Vec<u8>,
    slots: Vec<(Range<usize>, Class)>,
    packed: Vec<u8>,
}

impl Params {
    /// Forgets every argument.
    #[inline]
    pub fn clear(&mut self) {
        self.values.clear();
        self.slots.clear();
    }

    /// Appends a copy of `value`. A refused value leaves the list as it was.
    #[inline(always)]
    pub fn push(&mut self, value: &[u8], alignment: usize, class: Class) -> Result<()> {
        let position = self.slots.len() + 1;
        if value.is_empty() || !alignment.is_power_of_two() || alignment > LARGEST_TOTAL {
            return Err(malformed(position, value.len(), alignment));
        }
        let start = self.values.len().next_multiple_of(alignment);
        let end = start.saturating_add(value.len());
        if end > LARGEST_TOTAL {
            return Err(too_large(position, end));
        }
        if start > self.values.len() {
            self.values.resize(start, 0);
        }
        self.values.extend_from_slice(value);
        self.slots.push((start..end, class));
        Ok(())
    }

    /// The arguments.
    #[inline]
    pub fn args(&self) -> impl Args<'_> {
        self.slots.iter().map(|(place, class)| Arg { bytes: &self.values[place.clone()], class: *class })
    }

    /// Lays out the parameter buffer for a kernel. The signature's offsets rule, because those of
    /// over-aligned structs depend on the GPU; without one, natural alignment has to do.
    pub fn pack(&mut self, signature: Option<&Signature>) -> Result<()> {
        let Some(signature) = signature else {
            self.packed.clone_from(&self.values);
            return Ok(());
        };
        signature.check(self.args())?;
        self.packed.clear();
        self.packed.resize(signature.size(), 0);
        for (param, (place, _)) in signature.params.iter().zip(&self.slots) {
            self.packed[param.offset..][..param.size].copy_from_slice(&self.values[place.clone()]);
        }
        Ok(())
    }

    /// What [`Self::pack`] last laid out.
    pub fn packed(&self) -> &[u8] {
        &self.packed
    }
}

#[cold]
fn malformed(position: usize, size: usize, alignment: usize) -> Error {
    Error::new(
        CUDA_ERROR_INVALID_VALUE,
        format!("argument {position} was given size {size} and alignment {alignment}"),
        "pass the value's sizeof, which is never 0, and its alignof, which is a small power of two",
    )
}

#[cold]
fn too_large(position: usize, total: usize) -> Error {
    Error::new(
        CUDA_ERROR_INVALID_VALUE,
        format!("argument {position} brings the list to {total} bytes; the limit is {LARGEST_TOTAL}"),
        "call cudrv_params_clear between launches, and pass large data through device memory",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signature::Param;

    fn pushed(values: &[(&[u8], usize)]) -> Params {
        let mut params = Params::default();
        for (value, alignment) in values {
            params.push(value, *alignment, Class::Unknown).unwrap();
        }
        params
    }

    #[test]
    fn pads_inside_and_not_at_the_tail() {
        let mut params = pushed(&[(&[1], 1), (&[2; 8], 8), (&[3; 2], 2)]);
        let expected = [&[1][..], &[0; 7], &[2; 8], &[3; 2]].concat();
        params.pack(None).unwrap();
        assert_eq!(params.packed(), expected);
    }

    #[test]
    fn a_refused_value_changes_nothing() {
        let mut params = pushed(&[(&[1], 1)]);
        for (size, alignment) in [(0, 1), (4, 0), (4, 3), (4, 1 << (usize::BITS - 1)), (LARGEST_TOTAL, 1)] {
            assert!(params.push(&vec![9; size], alignment, Class::Unknown).is_err());
        }
        params.pack(None).unwrap();
        assert_eq!(params.packed(), [1]);
    }

    #[test]
    fn random_values_land_at_the_signatures_offsets_with_zeros_between() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut params = Params::default();
        for _ in 0..500 {
            params.clear();
            let mut signature = Signature { name: "k".into(), params: Vec::new() };
            let mut expected = Vec::new();
            for _ in 0..random.usize(0..12) {
                let value: Vec<u8> = (0..random.usize(1..70)).map(|_| random.u8(1..)).collect();
                expected.resize(expected.len() + random.usize(0..50), 0);
                signature.params.push(Param::sized(expected.len(), value.len()));
                expected.extend(&value);
                params.push(&value, 1 << random.u32(0..7), Class::Aggregate).unwrap();
            }
            params.pack(Some(&signature)).unwrap();
            assert_eq!(params.packed(), expected);
        }
    }
}
