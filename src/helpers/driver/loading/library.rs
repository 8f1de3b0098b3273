//! Loading and unloading libraries, whose code serves every context.

use std::path::Path;
use std::ptr::null_mut;
use std::sync::Mutex;

use super::jit::{Jit, OptionArrays};
use super::{IN_MEMORY, from_pointer, refusal};
use crate::helpers::driver::diagnosis::{check, check_with};
use crate::helpers::driver::query::device;
use crate::helpers::driver::query::lock::lock;
use crate::helpers::driver::query::newer_functions::{library_load_data, library_unload};
use crate::helpers::driver::registry::{self, Mark, Owner, Source};
use crate::helpers::driver::symbol;
use crate::helpers::error::{Error, Result, printable_path};
use crate::helpers::image::{self, Image, Kind};
use crate::raw::*;

/// The JIT options of each library that has any. The driver may compile at any look-up, and does not
/// promise to have copied them, so they live as long as the library. They hold no log buffer, which
/// two threads' look-ups could write at once.
static OPTIONS: Mutex<Vec<(Owner, OptionArrays)>> = Mutex::new(Vec::new());

/// Loads a file.
///
/// # Safety
/// Any option in `jit` that is a pointer is valid until the library is unloaded.
pub unsafe fn load_file(path: &Path, jit: &Jit) -> Result<Owner> {
    let bytes = image::read_file(path)?;
    // SAFETY: `parse_file` refuses bytes that hold pointers, and the options outlive the library.
    unsafe { load(&Image::parse_file(&bytes, &printable_path(path))?, jit) }
}

/// Loads an image. The driver keeps a copy, and may not read it until a kernel is looked up.
///
/// # Safety
/// Any pointer in `image` is valid, and any among the options of `jit` stays so until the unload.
pub unsafe fn load(image: &Image, jit: &Jit) -> Result<Owner> {
    let bytes = image.driver_bytes()?;
    let sm = device::current_sm();
    // A refusal may come too late for a second try, so only PTX that is sound gets the mark.
    let can_mark = image.kind() == Kind::Ptx && !Mark::can_hint(sm) && image.symbols(None).is_ok();
    let (marked, mark) = can_mark.then(|| Mark::added_to(&bytes)).flatten().unzip();
    let (mut library, start) = (null_mut(), marked.as_deref().unwrap_or(&bytes).as_ptr().cast());
    let (mut options, mut values) = jit.arrays();
    let (count, arrays) = match options.len() {
        0 => (0, [null_mut(); 2]),
        count => (count as u32, [options.as_mut_ptr().cast(), values.as_mut_ptr().cast()]),
    };
    // SAFETY: parsing showed the image to be whole, each array has `count` entries, and the pointers
    // in all three are valid.
    let load = |call: unsafe extern "system" fn(_, _, _, _, _, _, _, _) -> _| unsafe {
        call(&raw mut library, start, arrays[0], arrays[1], count, null_mut(), null_mut(), 0)
    };
    let code = library_load_data().map(load).map_err(|_| installation_error())?;
    check_with(code, "cuLibraryLoadData", || Some(refusal::without_log(code, image)))?;
    let library = Owner::library(library);
    if let Some(mut kept) = lock(&OPTIONS) {
        // A plain unload has left its entry behind.
        kept.retain(|(owner, _)| *owner != library);
        kept.extend((count > 0).then_some((library, (options, values))));
    }
    // SAFETY: it was just loaded from this image.
    remember(library, Some(image), mark.or_else(|| unsafe { Mark::hint(library, image, sm) }));
    Ok(library)
}

fn installation_error() -> Error {
    symbol::why_absent("cuLibraryLoadData")
}

/// Lets the program `load` a file itself, with its own options, unless that would hang the driver.
pub fn observe_file(path: &Path, load: impl FnOnce() -> (CUresult, CUlibrary)) -> Result<()> {
    let (bytes, label) = (image::read_file(path)?, printable_path(path));
    Image::parse_file(&bytes, &label)?;
    observe(Some(&bytes), &label, load())
}

/// As [`observe_file`], for an image in memory whose size, if known, is only our guess.
pub fn observe_data(bytes: Option<&[u8]>, load: impl FnOnce() -> (CUresult, CUlibrary)) -> Result<()> {
    observe(bytes, IN_MEMORY, load())
}

fn observe(bytes: Option<&[u8]>, label: &str, (code, library): (CUresult, CUlibrary)) -> Result<()> {
    check_with(code, "", || from_pointer::why_refused(code, bytes?, label))?;
    remember(Owner::library(library), bytes.and_then(|bytes| Image::parse(bytes, label).ok()).as_ref(), None);
    Ok(())
}

/// Notes a library that has just been loaded from `image`.
fn remember(library: Owner, image: Option<&Image>, mark: Option<Mark>) {
    let source = image.map(|image| Source::new(image, device::current_sm(), true, mark));
    registry::loaded(library, null_mut(), source);
}

/// Unloads a library, whoever loaded it.
///
/// # Safety
/// `library` is loaded.
pub unsafe fn unload(library: Owner) -> Result<()> {
    let began = registry::serial();
    // Taken out first: once the library is gone, another thread's load may get its handle.
    let options = lock(&OPTIONS).and_then(|mut kept| {
        let at = kept.iter().position(|(owner, _)| *owner == library)?;
        Some(kept.swap_remove(at))
    });
    // SAFETY: the library is loaded.
    let code = library_unload()
        .map(|unload| unsafe { unload(library.handle()) })
        .map_err(|_| installation_error())?;
    check(code, "cuLibraryUnload")
        .inspect_err(|_| _ = lock(&OPTIONS).map(|mut kept| kept.extend(options)))?;
    registry::ended(library, began);
    Ok(())
}
