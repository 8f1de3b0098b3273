//! Windows, with Microsoft's C runtime or MinGW's.

use std::borrow::Cow;
use std::ffi::{OsStr, c_uint, c_void};
use std::fs::{File, Metadata};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, RawHandle as Handle};
use std::path::Path;
use std::{io, ptr};

use libc::FILE;
use windows_sys::Win32::Foundation::{CloseHandle, WAIT_FAILED};
use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, GetFileType};
use windows_sys::Win32::System::Diagnostics::Debug::{CONTEXT, CONTEXT_CONTROL_AMD64, GetThreadContext};
use windows_sys::Win32::System::Memory::*;
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Threading::*;

use crate::boundary::path_from_c;

/// windows-sys leaves out the alignment that the system requires.
#[repr(C, align(16))]
#[derive(Default)]
struct Context(CONTEXT);

unsafe extern "C" {
    safe fn __acrt_iob_func(descriptor: c_uint) -> *mut FILE;
    #[link_name = "_lock_file"]
    pub fn lock_stream(stream: *mut FILE);
    #[link_name = "_unlock_file"]
    pub fn unlock_stream(stream: *mut FILE);
    fn _beginthreadex(
        security: *mut c_void,
        stack_size: c_uint,
        routine: ThreadRoutine,
        data: *mut c_void,
        flags: c_uint,
        id: *mut c_uint,
    ) -> Handle;
}

// windows-sys lacks these two.
#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn LdrLockLoaderLock(flags: u32, outcome: &mut u32, cookie: &mut usize) -> i32;
    fn LdrUnlockLoaderLock(flags: u32, cookie: usize) -> i32;
}

/// C's `stdout`.
pub fn stdout() -> *mut FILE {
    __acrt_iob_func(1)
}

/// C's `stderr`.
pub fn stderr() -> *mut FILE {
    __acrt_iob_func(2)
}

/// The time on a clock that never goes back.
pub fn nanoseconds() -> u64 {
    let (mut count, mut frequency) = (0, 1);
    // SAFETY: the outputs are live locals.
    unsafe {
        QueryPerformanceFrequency(&mut frequency);
        QueryPerformanceCounter(&mut count);
    }
    (i128::from(count) * 1_000_000_000 / i128::from(frequency)) as u64
}

/// Whether all addresses from `start` to `end` are the program's.
pub fn is_mapped(mut start: usize, end: usize) -> bool {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    while start < end {
        // SAFETY: the address is only looked up, and the size is that of `region`.
        if unsafe { VirtualQuery(start as _, &mut region, size_of_val(&region)) } == 0
            || region.State != MEM_COMMIT
        {
            return false;
        }
        start = region.BaseAddress.addr() + region.RegionSize;
    }
    true
}

/// The bytes of a C string for a path that was made from the C strings `given`. It is in the ANSI code
/// page, which `fopen` takes, unless those show that the program uses UTF-8 or that page cannot spell it.
pub fn path_to_c<'a>(path: &'a Path, given: &[&[u8]]) -> Cow<'a, [u8]> {
    let uses_utf8 = given.iter().any(|text| !text.is_ascii() && str::from_utf8(text).is_ok());
    let ansi = to_ansi(path);
    if uses_utf8 || path_from_c(&ansi) != path {
        path.as_os_str().as_encoded_bytes().into()
    } else {
        ansi.into()
    }
}

fn to_ansi(path: &Path) -> Vec<u8> {
    let wide: Vec<u16> = path.as_os_str().encode_wide().collect();
    let mut ansi = vec![0; wide.len() * 4];
    let room = ansi.len().try_into().unwrap_or(0);
    let (from, to) = (wide.as_ptr(), ansi.as_mut_ptr());
    // SAFETY: `ansi` has `room` elements or more, and `wide` a quarter of that.
    let len =
        unsafe { WideCharToMultiByte(CP_ACP, 0, from, room / 4, to, room, ptr::null(), ptr::null_mut()) };
    ansi.truncate(len as usize);
    ansi
}

/// Whether two names in one directory are the same.
pub fn same_name(first: &OsStr, second: &OsStr) -> bool {
    first.eq_ignore_ascii_case(second)
}

/// Whether something is at `path`. A named pipe is taken to be, since asking would connect to it.
pub fn exists(path: &Path) -> bool {
    path.starts_with(r"\\.\pipe") || path.exists()
}

/// The metadata of a regular file; `None` for a pipe or a device.
pub fn regular_file(file: &File) -> Option<Metadata> {
    // SAFETY: `file` keeps its handle open.
    let on_disk = unsafe { GetFileType(file.as_raw_handle()) } == FILE_TYPE_DISK;
    on_disk.then(|| file.metadata().ok())?
}

/// Windows sets a process no limit.
pub fn file_size_limit() -> u64 {
    u64::MAX
}

/// Gives the first `size` bytes of a file their room on the disk, lengthening it if need be.
pub fn allocate(file: &File, size: u64) -> io::Result<()> {
    file.set_len(size.max(file.metadata()?.len()))
}

/// Windows reserves the space at each write, so no error is held back.
pub fn confirm_writes(_file: &File) -> io::Result<()> {
    Ok(())
}

/// A thread.
pub type CUTThread = Handle;

/// The value of [`CUTThread`] that is no thread.
pub const NO_THREAD: CUTThread = ptr::null_mut();

/// What a thread runs, or NULL.
#[allow(non_camel_case_types, reason = "it is C's name")]
pub type CUT_THREADROUTINE = Option<ThreadRoutine>;

type ThreadRoutine = extern "system" fn(*mut c_void) -> c_uint;

/// Runs `routine(data)` in a new thread.
///
/// # Safety
/// Another thread may call `routine` with `data`.
pub unsafe fn start_thread(routine: ThreadRoutine, data: *mut c_void) -> io::Result<CUTThread> {
    // SAFETY: the other pointers may be NULL, and another thread may call `routine` with `data`.
    let thread = unsafe { _beginthreadex(ptr::null_mut(), 0, routine, data, 0, ptr::null_mut()) };
    status(!thread.is_null()).map(|()| thread)
}

/// Waits for a thread to end, and closes its handle.
///
/// # Safety
/// `thread` is an open handle that nothing uses afterwards.
pub unsafe fn join_thread(thread: CUTThread) -> io::Result<()> {
    // SAFETY: the handle is open, and nothing uses it afterwards.
    status(unsafe { WaitForSingleObject(thread, INFINITE) != WAIT_FAILED && CloseHandle(thread) != 0 })
}

/// Ends a thread wherever it is, and closes its handle. What it held stays locked for good, so this
/// thread holds the heap and the result of `take_locks` meanwhile.
///
/// # Safety
/// `thread` is an open handle that nothing uses afterwards.
pub unsafe fn destroy_thread<Locks>(thread: CUTThread, take_locks: fn() -> Locks) -> io::Result<()> {
    // SAFETY: the handle is open, and the process's heap is unlocked by the thread that locked it.
    unsafe {
        if GetThreadId(thread) == GetCurrentThreadId() {
            return status(TerminateThread(thread, 0) != 0);
        }
        loop {
            let locks = take_locks();
            HeapLock(GetProcessHeap());
            let joined = stop_outside_loader(thread).then(|| {
                // This fails for a thread that has ended already, which is no error.
                TerminateThread(thread, 0);
                join_thread(thread)
            });
            HeapUnlock(GetProcessHeap());
            drop(locks);
            match joined {
                Some(joined) => return joined,
                None => std::thread::sleep(std::time::Duration::from_millis(1)),
            }
        }
    }
}

/// Suspends a thread, unless it may hold or await the loader's lock, as every thread does when it starts
/// and ends. Once that lock is lost, no thread can start and the process cannot exit.
///
/// # Safety
/// `thread` is an open handle of another thread.
unsafe fn stop_outside_loader(thread: Handle) -> bool {
    const TRY_ONLY: u32 = 2;
    const BUSY: u32 = 2;
    let (mut context, mut outcome, mut cookie) = (Context::default(), 0, 0);
    context.0.ContextFlags = CONTEXT_CONTROL_AMD64;
    // SAFETY: the handle is open, and the cookie is that of the lock just taken.
    unsafe {
        SuspendThread(thread);
        // Only this waits until the thread has stopped.
        GetThreadContext(thread, &mut context.0);
        LdrLockLoaderLock(TRY_ONLY, &mut outcome, &mut cookie);
        match outcome {
            BUSY => _ = ResumeThread(thread),
            _ => _ = LdrUnlockLoaderLock(0, cookie),
        }
    }
    outcome != BUSY
}

/// Windows has no cancellation.
///
/// # Safety
/// There is no condition.
pub unsafe fn cancellation_point() {}

fn status(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}
