//! Loading and unloading modules.

use std::path::Path;
use std::ptr::null_mut;

use super::jit::Jit;
use super::refusal;
use crate::helpers::driver::context;
use crate::helpers::driver::devices::Device;
use crate::helpers::driver::diagnosis::{check, check_with};
use crate::helpers::driver::query::device;
use crate::helpers::driver::query::stream;
use crate::helpers::driver::registry::{self, Mark, Owner, Source};
use crate::helpers::error::{Result, printable_path};
use crate::helpers::image::{self, Image, Kind};
use crate::raw::*;

/// Loads a file into this thread's context.
///
/// # Safety
/// Any option in `jit` that is a pointer is valid.
pub unsafe fn load_file(path: &Path, jit: &mut Jit) -> Result<CUmodule> {
    let bytes = image::read_file(path)?;
    // SAFETY: `parse_file` refuses bytes that hold pointers, and those among the options are valid.
    unsafe { load(&Image::parse_file(&bytes, &printable_path(path))?, jit) }
}

/// Loads an image into this thread's context.
///
/// # Safety
/// Any pointer in `image` or among the options of `jit` is valid.
pub unsafe fn load(image: &Image, jit: &mut Jit) -> Result<CUmodule> {
    let bytes = image.driver_bytes()?;
    let mut module = null_mut();
    let needs_variable = image.kind() == Kind::Ptx && !Mark::can_hint(device::current_sm());
    let (marked, mark) = needs_variable.then(|| Mark::added_to(&bytes)).flatten().unzip();
    // SAFETY: parsing showed the image to be whole, and any pointer in it or among the options is valid.
    unsafe {
        // If this fails, the verdict and the log must be those of the program's own text.
        if marked.is_some_and(|marked| jit.load(&mut module, marked.as_ptr().cast()) == CUDA_SUCCESS) {
            remember(module, Some(image), mark);
            return Ok(module);
        }
        let code = jit.load(&mut module, bytes.as_ptr().cast());
        check_with(code, "cuModuleLoadDataEx", || {
            Some(refusal::with_log(code, image, &jit.log().to_string_lossy()))
        })?;
        remember(module, Some(image), None);
    }
    Ok(module)
}

/// Notes a module, and what the driver will not keep of its image.
///
/// # Safety
/// `module` has just been loaded from `image` into this thread's context.
pub(super) unsafe fn remember(module: CUmodule, image: Option<&Image>, mark: Option<Mark>) {
    let owner = Owner::module(module);
    let source = image.map(|image| {
        let sm = device::current_sm();
        // SAFETY: the module has just been loaded from `image`.
        let hint = || unsafe { Mark::hint(owner, image, sm) };
        Source::new(image, sm, false, mark.or_else(hint))
    });
    registry::loaded(owner, stream::current_context(), source);
    // SAFETY: the module has just been loaded.
    registry::handles_reused(&unsafe { owner.functions() }.unwrap_or_default());
}

/// Unloads a module, whoever loaded it.
///
/// # Safety
/// `module` is loaded.
pub unsafe fn unload(module: CUmodule) -> Result<()> {
    let began = registry::serial();
    // SAFETY: `module` is loaded.
    check(unsafe { cuModuleUnload(module) }, "cuModuleUnload")?;
    registry::ended(Owner::module(module), began);
    Ok(())
}

/// Loads a file's bytes on `device` and unloads them. `None` means that no context could be had
/// there, as when the GPU is full or held by another process.
pub fn try_loading(file: &[u8], label: &str, device: &Device) -> Option<Result<()>> {
    let context = context::open(device.ordinal).ok()?;
    // SAFETY: `parse_file` refuses bytes that hold pointers, no option is set, and the module that
    // is unloaded was just loaded.
    let outcome = Image::parse_file(file, label)
        .and_then(|image| unsafe { load(&image, &mut Jit::default()).and_then(|loaded| unload(loaded)) });
    let _ = context::close(context);
    Some(outcome)
}
