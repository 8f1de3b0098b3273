//! Running an export's body, and printing.

use std::ffi::c_int;

use crate::boundary::guard;
use crate::helpers::error::Result;

const PTHREAD_CANCEL_DISABLE: c_int = 1;

// The libc crate lacks these.
unsafe extern "C" {
    static mut stdout: *mut libc::FILE;
    static mut stderr: *mut libc::FILE;
    fn pthread_setcancelstate(state: c_int, previous: *mut c_int) -> c_int;
}

/// Runs `body`. A failure is described on stderr, since the old interface has no other place for it.
pub fn attempt<T>(function: &str, body: impl FnOnce() -> Result<T>) -> Option<T> {
    // Cancellation unwinds from within a system call, which Rust's frames do not allow.
    let cancellation = set_cancellation(PTHREAD_CANCEL_DISABLE);
    let result = guard(body).inspect_err(|error| {
        complain(&format!("{function} failed\n{}", error.explanation()));
    });
    set_cancellation(cancellation);
    result.ok()
}

fn set_cancellation(state: c_int) -> c_int {
    let mut previous = 0;
    // SAFETY: `previous` can be written.
    unsafe { pthread_setcancelstate(state, &mut previous) };
    previous
}

/// Writes to C's `stdout`, and so in order with the program's own `printf`.
pub fn print(text: &[u8]) {
    // SAFETY: the C library keeps this stream.
    unsafe { write(stdout, text) }
}

/// Writes to C's `stderr`.
pub fn complain(text: &str) {
    // SAFETY: the C library keeps this stream.
    unsafe { write(stderr, text.as_bytes()) }
}

unsafe fn write(stream: *mut libc::FILE, text: &[u8]) {
    // SAFETY: the caller passes a stream, and the pointer and length are a slice's.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stream);
        libc::fflush(stream);
    }
}
