//! The library's end of the protocol. With no command listening, reports go nowhere.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::run::library::process::objects;
use crate::run::protocol::{self, COUNTERS, Report, word};

struct Channel {
    socket: PathBuf,
    table: &'static [AtomicU64; word::END],
}

/// It holds no descriptor, since the program may close or count them.
static CHANNEL: OnceLock<Channel> = OnceLock::new();

pub fn open() -> Option<()> {
    const BYTES: usize = size_of::<[AtomicU64; word::END]>();
    let library = &objects::own()?.path;
    let file = File::options().read(true).write(true).open(library.with_file_name(protocol::TABLE)).ok()?;
    file.metadata().ok().filter(|metadata| metadata.len() == BYTES as u64)?;
    // SAFETY: the file has that many bytes, is only changed atomically, and stays mapped.
    let table = unsafe {
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let start =
            libc::mmap(std::ptr::null_mut(), BYTES, protection, libc::MAP_SHARED, file.as_raw_fd(), 0);
        (start != libc::MAP_FAILED).then(|| &*start.cast::<[AtomicU64; word::END]>())?
    };
    table[word::REACHED].store(1, Relaxed);
    CHANNEL.set(Channel { socket: library.with_file_name(protocol::SOCKET), table }).ok()
}

/// Whether the user gave this option, one of [`word`].
#[inline]
pub fn has(option: usize) -> bool {
    CHANNEL.get().is_some_and(|channel| channel.table[option].load(Relaxed) != 0)
}

/// Waits until the command has dealt with the report, and gives its counter.
pub fn send(report: &Report) -> Option<usize> {
    let mut stream = UnixStream::connect(&CHANNEL.get()?.socket).ok()?;
    let message = report.encode(std::process::id());
    let mut rest = message.as_bytes();
    while !rest.is_empty() {
        // SAFETY: the bytes are live. The flag spares the program a SIGPIPE if the command has gone.
        let sent =
            unsafe { libc::send(stream.as_raw_fd(), rest.as_ptr().cast(), rest.len(), libc::MSG_NOSIGNAL) };
        match usize::try_from(sent) {
            Ok(sent) => rest = &rest[sent..],
            Err(_) if std::io::Error::last_os_error().kind() == ErrorKind::Interrupted => {}
            Err(_) => return None,
        }
    }
    let mut counter = [0; size_of::<usize>()];
    stream.shutdown(Shutdown::Write).and_then(|()| stream.read_exact(&mut counter)).ok()?;
    Some(usize::from_ne_bytes(counter)).filter(|counter| *counter < COUNTERS)
}

/// Notes that a report's failure has happened once more.
pub fn count(counter: usize) {
    if let Some(Channel { table, .. }) = CHANNEL.get() {
        table[word::count(counter)].fetch_add(1, Relaxed);
        table[word::time(counter)].store(table[word::CLOCK].fetch_add(1, Relaxed) + 1, Relaxed);
    }
}

/// Notes that the call which failed has since succeeded.
#[cold]
pub fn forgive(counter: usize) {
    if let Some(channel) = CHANNEL.get() {
        channel.table[word::time(counter)].store(0, Relaxed);
    }
}
