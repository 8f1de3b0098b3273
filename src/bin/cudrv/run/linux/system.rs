//! What the standard library does not tell of this machine and its processes.

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::fs;
use std::path::Path;

pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The limit of `ulimit -f`, in bytes.
pub fn largest_file() -> u64 {
    rustix::process::getrlimit(rustix::process::Resource::Fsize).current.unwrap_or(u64::MAX)
}

pub fn host() -> String {
    fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
}

/// Sends a signal to a process or, for a negative number, to a group.
pub fn send(receiver: i32, signal: c_int) {
    // SAFETY: kill touches no memory.
    unsafe { libc::kill(receiver, signal) };
}

/// The bytes that this user may still write in the file system of `path`.
pub fn free_bytes(path: &Path) -> Option<u64> {
    let facts = rustix::fs::statvfs(path).ok()?;
    // One that has no size of its own gives 0 blocks.
    Some(if facts.f_blocks == 0 { u64::MAX } else { facts.f_bavail.saturating_mul(facts.f_frsize) })
}

/// What `/proc` says of a process or a thread.
pub struct Task {
    pub name: String,
    /// `R` if it is running, `T` if it is stopped, and so on.
    pub state: char,
    parent: u32,
    flags: u32,
    threads: u32,
}

impl Task {
    /// `directory` is its own, under `/proc`.
    pub fn read(directory: impl AsRef<Path>) -> Option<Self> {
        let line = String::from_utf8_lossy(&fs::read(directory.as_ref().join("stat")).ok()?).into_owned();
        let (name, rest) = line.split_once('(')?.1.rsplit_once(')')?;
        let field = |index| rest.split_whitespace().nth(index);
        let [parent, flags, threads] = [1, 6, 17].map(|index| field(index)?.parse().ok());
        let state = field(0)?.parse().ok()?;
        Some(Self { name: name.into(), state, parent: parent?, flags: flags?, threads: threads? })
    }

    /// None if the process is over. One whose first thread has ended reads as a zombie too.
    fn of(pid: u32) -> Option<Self> {
        Self::read(format!("/proc/{pid}")).filter(|task| !matches!(task.state, 'Z' | 'X') || task.threads > 1)
    }
}

pub fn is_alive(pid: u32) -> bool {
    Task::of(pid).is_some()
}

/// Whether it is over, or a signal has begun to end it.
pub fn is_dying(pid: u32) -> bool {
    const PF_SIGNALED: u32 = 0x400;
    Task::of(pid).is_none_or(|task| task.flags & PF_SIGNALED != 0)
}

pub fn is_stopped(pid: u32) -> bool {
    Task::of(pid).is_some_and(|task| task.state == 'T')
}

/// These processes, their children, and theirs.
pub fn with_descendants(mut all: BTreeSet<u32>) -> BTreeSet<u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let parents = entries.filter_map(|entry| {
        Some((entry.file_name().to_str()?.parse().ok()?, Task::read(entry.path())?.parent))
    });
    let parents: Vec<(u32, u32)> = parents.collect();
    while parents
        .iter()
        .fold(false, |has_grown, (pid, parent)| (all.contains(parent) && all.insert(*pid)) || has_grown)
    {}
    all
}
