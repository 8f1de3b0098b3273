//! What the standard library does not tell of this machine and its processes.

use std::collections::BTreeSet;
use std::ffi::{CString, c_int};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::Path;

pub fn user() -> u32 {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() }
}

pub fn host() -> String {
    fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default().trim().into()
}

/// Sends a signal to a process or, for a negative number, to a group.
pub fn send(receiver: i32, signal: c_int) {
    // SAFETY: kill touches no memory.
    unsafe { libc::kill(receiver, signal) };
}

pub struct FileSystem {
    pub can_hold_code: bool,
    pub free_bytes: u64,
}

pub fn file_system(path: &Path) -> Option<FileSystem> {
    let path = CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
    // SAFETY: the path ends in NUL, and all zeros is a statvfs.
    let facts = unsafe {
        let mut facts: libc::statvfs = std::mem::zeroed();
        (libc::statvfs(path.as_ptr(), &mut facts) == 0).then_some(facts)?
    };
    // One that has no size of its own gives 0 blocks.
    let free_bytes =
        if facts.f_blocks == 0 { u64::MAX } else { facts.f_bavail.saturating_mul(facts.f_frsize) };
    Some(FileSystem { can_hold_code: facts.f_flag & libc::ST_NOEXEC == 0, free_bytes })
}

/// A file in memory, of `size` bytes or as many as the limit on files allows. Only the pages that are used take room.
pub fn memory_file(name: &str, size: u64) -> io::Result<File> {
    let (name, mut limit) = (CString::new(name)?, libc::rlimit { rlim_cur: size, rlim_max: size });
    // SAFETY: the name ends in NUL, the limit is a live local, and the descriptor is new.
    let file = unsafe {
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        let descriptor = libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC);
        (descriptor >= 0).then(|| File::from_raw_fd(descriptor)).ok_or_else(io::Error::last_os_error)?
    };
    file.set_len(size.min(limit.rlim_cur)).map(|()| file)
}

/// Gives back the memory behind part of a file, which then reads as zeros.
pub fn discard(file: &File, start: u64, length: u64) {
    let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
    // SAFETY: the descriptor is open, and the file keeps its size.
    unsafe { libc::fallocate(file.as_raw_fd(), mode, start as libc::off_t, length as libc::off_t) };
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
