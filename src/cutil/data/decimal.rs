//! The short decimals that fill most data files, parsed eight characters at a time.
//!
//! A general parser branches on the sign and on each digit, and in a file of measurements
//! those branches cannot be predicted. They cost more than all the rest of the reading.

use super::general::power_of_ten;

const EACH_BYTE: u64 = u64::MAX / 0xff;

/// The correctly rounded double that `text` begins with, and its length.
/// `None` leaves the number to a general parser: it is long, large, tiny or near the end of `text`.
#[inline(always)]
pub fn parse_short(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 48] = text.first_chunk()?;
    let negative = text[0] == b'-';
    let mut at = usize::from(negative);

    let (whole, whole_len) = digits(text, at)?;
    at += whole_len;
    at += usize::from(text[at] == b'.');
    let (mut fraction, mut fraction_len) = digits(text, at)?;
    if fraction_len == 8 {
        let (more, more_len) = digits(text, at + 8)?;
        fraction = fraction * power_of_ten(more_len as i32)? + more;
        fraction_len += more_len;
    }
    at += fraction_len;
    if whole_len == 8 || !(1..=15).contains(&(whole_len + fraction_len)) {
        return None;
    }

    // Fifteen digits and a power of ten up to 22 are exact, so only the last operation rounds.
    let scale = power_of_ten(fraction_len as i32)?;
    let mantissa = whole * scale + fraction;
    let magnitude = if text[at].eq_ignore_ascii_case(&b'e') {
        let sign = text[at + 1];
        at += 1 + usize::from((sign == b'-') | (sign == b'+'));
        let (written, written_len) = digits(text, at)?;
        at += written_len;
        let exponent = written as i32 * (1 - 2 * i32::from(sign == b'-')) - fraction_len as i32;
        if !(1..8).contains(&written_len) || exponent.abs() > 22 {
            return None;
        }
        mantissa * power_of_ten(exponent.max(0))? / power_of_ten((-exponent).max(0))?
    } else {
        mantissa / scale
    };
    Some((f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63), at))
}

/// Whether rounding this rounded double again, to a float, might differ from rounding once.
#[inline]
pub fn is_between_floats(value: f64) -> bool {
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    value.to_bits().trailing_zeros() == DROPPED_BITS - 1
}

/// The value and the number of the digits at `at`, up to eight.
#[inline(always)]
fn digits(text: &[u8], at: usize) -> Option<(f64, usize)> {
    let values = u64::from_le_bytes(*text.get(at..)?.first_chunk()?) ^ (EACH_BYTE * 0x30);
    let above_nine = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    let len = above_nine.trailing_zeros() / 8;

    // Shifts out what follows the digits, then joins neighbours: into pairs, fours and all eight.
    let ones = values.unbounded_shl(64 - 8 * len);
    let pairs = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let all = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    Some((all.into(), len as usize))
}
