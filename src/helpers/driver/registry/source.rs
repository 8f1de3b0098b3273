//! The facts that the driver does not keep of an image: its globals' names and its parameters' types.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::mark::Mark;
use crate::helpers::image::names::Index;
use crate::helpers::image::{Compression, Contents, Image, KernelInfo};

/// Up to these sizes, copying an image's code is so much faster than reading it that the reading
/// waits until a fact is needed.
const MOST_PLAIN_BYTES: usize = 64 << 10;
const MOST_COMPRESSED_BYTES: usize = 4 << 20;
/// The driver reads a library only on its first use, and we need the code to explain a refusal then.
const MOST_LIBRARY_BYTES: usize = 64 << 20;

/// What a module or library was loaded from.
pub struct Source {
    /// Its name in messages.
    pub label: String,
    /// How to confirm that the handle still means this module, if there is a way.
    pub mark: Option<Mark>,
    sm: Option<u32>,
    /// The code, until the facts have been read from it.
    unread: Mutex<Option<Vec<u8>>>,
    /// Whether the driver may yet refuse the code, which is then kept to explain that.
    awaits_verdict: AtomicBool,
    contents: OnceLock<Contents>,
    globals: OnceLock<Index>,
}

impl Source {
    /// Takes from `image` what a device of this SM would see.
    pub fn new(image: &Image, sm: Option<u32>, is_library: bool, mark: Option<Mark>) -> Self {
        let most_bytes = if is_library { MOST_LIBRARY_BYTES } else { most_bytes_of(image) };
        let unread = image.extract_within(sm, most_bytes);
        let contents = match unread {
            Some(_) => OnceLock::new(),
            None => image.symbols(sm).unwrap_or_default().into(),
        };
        Self {
            label: image.label().into(),
            mark,
            sm,
            unread: unread.into(),
            awaits_verdict: is_library.into(),
            contents,
            globals: OnceLock::new(),
        }
    }

    /// Shows the code to `visit`, if it is still here.
    pub fn with_image<T>(&self, visit: impl FnOnce(&Image) -> T) -> Option<T> {
        let unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        Image::parse(unread.as_ref()?, &self.label).ok().map(|image| visit(&image))
    }

    /// Call it once the driver has accepted a library's code: a large copy has then done its job.
    pub fn accepted(&self) {
        if !self.awaits_verdict.swap(false, Relaxed) {
            return;
        }
        let size = self.unread.lock().map_or(0, |unread| unread.as_ref().map_or(0, Vec::len));
        let is_large =
            size > MOST_PLAIN_BYTES && self.with_image(most_bytes_of).is_some_and(|most| size > most);
        if is_large || self.contents.get().is_some() {
            self.contents();
            self.drop_code();
        }
    }

    fn drop_code(&self) {
        *self.unread.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// What it holds. What we cannot read counts as unknown, since the driver took it.
    pub fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let contents = self.with_image(|image| image.symbols(self.sm).ok()).flatten();
            if !self.awaits_verdict.load(Relaxed) {
                self.drop_code();
            }
            contents.unwrap_or_default()
        })
    }

    /// The kernel with this exact symbol.
    pub fn kernel(&self, symbol: &str) -> Option<&KernelInfo> {
        let kernels = &self.contents().kernels;
        Some(&kernels[kernels.binary_search_by(|kernel| (*kernel.name).cmp(symbol)).ok()?])
    }

    /// Its globals, if we know them all.
    pub fn globals(&self) -> Option<&Index> {
        let contents = Some(self.contents()).filter(|contents| contents.complete)?;
        Some(self.globals.get_or_init(|| Index::new(contents.globals.iter().map(|global| &global.name))))
    }
}

fn most_bytes_of(image: &Image) -> usize {
    let is_compressed = image.codes().iter().any(|code| code.compression != Compression::None);
    if is_compressed { MOST_COMPRESSED_BYTES } else { MOST_PLAIN_BYTES }
}
