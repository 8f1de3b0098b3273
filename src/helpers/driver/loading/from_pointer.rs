//! Images that are given as a pointer with no size.

use std::ffi::{c_uint, c_void};
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use super::jit::Jit;
use super::{IN_MEMORY, module, refusal};
use crate::helpers::driver::diagnosis::check_with;
use crate::helpers::driver::query::host;
use crate::helpers::error::{Api, Error, Result};
use crate::helpers::image::{Image, Kind, MAX_FILE_SIZE, is_about_the_image};
use crate::raw::*;

const MOST_OPTIONS: c_uint = 1024;
const PAGE: usize = 4096;

/// `cuModuleLoadDataEx`.
///
/// # Safety
/// As for that call, except that text may lack its NUL.
pub unsafe fn load(
    start: *const c_void,
    count: c_uint,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result<CUmodule> {
    if count > MOST_OPTIONS {
        let cause = format!("{count} JIT options were given, far more than there are");
        return Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "pass the length of the two arrays"));
    }
    // SAFETY: `start` is a module image, or text that may lack its NUL.
    let bytes = unsafe { measure(start.cast()) }?;
    // Its size is our guess, so a refusal of ours would not be sure; the driver decides.
    let image =
        bytes.filter(|bytes| !is_utf16_mark(bytes)).and_then(|bytes| Image::parse(bytes, IN_MEMORY).ok());
    // SAFETY: the image has been measured, and any pointer in it or among the options is valid.
    unsafe {
        if let (Some(bytes), Some(image), 0) = (bytes, &image, count) {
            return module::load(image, &mut Jit::default())
                .map_err(|error| junk_after_text(error.code, bytes).unwrap_or(error));
        }
        // The program's own options come back with its results, so they are passed as they are.
        let cleaned = image.as_ref().and_then(|image| image.driver_bytes().ok());
        let mut module = null_mut();
        let given = cleaned.as_ref().map_or(start, |bytes| bytes.as_ptr().cast());
        let code = cuModuleLoadDataEx(&mut module, given, count, options, values);
        check_with(code, "cuModuleLoadDataEx", || why_refused(code, bytes?, IN_MEMORY))?;
        module::remember(module, image.as_ref(), None);
        Ok(module)
    }
}

/// Why the driver refused these bytes, which it was given with no size.
pub fn why_refused(code: CUresult, bytes: &[u8], label: &str) -> Option<Error> {
    if is_utf16_mark(bytes) && is_about_the_image(code) {
        let cause = format!("{label} is text in UTF-16, and the driver reads only up to its first zero byte");
        return Some(Error::new(code, cause, "convert it to ASCII; PowerShell's > writes UTF-16"));
    }
    junk_after_text(code, bytes).or_else(|| match Image::parse_file(bytes, label) {
        Ok(image) => Some(refusal::without_log(code, &image)),
        Err(flaw) => is_about_the_image(code).then_some(flaw),
    })
}

fn is_utf16_mark(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe] | [0xfe, 0xff])
}

fn lacks_nul(length: usize, what_follows: &str) -> Error {
    const FIX: &str = "end the text with a NUL: xxd -i, bin2c and include_bytes! add none";
    let cause = format!(
        "the PTX lacks its final NUL, and this call takes no size: after {length} bytes of text, {what_follows}"
    );
    Error::new(CUDA_ERROR_INVALID_PTX, cause, format!("{FIX}. Or give the size, to cudrv_module_load_data"))
        .with_fix(Api::Driver, FIX)
        .with_fix(Api::Rust, format!("{FIX}. Or give the bytes to cudrv::load_data"))
}

/// The error for PTX that is refused as it stands, but loads without what follows its last kernel.
fn junk_after_text(code: CUresult, bytes: &[u8]) -> Option<Error> {
    if code != CUDA_ERROR_INVALID_PTX {
        return None;
    }
    let text = bytes.strip_suffix(&[0])?;
    let mut headers = (0..text.len()).filter(|&at| text[at..].starts_with(b".version"));
    let first_header = headers.next()?;
    let is_binary = |&at: &usize| text[at].is_ascii_control() && !text[at].is_ascii_whitespace();
    let junk = [headers.next(), (first_header..text.len()).find(is_binary)].into_iter().flatten().min();
    let end = 1 + text[..junk.unwrap_or(text.len())].iter().rposition(|&byte| byte == b'}')?;
    let rest = text[end..].trim_ascii_start();
    // A directive there is the program's own text, with a mistake in it.
    if rest.is_empty() || (junk.is_none() && matches!(rest[0], b'.' | b';' | b'/' | b',')) {
        return None;
    }
    let image = Image::parse_file(&text[..end], IN_MEMORY).ok().filter(|image| image.kind() == Kind::Ptx)?;
    let follows = format!("the driver read on into {} bytes that are no part of it", rest.len());
    refusal::loads(&image, &mut Jit::default()).then(|| lacks_nul(text.len() - rest.len(), &follows))
}

/// The image that starts here, as long as its own header says; none for a kind that does not say.
/// Of UTF-16 it is the byte-order mark alone. Fails for text that runs into memory that cannot be read.
///
/// # Safety
/// A whole image starts here, or text, and it is unchanged for `'a`.
pub unsafe fn measure<'a>(start: *const u8) -> Result<Option<&'a [u8]>> {
    // SAFETY: every binary image has a NUL in its header, and is as long as that header claims.
    unsafe {
        let text = up_to_nul(start)?;
        let number = |at: usize, size: usize| {
            from_raw_parts(start.add(at), size).iter().rev().fold(0, |sum, &byte| sum << 8 | byte as usize)
        };
        // A table's offset, entry size and entry count, by their places in an ELF header.
        let table_end =
            |offset, size, count| number(offset, 8).saturating_add(number(size, 2) * number(count, 2));
        let size = match text {
            [0x50, 0xed, 0x55, 0xba, ..] => number(6, 2).saturating_add(number(8, 8)),
            [0x7f, b'E', b'L', b'F', 2, ..] => table_end(32, 54, 56).max(table_end(40, 58, 60)),
            [b'\t'..=b'~', ..] | [0xef, 0xbb, 0xbf, ..] => text.len(),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Ok(Some(&text[..2])),
            [0] => return Ok(Some(&[])),
            _ => return Ok(None),
        };
        // CuPy leaves out the last byte of a cubin, so that byte may be past the end of a mapping.
        let last_page = |size: usize| (start.addr() + size - 1) / PAGE;
        let is_there = |&size: &usize| {
            size == text.len() || last_page(size) == last_page(1) || !is_unreadable(start.addr() + size - 1)
        };
        let sizes = (2..=MAX_FILE_SIZE).contains(&(size as u64)).then(|| [size, size - 1]);
        Ok(sizes.into_iter().flatten().find(is_there).map(|size| from_raw_parts(start, size)))
    }
}

fn is_unreadable(address: usize) -> bool {
    host::can_read(address) == Some(false)
}

/// # Safety
/// The first byte can be read, and the text is unchanged for `'a`.
unsafe fn up_to_nul<'a>(start: *const u8) -> Result<&'a [u8]> {
    let mut length = 0;
    loop {
        let room = PAGE - (start.addr() + length) % PAGE;
        // SAFETY: the rest of a page that can be read is searched, up to its first NUL.
        unsafe {
            let found = libc::strnlen(start.add(length).cast(), room);
            length += found;
            if found < room {
                return Ok(from_raw_parts(start, length + 1));
            }
        }
        if is_unreadable(start.addr() + length) {
            return Err(lacks_nul(length, "the memory ends, and the driver would crash there"));
        }
    }
}
