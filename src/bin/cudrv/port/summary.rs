//! The words for what the journal holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::journal::{self, Entry, Topic};
use super::process::print_error;

/// How a topic's line starts. `--quiet` leaves the warnings.
fn line(topic: Topic) -> Option<&'static str> {
    Some(match topic {
        Topic::Architecture => "GPU architectures changed",
        Topic::Removed => "obsolete options removed",
        Topic::Redirected => "hard-coded paths replaced",
        Topic::Supplied => "missing, so cudrv's were used",
        Topic::OldBehaviour => "flags added in case the code needs them, for",
        Topic::Retried => "built on a second try",
        Topic::Lockstep => "warps run in lock-step, as before Volta, in",
        Topic::NoLockstep => "warps could not be kept in lock-step in",
        Topic::MayLackVolatile => {
            "a missing `volatile` may go unseen; compare results with --assume-volatile for"
        }
        Topic::LacksVolatile => {
            "warning: threads share memory with no barrier and no `volatile`, which can give wrong results, in"
        }
        Topic::Replaced => "warning: these no longer build, so cudrv's were used, without any edits of yours",
        Topic::CutPointer => "warning: a pointer is cut to 32 bits, which is wrong if it is used again, in",
        Topic::Displaced => {
            "warning: the build wrote in the stand-in toolkit, from where its files were moved to"
        }
        Topic::RanNvcc | Topic::RanHostCompiler | Topic::Question | Topic::Bypassed | Topic::Edit => {
            return None;
        }
    })
}

fn by_topic(entries: &[Entry]) -> BTreeMap<Topic, BTreeSet<&str>> {
    let mut topics = BTreeMap::<_, BTreeSet<&str>>::new();
    for (topic, detail) in entries {
        topics.entry(*topic).or_default().insert(detail);
    }
    // A file is in lock-step only if its code for every architecture is.
    let lost = topics.get(&Topic::NoLockstep).cloned().unwrap_or_default();
    topics.entry(Topic::Lockstep).or_default().retain(|file| !lost.contains(file));
    topics.retain(|_, details| !details.is_empty());
    topics
}

fn listed(details: &BTreeSet<&str>) -> String {
    const SHOWN: usize = 5;
    let first = details.iter().take(SHOWN).copied().collect::<Vec<_>>().join(", ");
    if details.len() > SHOWN { format!("{first} and {} more", details.len() - SHOWN) } else { first }
}

/// What was changed; if `is_quiet`, only the warnings.
pub fn changes(entries: &[Entry], is_quiet: bool) -> String {
    let count = |wanted| entries.iter().filter(|(topic, _)| *topic == wanted).count();
    let mut text = match [Topic::RanNvcc, Topic::RanHostCompiler, Topic::Question].map(count) {
        _ if is_quiet => String::new(),
        [0, 0, 0] => "cudrv port: saw no compiler command\n".to_owned(),
        [0, 0, tests] => format!("cudrv port: ran {tests} configure tests\n"),
        [nvcc, host, _] => format!("cudrv port: ran {nvcc} nvcc and {host} host compiler commands\n"),
    };
    for (topic, details) in by_topic(entries) {
        if let Some(line) = line(topic).filter(|line| !is_quiet || line.starts_with("warning")) {
            text +=
                &format!("{}{line}: {}\n", if is_quiet { "cudrv port: " } else { "  " }, listed(&details));
        }
        text += match topic {
            Topic::LacksVolatile => {
                "    fix: put __syncwarp() between each write and its read, declare the memory `volatile`, or build \
                 from clean with `cudrv port --assume-volatile`\n"
            }
            Topic::Displaced => {
                "    fix: set CUDA_HOME, or the build's own variable, to the directory that it is to fill; or run that \
                 step without `cudrv port`\n"
            }
            _ => "",
        };
    }
    text
}

/// Adds to the journal. If none is being kept, there will be no summary, so it prints what must be seen.
pub fn record_or_print(entries: &[Entry]) {
    if !journal::record(entries) {
        print_error(changes(entries, true) + &edits(entries));
    }
}

/// The edits that the failed commands need.
pub fn edits(entries: &[Entry]) -> String {
    by_topic(entries)
        .get(&Topic::Edit)
        .into_iter()
        .flatten()
        .map(|edit| format!("cudrv port: {edit}\n"))
        .collect()
}

/// What to do about an nvcc that was not ours. `program` is the name of the user's command.
pub fn bypass_advice(entries: &[Entry], program: &str, stand_in: &Path) -> String {
    let Some(places) = by_topic(entries).remove(&Topic::Bypassed) else { return String::new() };
    let stand_in = stand_in.display();
    let fix = match program {
        "cmake" | "ninja" => format!(
            "configure a new build directory with -DCUDA_TOOLKIT_ROOT_DIR={stand_in} \
             -DCMAKE_CUDA_COMPILER={stand_in}/bin/nvcc"
        ),
        "configure" => format!("pass {stand_in} in configure's option for CUDA, which is often --with-cuda"),
        "make" | "gmake" => {
            format!("set the makefile's variable for CUDA, as in `make CUDA_PATH={stand_in}`")
        }
        _ => format!("write plain `nvcc` there, or give the build {stand_in} as the path to CUDA"),
    };
    format!(
        "cudrv port: the build hard-codes {}, which was not ported\n  fix: {fix}\n       \
         If that toolkit is the one you want, set CUDA_PATH to it instead.\n",
        listed(&places)
    )
}
