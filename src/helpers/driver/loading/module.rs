//! Loading and unloading modules.

use std::path::Path;
use std::ptr::null_mut;

use crate::helpers::driver::Device;
use crate::helpers::driver::diagnosis::{check, check_with, general};
use crate::helpers::driver::loading::jit::Jit;
use crate::helpers::driver::loading::registry::{self, Source};
use crate::helpers::driver::process::context;
use crate::helpers::driver::process::device;
use crate::helpers::error::{Error, Result, printable, printable_path};
use crate::helpers::image::{self, Image, Kind, Target};
use crate::raw::*;

/// What messages call an image that has no file.
pub const IN_MEMORY: &str = "the image in memory";

/// From this size on a file is mapped, since the driver reads only its own part of a fatbin.
const MAPPED_FROM: u64 = 1 << 20;

/// Loads a file into this thread's context.
///
/// # Safety
/// Any option in `jit` that is a pointer is valid.
pub unsafe fn load_file(path: &Path, jit: &mut Jit) -> Result<CUmodule> {
    let (file, size) = image::open_file(path)?;
    // SAFETY: the mapping ends with this call; like a shared library, the file must not shrink meanwhile.
    let mapped = (size >= MAPPED_FROM).then(|| unsafe { memmap2::Mmap::map(&file) }.ok()).flatten();
    let bytes = match &mapped {
        Some(mapped) => &mapped[..],
        None => &image::read_opened(path, file, size)?,
    };
    let image = Image::parse_file(bytes, &printable_path(path))?;
    // SAFETY: the caller's contract.
    unsafe { load(&image, jit) }
}

/// Loads an image into this thread's context.
///
/// # Safety
/// As for [`load_file`].
pub unsafe fn load(image: &Image, jit: &mut Jit) -> Result<CUmodule> {
    let mut module = null_mut();
    // SAFETY: parsing showed the image to be whole, and the caller's contract covers the options.
    let code = unsafe { jit.load(&mut module, image.driver_bytes().as_ptr().cast()) };
    loaded(code, module, Some(image), &jit.log().to_string_lossy())
}

/// Finishes a `cuModuleLoadDataEx`: remembers the module, or says why there is none.
pub fn loaded(code: CUresult, module: CUmodule, image: Option<&Image>, log: &str) -> Result<CUmodule> {
    check_with(code, "cuModuleLoadDataEx", || why_refused(code, image?, log))?;
    registry::loaded(module, image.map(|image| Source::new(image, device::current_sm())));
    Ok(module)
}

/// Unloads a module, whoever loaded it.
///
/// # Safety
/// `module` is loaded.
pub unsafe fn unload(module: CUmodule) -> Result<()> {
    let began = registry::epoch();
    // SAFETY: the caller's contract.
    check(unsafe { cuModuleUnload(module) }, "cuModuleUnload")?;
    registry::unloaded(module, began);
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

/// The driver decides what loads; our own reading of the image only explains its refusal.
fn why_refused(code: CUresult, image: &Image, log: &str) -> Option<Error> {
    let about_the_image = matches!(
        code,
        CUDA_ERROR_INVALID_IMAGE
            | CUDA_ERROR_NO_BINARY_FOR_GPU
            | CUDA_ERROR_INVALID_PTX
            | CUDA_ERROR_UNSUPPORTED_PTX_VERSION
            | CUDA_ERROR_INVALID_SOURCE
    );
    let device = Device::current();
    let target = Target {
        sm: device.as_ref().map(|device| device.sm),
        cuda: device::driver_version().ok(),
        device: device.map(|device| device.to_string()),
    };
    let linked = || match image.contents(target.sm) {
        Ok(contents) => contents.check_linked(code, image.label()),
        // Of PTX that we cannot read, the JIT log says more.
        Err(_) if image.kind() == Kind::Ptx => Ok(()),
        Err(damage) => Err(damage),
    };
    let finding = about_the_image.then(|| image.check(&target).and_then(|()| linked()).err()).flatten();
    let mut error = finding.unwrap_or_else(|| {
        let Error { cause: meaning, fix, .. } = general(code);
        let fix = if code == CUDA_ERROR_INVALID_PTX && !log.is_empty() {
            "mend what the log names; ptxas gives the same errors with no GPU".into()
        } else {
            fix
        };
        Error::new(code, format!("{} did not load: {meaning}", image.label()), fix)
    });
    if !log.is_empty() {
        error.cause += &format!("\nthe JIT log says:{}", with_source_lines(log, image, target.sm));
    }
    Some(error)
}

/// The whole log, with the PTX line under each of the first remarks that name one.
fn with_source_lines(log: &str, image: &Image, sm: Option<u32>) -> String {
    // Finding a line reads the PTX from its start.
    const MOST_QUOTED: usize = 20;
    let mut text = String::new();
    for (index, remark) in log.lines().enumerate() {
        text += &format!("\n  {}", printable(remark));
        let number = remark.split_once(", line ").and_then(|(_, rest)| rest.split(';').next()?.parse().ok());
        if let Some(number) = number.filter(|_| index < MOST_QUOTED) {
            text.extend(image.ptx_line(sm, number).map(|line| format!("\n    {number} | {line}")));
        }
    }
    text
}
