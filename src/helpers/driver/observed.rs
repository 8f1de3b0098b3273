//! Explanations that only `cudrv run` needs, since the other ways in refuse these calls or never see them.

use std::ffi::CStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::devices;
use super::query::address;
use super::query::device;
use super::symbol::why_absent;
use crate::helpers::error::{Api, Error, printable, printable_path};
use crate::helpers::image::{self, Image, fatbin, names};
use crate::raw::*;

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

/// The error for a file that is a fatbin and shorter than its header says. Of others, only the header is read.
pub fn truncated_fatbin(path: &Path) -> Option<Error> {
    // Reading a pipe would take the bytes away from the driver.
    let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let mut header = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).ok()?;
    let is_cut = fatbin::is_fatbin(&header) && fatbin::claimed_size(&header) > length;
    let bytes = is_cut.then(|| image::read_file(path))?.ok()?;
    let mut error = Image::parse_file(&bytes, &printable_path(path)).err()?;
    error.cause += "; the driver may never return from loading it";
    Some(error)
}

/// The error for a path that is really the text of a module.
pub fn text_as_path(code: CUresult, path: &Path) -> Option<Error> {
    let text = path.to_string_lossy();
    let is_ptx = text.contains('\n') && text.contains(".version") && text.contains(".target");
    let fix = "give text to cuModuleLoadData or cuLibraryLoadData; this call takes the name of a file";
    is_ptx.then(|| Error::new(code, format!("the path is itself {} bytes of PTX text", text.len()), fix))
}

/// The error for a load that was given no image or no path. `what` says which.
pub fn nothing_to_load(code: CUresult, what: &str) -> Error {
    let fix = "check the result of the call that was to read, compile or find it";
    Error::new(code, format!("the {what} is NULL"), fix)
}

/// The error for a call that refused a NULL handle. `noun` is what the handle is, such as `event`.
pub fn null_handle(code: CUresult, noun: &str) -> Option<Error> {
    let fix = format!(
        "check the result of the call that was to make the {noun}; \
         a destructor must skip a handle that was moved from or never set"
    );
    let runtime_fix = format!("{fix}\nthe runtime keeps this error, so a later cudaGetLastError returns it");
    let error = Error::new(code, format!("the {noun} is NULL"), fix).with_fix(Api::Runtime, runtime_fix);
    matches!(code, CUDA_ERROR_INVALID_HANDLE | CUDA_ERROR_INVALID_VALUE).then_some(error)
}

/// The error for an allocation of pinned host memory that found no room.
pub fn no_pinned_memory(code: CUresult, size: usize) -> Option<Error> {
    let cause =
        format!("{size} bytes of pinned host memory were asked for, and the host could not give them");
    let fix = "pin less at a time; check the host's free memory, and any limit of the job or the container";
    (code == CUDA_ERROR_OUT_OF_MEMORY).then(|| Error::new(code, cause, fix))
}

/// Why a 2D copy was refused, if it is that one side's rows do not fit.
pub fn bad_rows(copy: &CUDA_MEMCPY2D_st) -> Option<Error> {
    let sides = [
        ("destination", copy.dstMemoryType, copy.dstDevice, copy.dstPitch, [copy.dstXInBytes, copy.dstY]),
        ("source", copy.srcMemoryType, copy.srcDevice, copy.srcPitch, [copy.srcXInBytes, copy.srcY]),
    ];
    let mut sides = sides.into_iter().filter(|side| side.1 != CU_MEMORYTYPE_ARRAY);
    let cause = sides.find_map(|(side, kind, start, pitch, [column, row])| {
        let (right, height) = (column.saturating_add(copy.WidthInBytes), copy.Height);
        if right > pitch && height > 1 {
            return Some(format!(
                "each row of the copy ends {right} bytes in, but the {side}'s pitch is {pitch}"
            ));
        }
        let extent = (kind != CU_MEMORYTYPE_HOST).then(|| address::extent(start))??;
        let span = row.saturating_add(height.saturating_sub(1)).saturating_mul(pitch).saturating_add(right);
        let room = extent.size.saturating_sub(extent.offset);
        (span > room).then(|| {
            format!("{height} rows at a pitch of {pitch} span {span} bytes, but the {side} has {room}")
        })
    })?;
    let fix = "give the width and each side's own pitch in bytes, and the height in rows";
    Some(Error::new(CUDA_ERROR_INVALID_VALUE, cause, fix))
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

/// The error for a function that came with a later CUDA version than the driver's.
pub fn newer_function(name: &CStr) -> Option<Error> {
    let name = name.to_str().ok()?;
    (symbol::first_version(name)? > devices::driver_version().ok()?).then(|| why_absent(name))
}
