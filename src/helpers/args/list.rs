//! A reusable list of argument values.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{ArgType, Fingerprint, Kind, LARGEST_TOTAL, Signature};
use crate::helpers::error::{Error, Result};
use crate::raw::CUDA_ERROR_INVALID_VALUE;

const WORD: usize = 8;

/// One argument. Four fit a cache line, which matters: a launch evicts ours.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The value or, if that is larger, its offset in [`Params::large`].
    word: [u8; WORD],
    size: u32,
    alignment_bits: u8,
    kind: Kind,
}

/// Arguments in the order pushed. Clearing keeps the memory, so a launch loop allocates once.
#[derive(Debug, Default)]
pub struct Params {
    slots: Vec<Slot>,
    fingerprint: Fingerprint,
    large: Vec<u8>,
    /// Always empty: only its room is used.
    array: Vec<*mut c_void>,
    packed: Vec<u8>,
}

impl Params {
    /// Forgets every argument.
    #[inline]
    pub fn clear(&mut self) {
        self.slots.clear();
        self.large.clear();
        self.fingerprint = Fingerprint::default();
    }

    /// Appends a number if there is room for it already, and says whether there was.
    #[inline(always)]
    pub fn push_in_place<const SIZE: usize>(&mut self, value: [u8; SIZE], kind: Kind) -> bool {
        let has_room = self.slots.len() < self.slots.capacity();
        if has_room {
            self.append(Slot::new(&value, SIZE, SIZE, kind));
        }
        has_room
    }

    /// Appends a copy of `value`. A refused value leaves the list as it was.
    pub fn push(&mut self, value: &[u8], alignment: usize, kind: Kind) -> Result<()> {
        let position = self.slots.len() + 1;
        if value.is_empty() || !alignment.is_power_of_two() || alignment > LARGEST_TOTAL {
            return Err(malformed(position, value.len(), alignment));
        }
        let total = self.slots.len() * WORD + self.large.len() + value.len();
        if total > LARGEST_TOTAL {
            return Err(too_large(position, total));
        }
        let offset = (self.large.len() as u64).to_ne_bytes();
        let word = if value.len() > WORD {
            self.large.extend_from_slice(value);
            &offset
        } else {
            value
        };
        self.append(Slot::new(word, value.len(), alignment, kind));
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, slot: Slot) {
        let fingerprint = self.fingerprint.with(self.slots.len(), slot.arg_type());
        self.slots.push(slot);
        self.fingerprint = fingerprint;
    }

    /// The arguments' types.
    pub fn types(&self) -> impl ExactSizeIterator<Item = ArgType> + Clone {
        self.slots.iter().map(Slot::arg_type)
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// The type of one, by its place.
    pub fn type_at(&self, index: usize) -> ArgType {
        self.slots[index].arg_type()
    }

    /// The hash of [`Self::types`].
    #[inline(always)]
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// A pointer to each value, then NULL. It is valid until the list next changes.
    pub fn array(&mut self) -> *mut *mut c_void {
        self.array.reserve(self.slots.len() + 1);
        self.array_in_place().unwrap_or(null_mut())
    }

    /// As [`Self::array`], if there is room for it already. It cannot panic.
    #[inline(always)]
    pub fn array_in_place(&mut self) -> Option<*mut *mut c_void> {
        let (last, places) =
            self.array.spare_capacity_mut().get_mut(..=self.slots.len())?.split_last_mut()?;
        last.write(null_mut());
        for (place, slot) in places.iter_mut().zip(&self.slots) {
            let in_large = self.large.as_ptr().wrapping_add(u64::from_ne_bytes(slot.word) as usize);
            place.write(
                if slot.size as usize > WORD { in_large } else { slot.word.as_ptr() }.cast_mut().cast(),
            );
        }
        Some(self.array.as_mut_ptr())
    }

    /// Lays out the parameter buffer for a kernel. The signature's offsets rule, because those of
    /// over-aligned structs depend on the GPU; without one, natural alignment has to do.
    pub fn pack(&mut self, signature: Option<&Signature>) -> Result<()> {
        signature.map_or(Ok(()), |signature| signature.check(self.types()))?;
        self.packed.clear();
        for (index, slot) in self.slots.iter().enumerate() {
            let natural = self.packed.len().next_multiple_of(1 << slot.alignment_bits);
            let offset = signature.map_or(natural, |signature| signature.params[index].offset);
            let (value, end) = (slot.value(&self.large), offset + slot.size as usize);
            if end > LARGEST_TOTAL {
                return Err(too_large(index + 1, end));
            }
            self.packed.resize(end.max(self.packed.len()), 0);
            self.packed[offset..end].copy_from_slice(value);
        }
        Ok(())
    }

    /// What [`Self::pack`] last laid out.
    pub fn packed(&self) -> &[u8] {
        &self.packed
    }
}

impl Slot {
    #[inline(always)]
    fn new(start_of_word: &[u8], size: usize, alignment: usize, kind: Kind) -> Self {
        let mut word = [0; WORD];
        word[..start_of_word.len()].copy_from_slice(start_of_word);
        Self { word, size: size as u32, alignment_bits: alignment.ilog2() as u8, kind }
    }

    #[inline(always)]
    fn arg_type(&self) -> ArgType {
        ArgType { size: self.size as usize, kind: self.kind }
    }

    #[inline(always)]
    fn value<'a>(&'a self, large: &'a [u8]) -> &'a [u8] {
        let size = self.size as usize;
        self.word.get(..size).unwrap_or_else(|| &large[u64::from_ne_bytes(self.word) as usize..][..size])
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
    use crate::helpers::signature::Param;

    fn pushed(values: &[(&[u8], usize)]) -> Params {
        let mut params = Params::default();
        for (value, alignment) in values {
            params.push(value, *alignment, Kind::Unknown).unwrap();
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
            assert!(params.push(&vec![9; size], alignment, Kind::Unknown).is_err());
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
            let mut signature = Signature::new("k".into(), Vec::new());
            let mut expected = Vec::new();
            for _ in 0..random.usize(0..12) {
                let value: Vec<u8> = (0..random.usize(1..70)).map(|_| random.u8(1..)).collect();
                expected.resize(expected.len() + random.usize(0..50), 0);
                signature.params.push(Param::sized(expected.len(), value.len()));
                expected.extend(&value);
                params.push(&value, 1 << random.u32(0..7), Kind::Unknown).unwrap();
            }
            params.pack(Some(&signature)).unwrap();
            assert_eq!(params.packed(), expected);
        }
    }
}
