//! The types of number that files and options hold, in the notation of the C locale.

use super::decimal_comma::{is_grouped, unsigned};
use super::format_g;

/// A number that can be read from text and written to it.
pub trait Number: Copy {
    /// What text must be to parse, for a message.
    const KIND: &str;
    /// Whether it can have a decimal mark.
    const FRACTIONAL: bool;

    /// The number that `text` begins with and its length; `None` if there is none, or it is out of range.
    fn parse_prefix(text: &[u8]) -> Option<(Self, usize)>;

    /// The number that is all of `word`, in any notation that leaves no doubt.
    fn parse_loosely(word: &[u8]) -> Option<Self> {
        Self::parse(word)
    }

    /// Appends it as `printf` would with `%g`, `%d` or `%u`.
    fn append_to(self, text: &mut Vec<u8>);

    /// The number that is all of `text`.
    fn parse(text: &[u8]) -> Option<Self> {
        Self::parse_prefix(text).and_then(|(number, len)| (len == text.len()).then_some(number))
    }
}

macro_rules! fractional {
    ($type:ty, $parse:ident, $kind:literal) => {
        impl Number for $type {
            const KIND: &str = $kind;
            const FRACTIONAL: bool = true;

            #[inline(always)]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                let (number, len) = $parse(text)?;
                let overflowed = number.is_infinite() && !text[len - 1].is_ascii_alphabetic();
                (!overflowed).then_some((number, len))
            }

            #[inline]
            fn append_to(self, text: &mut Vec<u8>) {
                format_g::append(self.into(), text);
            }
        }
    };
}

macro_rules! whole {
    ($type:ty, $kind:literal) => {
        impl Number for $type {
            const KIND: &str = $kind;
            const FRACTIONAL: bool = false;

            #[inline]
            fn parse_prefix(text: &[u8]) -> Option<(Self, usize)> {
                let (number, len) = whole_prefix(text)?;
                Some((number.try_into().ok()?, len))
            }

            fn parse_loosely(word: &[u8]) -> Option<Self> {
                whole_from_decimal(word)?.try_into().ok()
            }

            #[inline]
            fn append_to(self, text: &mut Vec<u8>) {
                text.extend_from_slice(itoa::Buffer::new().format(self).as_bytes());
            }
        }
    };
}

fractional!(f32, float_prefix, "a number that a float can hold");
fractional!(f64, double_prefix, "a number that a double can hold");
whole!(i32, "a whole number from -2147483648 to 2147483647");
whole!(u32, "a whole number from 0 to 4294967295");

fn double_prefix(text: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(text).ok()
}

/// By way of a double, whose quick path covers more exponents. Rounding twice can only err if the
/// double lies halfway between two floats. Its low bits tell that, unless the float is subnormal.
#[inline(always)]
fn float_prefix(text: &[u8]) -> Option<(f32, usize)> {
    const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    let (double, len) = double_prefix(text)?;
    let is_halfway = double.to_bits().trailing_zeros() == DROPPED_BITS - 1;
    if is_halfway || (double.abs() < f32::MIN_POSITIVE.into() && double != 0.0) {
        return Some((parse_exactly(&text[..len])?, len));
    }
    Some((double as f32, len))
}

#[cold]
fn parse_exactly(word: &[u8]) -> Option<f32> {
    str::from_utf8(word).ok()?.parse().ok()
}

#[inline]
fn whole_prefix(text: &[u8]) -> Option<(i64, usize)> {
    let first = *text.first()?;
    let start = usize::from(matches!(first, b'-' | b'+'));
    let (mut magnitude, mut end) = (0i64, start);
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        magnitude = magnitude.checked_mul(10)?.checked_add((digit - b'0').into())?;
        end += 1;
    }
    (end > start).then_some((if first == b'-' { -magnitude } else { magnitude }, end))
}

/// NumPy and spreadsheets save 3 as `3.0` or `3.0e+00`. But `3.000` is three thousand in much of Europe.
fn whole_from_decimal(word: &[u8]) -> Option<i64> {
    let number = f64::parse(word)?;
    (number.fract() == 0.0 && !is_grouped(unsigned(word), b'.')).then_some(number as i64)
}
