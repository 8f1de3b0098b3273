//! Reading and writing files, with errors that name them.

mod overwrite;

pub(super) use overwrite::{Output, refuse_unfinished};

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::errors::{in_file, invalid, out_of_memory};
use super::memory::{headroom, reserve};
use super::system;
use crate::helpers::error::{Error, Result};

/// What Windows editors put before UTF-8 text.
pub(super) const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The most that is held in memory of a regular file.
const FILE_LIMIT: u64 = 4 << 30;

/// The same for a pipe or a device, which may never end.
const STREAM_LIMIT: u64 = 256 << 20;

pub(super) fn unreadable(error: io::Error) -> Error {
    failed("read", error, "check the path, the working directory and the permissions")
}

pub(super) fn unwritable(error: io::Error) -> Error {
    failed("written", error, "check that its directory exists, is writable and has room")
}

fn failed(action: &str, error: io::Error, fix: &str) -> Error {
    if error.kind() == io::ErrorKind::OutOfMemory || headroom().is_err() {
        return out_of_memory();
    }
    invalid(format!("cannot be {action}: {error}"), fix)
}

/// Opens a file and gives it to `parse`.
pub(super) fn read<T>(path: &Path, parse: impl FnOnce(File) -> Result<T>) -> Result<T> {
    File::open(path).map_err(unreadable).and_then(parse).map_err(|error| in_file(path, error))
}

/// Makes a file hold what `produce` gives to its output, which it may be asked for twice.
/// That is `at_most` bytes long.
pub(super) fn write(
    path: &Path,
    at_most: u64,
    mut produce: impl FnMut(Output) -> io::Result<()>,
) -> Result<()> {
    overwrite::write(path, at_most, &mut produce).map_err(|error| in_file(path, unwritable(error)))
}

/// Everything that is left in a file.
pub(super) fn content(file: File) -> Result<Vec<u8>> {
    let (size, limit) =
        system::regular_file(&file).map_or((0, STREAM_LIMIT), |file| (file.len(), FILE_LIMIT));
    let mut bytes = Vec::new();
    if size <= limit {
        reserve(&mut bytes, size as usize + 1)?;
        file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        headroom()?;
    }
    if size.max(bytes.len() as u64) > limit {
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
        headroom()?;
        if bytes.len() < size {
            return Err(invalid(
                format!("has {} bytes, but {size} were asked for", bytes.len()),
                "correct the size, or get the whole file",
            ));
        }
        Ok(bytes)
    })
}
