//! The bytes that the driver is given. Its calls take no length, so it reads as far as the image
//! leads it, and all of that must be ours.

use std::borrow::Cow;

use super::allocation::room_for;
use super::code::{Kind, truncated};
use super::cubin;
use super::parsed::{Format, Image};
use crate::helpers::error::Result;

/// Zeros after bytes of no known format, so that the driver finds a whole header and a NUL.
const HEADER_ROOM: usize = 64;

/// Headers that lead further past the end than this describe another file.
const MOST_PADDING: u64 = 1 << 20;

impl Image<'_> {
    /// What to give `cuModuleLoadData` and its like. Text ends in a NUL, PTX is plain ASCII with
    /// its line numbers kept, binary headers are aligned, and no header leads past the end.
    /// It fails if a copy is needed and there is no memory for it.
    pub fn driver_bytes(&self) -> Result<Cow<'_, [u8]>> {
        let size = self.bytes.len() as u64;
        let (bytes, reach) = match &self.format {
            Format::Ptx(ptx) => match ptx.terminated() {
                Some(text) => return Ok(text.into()),
                None => (ptx.text(), ptx.text().len() as u64 + 1),
            },
            Format::Cubin(_) => (self.bytes, cubin::reach(self.bytes)),
            Format::Fatbin(fatbin) => (self.bytes, fatbin.reach()),
            Format::Opaque(_) => (self.bytes, cubin::reach(self.bytes).max(size + HEADER_ROOM as u64)),
        };
        if reach > size + MOST_PADDING && self.kind() != Kind::Ptx {
            return Err(truncated(&self.label, self.kind(), reach, self.bytes.len()));
        }
        if reach <= bytes.len() as u64 && bytes.as_ptr().cast::<u64>().is_aligned() {
            return Ok(bytes.into());
        }
        let padded = reach.max(bytes.len() as u64);
        let mut copy = room_for(padded, &|| self.label.clone())?;
        copy.extend_from_slice(bytes);
        copy.resize(padded as usize, 0);
        Ok(copy.into())
    }
}
