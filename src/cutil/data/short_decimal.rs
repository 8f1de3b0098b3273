//! The short decimals that fill most data files, parsed sixteen characters at a time.
//!
//! A general parser branches on the sign and on each digit, and in a file of measurements
//! those branches cannot be predicted. They cost more than all the rest of the reading.

use super::format_g::power_of_ten;

const EACH_BYTE: u64 = u64::MAX / 0xff;

/// For each length, ones in that many low bytes.
const LOW_BYTES: [u128; 17] = {
    let mut masks = [0; 17];
    let mut len = 1;
    while len < masks.len() {
        masks[len] = masks[len - 1] << 8 | 0xff;
        len += 1;
    }
    masks
};

/// The correctly rounded double that `text` begins with, and its length.
/// `None` leaves the number to a general parser: it is long, large, tiny or near the end of `text`.
#[inline(always)]
pub fn parse_short(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 32] = text.first_chunk()?;
    let negative = text[0] == b'-';
    // Digits become their values, and a minus sign a leading zero.
    let values = u128::from_le_bytes(*text.first_chunk()?)
        ^ u128::from_le_bytes([b'0'; 16])
        ^ u128::from(u8::from(negative) * (b'-' ^ b'0'));
    let others = non_digits(values as u64) | non_digits((values >> 64) as u64) << 8 | 3 << 16;
    let point = others.trailing_zeros() as usize;
    let has_point = text[point] == b'.';
    let mut end = (others & (others - u32::from(has_point))).trailing_zeros() as usize;
    if end > 15 || end == usize::from(negative) + usize::from(has_point) {
        return None;
    }

    // The whole part moves up over the point, and then the last digit to the top.
    let moved = *LOW_BYTES.get((point + 1) * usize::from(has_point))?;
    let joined = ((values << 8) & moved | values & !moved) << (128 - 8 * end);
    let mantissa = (eight_digits(joined as u64) * 100_000_000 + eight_digits((joined >> 64) as u64)) as f64;
    let places = (end - point) as i32 - i32::from(has_point);

    // Fifteen digits and a power of ten up to 22 are exact, so only the last operation rounds.
    let magnitude = if text[end].eq_ignore_ascii_case(&b'e') {
        let sign = text[end + 1];
        end += 1 + usize::from((sign == b'-') | (sign == b'+'));
        let values = u64::from_le_bytes(*text[end..].first_chunk()?) ^ u64::from_le_bytes([b'0'; 8]);
        let len = non_digits(values).trailing_zeros() as usize;
        if !(1..8).contains(&len) {
            return None;
        }
        end += len;
        let exponent = eight_digits(values << (64 - 8 * len)) * (1 - 2 * i64::from(sign == b'-'));
        let exponent = exponent as i32 - places;
        if exponent.abs() > 22 {
            return None;
        }
        mantissa * power_of_ten(exponent.max(0))? / power_of_ten((-exponent).max(0))?
    } else {
        mantissa / power_of_ten(places)?
    };
    Some((f64::from_bits(magnitude.to_bits() | u64::from(negative) << 63), end))
}

/// Whether rounding this rounded double again, to a float, might differ from rounding once.
#[inline]
pub fn is_between_floats(value: f64) -> bool {
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    value.to_bits() % (1 << DROPPED_BITS) == 1 << (DROPPED_BITS - 1)
}

/// A bit for each byte that is above nine. One above 0x89 may also set the next one's.
#[inline(always)]
fn non_digits(values: u64) -> u32 {
    let top_bits = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    (top_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
}

/// Joins neighbouring digits, the first one lowest: into pairs, fours and all eight.
#[inline(always)]
fn eight_digits(values: u64) -> i64 {
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}
