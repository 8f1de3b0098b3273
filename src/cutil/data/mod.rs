//! Text files of values.

mod characters;
mod commas;
mod decimal;
mod general;
mod number;
mod scan;

pub use characters::{parse_characters, read_characters, write_characters};
pub use number::Number;
pub use scan::parse_numbers;

use std::io::Write;
use std::path::Path;

use super::file;
use crate::helpers::error::Result;

/// As [`parse_numbers`], from a file.
pub fn read_numbers<T: Number>(path: &Path, take: impl FnMut(&[T]) -> Result<()>) -> Result<()> {
    file::read(path, |file| parse_numbers(file, take))
}

/// Writes `# epsilon` on one line and the numbers on the next.
pub fn write_numbers<T: Number>(path: &Path, values: &[T], epsilon: T) -> Result<()> {
    write(path, values, epsilon, |value, text| value.append_to(text))
}

fn write<T: Copy>(path: &Path, values: &[T], epsilon: T, append: impl Fn(T, &mut Vec<u8>)) -> Result<()> {
    const VALUES_PER_WRITE: usize = 1 << 15;
    file::write(path, |mut file| {
        let mut text = b"# ".to_vec();
        append(epsilon, &mut text);
        text.push(b'\n');
        for run in values.chunks(VALUES_PER_WRITE) {
            for &value in run {
                append(value, &mut text);
                text.push(b' ');
            }
            file.write_all(&text)?;
            text.clear();
        }
        text.push(b'\n');
        file.write_all(&text)
    })
}

/// Whitespace as C has it, and the mark with which DOS ends a file.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | 0x1a)
}
