//! The parts of an image file that are text.

use crate::cutil::data::Number;
use crate::cutil::errors::{at_line, quoted};
use crate::helpers::error::{Error, Result};

/// The words of a header or of a plain raster.
pub struct Words<'a> {
    pub content: &'a [u8],
    pub at: usize,
}

impl<'a> Words<'a> {
    /// The next word, which is empty at the end of the file.
    pub fn next(&mut self) -> &'a [u8] {
        self.at += filler_len(&self.content[self.at..]);
        let rest = &self.content[self.at..];
        let len = rest.iter().take_while(|&&byte| !is_space(byte) && byte != b'#').count();
        self.at += len;
        &rest[..len]
    }

    /// The next word, as a number in a range. `what` names it in an error.
    pub fn number(&mut self, what: &str, least: u32, most: u32) -> Result<u32> {
        let word = self.next();
        u32::parse(word).filter(|number| (least..=most).contains(number)).ok_or_else(|| match word {
            b"" => self.fault(format!("it ends where {what} should be"), "get the whole file"),
            _ => self.fault(
                format!("{what} is {}, not a number from {least} to {most}", quoted(word)),
                "correct it, or save the image again",
            ),
        })
    }

    /// An error on the current line.
    pub fn fault(&self, cause: String, fix: &str) -> Error {
        at_line(line_at(self.content, self.at), &cause, fix)
    }
}

/// The line of a byte, counted from 1.
pub fn line_at(content: &[u8], at: usize) -> u64 {
    1 + content[..at].iter().filter(|&&byte| byte == b'\n').count() as u64
}

/// The length of the whitespace and comments that `text` begins with.
pub fn filler_len(text: &[u8]) -> usize {
    let mut in_comment = false;
    let is_filler = |byte: &&u8| {
        in_comment = **byte == b'#' || in_comment && !matches!(byte, b'\n' | b'\r');
        in_comment || is_space(**byte)
    };
    text.iter().take_while(is_filler).count()
}

/// Whitespace as C has it, which includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
