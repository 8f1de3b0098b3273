//! Writing a file so that a failure keeps its old content, and leaves nothing that reads as good.
//!
//! The file is written in place. Renaming a new one over it would part it from its hard links, its
//! owner and the descriptors that are open on it, and would need a writable directory.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::ErrorKind::{
    FileTooLarge, InvalidInput, NotSeekable, OutOfMemory, PermissionDenied, Unsupported,
};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use crate::cutil::errors::invalid;
use crate::cutil::memory::reserve;
use crate::cutil::system;
use crate::helpers::error::Result;

/// Stands in place of the first byte until all others are written. It is ASCII's "cancel".
const UNFINISHED: u8 = 0x18;

/// Takes the next piece of a file, and may change it.
pub type Output<'a> = &'a mut dyn FnMut(&mut [u8]) -> io::Result<()>;

/// Gives all of a file to an output.
type Producer<'a> = &'a mut dyn FnMut(Output) -> io::Result<()>;

/// Fails if a file begins as one that was left half written.
pub fn refuse_unfinished(start: &[u8]) -> Result<()> {
    match start {
        [UNFINISHED, b' ' | b'5' | b'6', ..] => Err(invalid(
            "line 1: the file is incomplete: writing it was interrupted, or is still going on",
            "write the file again",
        )),
        _ => Ok(()),
    }
}

/// See [`super::write`].
pub fn write(path: &Path, at_most: u64, produce: Producer) -> io::Result<()> {
    let existed = system::exists(path);
    let file = OpenOptions::new().write(true).create(true).truncate(false).open(path);
    let written = file.and_then(|file| match system::regular_file(&file) {
        Some(old) => write_regular(&file, &old, at_most, produce),
        None => write_stream(&file, produce),
    });
    let written = written.or_else(|error| match error.kind() {
        // Some file systems, such as object stores, take a file only afresh and in order.
        InvalidInput | NotSeekable | PermissionDenied | Unsupported => {
            write_stream(&File::create(path)?, produce)
        }
        _ => Err(error),
    });
    if written.is_err() && !existed {
        // The path may be a link, which was there before.
        let _ = fs::canonicalize(path).and_then(fs::remove_file);
    }
    written
}

fn write_stream(mut file: &File, produce: Producer) -> io::Result<()> {
    produce(&mut |piece| file.write_all(piece))
}

fn write_regular(file: &File, old: &Metadata, at_most: u64, produce: Producer) -> io::Result<()> {
    let restore = |_: &io::Error| {
        let _ = file.set_len(old.len());
        let _ = old.modified().and_then(|time| file.set_modified(time));
    };
    if old.len() == 0 {
        return write_marked(file, produce).inspect_err(restore);
    }
    // Measuring takes as long as writing, so it is done only if room for the most is not to be had.
    let limit = system::file_size_limit();
    if at_most > limit || system::allocate(file, at_most).inspect_err(restore).is_err() {
        let size = measure(produce)?;
        if size > limit {
            return Err(FileTooLarge.into());
        }
        grow(file, size.saturating_sub(old.len())).inspect_err(restore)?;
    }
    write_marked(file, produce)
}

fn measure(produce: Producer) -> io::Result<u64> {
    let mut size = 0;
    produce(&mut |piece| {
        size += piece.len() as u64;
        Ok(())
    })?;
    Ok(size)
}

/// Appends zeros, so that a full disk or quota shows while the old content is whole.
fn grow(mut file: &File, by: u64) -> io::Result<()> {
    const PIECE: usize = 1 << 16;
    let mut zeros = Vec::new();
    reserve(&mut zeros, PIECE).map_err(|_| OutOfMemory)?;
    zeros.resize(by.min(PIECE as u64) as usize, 0);
    file.seek(SeekFrom::End(0))?;
    for done in (0..by).step_by(PIECE) {
        file.write_all(&zeros[..(by - done).min(PIECE as u64) as usize])?;
    }
    system::confirm_writes(file)?;
    file.rewind()
}

fn write_marked(mut file: &File, produce: Producer) -> io::Result<()> {
    let mut first = None;
    produce(&mut |piece| {
        if first.is_none() {
            first = piece.first_mut().map(|byte| std::mem::replace(byte, UNFINISHED));
        }
        file.write_all(piece)
    })?;
    let size = file.stream_position()?;
    file.set_len(size)?;
    system::confirm_writes(file)?;
    file.rewind()?;
    file.write_all(first.as_slice())?;
    system::confirm_writes(file)
}
