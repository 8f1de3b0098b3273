//! Reading numbers from text as people save it.

use super::cell_errors::{self, Before, Meaning};
use super::decimal_comma::Commas;
use super::number::Number;
use super::table::{Row, Table};
use super::words::{after_blanks, is_line_end, is_separator, is_space, unquoted, until};
use crate::cutil::errors::{at_line, quoted};
use crate::cutil::file::BYTE_ORDER_MARK;
use crate::cutil::memory::reserve;
use crate::helpers::error::{Error, Result};

/// What the current line has held last.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Value,
    Comma,
    Semicolon,
    EmptyField,
    Comment,
}

/// Reads the pieces of one text, in order. No piece ends inside a word, and the last ends a line.
pub struct Scanner<T> {
    /// The values of this piece.
    values: Vec<T>,
    line: u64,
    last: Last,
    /// Whether the previous piece ended in a CR, whose LF may begin this one.
    after_cr: bool,
    /// Where in this piece the current line began, if it did, and where its comment.
    line_start: Option<usize>,
    comment_start: Option<usize>,
    /// Added to the length of `values`, with wrapping, this gives the number on the current line.
    row_offset: usize,
    row: Row,
    table: Table,
    commas: Commas,
}

impl<T: Number> Scanner<T> {
    pub fn new() -> Self {
        Self {
            values: Vec::new(),
            line: 1,
            last: Last::Nothing,
            after_cr: false,
            line_start: Some(0),
            comment_start: None,
            row_offset: 0,
            row: Row::default(),
            table: Table::default(),
            commas: Commas::default(),
        }
    }

    /// The values of the next piece.
    pub fn scan(&mut self, text: &[u8]) -> Result<&[T]> {
        self.row_offset = self.values_in_row();
        self.values.clear();
        reserve(&mut self.values, text.len() / 2 + 1)?;
        let mut at = if self.last == Last::Comment { until(text, is_line_end).len() } else { 0 };
        while let Some(&byte) = text.get(at) {
            at += match byte {
                b' ' => 1,
                b'\n' | b'\r' => self.end_line(text, at).map(|()| 1)?,
                b'\t' => {
                    self.row.tabs.add(self.values_in_row());
                    1
                }
                b',' | b';' => {
                    self.row.commas.add(self.values_in_row());
                    self.last = match (self.last, byte) {
                        (Last::Value, b',') => Last::Comma,
                        (Last::Value, _) => Last::Semicolon,
                        _ => Last::EmptyField,
                    };
                    1
                }
                _ => self.word(text, at)?,
            };
        }
        self.after_cr = text.last().map_or(self.after_cr, |&byte| byte == b'\r');
        self.line_start = (self.line_start == Some(text.len())).then_some(0);
        Ok(&self.values)
    }

    /// Fails if the text as a whole leaves a doubt.
    pub fn finish(self) -> Result<()> {
        self.commas.finish().and(self.table.finish())
    }

    /// Whether the next piece would begin inside a comment, or with one.
    pub fn is_comment(&self, text: &[u8]) -> bool {
        self.last == Last::Comment || self.has_comment_mark(text)
    }

    #[inline]
    fn values_in_row(&self) -> usize {
        self.row_offset.wrapping_add(self.values.len())
    }

    #[inline(always)]
    fn end_line(&mut self, text: &[u8], at: usize) -> Result<()> {
        let (values, end) = (self.values_in_row(), self.comment_start.take().unwrap_or(at));
        if values > 0 {
            let line_text = || self.line_start.and_then(|start| text.get(start..end));
            self.table.add(&self.row, self.line, values, line_text)?;
        }
        let after_cr = if at == 0 { self.after_cr } else { text[at - 1] == b'\r' };
        self.line += u64::from(text[at] == b'\r' || !after_cr);
        self.last = Last::Nothing;
        self.line_start = Some(at + 1);
        self.row_offset = self.values.len().wrapping_neg();
        self.row = Row::default();
        Ok(())
    }

    /// Takes the word at `at`, and gives its length.
    #[inline]
    fn word(&mut self, text: &[u8], at: usize) -> Result<usize> {
        let rest = &text[at..];
        let Some((value, len)) = T::parse_prefix(rest) else {
            return self.other_word(text, at);
        };
        match rest.get(len) {
            Some(b' ') => return self.push(value).map(|()| len + 1),
            Some(b'\n') => {
                return self.push(value).and_then(|()| self.end_line(text, at + len)).map(|()| len + 1);
            }
            Some(b',') => {
                if !self.commas.separate && !text[..at].ends_with(b",") {
                    self.weigh_commas(rest);
                }
                self.push(value)?;
                self.row.commas.add(self.values_in_row());
                self.last = Last::Comma;
                return Ok(len + 1);
            }
            None | Some(b';') => {}
            Some(&next) if is_space(next) => {}
            // Not after a point: `1.#INF` is how old Microsoft libraries print infinity.
            Some(_) if rest[len - 1] != b'.' && matches!(rest[len..], [b'#', ..] | [b'/', b'/', ..]) => {}
            Some(_) => return self.other_word(text, at),
        }
        self.push(value).map(|()| len)
    }

    #[inline]
    fn push(&mut self, value: T) -> Result<()> {
        if self.last == Last::EmptyField {
            let cause = "a value is missing before a comma or semicolon";
            return Err(at_line(self.line, cause, "fill it in, or remove the separator"));
        }
        self.last = Last::Value;
        self.values.push(value);
        Ok(())
    }

    #[inline(never)]
    fn other_word(&mut self, text: &[u8], at: usize) -> Result<usize> {
        let rest = &text[at..];
        if is_space(rest[0]) {
            return Ok(1);
        }
        if rest.starts_with(BYTE_ORDER_MARK) {
            self.line_start = self.line_start.map(|start| start + BYTE_ORDER_MARK.len());
            return Ok(BYTE_ORDER_MARK.len());
        }
        if self.has_comment_mark(rest) {
            return self.comment(text, at);
        }
        let word = until(rest, is_separator);
        let value = T::parse_loosely(unquoted(word)).ok_or_else(|| self.not_a_number(rest))?;
        self.push(value).map(|()| word.len())
    }

    fn has_comment_mark(&self, rest: &[u8]) -> bool {
        // After a value, `%` is more likely a unit than MATLAB's comment mark.
        matches!(rest, [b'#', ..] | [b'/', b'/', ..]) || rest.starts_with(b"%") && self.last == Last::Nothing
    }

    /// Skips the comment at `at`, unless it is a spreadsheet's error.
    fn comment(&mut self, text: &[u8], at: usize) -> Result<usize> {
        let (rest, line, values) = (&text[at..], self.line, self.values_in_row());
        let before = match text[..at].last() {
            _ if self.last == Last::Nothing => Before::Nothing,
            Some(b',' | b';' | b'\t') => Before::Separator,
            _ => Before::Value,
        };
        let error = || {
            let cause =
                format!("{} is a spreadsheet's error, not a number", quoted(until(rest, is_separator)));
            at_line(
                line,
                &cause,
                "correct that cell, or widen its column; begin a comment with # and a space",
            )
        };
        match cell_errors::meaning(rest, before) {
            Meaning::Comment => {}
            Meaning::Cell => return Err(error()),
            Meaning::CellIfRowLacks(more) => self.table.refuse_if_as_wide(values + more, error)?,
        }
        self.row.tabs.drop_trailing(values);
        self.last = Last::Comment;
        self.comment_start = Some(at);
        Ok(until(rest, is_line_end).len())
    }

    /// Notes what the word that `rest` begins with says about the commas of this text.
    fn weigh_commas(&mut self, rest: &[u8]) {
        let whole = until(rest, |byte| is_space(byte) || matches!(byte, b';' | b'#' | b'/'));
        let mut word = whole;
        while let [start @ .., b','] = word {
            word = start;
        }
        if word.contains(&b',') {
            let next = after_blanks(&rest[whole.len()..]).first().filter(|_| word.len() == whole.len());
            let among_others = matches!(self.last, Last::Value | Last::Semicolon)
                || matches!(next, Some(b';' | b'-' | b'+' | b'0'..=b'9'));
            self.commas.weigh(word, self.line, T::FRACTIONAL, among_others);
        }
    }

    /// The error for the word that `rest` begins with.
    #[cold]
    pub fn not_a_number(&self, rest: &[u8]) -> Error {
        let word = until(rest, |byte| is_space(byte) || byte == b';');
        let word = match word {
            [b'"', inside @ ..] => &word[..word.len().min(until(inside, |byte| byte == b'"').len() + 2)],
            _ => until(word, is_separator),
        };
        // A minus sign or a no-break space looks just like its plain twin.
        let hint = if word.is_ascii() { "" } else { ": it has a character outside ASCII" };
        let cause = format!("{} is not {}{hint}", quoted(word), T::KIND);
        at_line(self.line, &cause, "correct the value, or put # before text that is no data")
    }
}
