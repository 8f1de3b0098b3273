//! `printf`'s `%g`, byte for byte. Crates print the shortest exact form, which is another text.
//!
//! Signs and magnitudes vary at random in real data, so the usual path computes where it could branch.

/// `%g` keeps six significant digits: as an integer, they are at least this.
const LEAST: u32 = 100_000;

/// The largest power of ten that scales a `float` to six digits.
const LARGEST_POWER: usize = 51;

const POWERS: [f64; 2 * LARGEST_POWER + 1] = {
    let mut powers = [1.0; 2 * LARGEST_POWER + 1];
    let mut exponent = 1;
    while exponent <= LARGEST_POWER {
        powers[LARGEST_POWER + exponent] = powers[LARGEST_POWER + exponent - 1] * 10.0;
        powers[LARGEST_POWER - exponent] = 1.0 / powers[LARGEST_POWER + exponent];
        exponent += 1;
    }
    powers
};

/// Exact for exponents from 0 to 22, and good to 14 digits for the others that it has.
#[inline]
pub fn power_of_ten(exponent: i32) -> Option<f64> {
    POWERS.get(LARGEST_POWER.wrapping_add_signed(exponent as isize)).copied()
}

/// Appends `value` as `%g` does in the C locale.
#[inline]
pub fn append(value: f64, text: &mut Vec<u8>) {
    append_start(*b"-", value.is_sign_negative().into(), text);
    let magnitude = value.abs();
    if magnitude == 0.0 {
        text.push(b'0');
    } else if magnitude.is_finite() {
        let (digits, exponent) = round_quickly(magnitude).unwrap_or_else(|| round_exactly(magnitude));
        lay_out(digits, exponent, text);
    } else {
        text.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
}

/// The six digits and the first one's power of ten, unless the arithmetic's error could change them.
#[inline]
fn round_quickly(magnitude: f64) -> Option<(u32, i32)> {
    // 78913 / 2^18 is log10(2), so the estimate is right or one too low.
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    let estimate = (binary_exponent * 78_913) >> 18;
    let exponent = estimate + i32::from(magnitude >= power_of_ten(estimate + 1)?);
    let scaled = magnitude * power_of_ten(5 - exponent)?;

    // From 2^52 on a double has no fraction, so this sum rounds to an integer, ties to even.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let rounded = scaled + WHOLE;
    let near_tie = (rounded - WHOLE - scaled).abs() > 0.5 - 1e-7;
    // A float times at most 1e12 is exact in a double.
    if near_tie && !((-7..=5).contains(&exponent) && f64::from(magnitude as f32) == magnitude) {
        return None;
    }
    let digits = rounded.to_bits() as u32;
    Some(if digits == 10 * LEAST { (LEAST, exponent + 1) } else { (digits, exponent) })
}

#[cold]
fn round_exactly(magnitude: f64) -> (u32, i32) {
    let text = format!("{magnitude:.5e}").replace('.', "");
    let parts =
        text.split_once('e').and_then(|(digits, exponent)| digits.parse().ok().zip(exponent.parse().ok()));
    parts.expect("a finite number prints as digits and an exponent")
}

#[inline]
fn lay_out(digits: u32, exponent: i32, text: &mut Vec<u8>) {
    let fixed = (-4..6).contains(&exponent);
    let point_shift = exponent * i32::from(fixed);
    let (zeros, whole) = ((-point_shift).max(0) as usize, point_shift.max(0) as usize + 1);

    let digits = one_a_byte(digits);
    let len = zeros + 8 - digits.leading_zeros() as usize / 8;
    let characters = u128::from(digits) << (8 * zeros) | u128::from_le_bytes([b'0'; 16]);
    append_start(characters.to_le_bytes(), whole, text);
    let fraction = characters >> (8 * whole) << 8 | u128::from(b'.');
    append_start(fraction.to_le_bytes(), len.saturating_sub(whole) + usize::from(len > whole), text);

    let sign = if exponent < 0 { b'-' } else { b'+' };
    let digit = |place: u32| b'0' + (exponent.unsigned_abs() / place % 10) as u8;
    if exponent.abs() < 100 {
        append_start([b'e', sign, digit(10), digit(1)], 4 * usize::from(!fixed), text);
    } else {
        text.extend([b'e', sign, digit(100), digit(10), digit(1)]);
    }
}

/// Six digits as the bytes of an integer, the first one lowest.
#[inline]
fn one_a_byte(digits: u32) -> u64 {
    let pairs =
        u64::from(digits / 10_000) | u64::from(digits / 100 % 100) << 16 | u64::from(digits % 100) << 32;
    // Below 100, multiplying by 103 / 2^10 divides by ten.
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f;
    tens | (pairs - tens * 10) << 8
}

/// Appends the first `len` of `bytes`. A copy of a fixed size is a single store.
#[inline]
fn append_start<const N: usize>(bytes: [u8; N], len: usize, text: &mut Vec<u8>) {
    let end = text.len() + len;
    text.extend_from_slice(&bytes);
    text.truncate(end);
}
