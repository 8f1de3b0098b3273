//! Files whose values are single characters. Commas and `#` are values like any other.

use std::path::Path;

use super::write::write_values;
use crate::cutil::file::{self, BYTE_ORDER_MARK};
use crate::helpers::error::Result;

/// Reads all characters of a file.
pub fn read_characters(path: &Path) -> Result<Vec<u8>> {
    file::read(path, |file| {
        let content = file::content(file)?;
        file::refuse_unfinished(&content).map(|()| parse_characters(content))
    })
}

/// Writes a `#` line, then each character and a space.
pub fn write_characters(path: &Path, values: &[u8]) -> Result<()> {
    write_values(path, values, 0, 1, |value, text| text.push(value))
}

/// The values in a file's content: every byte but whitespace, a byte order mark and the writer's `#` line.
pub fn parse_characters(mut content: Vec<u8>) -> Vec<u8> {
    let text = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&content);
    let body = match text {
        [b'#', b' ', 0 | b'0', b'\n', body @ ..] | [b'#', b' ', 0 | b'0', b'\r', b'\n', body @ ..] => body,
        _ => text,
    };
    // Where the writer's layout is intact, the values that are whitespace can be told too.
    let as_written = text.starts_with(b"# \0\n")
        && (body.strip_suffix(b"\n"))
            .is_some_and(|line| line.chunks(2).all(|pair| pair.get(1) == Some(&b' ')));

    content.drain(..content.len() - body.len());
    if as_written {
        content.pop();
        let mut is_value = [true, false].into_iter().cycle();
        content.retain(|_| is_value.next() == Some(true));
    } else {
        content.retain(|byte| !matches!(byte, b' ' | b'\t'..=b'\r'));
    }
    content
}
