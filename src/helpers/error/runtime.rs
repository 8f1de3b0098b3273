//! The name, meaning and likely fix of each `cudaError_t`, the CUDA runtime's code.

use super::codes;
use crate::raw::CUresult;

/// One row a code: number, name, phrase, meaning, fix. Where the last two are left out, the
/// driver has the same number and its words serve.
const WORDS: &str = include_str!("runtime_words.tsv");

/// What we can say of a runtime code in general.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuntimeCode {
    /// Its number, since CUDA 10.1.
    pub number: u32,
    /// The constant's name, such as `cudaErrorInvalidConfiguration`.
    pub name: &'static str,
    /// A few words, in lower case, that tell its `cudaGetErrorString` from the others. May be empty.
    pub phrase: &'static str,
    /// What the runtime means by it.
    pub meaning: &'static str,
    /// What most often fixes it.
    pub fix: &'static str,
}

impl RuntimeCode {
    /// The code of this number, if we know it.
    pub fn of(number: u32) -> Option<Self> {
        WORDS.lines().find(|row| number_of(row) == Some(number)).and_then(Self::read)
    }

    /// Every code that we know, in rising order.
    pub fn all() -> impl Iterator<Item = Self> {
        WORDS.lines().filter_map(Self::read)
    }

    fn read(row: &'static str) -> Option<Self> {
        let number = number_of(row)?;
        let driver = codes::describe(CUresult(number));
        let mut fields = row.split('\t').skip(1);
        let mut next_or = |shared| fields.next().filter(|text| !text.is_empty()).unwrap_or(shared);
        Some(Self {
            number,
            name: next_or(""),
            phrase: next_or(""),
            meaning: next_or(driver.meaning.to_str().ok()?),
            fix: next_or(driver.plain_fix.to_str().ok()?),
        })
    }
}

fn number_of(row: &str) -> Option<u32> {
    row.split('\t').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_words_that_name_no_driver_call() {
        assert_eq!(RuntimeCode::all().count(), WORDS.lines().count());
        for code in RuntimeCode::all() {
            assert_eq!(RuntimeCode::of(code.number), Some(code));
            assert_ne!(code.meaning.as_bytes(), codes::Description::UNLISTED.meaning.to_bytes(), "{code:?}");
            let is_driver_call =
                |word: &str| word.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase));
            assert!(!code.fix.split(' ').any(is_driver_call), "{code:?}");
        }
    }
}
