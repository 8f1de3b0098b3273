//! Telling a comma between two values from a comma inside one.

use crate::cutil::errors::{at_line, quoted};
use crate::helpers::error::{Error, Result};

/// What the words of one text have shown about its commas.
#[derive(Default)]
pub struct Commas {
    /// Some word, such as `1,2,3`, can only be a list.
    pub separate: bool,
    /// The first word that reads both ways. It stands unless the commas are shown to separate.
    doubt: Option<Error>,
    /// In a text of integers: the first word such as `100,200`, and whether one such as `1,5` answers it.
    thousands: Option<Error>,
    has_pairs: bool,
}

impl Commas {
    /// Notes a word that has a comma inside it. It is `among_others` if something other than a
    /// comma separates it from a value on its line.
    pub fn weigh(&mut self, word: &[u8], line: u64, fractional: bool, among_others: bool) {
        let note = |first: &mut Option<Error>| {
            first.get_or_insert_with(|| ambiguous(word, line));
        };
        if !could_be_one_number(word, true) {
            self.separate = true;
        } else if fractional || among_others {
            note(&mut self.doubt);
        } else if could_be_one_number(word, false) {
            note(&mut self.thousands);
        } else if matches!(split(word, b',').1, Some([b'0', b'0', ..])) {
            note(&mut self.doubt);
        } else {
            self.has_pairs = true;
        }
    }

    /// Fails if some word may have been one number after all.
    pub fn finish(self) -> Result<()> {
        let doubt = self.doubt.or(self.thousands.filter(|_| !self.has_pairs));
        doubt.filter(|_| !self.separate).map_or(Ok(()), Err)
    }
}

fn ambiguous(word: &[u8], line: u64) -> Error {
    let cause = "is ambiguous: a comma may be a decimal comma, mark thousands or separate values";
    let fix = "write numbers as 1234.5, and put a space after each comma between values";
    at_line(line, &format!("{} {cause}", quoted(word)), fix)
}

/// Whether a word with commas in it is also how some country writes a single number.
fn could_be_one_number(word: &[u8], fractional: bool) -> bool {
    let word = unsigned(word);
    let (whole, fraction) = split(word, b'.');
    if is_grouped(whole, b',') && fraction.is_none_or(is_fraction) {
        return true;
    }
    let (whole, fraction) = split(word, b',');
    fractional && (is_digits(whole) || is_grouped(whole, b'.')) && fraction.is_some_and(is_fraction)
}

/// A word without its sign.
pub fn unsigned(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word)
}

fn split(word: &[u8], mark: u8) -> (&[u8], Option<&[u8]>) {
    let mut halves = word.splitn(2, |byte| byte.eq_ignore_ascii_case(&mark));
    (halves.next().unwrap_or(word), halves.next())
}

fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Digits in thousands, as in `12,345,678`.
pub fn is_grouped(text: &[u8], mark: u8) -> bool {
    let (first, Some(rest)) = split(text, mark) else {
        return false;
    };
    let mut groups = rest.split(|&byte| byte == mark);
    is_digits(first)
        && first.len() <= 3
        && first[0] != b'0'
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// What may follow a decimal mark: digits, and perhaps an exponent.
fn is_fraction(text: &[u8]) -> bool {
    let (digits, exponent) = split(text, b'e');
    let is_exponent = |text: &[u8]| text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-'));
    is_digits(digits) && exponent.is_none_or(is_exponent)
}
