//! A reusable list of argument values.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr::null_mut;

use super::{ArgType, Fingerprint, Kind, LARGEST_TOTAL, Signature};
use crate::helpers::error::{Api, Error, Result};
use crate::raw::CUDA_ERROR_INVALID_VALUE;

const WORD: usize = 8;

/// One argument. Four fit a cache line, which matters: a launch evicts ours.
#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The value or, if that is larger, its offset in [`Params::large`].
    word: [u8; WORD],
    shape: Shape,
}

/// All of an argument but its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shape {
    size: u32,
    alignment_bits: u8,
    kind: Kind,
}

/// Arguments in the order pushed.
///
/// A launch loop refills its list with the same types. So clearing keeps the slots, and what was
/// worked out from their types lasts until one of those changes.
#[derive(Debug, Default)]
pub struct Params {
    slots: Vec<Slot>,
    /// How many of the slots are in use.
    count: usize,
    /// The count that `array` was filled for, and the fingerprint of that many slots.
    prepared: Option<(usize, Fingerprint)>,
    large: Vec<u8>,
    /// Always empty: only its room is used.
    array: Vec<*mut c_void>,
    /// Room for a parameter buffer, with a word to spare.
    packed: Vec<u8>,
    packed_size: usize,
}

impl Params {
    /// Forgets every argument.
    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
        self.large.clear();
    }

    /// Appends a number if there is a slot for it already, and says whether there was.
    #[inline]
    pub fn push_in_place<const SIZE: usize>(&mut self, value: [u8; SIZE], kind: Kind) -> bool {
        self.replace_next(Slot::new(&value, SIZE, SIZE, kind))
    }

    /// Appends a copy of `value`. A refused value leaves the list as it was.
    pub fn push(&mut self, value: &[u8], alignment: usize, kind: Kind) -> Result<()> {
        let position = self.count + 1;
        if value.is_empty() || !alignment.is_power_of_two() || alignment > LARGEST_TOTAL {
            return Err(malformed(position, value.len(), alignment));
        }
        let total = self.count * WORD + self.large.len() + value.len();
        if total > LARGEST_TOTAL {
            return Err(too_large(position, total));
        }
        let offset = (self.large.len() as u64).to_ne_bytes();
        let word = if value.len() > WORD {
            let before = self.large.as_ptr();
            self.large.extend_from_slice(value);
            self.prepared.take_if(|_| self.large.as_ptr() != before);
            &offset
        } else {
            value
        };
        let slot = Slot::new(word, value.len(), alignment, kind);
        if !self.replace_next(slot) {
            self.slots.push(slot);
            (self.count, self.prepared) = (position, None);
        }
        Ok(())
    }

    #[inline]
    fn replace_next(&mut self, new: Slot) -> bool {
        let Some(slot) = self.slots.get_mut(self.count) else { return false };
        if slot.shape != new.shape {
            (slot.shape, self.prepared) = (new.shape, None);
        }
        slot.word = new.word;
        self.count += 1;
        true
    }

    #[inline]
    fn used(&self) -> &[Slot] {
        self.slots.get(..self.count).unwrap_or_default()
    }

    /// The arguments' types.
    pub fn types(&self) -> impl ExactSizeIterator<Item = ArgType> + Clone {
        self.used().iter().map(Slot::arg_type)
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The type of one, by its place.
    pub fn type_at(&self, index: usize) -> ArgType {
        self.used()[index].arg_type()
    }

    /// A pointer to each value and then NULL, valid until the list next changes; and the hash of
    /// [`Self::types`].
    pub fn array(&mut self) -> (*mut *mut c_void, Fingerprint) {
        self.array.reserve(self.slots.len() + 1);
        self.fill_array().unwrap_or((null_mut(), Fingerprint::default()))
    }

    /// As [`Self::array`], if there is room for it already. It cannot panic.
    #[inline(always)]
    pub fn array_in_place(&mut self) -> Option<(*mut *mut c_void, Fingerprint)> {
        match self.prepared {
            Some((count, fingerprint)) if count == self.count => Some((self.array.as_mut_ptr(), fingerprint)),
            _ => self.fill_array(),
        }
    }

    /// Call it when the array goes to someone who may write to it.
    #[inline]
    pub fn distrust_array(&mut self) {
        self.prepared = None;
    }

    #[inline(always)]
    fn fill_array(&mut self) -> Option<(*mut *mut c_void, Fingerprint)> {
        let (last, places) = self.array.spare_capacity_mut().get_mut(..=self.count)?.split_last_mut()?;
        last.write(null_mut());
        let (slots, mut fingerprint) = (self.slots.as_mut_ptr(), Fingerprint::default());
        for (index, (place, slot)) in places.iter_mut().zip(&self.slots).enumerate() {
            let in_large = self.large.as_mut_ptr().wrapping_add(u64::from_ne_bytes(slot.word) as usize);
            // Not from a reference to the slot, as the pointer must outlast writes to it.
            let in_slot = slots.wrapping_add(index).cast::<u8>().wrapping_add(offset_of!(Slot, word));
            place.write(if slot.size() > WORD { in_large } else { in_slot }.cast());
            fingerprint = fingerprint.with(index, slot.arg_type());
        }
        self.prepared = Some((self.count, fingerprint));
        Some((self.array.as_mut_ptr(), fingerprint))
    }

    /// Lays out the parameter buffer for a kernel, and gives the layout's hash. The signature's
    /// offsets rule, because those of over-aligned structs depend on the GPU; without one, natural
    /// alignment has to do.
    pub fn pack(&mut self, signature: Option<&Signature>) -> Result<Fingerprint> {
        signature.map_or(Ok(()), |signature| signature.check(self.types()))?;
        let offset_of = |index: usize, natural| signature.map_or(natural, |it| it.params[index].offset);
        let mut end = 0;
        for (index, slot) in self.used().iter().enumerate() {
            end = end.max(offset_of(index, slot.next_offset(end)) + slot.size());
            if end > LARGEST_TOTAL {
                return Err(too_large(index + 1, end));
            }
        }
        self.packed.resize(self.packed.len().max(end + WORD), 0);
        self.pack_at(offset_of).ok_or_else(|| too_large(self.count, end))
    }

    /// As [`Self::pack`] with no signature, if there is room for it already. It cannot panic.
    #[inline(always)]
    pub fn pack_in_place(&mut self) -> Option<Fingerprint> {
        self.pack_at(|_, natural| natural)
    }

    #[inline(always)]
    fn pack_at(&mut self, offset_of: impl Fn(usize, usize) -> usize) -> Option<Fingerprint> {
        let (mut end, mut layout) = (0, Fingerprint::PACKED);
        for (index, slot) in self.slots.get(..self.count)?.iter().enumerate() {
            let offset = offset_of(index, slot.next_offset(end));
            if offset != end {
                self.packed.get_mut(end..offset)?.fill(0);
            }
            let place = self.packed.get_mut(offset..)?;
            if slot.size() > WORD {
                let value = self.large.get(u64::from_ne_bytes(slot.word) as usize..)?.get(..slot.size())?;
                place.get_mut(..value.len())?.copy_from_slice(value);
            } else {
                *place.first_chunk_mut()? = slot.word;
            }
            (end, layout) = (offset + slot.size(), layout.with_packed(offset, slot.arg_type()));
        }
        self.packed_size = end;
        Some(layout)
    }

    /// What was last laid out.
    #[inline]
    pub fn packed(&self) -> &[u8] {
        self.packed.get(..self.packed_size).unwrap_or_default()
    }
}

impl Slot {
    #[inline]
    fn new(start_of_word: &[u8], size: usize, alignment: usize, kind: Kind) -> Self {
        let mut word = [0; WORD];
        word[..start_of_word.len()].copy_from_slice(start_of_word);
        Self { word, shape: Shape { size: size as u32, alignment_bits: alignment.ilog2() as u8, kind } }
    }

    #[inline]
    fn size(&self) -> usize {
        self.shape.size as usize
    }

    #[inline]
    fn arg_type(&self) -> ArgType {
        ArgType { size: self.size(), kind: self.shape.kind }
    }

    /// Where its own alignment puts it, after an argument that ends at `end`.
    #[inline]
    fn next_offset(&self, end: usize) -> usize {
        let mask = (1 << self.shape.alignment_bits) - 1;
        (end + mask) & !mask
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
    .with_fix(Api::Rust, "pass large data through device memory")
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
    fn a_refilled_list_gives_what_a_new_one_would() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut reused = Params::default();
        for round in 0..5000 {
            let mut fresh = Params::default();
            let mut values = Vec::new();
            reused.clear();
            // Few shapes, so that they often repeat; and larger ones later, so that the memory moves.
            for _ in 0..random.usize(0..4 + round / 1000) {
                let size = [4, 12 + round / 500 * 40][random.usize(..2)];
                let value: Vec<u8> = (0..size).map(|_| random.u8(..)).collect();
                for params in [&mut fresh, &mut reused] {
                    params.push(&value, 4, Kind::Unknown).unwrap();
                }
                values.push(value);
            }
            if random.u8(..4) == 0 {
                continue;
            }
            let (array, fingerprint) = reused.array_in_place().unwrap_or_else(|| reused.array());
            assert_eq!(fingerprint, fresh.array().1);
            // SAFETY: the array has an entry for each value, which points at a copy of it, and then NULL.
            unsafe {
                for (at, value) in values.iter().enumerate() {
                    assert_eq!(std::slice::from_raw_parts((*array.add(at)).cast::<u8>(), value.len()), value);
                }
                assert!((*array.add(values.len())).is_null());
            }
            let layout = reused.pack_in_place().unwrap_or_else(|| reused.pack(None).unwrap());
            assert_eq!((layout, reused.packed()), (fresh.pack(None).unwrap(), &*values.concat()));
        }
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
