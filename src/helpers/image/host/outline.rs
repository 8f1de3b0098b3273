//! The fatbins in a stretch of a file, from their headers alone.

use std::ops::Range;

use super::piece::Piece;
use super::source::Source;
use crate::helpers::error::Result;
use crate::helpers::image::bytes::{u16_at, u32_at, u64_at};
use crate::helpers::image::code::{Kind, damaged, truncated};
use crate::helpers::image::fatbin::{Entry, HEADER_SIZE, MAGIC, SIZE_OFFSET, VERSION, claimed_size};

/// The part of an entry's header that has every field that we read.
const FIELDS: u64 = 64;

/// Reads fatbins that follow one another, with only zeros between them.
pub(super) fn fatbins_in_turn(
    source: &Source,
    mut rest: Range<u64>,
    found: &mut Vec<Vec<Piece>>,
) -> Result<()> {
    const STEP: u64 = 512;
    while !rest.is_empty() {
        let bytes = source.read(rest.start..rest.end.min(rest.start + STEP))?;
        match bytes.iter().position(|&byte| byte != 0) {
            Some(zeros) => {
                let (pieces, end) = fatbin(source, rest.start + zeros as u64..rest.end)?;
                found.push(pieces);
                rest.start = end;
            }
            None => rest.start += bytes.len() as u64,
        }
    }
    Ok(())
}

/// Finds the fatbins that lie among other data, as an array from `bin2c` or `xxd -i` does.
pub(super) fn fatbins_anywhere(
    source: &Source,
    mut rest: Range<u64>,
    found: &mut Vec<Vec<Piece>>,
) -> Result<()> {
    const STEP: u64 = 1 << 20;
    let signature = [MAGIC, [VERSION as u8, 0, HEADER_SIZE as u8, 0]].concat();
    // Each false start may read many headers, so their number is bounded.
    let mut tries = 64;
    while rest.end - rest.start >= HEADER_SIZE as u64 {
        let bytes = source.read(rest.start..rest.end.min(rest.start + STEP))?;
        let mut next = rest.start + (bytes.len() - (signature.len() - 1)) as u64;
        let mut taken = rest.start;
        for start in memchr::memmem::find_iter(&bytes, &signature).map(|at| rest.start + at as u64) {
            if start < taken {
                continue;
            }
            match fatbin(source, start..rest.end) {
                Ok((pieces, end)) => {
                    found.extend((!pieces.is_empty()).then_some(pieces));
                    (taken, next) = (end, next.max(end));
                }
                Err(flaw) if tries == 0 => return Err(flaw),
                Err(_) => tries -= 1,
            }
        }
        rest.start = next;
    }
    Ok(())
}

/// The entries of the fatbin that starts `room`, and where it ends.
fn fatbin(source: &Source, room: Range<u64>) -> Result<(Vec<Piece>, u64)> {
    let label = || format!("the fatbin at byte {} of {}", room.start, source.label());
    let header = source.read(room.start..room.end.min(room.start + HEADER_SIZE as u64))?;
    let header_size = u64::from(u16_at(&header, 6));
    if header.len() == HEADER_SIZE && (!header.starts_with(&MAGIC) || header_size < HEADER_SIZE as u64) {
        return Err(damaged(&label(), Kind::Fatbin, "it does not begin with a fatbin's header"));
    }
    let claimed = claimed_size(&header);
    if claimed > room.end - room.start {
        return Err(truncated(&label(), Kind::Fatbin, claimed, (room.end - room.start) as usize));
    }
    let mut rest = room.start + header_size..room.start + claimed;
    if u16_at(&header, 4) > VERSION {
        let unread = Piece { code: Entry::new(&[], &[]).code, header: header.into(), place: rest.clone() };
        return Ok((vec![unread], rest.end));
    }
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let mut header = source.read(rest.start..rest.end.min(rest.start + FIELDS))?;
        let header_size = u32_at(&header, 4) as usize;
        let start = rest.start + header_size as u64;
        let place = start..start.saturating_add(u64_at(&header, SIZE_OFFSET));
        if header_size < HEADER_SIZE || place.end > rest.end {
            return Err(damaged(
                &label(),
                Kind::Fatbin,
                format!("the entry at byte {} does not fit", rest.start),
            ));
        }
        header.truncate(header_size);
        rest.start = place.end;
        pieces.push(Piece { code: Entry::new(&header, &[]).code, header: header.into(), place });
    }
    Ok((pieces, rest.end))
}
