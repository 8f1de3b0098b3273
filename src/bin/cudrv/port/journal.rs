//! What the stand-in programs did during one build, and the summary that is made of it.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::fd::AsRawFd;

use serde::{Deserialize, Serialize};

use super::process::{path, variable};

/// Names the journal's file.
pub const VARIABLE: &str = "CUDRV_PORT_JOURNAL";

/// The kinds of entry, in the order of the summary.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Topic {
    RanNvcc,
    RanHostCompiler,
    /// One of those two failed.
    Failed,
    Architecture,
    Removed,
    Redirected,
    Relaxed,
    Retried,
    Lockstep,
    NoLockstep,
    /// An error that -fpermissive hides, and that may give a wrong address.
    CutPointer,
    /// A path to a toolkit that cannot be redirected.
    HardCoded,
    /// An nvcc that did not come through the stand-in ran a host compiler.
    Bypassed,
    /// Advice from the table of edits.
    Edit,
}

pub type Entry = (Topic, String);

/// Adds to the journal of the build, if one is being kept.
pub fn record(entries: &[Entry]) {
    let open = |name: String| OpenOptions::new().append(true).open(path(&name)).ok();
    if let Some(mut file) = variable(VARIABLE).and_then(open) {
        let lines: String =
            entries.iter().filter_map(|it| Some(serde_json::to_string(it).ok()? + "\n")).collect();
        // One write, since compilers run in parallel. A lost entry is no reason to fail a compile.
        let _ = file.write_all(lines.as_bytes());
    }
}

/// A file with no name, so that an interrupted build leaves nothing behind.
pub struct Journal(File);

impl Journal {
    pub fn new() -> Option<Self> {
        tempfile::tempfile().ok().map(Self)
    }

    pub fn path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.0.as_raw_fd())
    }

    pub fn entries(mut self) -> Vec<Entry> {
        let mut lines = String::new();
        let _ = self.0.read_to_string(&mut lines);
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

fn distinct(entries: &[Entry]) -> BTreeMap<Topic, Vec<&str>> {
    let mut topics = BTreeMap::<_, Vec<&str>>::new();
    for (topic, detail) in entries {
        topics.entry(*topic).or_default().push(detail);
    }
    for details in topics.values_mut() {
        details.sort_unstable();
        details.dedup();
    }
    topics
}

fn listed(details: &[&str]) -> String {
    const SHOWN: usize = 5;
    match details.len() {
        ..=SHOWN => details.join(", "),
        count => format!("{} and {} more", details[..SHOWN].join(", "), count - SHOWN),
    }
}

/// A few lines on what was changed.
pub fn summary(entries: &[Entry]) -> String {
    let count = |wanted| entries.iter().filter(|(topic, _)| *topic == wanted).count();
    let mut text = match (count(Topic::RanNvcc), count(Topic::RanHostCompiler)) {
        (0, 0) => "cudrv port: nothing was compiled\n".to_owned(),
        (nvcc, host) => {
            format!(
                "cudrv port: added cudrv's headers and libraries to {nvcc} nvcc and {host} host compiler commands\n"
            )
        }
    };
    for (topic, details) in distinct(entries) {
        let label = match topic {
            Topic::Architecture => "architectures",
            Topic::Removed => "options removed",
            Topic::Redirected => "paths replaced",
            Topic::Relaxed => "host compiler relaxed",
            Topic::Retried => "built on a second try",
            Topic::Lockstep => "lock-step warps",
            Topic::NoLockstep => "lock-step not possible",
            Topic::CutPointer => "warning: a pointer is cut to 32 bits in",
            _ => continue,
        };
        text += &format!("  {label}: {}\n", listed(&details));
    }
    text
}

/// What the user has to do. `stand_in` is the toolkit that a build should be pointed at.
pub fn advice(entries: &[Entry], has_failed: bool, stand_in: &str) -> String {
    let topics = distinct(entries);
    let has = |topic| topics.contains_key(&topic);
    let mut text = String::new();
    if has_failed {
        text.extend(
            topics.get(&Topic::Edit).into_iter().flatten().map(|edit| format!("cudrv port: {edit}\n")),
        );
    }
    let missed_nvcc = has_failed && !has(Topic::RanNvcc) && !has(Topic::Failed);
    let cause = match topics.get(&Topic::HardCoded) {
        Some(places) if has_failed || has(Topic::Bypassed) => {
            format!("the build hard-codes {}", listed(places))
        }
        _ if has(Topic::Bypassed) => {
            "the build ran nvcc by a hard-coded path, so it was not ported".to_owned()
        }
        _ if missed_nvcc => {
            "the build failed before it ran nvcc, perhaps on a hard-coded path to CUDA".to_owned()
        }
        _ => return text,
    };
    text + &format!(
        "cudrv port: {cause}\n  fix: pass {stand_in} as the toolkit's path, in the build's own variable or option:\n       \
         make CUDA_PATH={stand_in} NVCC=nvcc\n       If it has none, replace the path to nvcc with plain `nvcc`.\n"
    )
}
