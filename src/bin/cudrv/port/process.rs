//! The environment, files and programs, as the rest of `cudrv port` reads them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// An environment variable; an empty one is unset.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The search path in a variable, with `directory` at its end.
pub fn appended(name: &str, directory: &Path) -> OsString {
    variable(name).map_or(directory.into(), |path| joined(&[&path, &":", &directory]))
}

/// Only a regular file: to read a pipe would take the data from its real reader.
pub fn read_file(file: &Path) -> Option<Vec<u8>> {
    file.is_file().then(|| std::fs::read(file).ok()).flatten()
}

pub fn read_text(file: &Path) -> Option<String> {
    read_file(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The last part of a path, to compare or to show.
pub fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn find_program(name: impl AsRef<OsStr>, search_path: &OsStr) -> Option<PathBuf> {
    std::path::absolute(which::which_in(name, Some(search_path), ".").ok()?).ok()
}

/// The `g++` of `g++` or `g++-4.4`. Not that of a cross compiler, or of `gcc-ar`.
pub fn plain_compiler(name: &str) -> Option<&str> {
    let plain = name.trim_end_matches(|last: char| last.is_ascii_digit() || "-.".contains(last));
    ["cc", "c++", "gcc", "g++"].contains(&plain).then_some(plain)
}

pub fn joined(parts: &[&dyn AsRef<OsStr>]) -> OsString {
    parts.iter().map(|part| part.as_ref()).collect()
}

/// What is before and after the first `separator`.
pub fn split_once(word: &OsStr, separator: u8) -> Option<(&OsStr, &OsStr)> {
    let mut parts = word.as_bytes().splitn(2, |byte| *byte == separator).map(OsStr::from_bytes);
    parts.next().zip(parts.next())
}

/// The parts between any of the `separators`, without the empty ones.
pub fn split<'a>(word: &'a OsStr, separators: &'a [u8]) -> impl Iterator<Item = &'a OsStr> {
    let parts = word.as_bytes().split(|byte| separators.contains(byte));
    parts.filter(|part| !part.is_empty()).map(OsStr::from_bytes)
}

/// A command as a shell would need it. No word of a command holds the NUL that shlex refuses.
pub fn quoted<'a>(words: impl IntoIterator<Item = &'a OsStr>) -> Vec<u8> {
    shlex::bytes::try_join(words.into_iter().map(OsStr::as_bytes)).unwrap_or_default()
}

/// One write, so that the lines of parallel compiles stay whole.
pub fn print_error(message: impl AsRef<[u8]>) {
    crate::output::print_error(message.as_ref());
}
