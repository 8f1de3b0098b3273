//! An array that grows in a `malloc` block, so that the caller gets it without a copy.

use std::mem::ManuallyDrop;
use std::{ptr, slice};

use crate::cutil::errors::out_of_memory;
use crate::cutil::memory::headroom;
use crate::helpers::error::Result;

/// `start` is from `malloc`, has room for `capacity` values, and holds `len`.
pub struct MallocArray<T> {
    start: *mut T,
    len: usize,
    capacity: usize,
}

impl<T: Copy> MallocArray<T> {
    /// An empty array, which is not NULL.
    pub fn new() -> Result<Self> {
        let mut array = Self { start: ptr::null_mut(), len: 0, capacity: 0 };
        array.resize(0).map(|()| array)
    }

    /// Appends `values`.
    pub fn extend(&mut self, values: &[T]) -> Result<()> {
        let len = self.len + values.len();
        if len > self.capacity {
            self.resize(len.max(self.capacity + self.capacity / 2))?;
        }
        // SAFETY: there is now room for them after the first `self.len`.
        unsafe { self.start.add(self.len).copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        self.len = len;
        Ok(())
    }

    /// The values so far.
    pub fn values(&self) -> &[T] {
        // SAFETY: `start` is not NULL, and its first `len` values are written.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }

    /// The block, with no room to spare, for the caller to free.
    pub fn into_raw(mut self) -> Result<*mut T> {
        self.resize(self.len)?;
        Ok(ManuallyDrop::new(self).start)
    }

    fn resize(&mut self, capacity: usize) -> Result<()> {
        // SAFETY: `start` is NULL or from `malloc`, and the size is not the 0 that would free it.
        let start =
            unsafe { libc::realloc(self.start.cast(), capacity.max(1).saturating_mul(size_of::<T>())) };
        if start.is_null() {
            return Err(out_of_memory());
        }
        (self.start, self.capacity) = (start.cast(), capacity);
        headroom()
    }
}

impl<T> Drop for MallocArray<T> {
    fn drop(&mut self) {
        // SAFETY: `start` is NULL or from `malloc`, and has not been given away.
        unsafe { libc::free(self.start.cast()) }
    }
}
