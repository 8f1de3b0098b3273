//! The short decimals that fill most data files, parsed sixteen characters at a time.
//!
//! A general parser branches on the sign, on each digit and on the exponent, and in a file of
//! measurements those branches cannot be predicted. They cost more than all the rest of the reading.

use super::sixteen_bytes::{bytes_between, digits};

/// The largest power of ten that a double holds exactly.
const EXACT: usize = 22;

/// For each power of ten from `-EXACT` on, what to multiply by and what to divide by. One of them is 1.
const SCALES: [[f64; 2]; 2 * EXACT + 1] = {
    let mut scales = [[1.0; 2]; 2 * EXACT + 1];
    let mut power = 1;
    while power <= EXACT {
        scales[EXACT + power][0] = scales[EXACT + power - 1][0] * 10.0;
        scales[EXACT - power][1] = scales[EXACT + power][0];
        power += 1;
    }
    scales
};

/// Multiplying a multiple of `5^n` by entry `n`, with wrapping, divides it by that.
const FIFTHS: [i64; 16] = {
    let mut fifths = [1; 16];
    let mut power = 1;
    while power < fifths.len() {
        fifths[power] = (0xcccc_cccc_cccc_cccd_u64 as i64).wrapping_mul(fifths[power - 1]);
        power += 1;
    }
    fifths
};

/// The correctly rounded double that `text` begins with, and its length.
/// `None` leaves the number to a general parser: it is long, large, tiny or near the end of `text`.
#[inline(always)]
pub fn parse_short(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 32] = text.first_chunk()?;
    let start: &[u8; 16] = text.first_chunk()?;
    let negative = text[0] == b'-';
    let others = !bytes_between(start, b'0', b'9') ^ u32::from(negative);
    let point = others.trailing_zeros() as usize;
    let has_point = *text.get(point)? == b'.';
    let end = (others & (others - u32::from(has_point))).trailing_zeros() as usize;
    if end > 15 || end == usize::from(negative) + usize::from(has_point) {
        return None;
    }

    let places = (end - point) as i32 - i32::from(has_point);
    // Without the zeros that fill it to fifteen digits, a small number stays in reach of `SCALES`.
    let zeros = 15 + usize::from(has_point) - end;
    let mantissa = (digits(start, point.min(end), end) >> zeros).wrapping_mul(*FIFTHS.get(zeros)?) as f64;

    // The word's end is found apart from its digits, so that work on the next word need not wait for them.
    let word_ends =
        bytes_between(start, 0, b' ') | bytes_between(start, b',', b',') | bytes_between(start, b';', b';');
    let len = word_ends.trailing_zeros() as usize;
    let (exponent, len) = match usual_exponent(*text[end..].first_chunk()?, len.wrapping_sub(end)) {
        Some(exponent) => (exponent, len),
        None => any_exponent(text, end)?,
    };

    // The mantissa and the scale are exact, so only the last operation rounds.
    let [factor, divisor] = SCALES.get(EXACT.wrapping_add_signed((exponent - places) as isize))?;
    let magnitude = mantissa * factor / divisor;
    Some((f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63), len))
}

/// The value of the first `len` bytes if they are none, or an exponent as `printf` writes it: `e-05`.
#[inline(always)]
fn usual_exponent(bytes: [u8; 4], len: usize) -> Option<i32> {
    // Of a valid one this leaves the digits' values, and 6 for a minus sign.
    let fields = (u32::from_le_bytes(bytes) ^ u32::from_le_bytes(*b"e+00")) * u32::from(len != 0);
    let sign = fields >> 8 & 0xff;
    let faults = (fields | fields.wrapping_add(0x0606_0000)) & 0xf0f0_00df | sign.wrapping_mul(sign ^ 6);
    let size = (fields >> 16).wrapping_mul(10 << 8 | 1) >> 8 & 0xff;
    (faults as usize | len & !4 == 0).then_some(size as i32 * (1 - (sign & 2) as i32))
}

/// The exponent that may follow the digits at `end`, and where the number then ends.
#[inline(always)]
fn any_exponent(text: &[u8; 32], end: usize) -> Option<(i32, usize)> {
    if !text[end].eq_ignore_ascii_case(&b'e') {
        return Some((0, end));
    }
    let sign = text[end + 1];
    let start = end + 1 + usize::from((sign == b'-') | (sign == b'+'));
    let len = text[start..].iter().take(4).position(|byte| !byte.is_ascii_digit()).filter(|&len| len > 0)?;
    let size = text[start..start + len].iter().fold(0, |size, digit| size * 10 + i32::from(digit - b'0'));
    Some((size * (1 - 2 * i32::from(sign == b'-')), start + len))
}

/// Whether rounding this rounded double again, to a float, might differ from rounding once.
#[inline]
pub fn is_between_floats(value: f64) -> bool {
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    value.to_bits() % (1 << DROPPED_BITS) == 1 << (DROPPED_BITS - 1)
}
