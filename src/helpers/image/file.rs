//! Opening an image file, and saying why that fails.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{self, Path};

use super::allocation::{refuse_oversize, room_for};
use super::code::TILE_IR_MAGIC;
use super::{cubin, fatbin, other_files, ptx};
use crate::helpers::error::{Error, Result, printable_path};
use crate::raw::{CUDA_ERROR_FILE_NOT_FOUND, CUDA_ERROR_INVALID_IMAGE};

/// Smaller files of no known format go to the driver, which may be newer than we are.
const JUDGED_BY_HEAD_FROM: u64 = 16 << 20;
const HEAD: u64 = 64 << 10;

/// Opens a regular file of at most [`MAX_FILE_SIZE`](super::MAX_FILE_SIZE) bytes, and gives its size.
fn open_file(path: &Path) -> Result<(File, u64)> {
    let (file, size) = open_regular(path)?;
    refuse_oversize(size, || describe(path))?;
    Ok((file, size))
}

/// Reads such a file, whatever it holds.
pub(crate) fn read_any(path: &Path) -> Result<Vec<u8>> {
    let (file, size) = open_file(path)?;
    read_opened(path, file, size)
}

/// Opens a regular file of any size, and gives its size.
pub fn open_regular(path: &Path) -> Result<(File, u64)> {
    let mut options = File::options();
    options.read(true);
    // Without the first flag, opening a FIFO waits for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.open(path).map_err(|why| unreadable(path, &why))?;
    let metadata = file.metadata().map_err(|why| unreadable(path, &why))?;
    if !metadata.is_file() {
        return Err(not_a_file(path, &metadata));
    }
    Ok((file, metadata.len()))
}

/// Reads a module's file. A large one that is no module image is refused by its
/// first bytes. The file is copied, not mapped, so rebuilding it meanwhile cannot raise SIGBUS.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    read_settled(path.as_ref())
}

/// Starts again if the file changes during the read, which could give parts of two builds.
fn read_settled(path: &Path) -> Result<Vec<u8>> {
    const MOST_TRIES: usize = 4;
    let stamp = |file: &File| file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    for _ in 0..MOST_TRIES {
        let (file, size) = open_file(path)?;
        let before = stamp(&file);
        if size > JUDGED_BY_HEAD_FROM {
            refuse_by_head(&read_opened(path, &file, HEAD)?, size, &printable_path(path))?;
            (&file).rewind().map_err(|why| unreadable(path, &why))?;
        }
        let bytes = read_opened(path, &file, size)?;
        if stamp(&file) == before && before.is_none_or(|(length, _)| length == size) {
            return Ok(bytes);
        }
    }
    Err(Error::new(
        CUDA_ERROR_INVALID_IMAGE,
        format!("{} changed each time that it was read, so it is still being written", describe(path)),
        "load it when the build has finished, or write the new file under another name and rename it",
    ))
}

/// Reads what [`open_regular`] returned for `path`, whatever it holds.
pub fn read_opened(path: &Path, file: impl Read, size: u64) -> Result<Vec<u8>> {
    let mut bytes = room_for(size, &|| describe(path))?;
    // The bound holds even if the file grows meanwhile.
    file.take(size).read_to_end(&mut bytes).map_err(|why| unreadable(path, &why))?;
    Ok(bytes)
}

pub(super) fn refuse_by_head(head: &[u8], size: u64, label: &str) -> Result<()> {
    let is_binary_image = fatbin::is_fatbin(head) || cubin::is_cubin(head) || head.starts_with(TILE_IR_MAGIC);
    if is_binary_image || ptx::Ptx::parse(head, label)?.is_some() || ptx::is_all_comments(head) {
        return Ok(());
    }
    other_files::refuse_wrapper(head, label)?;
    other_files::refuse_known(head, label)?;
    Err(other_files::unrecognised(head, size, label))
}

/// The path as given and, where that is relative, in full.
pub(super) fn describe(path: &Path) -> String {
    match path::absolute(path) {
        Ok(full) if path.is_relative() => {
            format!("{} (full path {})", printable_path(path), printable_path(&full))
        }
        _ => printable_path(path),
    }
}

fn not_a_file(path: &Path, metadata: &fs::Metadata) -> Error {
    let (what, fix) = if metadata.is_dir() {
        ("a directory", "name the .ptx, .cubin or .fatbin inside it")
    } else {
        (
            "a pipe, socket or device",
            "save the image in a regular file, or read it yourself and pass the bytes",
        )
    };
    let cause = format!("{} is {what}, not a regular file", describe(path));
    Error::new(CUDA_ERROR_FILE_NOT_FOUND, cause, fix)
}

pub(super) fn unreadable(path: &Path, why: &io::Error) -> Error {
    let name = describe(path);
    let (cause, fix) = match (why.kind(), fs::metadata(path), fs::read_link(path)) {
        _ if path.as_os_str().is_empty() => {
            ("the file name is empty".to_owned(), "pass the path of a .ptx, .cubin or .fatbin file")
        }
        (_, Ok(metadata), _) if !metadata.is_file() => return not_a_file(path, &metadata),
        (ErrorKind::NotFound, _, Ok(link)) => (
            format!("{name} is a link to {}, which does not exist", printable_path(&link)),
            "build that file, or fix the link",
        ),
        (ErrorKind::NotFound, ..) if path.is_relative() => (
            format!("{name} does not exist"),
            "build it, or correct the path: a relative one starts at the working directory, not at the program",
        ),
        (ErrorKind::NotFound, ..) => (format!("{name} does not exist"), "build it, or correct the path"),
        (ErrorKind::PermissionDenied, ..) => (
            format!("permission to read {name} is denied"),
            "give this user read permission on the file (chmod +r), and search permission on the directories above it",
        ),
        _ => (format!("{name} cannot be read: {why}"), "check the path, and the file system that it is on"),
    };
    Error::new(CUDA_ERROR_FILE_NOT_FOUND, cause, fix)
}
