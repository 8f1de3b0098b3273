//! Images, kernels and entry points, as a program meets them that did not load or name them itself.

use std::ffi::CStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::helpers::driver::diagnosis::general;
use crate::helpers::driver::process::{device, symbol::why_absent};
use crate::helpers::error::{Api, Error, RuntimeCode, printable, printable_path};
use crate::helpers::image::{self, Image, names};
use crate::raw::*;

const FATBIN_MAGIC: [u8; 4] = [0x50, 0xed, 0x55, 0xba];

/// Adds to the refusal of an image which kernel needed it, and the fix for a program that nvcc linked.
pub fn for_runtime(mut error: Error, kernel: Option<&CStr>) -> Error {
    if let Some(kernel) = kernel {
        error.cause =
            format!("{} cannot be loaded: {}", names::describe(&kernel.to_string_lossy()), error.cause);
    }
    let Some(sm) = device::current_sm().filter(|_| error.code == CUDA_ERROR_NO_BINARY_FOR_GPU) else {
        return error;
    };
    let fix = format!(
        "rebuild that file with nvcc -arch=sm_{sm}, or add -gencode arch=compute_{sm},code=sm_{sm}\n\
         in CMake, add {sm} to CMAKE_CUDA_ARCHITECTURES; for a PyTorch extension, {}.{} to TORCH_CUDA_ARCH_LIST",
        sm / 10,
        sm % 10
    );
    error.with_fix(Api::Runtime, fix)
}

/// The fix for a caller of the runtime. Where it is only the code's general one, the runtime has its own.
pub fn runtime_fix(error: &Error) -> String {
    let fix_of = |error: Error| error.addressed_to(Api::Runtime).fix;
    let fix = fix_of(error.clone());
    let own = RuntimeCode::of(error.code.0).filter(|_| fix == fix_of(general(error.code)));
    own.map_or(fix, |own| own.fix.into())
}

/// The error for a file that is a fatbin and shorter than its header says. Of others, only the header is read.
pub fn truncated_fatbin(path: &Path) -> Option<Error> {
    // Reading a pipe would take the bytes away from the driver.
    let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let mut header = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).ok()?;
    let header_size = u16::from_le_bytes([header[6], header[7]]);
    let claimed = u64::from_le_bytes(*header.last_chunk()?).saturating_add(header_size.into());
    let bytes =
        (header.starts_with(&FATBIN_MAGIC) && claimed > length).then(|| image::read_file(path))?.ok()?;
    let mut error = Image::parse_file(&bytes, &printable_path(path)).err()?;
    error.cause += "; the driver may never return from loading it";
    Some(error)
}

/// The error for a launch that the driver refused for a handle, when no live module gave out its function.
pub fn dead_function(handle: usize) -> Error {
    Error::new(
        CUDA_ERROR_INVALID_HANDLE,
        format!("the function {handle:#x} is from no module that is still loaded"),
        "check the result of its look-up, and look it up again after its module or context has ended",
    )
}

/// The error for a name that `cuGetProcAddress` did not find because it has a suffix.
pub fn versioned_look_up(name: &CStr) -> Option<Error> {
    let name = name.to_str().ok()?;
    let (bare, _) = name.split_once('_').filter(|_| symbol::first_version(name).is_some())?;
    Some(Error::new(
        CUDA_ERROR_NOT_FOUND,
        format!("{} has a suffix, so the call succeeded and gave a NULL function", printable(name)),
        format!("ask for {bare}: the version and the flags choose among its variants"),
    ))
}

/// Whether this function came with a later CUDA version than the driver's.
pub fn is_newer_than_driver(name: &CStr) -> bool {
    let first = name.to_str().ok().and_then(symbol::first_version);
    first.is_some_and(|first| device::driver_version().is_ok_and(|driver| first > driver))
}

/// The error for such a function.
pub fn newer_function(name: &CStr) -> Error {
    why_absent(&name.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_general_fix_gives_way_to_the_runtimes() {
        assert!(runtime_fix(&general(CUDA_ERROR_OUT_OF_MEMORY)).contains("cudaMemGetInfo"));
        assert_eq!(runtime_fix(&Error::new(CUDA_ERROR_OUT_OF_MEMORY, "cause", "exact")), "exact");
    }
}
