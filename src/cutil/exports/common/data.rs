//! Data files.

use std::ffi::{c_char, c_uint};
use std::path::Path;

use super::block::Block;
use super::call::attempt;
use super::memory::{array, path, required, store};
use crate::cutil::data::{self, Number};
use crate::cutil::{file, invalid};
use crate::helpers::error::Result;

/// `cutReadFilef` and the others for numbers.
pub unsafe fn read_numbers<T: Number>(
    function: &str,
    filename: *const c_char,
    data: *mut *mut T,
    len: *mut c_uint,
) -> bool {
    let parse = |path: &Path, block: &mut Block<T>| data::read_numbers(path, |values| block.extend(values));
    // SAFETY: the caller's contract.
    attempt(function, || unsafe { read(filename, data, len, parse) }).is_some()
}

/// `cutReadFileb` and `cutReadFileub`.
pub unsafe fn read_characters(
    function: &str,
    filename: *const c_char,
    data: *mut *mut u8,
    len: *mut c_uint,
) -> bool {
    let parse = |path: &Path, block: &mut Block<u8>| block.extend(&data::read_characters(path)?);
    // SAFETY: the caller's contract.
    attempt(function, || unsafe { read(filename, data, len, parse) }).is_some()
}

unsafe fn read<T: Copy>(
    filename: *const c_char,
    data: *mut *mut T,
    len: *mut c_uint,
    parse: fn(&Path, &mut Block<T>) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's contract.
    let path = unsafe { path(filename, "filename") }?;
    let (data, len) = (required(data, "data")?, required(len, "len")?);
    let mut block = Block::new()?;
    parse(path, &mut block)?;
    let values = block.values();
    let miscounted = |room: c_uint, fix| {
        let cause = format!("holds {} values, but the buffer is for {room}", values.len());
        file::within(path, invalid(cause, fix))
    };
    let count = c_uint::try_from(values.len()).map_err(|_| miscounted(c_uint::MAX, "split the file"))?;

    // SAFETY: the caller's contract, by which a buffer comes with its length.
    unsafe {
        let own = data.read();
        if own.is_null() {
            data.write(block.into_raw()?);
            len.write(count);
        } else if len.read() == count {
            store(own, values.iter().copied(), 0)?;
        } else {
            let fix = "correct *len, or set *data to NULL to have an array allocated";
            return Err(miscounted(len.read(), fix));
        }
    }
    Ok(())
}

/// `cutWriteFilef` and the others for numbers.
pub unsafe fn write_numbers<T: Number>(
    function: &str,
    filename: *const c_char,
    data: *const T,
    len: c_uint,
    epsilon: T,
) -> bool {
    let written = attempt(function, || {
        // SAFETY: the caller's contract.
        let (path, values) = unsafe { (path(filename, "filename")?, array(data, len as usize, "data")?) };
        data::write_numbers(path, values, epsilon)
    });
    written.is_some()
}

/// `cutWriteFileb` and `cutWriteFileub`.
pub unsafe fn write_characters(
    function: &str,
    filename: *const c_char,
    data: *const u8,
    len: c_uint,
) -> bool {
    let written = attempt(function, || {
        // SAFETY: the caller's contract.
        let (path, values) = unsafe { (path(filename, "filename")?, array(data, len as usize, "data")?) };
        data::write_characters(path, values)
    });
    written.is_some()
}
