//! `printf`'s `%g`, byte for byte. Crates print the shortest exact form, which is another text.

use super::Number;

/// `%g` keeps six significant digits: as an integer, they are at least this.
const LEAST: u32 = 100_000;

/// Every power of ten that scales a `float` to six digits. Those up to 1e22 are exact.
const POWERS: [f64; 52] = {
    let mut powers = [1.0; 52];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10.0;
        exponent += 1;
    }
    powers
};

/// Appends `value` as `%g` does in the C locale.
#[inline]
pub fn append(value: f64, text: &mut Vec<u8>) {
    // Signs are often random, so a branch here would be mispredicted.
    text.push(b'-');
    text.truncate(text.len() - usize::from(value.is_sign_positive()));

    let magnitude = value.abs();
    if magnitude == 0.0 {
        text.push(b'0');
    } else if magnitude.is_finite() {
        let (digits, exponent) =
            round_quickly(magnitude).unwrap_or_else(|| round_exactly(magnitude));
        lay_out(digits, exponent, text);
    } else {
        text.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
}

/// The six digits and the first one's power of ten, unless the arithmetic's error could change them.
#[inline]
fn round_quickly(magnitude: f64) -> Option<(u32, i32)> {
    let scale = |exponent: i32| {
        let power = POWERS.get((5 - exponent).unsigned_abs() as usize)?;
        Some(if exponent <= 5 {
            magnitude * power
        } else {
            magnitude / power
        })
    };
    // 78913 / 2^18 is log10(2), so the estimate is right or one too low.
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    let estimate = (binary_exponent * 78_913) >> 18;
    let exponent = estimate + i32::from(scale(estimate)? >= 1e6);
    let scaled = scale(exponent)?;

    let below = scaled as u32;
    let past_half = scaled - f64::from(below) - 0.5;
    let digits = if past_half.abs() > 1e-7 {
        below + u32::from(past_half > 0.0)
    } else if past_half == 0.0
        && (-7..=5).contains(&exponent)
        && f64::from(magnitude as f32) == magnitude
    {
        // A float times at most 1e12 is exact in a double, so this is a true tie: it goes to even.
        below + below % 2
    } else {
        return None;
    };
    Some(if digits == 10 * LEAST {
        (LEAST, exponent + 1)
    } else {
        (digits, exponent)
    })
}

#[cold]
fn round_exactly(magnitude: f64) -> (u32, i32) {
    let text = format!("{magnitude:.5e}").replace('.', "");
    let parts = text
        .split_once('e')
        .and_then(|(digits, exponent)| digits.parse().ok().zip(exponent.parse().ok()));
    parts.expect("a finite number prints as digits and an exponent")
}

#[inline]
fn lay_out(digits: u32, exponent: i32, text: &mut Vec<u8>) {
    // The digits as the bytes of one integer, first digit lowest, so that each piece is one store.
    let packed = [1, 10, 100, 1_000, 10_000, LEAST]
        .iter()
        .fold(0u64, |packed, power| {
            packed << 8 | u64::from(digits / power % 10)
        });
    let significant = 8 - packed.leading_zeros() as usize / 8;
    let characters = packed | 0x3030_3030_3030;

    let scientific = !(-4..6).contains(&exponent);
    if exponent < 0 && !scientific {
        append_bytes(
            u64::from_le_bytes(*b"0.000000"),
            (1 - exponent) as usize,
            text,
        );
        return append_bytes(characters, significant, text);
    }
    let whole = if scientific { 1 } else { exponent as usize + 1 };
    append_bytes(characters, whole, text);
    if significant > whole {
        append_bytes(
            characters >> (8 * whole) << 8 | u64::from(b'.'),
            significant - whole + 1,
            text,
        );
    }
    if scientific {
        text.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        if exponent.abs() < 10 {
            text.push(b'0');
        }
        exponent.abs().append_to(text);
    }
}

/// Appends the lowest `len` bytes of `bytes`.
#[inline]
fn append_bytes(bytes: u64, len: usize, text: &mut Vec<u8>) {
    let end = text.len() + len;
    text.extend_from_slice(&bytes.to_le_bytes());
    text.truncate(end);
}
