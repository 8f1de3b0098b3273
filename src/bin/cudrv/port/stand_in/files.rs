//! Writes the stand-in's files, over whatever is there, and never through a link.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};

use crate::port::process::quoted;

/// Makes the directory, and keeps other processes from changing it until the result is dropped.
pub fn lock(root: &Path) -> io::Result<File> {
    directory(root)?;
    let lock = File::create(root.join("lock"))?;
    // Some network file systems have no locks. Each change below is atomic without one.
    let _ = flock(&lock, FlockOperation::LockExclusive);
    Ok(lock)
}

/// Writes a file that others may be reading or writing.
pub fn replace_file(file: &Path, content: &[u8]) -> io::Result<()> {
    let mode = if content.starts_with(b"#!") { 0o777 } else { 0o666 };
    let mut draft = tempfile::Builder::new()
        .permissions(fs::Permissions::from_mode(mode))
        .tempfile_in(file.with_file_name("."))?;
    draft.write_all(content)?;
    // Closed first: a script cannot be run while it is open for writing.
    Ok(draft.into_temp_path().persist(file)?)
}

pub fn is_a_program(file: &Path) -> bool {
    file.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0)
}

/// A script that runs `command`, with its own arguments at the end.
pub fn script_for<'a>(command: impl IntoIterator<Item = &'a OsStr>) -> Vec<u8> {
    [b"#!/bin/sh\nexec ", &quoted(command)[..], b" \"$@\"\n"].concat()
}

/// A real directory, in place of any link. Its parent must be one already.
pub fn directory(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        fs::remove_file(path)?;
    }
    fs::create_dir_all(path)
}

pub fn link(target: impl AsRef<Path>, link: &Path) -> io::Result<()> {
    match symlink(&target, link) {
        Err(why) if why.kind() != io::ErrorKind::AlreadyExists => Err(why),
        Err(_) if link.read_link().is_ok_and(|old| old != target.as_ref()) => {
            let draft =
                tempfile::Builder::new().make_in(link.with_file_name("."), |it| symlink(&target, it))?;
            Ok(draft.persist(link)?)
        }
        _ => Ok(()),
    }
}

/// Links the wanted entries of `from` into the directory `to`, one file at a time. Through a link to a whole
/// directory, a build could create and delete files in `from`.
pub fn mirror(from: &Path, to: &Path, is_wanted: &dyn Fn(&str) -> bool) -> io::Result<()> {
    mirror_below(from, to, is_wanted, &mut Vec::new())
}

fn mirror_below(
    from: &Path,
    to: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    ancestors: &mut Vec<PathBuf>,
) -> io::Result<()> {
    directory(to)?;
    let Some(real) = from.canonicalize().ok().filter(|real| !ancestors.contains(real)) else { return Ok(()) };
    ancestors.push(real);
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let (source, name) = (entry.path(), entry.file_name());
        match (is_wanted(&name.to_string_lossy()), source.is_dir()) {
            (true, true) => mirror_below(&source, &to.join(name), &|_| true, ancestors)?,
            (true, false) => link(&source, &to.join(name))?,
            (false, _) => {}
        }
    }
    ancestors.pop();
    Ok(())
}
