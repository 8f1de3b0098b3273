//! Starting programs, and the words of their command lines.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

/// The private-use characters from here on stand for bytes that are not UTF-8.
const RAW_BYTES: u32 = 0x10_ff00;

/// An argument or a path as text. `os_text` gives the same bytes back.
pub fn text(word: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for chunk in word.as_ref().as_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
    }
    text
}

pub fn os_text(text: &str) -> OsString {
    let mut bytes = Vec::new();
    for character in text.chars() {
        match u32::from(character).checked_sub(RAW_BYTES) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    OsString::from_vec(bytes)
}

pub fn path(text: &str) -> PathBuf {
    os_text(text).into()
}

pub fn read_text(file: &Path) -> Option<String> {
    file.is_file().then(|| std::fs::read(file).ok()).flatten().map(|bytes| text(OsStr::from_bytes(&bytes)))
}

/// An environment variable; an empty one is unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(text)
}

pub fn command(program: &str, arguments: &[String]) -> Command {
    let mut command = Command::new(os_text(program));
    command.args(arguments.iter().map(|argument| os_text(argument)));
    command
}

/// What a program prints on both streams, or nothing if it cannot be run.
pub fn output_of(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(os_text(program)).args(arguments).output();
    output.map_or_else(|_| String::new(), |out| text(OsStr::from_bytes(&[out.stdout, out.stderr].concat())))
}

pub fn find_program(name: &str, search_path: &OsStr) -> Option<PathBuf> {
    let runs =
        |file: &PathBuf| file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    let found = match name.contains('/') {
        true => Some(path(name)).filter(runs),
        false => std::env::split_paths(search_path).map(|directory| directory.join(path(name))).find(runs),
    };
    std::path::absolute(found?).ok()
}

/// The status that a shell would give, with a message if the program did not start.
pub fn shell_status(program: &str, result: io::Result<ExitStatus>) -> u8 {
    match result {
        Ok(status) => status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8,
        Err(why) => {
            print_error(&format!("cudrv port: cannot run {program}: {why}\n"));
            if why.kind() == ErrorKind::NotFound { 127 } else { 126 }
        }
    }
}

/// One write, so that the lines of parallel compiles stay whole.
pub fn print_error(message: &str) {
    let _ = io::stderr().write_all(os_text(message).as_bytes());
}

/// A word as a shell would need it.
pub fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "+,-./:=@_".contains(character);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_are_not_utf8_keep_their_bytes() {
        let word = OsStr::from_bytes(b"caf\xe9 \xc3\xa9 \xff\xc3.cu");
        assert_eq!(os_text(&text(word)), word);
    }
}
