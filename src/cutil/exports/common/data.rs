//! Data files.

use std::ffi::{c_char, c_uint};
use std::path::Path;

use super::attempt::attempt_with_files;
use super::malloc_array::MallocArray;
use super::pointers::{array, path, required, store};
use crate::cutil::data::{self, Number};
use crate::cutil::errors::{in_file, invalid};
use crate::helpers::error::Result;

/// What a data file holds: numbers, or single characters.
pub trait Value: Copy {
    fn read(path: &Path, values: &mut MallocArray<Self>) -> Result<()>;
    fn write(path: &Path, values: &[Self], epsilon: Self) -> Result<()>;
}

impl<T: Number> Value for T {
    fn read(path: &Path, values: &mut MallocArray<T>) -> Result<()> {
        data::read_numbers(path, |run| values.extend(run))
    }

    fn write(path: &Path, values: &[T], epsilon: T) -> Result<()> {
        data::write_numbers(path, values, epsilon)
    }
}

impl Value for u8 {
    fn read(path: &Path, values: &mut MallocArray<u8>) -> Result<()> {
        values.extend(&data::read_characters(path)?)
    }

    fn write(path: &Path, values: &[u8], _: u8) -> Result<()> {
        data::write_characters(path, values)
    }
}

/// Every reader.
///
/// # Safety
/// Each pointer is NULL or else: `filename` is NUL-terminated, `data` and `len` can be read and
/// written, and `*data` has room for `*len` values. The caller meets the condition of
/// [`attempt_with_files`].
pub unsafe fn read<T: Value>(
    function: &str,
    filename: *const c_char,
    data: *mut *mut T,
    len: *mut c_uint,
) -> bool {
    let body = || {
        // SAFETY: `filename` is NULL or NUL-terminated.
        let path = unsafe { path(filename, "filename") }?;
        let (data, len) = (required(data, "data")?, required(len, "len")?);
        let mut parsed = MallocArray::new()?;
        T::read(&path, &mut parsed)?;
        let values = parsed.values();
        let miscounted = |room: c_uint, fix| {
            let cause = format!("holds {} values, but the buffer is for {room}", values.len());
            in_file(&path, invalid(cause, fix))
        };
        let count = c_uint::try_from(values.len()).map_err(|_| miscounted(c_uint::MAX, "split the file"))?;

        // SAFETY: `data` and `len` can be read and written, and a buffer in `*data` has room for `*len` values.
        unsafe {
            let own = data.read();
            if own.is_null() {
                data.write(parsed.into_raw()?);
                len.write(count);
            } else if len.read() == count {
                store(own, values.iter().copied(), 0)?;
            } else {
                let fix = "correct *len, or set *data to NULL to have an array allocated";
                return Err(miscounted(len.read(), fix));
            }
        }
        Ok(())
    };
    // SAFETY: the export is `C-unwind`, and no frame up to it has a value to drop.
    unsafe { attempt_with_files(function, body) }.is_some()
}

/// Every writer.
///
/// # Safety
/// `filename` is NULL or NUL-terminated, and `data` is NULL or has `len` elements. The caller meets the
/// condition of [`attempt_with_files`].
pub unsafe fn write<T: Value>(
    function: &str,
    filename: *const c_char,
    data: *const T,
    len: c_uint,
    epsilon: T,
) -> bool {
    let body = || {
        // SAFETY: `filename` is NULL or NUL-terminated, and `data` is NULL or has `len` elements.
        let (path, values) = unsafe { (path(filename, "filename")?, array(data, len as usize, "data")?) };
        T::write(&path, values, epsilon)
    };
    // SAFETY: the export is `C-unwind`, and no frame up to it has a value to drop.
    unsafe { attempt_with_files(function, body) }.is_some()
}
