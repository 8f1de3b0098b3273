//! Work on sixteen characters at once: with SSE2 on x86-64, and elsewhere in plain integers.

#[cfg(not(target_arch = "x86_64"))]
pub use integers::{bytes_between, digits};
#[cfg(target_arch = "x86_64")]
pub use sse2::{bytes_between, digits};

/// For each length, ones in that many low bytes.
static LOW_BYTES: [u128; 17] = {
    let mut masks = [0; 17];
    let mut len = 1;
    while len < masks.len() {
        masks[len] = masks[len - 1] << 8 | 0xff;
        len += 1;
    }
    masks
};

#[cfg(any(test, not(target_arch = "x86_64")))]
mod integers {
    use super::LOW_BYTES;

    const EACH_BYTE: u64 = u64::MAX / 0xff;

    /// A bit for each byte that is from `low` to `high`, both ASCII.
    #[inline(always)]
    pub fn bytes_between(bytes: &[u8; 16], low: u8, high: u8) -> u32 {
        let in_half = |half: u64| {
            let at_least = |limit: u8| (half & (EACH_BYTE * 0x7f)) + EACH_BYTE * u64::from(0x80 - limit);
            let top_bits = at_least(low) & !at_least(high + 1) & !half & (EACH_BYTE * 0x80);
            (top_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
        };
        let both = u128::from_le_bytes(*bytes);
        in_half(both as u64) | in_half((both >> 64) as u64) << 8
    }

    /// The first `len` bytes, without the one at `gap` and with zeros after them, as a number of
    /// fifteen digits. They are digits or a leading minus sign, which counts as 0. `gap <= len < 16`.
    #[inline(always)]
    pub fn digits(bytes: &[u8; 16], gap: usize, len: usize) -> i64 {
        let values = u128::from_le_bytes(*bytes) & u128::from_le_bytes([0xf; 16]) & LOW_BYTES[len];
        let values = values ^ u128::from(u8::from(bytes[0] == b'-') * (b'-' & 0xf));
        let moved = LOW_BYTES[gap + 1];
        let joined = (values << 8) & moved | values & !moved;
        eight_digits(joined as u64) * 100_000_000 + eight_digits((joined >> 64) as u64)
    }

    /// Joins neighbouring digits, the first one lowest: into pairs, fours and all eight.
    #[inline(always)]
    fn eight_digits(values: u64) -> i64 {
        let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
    }
}

/// The same functions as in `integers`, by the same steps.
#[cfg(target_arch = "x86_64")]
mod sse2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::LOW_BYTES;

    #[inline(always)]
    pub fn bytes_between(bytes: &[u8; 16], low: u8, high: u8) -> u32 {
        // SAFETY: every x86-64 processor has SSE2, and any 16 bytes are a vector.
        unsafe {
            // The comparison is signed, so `low` is first moved to the least number.
            let moved =
                _mm_add_epi8(transmute::<[u8; 16], __m128i>(*bytes), _mm_set1_epi8((0x80 - low) as i8));
            _mm_movemask_epi8(_mm_cmplt_epi8(moved, _mm_set1_epi8((0x81 + (high - low)) as i8))) as u32
        }
    }

    #[inline(always)]
    pub fn digits(bytes: &[u8; 16], gap: usize, len: usize) -> i64 {
        // SAFETY: every x86-64 processor has SSE2, and any 16 bytes are a vector.
        let eights = unsafe {
            let low_bytes = |len: usize| transmute::<u128, __m128i>(LOW_BYTES[len]);
            let values = _mm_subs_epu8(transmute::<[u8; 16], __m128i>(*bytes), _mm_set1_epi8(b'0' as i8));
            let (values, moved) = (_mm_and_si128(values, low_bytes(len)), low_bytes(gap + 1));
            let joined = _mm_or_si128(
                _mm_and_si128(moved, _mm_slli_si128(values, 1)),
                _mm_andnot_si128(moved, values),
            );
            let pairs = _mm_srli_epi16(_mm_mullo_epi16(joined, _mm_set1_epi16(10 << 8 | 1)), 8);
            let fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
            _mm_cvtsi128_si64(_mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10_000)))
        };
        (eights & 0xffff_ffff) * 100_000_000 + (eights >> 32)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_forms_agree_with_a_loop() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let mut bytes = [(); 16].map(|()| rng.u8(..));
            let (low, span) = (rng.u8(..64), rng.u8(..64));
            let between = |at: &usize| (low..=low + span).contains(&bytes[*at]);
            let expected: u32 = (0..16).filter(between).map(|at| 1 << at).sum();
            assert_eq!(super::bytes_between(&bytes, low, low + span), expected);
            assert_eq!(super::integers::bytes_between(&bytes, low, low + span), expected);

            let len = rng.usize(1..16);
            let gap = rng.usize(..=len);
            bytes[..len].fill_with(|| rng.u8(b'0'..=b'9'));
            bytes[0] = if rng.bool() { b'-' } else { bytes[0] };
            bytes[gap] = b'.';
            let kept = (0..len).filter(|&at| at != gap).map(|at| bytes[at].saturating_sub(b'0'));
            let expected = kept.chain([0; 15]).take(15).fold(0, |sum, digit| sum * 10 + i64::from(digit));
            assert_eq!(super::digits(&bytes, gap, len), expected);
            assert_eq!(super::integers::digits(&bytes, gap, len), expected);
        }
    }
}
