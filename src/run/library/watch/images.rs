//! Where each module's code can be found again. It is read only when a failure needs it.
//!
//! Everything here takes a lock and the heap, so it is called in shelter.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use crate::helpers::driver::loading::{IN_MEMORY, from_pointer};
use crate::helpers::driver::query::device;
use crate::helpers::driver::query::lock::lock;
use crate::helpers::driver::registry::{self, Owner, Source};
use crate::helpers::driver::{diagnosis, observed};
use crate::helpers::error::{Error, printable_path};
use crate::helpers::image::{self, Image, is_about_the_image};
use crate::raw::CUresult;
use crate::run::library::objects;

/// What nvcc puts at the start of the struct that points to a binary's fatbin.
const WRAPPER_MAGIC: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();
const WRAPPED_AT: usize = 8;
/// How much is kept of images that the program may free once they are loaded.
const MOST_COPIED_BYTES: usize = 8 << 20;

/// The latest copies, the oldest first, and their total size.
static COPIES: Mutex<(VecDeque<Arc<Vec<u8>>>, usize)> = Mutex::new((VecDeque::new(), 0));
static LOADED: Mutex<BTreeMap<Owner, Loaded>> = Mutex::new(BTreeMap::new());

struct Loaded {
    image: Whereabouts,
    /// The context that it ends with, or 0.
    context: usize,
    /// For a library, the module that it is in each context.
    views: Vec<Owner>,
}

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
    pub unsafe fn memory(start: *const u8) -> Option<Self> {
        // SAFETY: the driver has read it as an image.
        let code = unsafe { unwrapped(start) };
        if code != start || objects::place(start.addr()).is_some_and(|place| place.flags & libc::PF_W == 0) {
            return Some(Self::Binary(code.expose_provenance()));
        }
        // SAFETY: the driver has loaded it, so a whole image starts there.
        let bytes =
            unsafe { from_pointer::measure(start) }.ok()?.filter(|bytes| bytes.len() <= MOST_COPIED_BYTES)?;
        let (copy, (copies, total)) = (Arc::new(bytes.to_vec()), &mut *lock(&COPIES)?);
        let whereabouts = Self::Copy(Arc::downgrade(&copy));
        *total += copy.len();
        copies.push_back(copy);
        while *total > MOST_COPIED_BYTES {
            *total -= copies.pop_front().map_or(*total, |oldest| oldest.len());
        }
        Some(whereabouts)
    }

    fn of(owner: Owner) -> Self {
        lock(&LOADED).and_then(|loaded| Some(loaded.get(&owner)?.image.clone())).unwrap_or_default()
    }

    /// Shows `visit` the image and its name in messages.
    fn read<T>(&self, visit: impl FnOnce(&[u8], &str) -> Option<T>) -> Option<T> {
        match self {
            Self::Unknown => None,
            // Opening a pipe again would wait for ever.
            Self::File(path) => {
                visit(&path.is_file().then(|| image::read_file(path))?.ok()?, &printable_path(path))
            }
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

/// Notes a load. `context` is 0 for a library.
pub fn loaded(owner: Owner, context: usize, image: Whereabouts) {
    registry::loaded(owner, std::ptr::without_provenance_mut(context), None);
    lock(&LOADED).map(|mut loaded| loaded.insert(owner, Loaded { image, context, views: Vec::new() }));
}

/// Notes that `module` is what `library` is in a context.
pub fn viewed(library: Owner, module: Owner, context: usize) -> Option<()> {
    let image = {
        let mut all = lock(&LOADED)?;
        let is_loaded = all.contains_key(&module);
        let library =
            all.get_mut(&library).filter(|library| !is_loaded || !library.views.contains(&module))?;
        library.views.push(module);
        library.image.clone()
    };
    loaded(module, context, image);
    Some(())
}

/// Forgets a module or a library, and its kernels.
pub fn unloaded(owner: Owner) {
    let views = lock(&LOADED).and_then(|mut loaded| loaded.remove(&owner)).map(|it| it.views);
    views.into_iter().flatten().for_each(unloaded);
    registry::ended(owner, u64::MAX);
}

pub fn context_ended(context: usize) {
    if let Some(mut all) = lock(&LOADED) {
        let dead: Vec<_> =
            all.iter().filter(|(_, it)| it.context == context).map(|(owner, _)| *owner).collect();
        dead.iter().for_each(|owner| _ = all.remove(owner));
        all.values_mut().for_each(|library| library.views.retain(|view| dead.binary_search(view).is_err()));
    }
}

/// Runs one of the helpers' explanations, which look for a module's image in the registry.
pub fn with_image_of<T>(owner: Owner, explain: impl FnOnce() -> T) -> T {
    let read = |bytes: &[u8], label: &str| {
        Some(Source::new(&Image::parse(bytes, label).ok()?, device::current_sm(), true, None))
    };
    let source = Whereabouts::of(owner).read(read).map(Arc::new);
    registry::update_owner(owner, |loaded| loaded.source = source);
    let explanation = explain();
    registry::update_owner(owner, |loaded| (loaded.source, loaded.kernels) = (None, None));
    explanation
}

/// Explains a code that speaks of the image, from a call that came after the load. The driver reads
/// a library only when `kernel` or something else in it is first needed.
pub fn refused_late(code: CUresult, call: &str, owner: Owner, kernel: Option<&CStr>) -> Option<Error> {
    let image = is_about_the_image(code).then(|| Whereabouts::of(owner))?;
    let mut inspect = || image.read(|bytes, label| from_pointer::why_refused(code, bytes, label));
    Some(observed::for_runtime(diagnosis::explain(code, call, &mut inspect), kernel))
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
