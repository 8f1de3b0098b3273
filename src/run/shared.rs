//! What the command and its library share: a directory, and a record in memory that outlives any program.
//!
//! The command puts the directory first in `LD_LIBRARY_PATH`. The library finds it from its own path.
//! The record is a [`Lobby`] and then an [`Area`] for each program that loads the library.
//! A forked child writes in its parent's area, so it needs no descriptor and no permission.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicU64;

use super::ring::Ring;

/// In the directory: a link to the command's descriptor of the record, which has the directory's name.
pub const RECORD: &str = "record";
/// In the directory: a link to the driver that the command found.
pub const DRIVER: &str = "driver";
/// The start of the library's first dependency. The command writes the driver's path over it, in a copy.
pub const PLACEHOLDER: &str = "/cudrv-driver-";

/// The bits of [`Lobby::options`].
pub mod option {
    /// `--sync`.
    pub const SYNC: u64 = 1;
    /// `--strict`.
    pub const STRICT: u64 = 2;
    /// `--verbose`.
    pub const VERBOSE: u64 = 4;
    /// `--locate`, with the driver's dump turned on.
    pub const LOCATE: u64 = 8;
    /// Whether each launch's call site is taken.
    pub const SITES: u64 = 16;
}

/// Each part of the record starts at a multiple of this.
pub const LARGEST_PAGE: u64 = 1 << 16;

/// The start of the record.
#[repr(C)]
pub struct Lobby {
    /// See [`option`].
    pub options: AtomicU64,
    /// How many areas have been taken.
    pub areas: AtomicU64,
    /// For each process, its area and its pid.
    pub arrivals: Ring<{ 1 << 15 }>,
}

/// One program's part of the record. The first word of each of its records is a [`who`].
#[repr(C)]
pub struct Area {
    /// What is frequent. Next comes [`LAUNCH`] and a launch's words, or [`EVENT`] and an encoded event.
    pub trace: Ring<{ 1 << 20 }>,
    /// What is rare and must not be crowded out. Next comes the trace's head, and an encoded event.
    pub notes: Ring<{ 1 << 19 }>,
    /// A thread takes a free one at its first call. The command frees those of dead threads.
    pub threads: [ThreadSlot; 1024],
}

/// See [`Area::trace`].
pub const LAUNCH: u64 = 0;
/// See [`Area::trace`].
pub const EVENT: u64 = 1;

/// The call that a thread is in. It stays when the process dies, so no signal handler is needed.
#[repr(C, align(64))]
pub struct ThreadSlot {
    /// The thread's [`who`], or 0 if the slot is free.
    pub owner: AtomicU64,
    /// 0, or the number of the call in the high half and that of its symbol in the low.
    pub call: AtomicU64,
    /// The call's site, or 0.
    pub site: AtomicU64,
    /// The kernel of a launch, or the size of a copy; else 0.
    pub detail: AtomicU64,
}

/// A process and a thread in one word.
pub fn who(pid: u32, thread: u32) -> u64 {
    u64::from(pid) << 32 | u64::from(thread)
}

/// Where an area starts in the record.
pub fn area_offset(index: u64) -> u64 {
    let [lobby, area] =
        [size_of::<Lobby>(), size_of::<Area>()].map(|size| (size as u64).next_multiple_of(LARGEST_PAGE));
    lobby + index * area
}

/// A part of the record. Each is made of atomics alone, so any bytes are a value of it.
pub struct Mapping<T>(*mut T);

// SAFETY: the parts hold only atomics, and a mapping is not tied to a thread.
unsafe impl<T: Sync> Send for Mapping<T> {}
// SAFETY: the parts hold only atomics, and a mapping gives out only shared references.
unsafe impl<T: Sync> Sync for Mapping<T> {}

impl Mapping<Lobby> {
    /// Maps the lobby.
    pub fn lobby(record: &File) -> io::Result<Self> {
        Self::at(record, 0, 0)
    }
}

impl Mapping<Area> {
    /// Maps an area. A writer takes the trace's pages at once, so that no launch waits for one.
    pub fn area(record: &File, index: u64, is_writer: bool) -> io::Result<Self> {
        Self::at(record, area_offset(index), if is_writer { std::mem::offset_of!(Area, notes) } else { 0 })
    }
}

impl<T> Mapping<T> {
    fn at(record: &File, offset: u64, populated: usize) -> io::Result<Self> {
        if record.metadata()?.len() < offset + size_of::<T>() as u64 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // SAFETY: the file is long enough, and the fixed mapping replaces only part of the one just made.
        unsafe {
            let map = |start, size, flags| {
                let (access, file) = (libc::PROT_READ | libc::PROT_WRITE, record.as_raw_fd());
                let start =
                    libc::mmap(start, size, access, libc::MAP_SHARED | flags, file, offset as libc::off_t);
                if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start) }
            };
            let mapping = Self(map(std::ptr::null_mut(), size_of::<T>(), 0)?.cast());
            if populated > 0 {
                map(mapping.0.cast(), populated, libc::MAP_FIXED | libc::MAP_POPULATE)?;
            }
            libc::madvise(mapping.0.cast(), size_of::<T>(), libc::MADV_DONTDUMP);
            Ok(mapping)
        }
    }
}

impl<T> Deref for Mapping<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the memory starts a page, stays mapped as long as `self`, and any bytes are a `Lobby` or an `Area`.
        unsafe { &*self.0 }
    }
}

impl<T> Drop for Mapping<T> {
    fn drop(&mut self) {
        // SAFETY: the range is ours alone, and no reference outlives `self`.
        unsafe { libc::munmap(self.0.cast(), size_of::<T>()) };
    }
}
