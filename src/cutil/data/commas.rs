//! Telling a comma between two values from a comma inside one.

/// Whether a word with commas in it is also how some country writes a single number.
pub fn could_be_one_number(word: &[u8], fractional: bool) -> bool {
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
