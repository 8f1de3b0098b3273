//! A map from hashes to words that takes no lock and no heap. It may forget any entry.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

const WAYS: usize = 4;

/// An entry is its value and the XOR of that with its key, so that a torn one matches no key.
#[repr(align(64))]
pub struct Table<const SETS: usize>([[[AtomicU64; 2]; WAYS]; SETS]);

/// Adds a word to a hash.
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// A hash of these words.
pub fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, mix)
}

/// A hash of these bytes.
pub fn hash_bytes(bytes: &[u8]) -> u64 {
    hash(bytes.iter().map(|byte| u64::from(*byte)))
}

impl<const SETS: usize> Table<SETS> {
    pub const fn new() -> Self {
        Self([const { [const { [const { AtomicU64::new(0) }; 2] }; WAYS] }; SETS])
    }

    pub fn get(&self, key: u64) -> Option<u64> {
        self.0[key as usize % SETS].iter().find_map(|[check, value]| {
            let value = value.load(Acquire);
            (check.load(Acquire) ^ value == key).then_some(value)
        })
    }

    pub fn insert(&self, key: u64, value: u64) {
        let set = &self.0[key as usize % SETS];
        let holding =
            |wanted| set.iter().find(|[check, value]| check.load(Acquire) ^ value.load(Acquire) == wanted);
        let entry = holding(key).or_else(|| holding(0)).unwrap_or(&set[(key >> 32) as usize % WAYS]);
        entry[1].store(value, Release);
        entry[0].store(key ^ value, Release);
    }
}
