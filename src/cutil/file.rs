//! Reading and writing files, with errors that name them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{invalid, reserve};
use crate::helpers::error::{Error, Result, printable_path};

/// What Windows editors put before UTF-8 text.
pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The most that is held in memory of a regular file.
const FILE_LIMIT: u64 = 4 << 30;

/// The same for a pipe or a device, which may never end.
const STREAM_LIMIT: u64 = 256 << 20;

/// Puts the file's name before the cause of an error that was found in it.
pub fn within(path: &Path, mut error: Error) -> Error {
    error.cause = format!("{}: {}", printable_path(path), error.cause);
    error
}

pub(super) fn unreadable(error: io::Error) -> Error {
    invalid(format!("cannot be read: {error}"), "check the path, the working directory and the permissions")
}

pub(super) fn unwritable(error: io::Error) -> Error {
    invalid(format!("cannot be written: {error}"), "check that its folder exists, is writable and has room")
}

/// Opens a file and gives it to `parse`.
pub(super) fn read<T>(path: &Path, parse: impl FnOnce(File) -> Result<T>) -> Result<T> {
    File::open(path).map_err(unreadable).and_then(parse).map_err(|error| within(path, error))
}

/// Creates or empties a file and gives it to `fill`.
pub(super) fn write(path: &Path, fill: impl FnOnce(File) -> io::Result<()>) -> Result<()> {
    File::create(path).and_then(fill).map_err(|error| within(path, unwritable(error)))
}

/// Everything that is left in a file.
pub(super) fn content(file: File) -> Result<Vec<u8>> {
    let metadata = file.metadata().map_err(unreadable)?;
    let limit = if metadata.is_file() { FILE_LIMIT } else { STREAM_LIMIT };
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        reserve(&mut bytes, metadata.len() as usize)?;
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(invalid(
            format!("is larger than the limit of {} MiB", limit >> 20),
            "check that it is the right file, or split it",
        ));
    }
    Ok(bytes)
}

/// The first `size` bytes of a file, which must have that many.
pub fn read_raw(path: &Path, size: usize) -> Result<Vec<u8>> {
    read(path, |file| {
        if !(1..=FILE_LIMIT).contains(&(size as u64)) {
            return Err(invalid(
                format!("{size} bytes were asked for"),
                format!("pass a size from 1 byte to {} MiB", FILE_LIMIT >> 20),
            ));
        }
        let mut bytes = Vec::new();
        file.take(size as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() < size {
            return Err(invalid(
                format!("has {} bytes, but {size} were asked for", bytes.len()),
                "correct the size, or get the whole file",
            ));
        }
        Ok(bytes)
    })
}
