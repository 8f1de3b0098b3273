//! Printing through C's streams, and so in order with the program's own `printf`.

use crate::cutil::system;

/// One of the C library's standard streams, locked by this thread.
pub struct Console(*mut libc::FILE);

impl Console {
    /// Locks `stdout`.
    pub fn stdout() -> Self {
        Self(system::stdout()).locked()
    }

    /// Locks `stderr`.
    pub fn stderr() -> Self {
        Self(system::stderr()).locked()
    }

    /// Writes and flushes. It allocates nothing.
    pub fn write(&self, parts: &[&[u8]]) {
        for part in parts {
            // SAFETY: the stream is a standard one, and the pointer and length are a slice's.
            unsafe { libc::fwrite(part.as_ptr().cast(), 1, part.len(), self.0) };
        }
        // SAFETY: the stream is a standard one.
        unsafe { libc::fflush(self.0) };
    }

    fn locked(self) -> Self {
        // SAFETY: the stream is a standard one.
        unsafe { system::lock_stream(self.0) };
        self
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        // SAFETY: this thread locked the stream when it made `self`, which cannot be sent to another.
        unsafe { system::unlock_stream(self.0) }
    }
}
