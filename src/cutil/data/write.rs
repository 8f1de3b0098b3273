//! Writing values as text.

use std::path::Path;

use super::number::Number;
use crate::cutil::file;
use crate::cutil::memory::reserve;
use crate::helpers::error::Result;

/// Writes `# epsilon` on one line and the numbers on the next.
pub fn write_numbers<T: Number>(path: &Path, values: &[T], epsilon: T) -> Result<()> {
    write_values(path, values, epsilon, "-1.23457e-308".len(), |value, text| value.append_to(text))
}

/// The same for any values. `append` adds at most `longest` bytes.
pub(super) fn write_values<T: Copy>(
    path: &Path,
    values: &[T],
    epsilon: T,
    longest: usize,
    append: impl Fn(T, &mut Vec<u8>),
) -> Result<()> {
    const VALUES_PER_WRITE: usize = 1 << 15;
    // The first line and the last line end, and what `append` writes and takes back.
    const SPARE: usize = 64;
    let room_for = |count: usize| count * (longest + 1) + SPARE;
    let mut text = Vec::new();
    reserve(&mut text, room_for(values.len().min(VALUES_PER_WRITE)))?;
    file::write(path, room_for(values.len()) as u64, |output| {
        text.clear();
        text.extend_from_slice(b"# ");
        append(epsilon, &mut text);
        text.push(b'\n');
        for (index, run) in values.chunks(VALUES_PER_WRITE).enumerate() {
            if index > 0 {
                output(&mut text)?;
                text.clear();
            }
            append_all(run, &append, &mut text);
        }
        text.push(b'\n');
        output(&mut text)
    })
}

fn append_all<T: Copy>(values: &[T], append: impl Fn(T, &mut Vec<u8>), text: &mut Vec<u8>) {
    for &value in values {
        append(value, text);
        text.push(b' ');
    }
}
