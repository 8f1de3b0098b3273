//! Where each module's code can be found again. It is read only when a failure needs it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use crate::helpers::driver::loading::{IN_MEMORY, from_pointer};
use crate::helpers::error::printable_path;
use crate::helpers::image;
use crate::run::library::process::state::PerProcess;
use crate::run::library::process::{lock, objects};

/// What nvcc puts at the start of the struct that points to a binary's fatbin.
const WRAPPER_MAGIC: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();
const WRAPPED_AT: usize = 8;
/// How much is kept of images that the program may free once they are loaded.
const MOST_COPIED_BYTES: usize = 8 << 20;

/// The latest copies, the oldest first, and their total size.
#[derive(Default)]
struct Copies(VecDeque<Arc<Vec<u8>>>, usize);

static COPIES: PerProcess<Mutex<Copies>> = PerProcess::new();

#[derive(Clone, Default)]
pub enum Whereabouts {
    #[default]
    Unknown,
    File(PathBuf),
    /// At this address in an executable or a library.
    Binary(usize),
    Copy(Weak<Vec<u8>>),
}

impl Whereabouts {
    pub fn file(path: &Path) -> Self {
        std::path::absolute(path).map_or(Self::Unknown, Self::File)
    }

    /// # Safety
    /// The driver has just loaded the image at `start`.
    pub unsafe fn memory(start: *const u8) -> Self {
        // SAFETY: the caller's contract.
        let code = unsafe { unwrapped(start) };
        if code != start || objects::is_read_only(start.addr()) {
            return Self::Binary(code.expose_provenance());
        }
        // SAFETY: the caller's contract.
        let bytes = unsafe { from_pointer::measure(start) }.ok().flatten();
        let Some(bytes) = bytes.filter(|bytes| bytes.len() <= MOST_COPIED_BYTES) else {
            return Self::Unknown;
        };
        let copy = Arc::new(bytes.to_vec());
        let whereabouts = Self::Copy(Arc::downgrade(&copy));
        let Copies(copies, total) = &mut *lock(COPIES.get());
        *total += copy.len();
        copies.push_back(copy);
        while *total > MOST_COPIED_BYTES {
            *total -= copies.pop_front().map_or(*total, |oldest| oldest.len());
        }
        whereabouts
    }

    /// Shows `visit` the image and its name in messages.
    pub fn read<T>(&self, visit: impl FnOnce(&[u8], &str) -> Option<T>) -> Option<T> {
        match self {
            Self::Unknown => None,
            Self::File(path) => visit(&image::read_file(path).ok()?, &printable_path(path)),
            Self::Copy(copy) => visit(&copy.upgrade()?, IN_MEMORY),
            Self::Binary(address) => {
                let label = label(*address)?;
                // SAFETY: the address is still in a loaded file.
                visit(
                    unsafe { from_pointer::measure(std::ptr::with_exposed_provenance(*address)) }.ok()??,
                    &label,
                )
            }
        }
    }
}

/// The name in messages of an image that is part of an executable or a library.
pub fn label(address: usize) -> Option<String> {
    Some(format!("the image in {}", printable_path(&objects::place(address)?.path)))
}

/// The fatbin behind the runtime's wrapper; any other image as it is.
///
/// # Safety
/// `start` is an image, or at least a string.
pub unsafe fn unwrapped(start: *const u8) -> *const u8 {
    // SAFETY: the magic has no NUL, so no byte after a string's end is read. A wrapper holds a pointer.
    unsafe {
        match WRAPPER_MAGIC.iter().enumerate().all(|(at, byte)| *start.add(at) == *byte) {
            true => start.add(WRAPPED_AT).cast::<*const u8>().read_unaligned(),
            false => start,
        }
    }
}
