//! Replaces the compilers that a shell command names by their paths.
//!
//! Only a word that is run is replaced, so no file that the command writes or deletes can change.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::port::journal::{Entry, Topic};
use crate::port::process::{file_name, find_program, is_same_file, plain_compiler};
use crate::port::settings::Settings;
use crate::port::stand_in::is_a_stand_in;

/// The words after which a program's name is still to come.
const LEADERS: &str = "if then else do ! { time exec env ccache sccache distcc";

/// Where the programs are named. Quoted text is passed over, unless it is the whole name.
fn programs(command: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut start, mut expects_program) = (Vec::new(), 0, true);
    let (mut quote, mut is_escaped) = (None, false);
    for (at, &byte) in command.iter().chain(b"\n").enumerate() {
        let ends_word = quote.is_none() && b" \t\n;&|()".contains(&byte) && (!is_escaped || byte == b'\n');
        if ends_word {
            let word = String::from_utf8_lossy(&command[start..at - usize::from(is_escaped)]);
            let is_leader = word.is_empty() || word.contains('=') || LEADERS.split(' ').any(|it| it == word);
            if expects_program && !is_leader {
                let marks = usize::from(word.len() > 1 && word.starts_with('"') && word.ends_with('"'));
                found.push(start + marks..at - usize::from(is_escaped) - marks);
            }
            expects_program = expects_program && is_leader || !is_escaped && b"\n;&|(".contains(&byte);
            start = at + 1;
        } else if !is_escaped && b"\"'".contains(&byte) && quote.is_none_or(|open| open == byte) {
            quote = quote.xor(Some(byte));
        }
        is_escaped = byte == b'\\' && !is_escaped && quote != Some(b'\'') && at + 1 < command.len();
    }
    found
}

pub fn redirect(
    command: &[u8],
    search_path: &OsStr,
    settings: &Settings,
    changes: &mut Vec<Entry>,
) -> Vec<u8> {
    let mut redirected = command.to_vec();
    // The text of a here-document is no command.
    let end = command.windows(2).position(|pair| pair == b"<<").unwrap_or(command.len());
    for range in programs(&command[..end]).into_iter().rev() {
        let program = Path::new(OsStr::from_bytes(&command[range.clone()]));
        let rest = String::from_utf8_lossy(&command[range.end..]);
        // In `case`, `gcc-4.4|cc)` is a pattern.
        let is_a_pattern = rest.trim_start_matches(['"', ' ']).starts_with(['|', ')']);
        let is_a_test = file_name(program) != "nvcc" && asks_a_question(&rest);
        if is_a_pattern || is_a_test && find_program(program, search_path).is_none() {
            continue;
        }
        if let Some(ours) = stand_in_for(program, search_path, settings, changes) {
            changes.push((Topic::Redirected, program.display().to_string()));
            redirected.splice(range, ours.as_os_str().as_bytes().iter().copied());
        }
    }
    redirected
}

/// Whether a compiler with these arguments is run only to learn if it is there, or what it can do.
fn asks_a_question(arguments: &str) -> bool {
    let arguments = arguments.split([';', '&', '|', ')', '\n']).next().unwrap_or_default();
    let words: Vec<_> = arguments.split_whitespace().filter(|word| !word.contains('>')).collect();
    let is_a_query = |word: &&str| ["--version", "-dump", "-print-"].iter().any(|it| word.starts_with(it));
    words == ["-v"] || words.iter().any(is_a_query) || arguments.contains("/dev/null")
}

fn stand_in_for(
    program: &Path,
    search_path: &OsStr,
    settings: &Settings,
    changes: &mut Vec<Entry>,
) -> Option<PathBuf> {
    let written = file_name(program);
    let name = if written == "nvcc" { "nvcc" } else { plain_compiler(&written)? };
    let real = if name == "nvcc" { &*settings.choices.toolkit.nvcc } else { settings.real_program(name)? };
    // A relative path may be the project's own script, in a directory that the command changes to.
    let is_known = program == Path::new(&written) || program.is_absolute();
    if !is_known || program.to_string_lossy().contains(['$', '`', '*', '"', '\'', '\\']) {
        return None;
    }
    match find_program(program, search_path) {
        Some(found) if found.ancestors().nth(2).is_some_and(is_a_stand_in) => None,
        Some(found) if !is_same_file(&found, real) => {
            let is_a_toolkit =
                name == "nvcc" && found.canonicalize().ok()?.with_file_name("nvcc.profile").exists();
            changes.extend(is_a_toolkit.then(|| (Topic::Bypassed, found.display().to_string())));
            None
        }
        _ => Some(settings.program(name)),
    }
}

/// The absolute paths to nvcc that a script runs, and that lead nowhere.
pub fn missing_nvccs(script: &str) -> impl Iterator<Item = String> {
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split(|it: char| it.is_whitespace() || "\"'=;".contains(it)));
    words
        .filter(|it| it.starts_with('/') && it.ends_with("/nvcc") && !Path::new(it).exists())
        .map(str::to_owned)
}
