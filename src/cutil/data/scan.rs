//! Reading numbers from text as people save it, a piece at a time.

use std::io::Read;

use super::commas::could_be_one_number;
use super::{Number, is_space};
use crate::cutil::file::{BYTE_ORDER_MARK, unreadable};
use crate::cutil::{invalid, quoted};
use crate::helpers::error::{Error, Result};

/// The bytes read at once, and so the longest value.
const PIECE: usize = 1 << 18;

/// What a spreadsheet saves for a cell with no value. Skipped as a comment, it would shift the rest.
const CELL_ERRORS: [&[u8]; 7] = [b"#N/A", b"#DIV/0!", b"#VALUE!", b"#REF!", b"#NUM!", b"#NAME?", b"#NULL!"];

/// Gives all numbers of a text to `take`, a run at a time. They stand only if this succeeds.
pub fn parse_numbers<T: Number>(
    mut input: impl Read,
    mut take: impl FnMut(&[T]) -> Result<()>,
) -> Result<()> {
    let mut scanner = Scanner::new();
    let mut text = Vec::with_capacity(PIECE);
    let mut utf16 = None;
    let mut first = true;
    loop {
        let carried = text.len();
        let wanted = (PIECE - carried).next_multiple_of(2);
        let got = input.by_ref().take(wanted as u64).read_to_end(&mut text).map_err(unreadable)?;
        if std::mem::take(&mut first) {
            utf16 = utf16_decoder(&text);
        }
        if let Some(decode) = utf16 {
            narrow(&mut text, carried, decode);
        }
        let end = if got < wanted { text.len() } else { scanner.last_boundary(&text)? };
        take(scanner.scan(&text[..end])?)?;
        if got < wanted {
            return scanner.finish();
        }
        text.drain(..end);
    }
}

/// Windows PowerShell and "Unicode text" exports write UTF-16, with a byte order mark.
fn utf16_decoder(start: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match start {
        [0xff, 0xfe, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Turns the UTF-16 from `start` on into ASCII. Other characters can only be in comments.
fn narrow(text: &mut Vec<u8>, start: usize, decode: fn([u8; 2]) -> u16) {
    let wide = text.split_off(start);
    text.extend(wide.chunks(2).map(|pair| match pair.try_into().map(decode) {
        Ok(ascii @ ..0x80) => ascii as u8,
        Ok(0xfeff) => b' ',
        _ => b'?',
    }));
}

/// What the current line has held last.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Value,
    Separator,
    EmptyField,
    Comment,
}

struct Scanner<T> {
    values: Vec<T>,
    line: u64,
    last: Last,
    /// Whether the previous piece ended in a CR, whose LF may begin this one.
    after_cr: bool,
    /// Whether some word has shown that commas stand between values in this text.
    commas_separate: bool,
    /// The complaint about the first word that reads both ways, which stands unless one does.
    doubt: Option<Error>,
}

impl<T: Number> Scanner<T> {
    fn new() -> Self {
        Self {
            values: Vec::new(),
            line: 1,
            last: Last::Nothing,
            after_cr: false,
            commas_separate: false,
            doubt: None,
        }
    }

    /// The last place at which `text` can be cut without cutting a word.
    fn last_boundary(&self, text: &[u8]) -> Result<usize> {
        if let Some(at) = text.iter().rposition(|&byte| is_space(byte) || byte == b';') {
            Ok(at + 1)
        } else if text.len() < PIECE {
            Ok(0)
        } else if self.last == Last::Comment || self.starts_comment(text) {
            Ok(text.len())
        } else {
            let comma = text.iter().rposition(|&byte| byte == b',');
            comma.map(|at| at + 1).ok_or_else(|| self.not_a_number(text))
        }
    }

    /// The values of the next piece.
    fn scan(&mut self, text: &[u8]) -> Result<&[T]> {
        self.values.clear();
        let mut at = if self.last == Last::Comment { line_len(text) } else { 0 };
        while let Some(&byte) = text.get(at) {
            at += match byte {
                b' ' => 1,
                b'\n' | b'\r' => {
                    let after_cr = if at == 0 { self.after_cr } else { text[at - 1] == b'\r' };
                    self.line += u64::from(byte == b'\r' || !after_cr);
                    self.last = Last::Nothing;
                    1
                }
                b',' | b';' => {
                    self.last = if self.last == Last::Value { Last::Separator } else { Last::EmptyField };
                    1
                }
                _ => self.word(&text[at..], at > 0 && text[at - 1] == b',')?,
            };
        }
        self.after_cr = text.last().map_or(self.after_cr, |&byte| byte == b'\r');
        Ok(&self.values)
    }

    /// Takes what `rest` begins with, and gives its length.
    #[inline]
    fn word(&mut self, rest: &[u8], after_comma: bool) -> Result<usize> {
        let Some((value, len)) = T::parse_prefix(rest) else {
            return self.other_word(rest);
        };
        match rest.get(len) {
            Some(b' ') => return self.push(value).map(|()| len + 1),
            Some(b',') if !self.commas_separate && !after_comma => self.weigh_commas(rest),
            None | Some(b',' | b';') => {}
            Some(&next) if is_space(next) => {}
            // Not after a point: `1.#INF` is how old Microsoft libraries print infinity.
            Some(_) if rest[len - 1] != b'.' && has_comment_mark(&rest[len..]) => {}
            Some(_) => return self.other_word(rest),
        }
        self.push(value).map(|()| len)
    }

    #[inline]
    fn push(&mut self, value: T) -> Result<()> {
        if self.last == Last::EmptyField {
            return Err(self.fault(
                "a value is missing before a comma or semicolon".into(),
                "fill it in, or remove the separator",
            ));
        }
        self.last = Last::Value;
        self.values.push(value);
        Ok(())
    }

    #[inline(never)]
    fn other_word(&mut self, rest: &[u8]) -> Result<usize> {
        if is_space(rest[0]) {
            return Ok(1);
        }
        if rest.starts_with(BYTE_ORDER_MARK) {
            return Ok(BYTE_ORDER_MARK.len());
        }
        if self.starts_comment(rest) {
            self.last = Last::Comment;
            return Ok(line_len(rest));
        }
        let word = first_word(rest);
        let in_quotes = word.strip_prefix(b"\"").and_then(|word| word.strip_suffix(b"\""));
        let value = T::parse_loosely(in_quotes.unwrap_or(word)).ok_or_else(|| self.not_a_number(rest))?;
        self.push(value).map(|()| word.len())
    }

    fn starts_comment(&self, rest: &[u8]) -> bool {
        // After a value, `%` is more likely a unit than MATLAB's comment mark.
        has_comment_mark(rest) && !CELL_ERRORS.iter().any(|error| rest.starts_with(error))
            || rest.starts_with(b"%") && self.last == Last::Nothing
    }

    /// Notes what the word that `rest` begins with says about the commas of this text.
    fn weigh_commas(&mut self, rest: &[u8]) {
        let mut word = until(rest, |byte| is_space(byte) || matches!(byte, b';' | b'#' | b'/'));
        while let [start @ .., b','] = word {
            word = start;
        }
        if !word.contains(&b',') {
            return;
        }
        if !could_be_one_number(word, T::FRACTIONAL) {
            self.commas_separate = true;
        } else if self.doubt.is_none() {
            self.doubt = Some(self.fault(
                format!(
                    "{} is ambiguous: a comma may be a decimal comma, mark thousands or separate values",
                    quoted(word)
                ),
                "write numbers as 1234.5, and put a space after each comma between values",
            ));
        }
    }

    fn finish(self) -> Result<()> {
        match self.doubt {
            Some(doubt) if !self.commas_separate => Err(doubt),
            _ => Ok(()),
        }
    }

    #[cold]
    fn not_a_number(&self, rest: &[u8]) -> Error {
        let word = until(rest, |byte| is_space(byte) || byte == b';');
        let word = if word.starts_with(b"\"") { word } else { first_word(word) };
        self.fault(
            format!("{} is not {}", quoted(word), T::KIND),
            "correct the value, or put # before text that is no data",
        )
    }

    #[cold]
    fn fault(&self, cause: String, fix: &str) -> Error {
        invalid(format!("line {}: {cause}", self.line), fix)
    }
}

fn has_comment_mark(rest: &[u8]) -> bool {
    rest.starts_with(b"#") || rest.starts_with(b"//")
}

fn until(text: &[u8], ends: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|&byte| ends(byte)).unwrap_or(text.len())]
}

fn first_word(text: &[u8]) -> &[u8] {
    until(text, |byte| is_space(byte) || matches!(byte, b',' | b';'))
}

fn line_len(text: &[u8]) -> usize {
    until(text, |byte| matches!(byte, b'\n' | b'\r')).len()
}
