//! What the stand-in programs did during one build.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::process::{read_file, variable};

/// Names the journal's file.
pub const VARIABLE: &str = "CUDRV_PORT_JOURNAL";

/// The kinds of entry, in the order of the summary, where `summary::line` gives each its words.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Topic {
    RanNvcc,
    RanHostCompiler,
    /// A configure test, with the file that it wrote.
    Question,
    Architecture,
    Removed,
    Redirected,
    /// A missing header, library or makefile that ours stood in for.
    Supplied,
    OldBehaviour,
    Retried,
    Lockstep,
    NoLockstep,
    /// An old file whose kernels write plain shared memory, in no way that is known to be wrong.
    MayLackVolatile,
    /// A kernel whose threads pass values with no barrier.
    LacksVolatile,
    /// A header or library of the project's that failed, so that ours took its place.
    Replaced,
    /// An error that -fpermissive hides, and that may give a wrong address.
    CutPointer,
    /// A file that the build wrote in the stand-in, by the path that it was moved to.
    Displaced,
    /// An nvcc that the build ran, or failed to find, and that we cannot stand in for.
    Bypassed,
    /// Advice from the table of edits.
    Edit,
}

pub type Entry = (Topic, String);

/// Adds to the journal of the build. False if none is being kept, as under a plain `cmake --build`.
pub fn record(entries: &[Entry]) -> bool {
    let lines: String =
        entries.iter().filter_map(|it| Some(serde_json::to_string(it).ok()? + "\n")).collect();
    let file = variable(VARIABLE).and_then(|name| OpenOptions::new().append(true).open(name).ok());
    // One write, since compilers run in parallel.
    file.is_some_and(|mut file| file.write_all(lines.as_bytes()).is_ok())
}

pub fn parse(journal: &[u8]) -> Vec<Entry> {
    journal.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// What the build has recorded so far.
pub fn entries() -> Vec<Entry> {
    parse(&variable(VARIABLE).and_then(|name| read_file(Path::new(&name))).unwrap_or_default())
}
