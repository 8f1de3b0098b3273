//! Linux.

use std::borrow::Cow;
use std::ffi::{OsStr, c_int, c_void};
use std::fs::{File, Metadata};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{io, mem, ptr};

use libc::FILE;

// The libc crate lacks these.
unsafe extern "C" {
    #[link_name = "stdout"]
    static mut STDOUT: *mut FILE;
    #[link_name = "stderr"]
    static mut STDERR: *mut FILE;
    #[link_name = "flockfile"]
    pub fn lock_stream(stream: *mut FILE);
    #[link_name = "funlockfile"]
    pub fn unlock_stream(stream: *mut FILE);
}

// A cancelled thread unwinds out of these.
unsafe extern "C-unwind" {
    fn pthread_testcancel();
    fn pthread_join(thread: CUTThread, result: *mut *mut c_void) -> c_int;
    fn pthread_cancel(thread: CUTThread) -> c_int;
}

/// C's `stdout`.
pub fn stdout() -> *mut FILE {
    // SAFETY: the C library sets it before any code of the program runs.
    unsafe { STDOUT }
}

/// C's `stderr`.
pub fn stderr() -> *mut FILE {
    // SAFETY: the C library sets it before any code of the program runs.
    unsafe { STDERR }
}

/// The time on a clock that never goes back.
pub fn nanoseconds() -> u64 {
    // SAFETY: a `timespec` is integers, so it may be all zeros.
    let mut time: libc::timespec = unsafe { mem::zeroed() };
    // SAFETY: `time` can be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Whether all addresses from `start` to `end` are the program's. It says yes if it cannot tell.
pub fn is_mapped(start: usize, end: usize) -> bool {
    const PAGES: usize = 1024;
    // SAFETY: this call has no precondition.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut residency = [0; PAGES];
    (start - start % page..end).step_by(PAGES * page).all(|at| {
        // SAFETY: the range is only looked up, and `residency` has a byte for each of its pages.
        let status = unsafe { libc::mincore(at as _, (end - at).min(PAGES * page), residency.as_mut_ptr()) };
        status == 0 || io::Error::last_os_error().raw_os_error() != Some(libc::ENOMEM)
    })
}

/// The bytes of a C string for a path that was made from the C strings `given`.
pub fn path_to_c<'a>(path: &'a Path, _given: &[&[u8]]) -> Cow<'a, [u8]> {
    path.as_os_str().as_bytes().into()
}

/// Whether two names in one directory are the same.
pub fn same_name(first: &OsStr, second: &OsStr) -> bool {
    first == second
}

/// Whether something is at `path`. It does not open that.
pub fn exists(path: &Path) -> bool {
    path.exists()
}

/// The metadata of a regular file; `None` for a pipe or a device.
pub fn regular_file(file: &File) -> Option<Metadata> {
    file.metadata().ok().filter(Metadata::is_file)
}

/// The size past which this process may not write, even into a file that is larger already.
pub fn file_size_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` can be written.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur as _
}

/// Gives the first `size` bytes of a file their room on the disk, lengthening it if need be.
pub fn allocate(file: &File, size: u64) -> io::Result<()> {
    // SAFETY: `file` keeps its descriptor open.
    checked(unsafe { libc::fallocate(file.as_raw_fd(), 0, 0, size as _) })
}

/// Reports the errors of earlier writes, which a network file system holds back until a `close`.
pub fn confirm_writes(file: &File) -> io::Result<()> {
    // With no descriptor to spare, the writes may still have worked.
    let Ok(copy) = file.try_clone() else {
        return Ok(());
    };
    // SAFETY: the descriptor is ours, and is not used again.
    checked(unsafe { libc::close(copy.into_raw_fd()) })
}

fn checked(result: c_int) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// A thread.
pub type CUTThread = libc::pthread_t;

/// The value of [`CUTThread`] that is no thread.
pub const NO_THREAD: CUTThread = 0 as _;

/// What a thread runs, or NULL.
#[allow(non_camel_case_types, reason = "it is C's name")]
pub type CUT_THREADROUTINE = Option<ThreadRoutine>;

type ThreadRoutine = extern "C" fn(*mut c_void) -> *mut c_void;

/// Runs `routine(data)` in a new thread.
///
/// # Safety
/// Another thread may call `routine` with `data`.
pub unsafe fn start_thread(routine: ThreadRoutine, data: *mut c_void) -> io::Result<CUTThread> {
    let mut thread = NO_THREAD;
    // SAFETY: `thread` can be written, and another thread may call `routine` with `data`.
    status(unsafe { libc::pthread_create(&mut thread, ptr::null(), routine, data) }).map(|()| thread)
}

/// Waits for a thread to end. The waiting thread may be cancelled meanwhile.
///
/// # Safety
/// `thread` was started and not yet joined. The condition of [`cancellation_point`] holds.
pub unsafe fn join_thread(thread: CUTThread) -> io::Result<()> {
    // SAFETY: `thread` is not yet joined, no result is asked for, and a cancellation may unwind from here.
    status(unsafe { pthread_join(thread, ptr::null_mut()) })
}

/// Asks a thread to end at its next cancellation point. That cannot leave a lock held, so it does
/// not call `_take_locks`.
///
/// # Safety
/// `thread` was started and not yet joined. The condition of [`cancellation_point`] holds.
pub unsafe fn destroy_thread<Locks>(thread: CUTThread, _take_locks: fn() -> Locks) -> io::Result<()> {
    // SAFETY: `thread` is not yet joined, and a cancellation may unwind from here.
    status(unsafe { pthread_cancel(thread) })
}

/// Ends this thread, if it has been cancelled.
///
/// # Safety
/// No Rust frame on the stack has a value to drop or catches panics, and the export is `C-unwind`.
/// Inside [`crate::boundary::uncancellable`] there is no condition.
pub unsafe fn cancellation_point() {
    // SAFETY: cancellation is held off, or no frame that it unwinds drops a value or catches panics.
    unsafe { pthread_testcancel() }
}

fn status(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}
