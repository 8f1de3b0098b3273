//! The tokens of clean PTX text.

use super::text::FOREIGN;

/// A place where the text cannot be PTX.
pub(super) struct Flaw {
    pub offset: usize,
    pub what: &'static str,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a [u8],
    /// The start of the next token, or of a comment that never ends.
    offset: usize,
    /// The start of the last token taken.
    last: usize,
    /// The end of the last token taken.
    last_end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut lexer = Self { text, offset: 0, last: 0, last_end: 0 };
        lexer.skip_blanks();
        lexer
    }

    pub fn at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    pub fn at_open_comment(&self) -> bool {
        self.text[self.offset..].starts_with(b"/*")
    }

    pub fn up_to_next_token(&self) -> &'a [u8] {
        &self.text[..self.offset]
    }

    pub fn last_offset(&self) -> usize {
        self.last
    }

    /// The text from the start of the last token taken.
    pub fn since_last(&self) -> &'a [u8] {
        &self.text[self.last..]
    }

    /// The first byte of the next token.
    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.offset).copied()
    }

    /// Whether the last token taken continues a word, as `.param` does in `ld.param`.
    pub fn continued_a_word(&self) -> bool {
        self.text[..self.last].last().is_some_and(|&byte| is_name_byte(byte))
    }

    /// False where another language's name would go on after the last token, as in `a.b` or `a::b`.
    pub fn ends_a_name(&self) -> bool {
        // A kernel's name may touch a directive, as in `k.maxntid 1`.
        let rest = &self.text[self.last_end..];
        let is_directive = [&b".max"[..], b".min", b".req"].iter().any(|start| rest.starts_with(start));
        is_directive || !matches!(rest.first(), Some(b'.' | b'-' | b'@' | b':' | b'?'))
    }

    pub fn rest_holds(&self, word: &[u8]) -> bool {
        self.text[self.offset..].windows(word.len()).any(|text| text == word)
    }

    /// A flaw at the last token taken.
    pub fn flaw(&self, what: &'static str) -> Flaw {
        Flaw { offset: self.last, what }
    }

    /// Takes a directive with its dot, a name, a number, a string or one punctuation mark.
    pub fn next(&mut self) -> Result<&'a [u8], Flaw> {
        if self.at_end() {
            return Err(self.flaw("it is truncated partway through a declaration"));
        }
        self.last = self.offset;
        let length = self.token_length().map_err(|what| self.flaw(what))?;
        self.offset += length;
        self.last_end = self.offset;
        self.skip_blanks();
        Ok(&self.text[self.last..][..length])
    }

    /// Takes the next token if it is `token`.
    pub fn eat(&mut self, token: &[u8]) -> bool {
        self.text[self.offset..].starts_with(token)
            && self.token_length() == Ok(token.len())
            && self.next().is_ok()
    }

    fn token_length(&self) -> Result<usize, &'static str> {
        let rest = &self.text[self.offset..];
        let run = |goes_on: fn(&u8) -> bool| 1 + rest[1..].iter().take_while(|b| goes_on(b)).count();
        match rest {
            [b'/', b'*', ..] => Err("it is truncated inside a comment"),
            [FOREIGN, ..] => Err("a character outside ASCII stands outside a comment"),
            // PTX strings have no escapes.
            [b'"', ..] => Some(run(|&byte| byte != b'"') + 1)
                .filter(|&length| length <= rest.len())
                .ok_or("it is truncated inside a string"),
            [b'0'..=b'9', ..] => Ok(run(|&byte| byte == b'.' || is_name_byte(byte))),
            [first, ..] if *first == b'.' || is_name_byte(*first) => Ok(run(|&b| is_name_byte(b))),
            _ => Ok(1),
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = &self.text[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | b'\n', ..] => 1,
                // Line markers and old debug data also run to the end of the line.
                [b'/', b'/', ..] | [b'#', ..] | [b'@', b'@', ..] => {
                    rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len())
                }
                [b'/', b'*', inside @ ..] => match inside.windows(2).position(|end| end == b"*/") {
                    Some(length) => length + 4,
                    None => return,
                },
                _ => return,
            };
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

pub(super) fn is_name(token: &[u8]) -> bool {
    matches!(token, [first, ..] if is_name_byte(*first) && !first.is_ascii_digit())
}

/// Reads an integer as C writes it: decimal, hexadecimal, binary or octal.
pub(super) fn integer(token: &[u8]) -> Option<usize> {
    let (digits, radix) = match token.strip_suffix(b"U").unwrap_or(token) {
        b"WARP_SZ" => return Some(32),
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    usize::from_str_radix(std::str::from_utf8(digits).ok()?, radix).ok()
}
