//! A ring of records in shared memory. Writers never wait: they overwrite what a slow reader has not read.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

const LENGTH_BITS: u32 = 24;
/// Keeps a device address among the old words from reading as a header.
const DISGUISE: u64 = 0xa5c3_9e17_6b00_0000;

#[repr(align(128))]
struct Head(AtomicU64);

/// `WORDS` is a power of two. All zeros is an empty ring.
///
/// A record is a header, its words and their sum. The header holds the record's own position, and is written
/// last. So a reader can tell a whole record, and can find the next one after a gap. The sum shows the
/// damage done by a writer that stalled for a whole lap, and then wrote over later records.
#[repr(C)]
pub struct Ring<const WORDS: usize> {
    head: Head,
    words: [AtomicU64; WORDS],
}

fn header(position: u64, length: u64) -> u64 {
    (position << LENGTH_BITS ^ DISGUISE) | length
}

impl<const WORDS: usize> Ring<WORDS> {
    fn word(&self, position: u64) -> &AtomicU64 {
        &self.words[position as usize % WORDS]
    }

    /// The position of the next record.
    pub fn head(&self) -> u64 {
        self.head.0.load(Acquire)
    }

    /// Adds a record of `length` words, unless it would take a quarter of the ring.
    #[inline(always)]
    pub fn write(&self, length: usize, words: impl Iterator<Item = u64>) {
        let total = length as u64 + 2;
        if total > WORDS as u64 / 4 {
            return;
        }
        let start = self.head.0.fetch_add(total, Relaxed);
        // A reader that sees one of these words must also see that the head has moved.
        fence(Release);
        let (mut position, mut sum) = (start, 0_u64);
        words.take(length).for_each(|word| {
            (position, sum) = (position + 1, sum.wrapping_add(word));
            self.word(position).store(word, Relaxed);
        });
        self.word(position + 1).store(sum, Relaxed);
        self.word(start).store(header(start, total), Release);
        // Each record lands in cold memory, and the driver's next lock would wait for it.
        #[cfg(target_arch = "x86_64")]
        for ahead in [16, 24] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch never faults, and x86-64 has SSE.
            unsafe { _mm_prefetch(self.word(position + ahead).as_ptr().cast(), _MM_HINT_T0) };
        }
    }

    /// The length of the whole record that starts here, if one does.
    fn record_at(&self, position: u64) -> Option<u64> {
        let length = self.word(position).load(Acquire) ^ header(position, 0);
        (1..=WORDS as u64 / 4).contains(&length).then_some(length)
    }

    /// Moves `cursor` on to the next whole record, or to the head.
    pub fn skip(&self, cursor: &mut u64) {
        let head = self.head();
        *cursor = (*cursor + 1..head).find(|position| self.record_at(*position).is_some()).unwrap_or(head);
    }

    /// Reads the record at `cursor` into `words`, and moves past it.
    pub fn read(&self, cursor: &mut u64, words: &mut Vec<u64>) -> Result<(), Unread> {
        let length = self.record_at(*cursor);
        words.clear();
        words.extend((1..length.unwrap_or(0)).map(|at| self.word(*cursor + at).load(Relaxed)));
        fence(Acquire);
        let head = self.head();
        if head.saturating_sub(*cursor) > WORDS as u64 {
            *cursor = head - WORDS as u64 / 2;
            self.skip(cursor);
            return Err(Unread::Overwritten);
        }
        *cursor += length.ok_or(Unread::NotWritten)?;
        let is_sound = words.pop() == Some(words.iter().copied().fold(0, u64::wrapping_add));
        is_sound.then_some(()).ok_or(Unread::Overwritten)
    }
}

/// Why there is no record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    /// Its writer has not begun or not finished, or has died.
    NotWritten,
    /// Records were lost. The cursor has moved to a later one.
    Overwritten,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ring() -> Ring<256> {
        Ring { head: Head(0.into()), words: [const { AtomicU64::new(0) }; 256] }
    }

    #[test]
    fn a_dead_writers_record_is_skipped() {
        let (ring, mut cursor, mut words) = (ring(), 0, Vec::new());
        ring.head.0.fetch_add(5, Relaxed);
        ring.write(2, [7, 8].into_iter());
        assert_eq!(ring.read(&mut cursor, &mut words), Err(Unread::NotWritten));
        ring.skip(&mut cursor);
        assert_eq!((ring.read(&mut cursor, &mut words), words, cursor), (Ok(()), vec![7, 8], ring.head()));
    }

    #[test]
    fn a_writer_that_stalls_for_a_lap_spoils_no_record_unseen() {
        let (ring, mut cursor, mut words) = (ring(), 0, Vec::new());
        let lap = |_: &u64| (0..30).for_each(|_| ring.write(8, std::iter::repeat(7)));
        ring.write(1, [1].into_iter().inspect(lap));
        let mut gaps = Vec::new();
        for _ in 0..13 {
            match ring.read(&mut cursor, &mut words) {
                Ok(()) => assert_eq!(words, [7; 8]),
                Err(why) => gaps.push(why),
            }
        }
        // The first is the lap, and the second the record that was spoilt.
        assert_eq!((gaps, cursor), (vec![Unread::Overwritten; 2], ring.head()));
    }

    #[test]
    fn a_slow_reader_is_told_of_each_gap_and_never_reads_a_torn_record() {
        const LAST: u64 = 50_000;
        let ring = ring();
        std::thread::scope(|scope| {
            scope.spawn(|| (1..=LAST).for_each(|n| ring.write(1 + n as usize % 9, std::iter::repeat(n))));
            let (mut cursor, mut words, mut expected) = (0, Vec::new(), Some(1));
            while expected != Some(LAST + 1) {
                match ring.read(&mut cursor, &mut words) {
                    Ok(()) => {
                        assert_eq!(words, vec![expected.unwrap_or(words[0]); 1 + words[0] as usize % 9]);
                        expected = Some(words[0] + 1);
                    }
                    Err(Unread::Overwritten) => expected = None,
                    Err(Unread::NotWritten) => std::thread::yield_now(),
                }
            }
        });
    }
}
