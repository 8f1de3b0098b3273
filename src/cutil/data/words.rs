//! Cutting text into words and lines.

/// Whitespace as C has it, and the mark with which DOS ends a file.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | 0x1a)
}

/// Whether a byte ends a line.
pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether a byte ends a word.
pub fn is_separator(byte: u8) -> bool {
    is_space(byte) || matches!(byte, b',' | b';')
}

/// The text before the first byte that `ends` it.
pub fn until(text: &[u8], ends: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|&byte| ends(byte)).unwrap_or(text.len())]
}

/// The text after its spaces and tabs.
pub fn after_blanks(text: &[u8]) -> &[u8] {
    &text[until(text, |byte| !matches!(byte, b' ' | b'\t')).len()..]
}

/// A word without the double quotes around it, if it has any.
pub fn unquoted(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"\"").and_then(|word| word.strip_suffix(b"\"")).unwrap_or(word)
}
