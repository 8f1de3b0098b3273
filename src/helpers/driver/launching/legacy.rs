//! The `cuParamSet*` and `cuLaunchGrid` way to launch, with the checks that the driver leaves out.

use std::ffi::{c_int, c_uint};
use std::ptr::null_mut;

use crate::helpers::args::{LARGEST_TOTAL, Params, Setter};
use crate::helpers::driver::diagnosis::{check, check_with};
use crate::helpers::driver::launching::kernel::{self, Count, Kernel, module_of};
use crate::helpers::driver::launching::launch;
use crate::helpers::driver::launching::limits::{self, Shape};
use crate::helpers::driver::launching::pointers;
use crate::helpers::driver::loading::registry::{self, Notes};
use crate::helpers::error::{Error, Result};
use crate::raw::*;

/// # Safety
/// `function` is alive.
unsafe fn with_notes<T>(function: CUfunction, visit: impl FnOnce(&mut Notes) -> T) -> Result<Option<T>> {
    // SAFETY: the caller's contract.
    Ok(unsafe { module_of(function) }?.and_then(|module| registry::with_notes(module, function, visit)))
}

/// Keeps sums that could wrap round away from the driver.
fn refuse_impossible(offset: i64, size: usize) -> Result<()> {
    if usize::try_from(offset).is_ok_and(|offset| offset + size <= LARGEST_TOTAL) {
        return Ok(());
    }
    let cause = format!("{size} bytes at offset {offset} lie outside any parameter buffer");
    Err(Error::new(
        CUDA_ERROR_INVALID_VALUE,
        cause,
        "start the offset at 0 for each kernel, and add each sizeof",
    ))
}

/// `cuParamSetv`, which the other two setters are special cases of.
///
/// # Safety
/// `function` is alive.
pub unsafe fn set(function: CUfunction, offset: c_int, value: &[u8], setter: Setter) -> Result<()> {
    refuse_impossible(i64::from(offset), value.len())?;
    // SAFETY: the driver only reads the value, and the caller's contract covers the function.
    unsafe {
        let code = cuParamSetv(function, offset, value.as_ptr().cast_mut().cast(), value.len() as c_uint);
        check(code, "cuParamSetv")?;
        with_notes(function, |notes| {
            notes.staged.get_or_insert_default().write(offset as usize, value, setter)
        })
    }
    .map(drop)
}

/// `cuParamSetSize`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn set_size(function: CUfunction, size: c_uint) -> Result<()> {
    refuse_impossible(0, size as usize)?;
    // SAFETY: the caller's contract.
    unsafe {
        check(cuParamSetSize(function, size), "cuParamSetSize")?;
        with_notes(function, |notes| notes.staged.get_or_insert_default().size = size as usize).map(drop)
    }
}

/// Checks and packs `params`, and makes them the arguments of the function's next `cuLaunchGrid`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn apply(params: &mut Params, function: CUfunction) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe {
        let packed = launch::pack(params, function)?;
        if !packed.is_empty() {
            set(function, 0, packed, Setter::Bytes)?;
        }
        set_size(function, packed.len() as c_uint)
    }
}

/// `cuFuncSetBlockShape`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn set_block(function: CUfunction, [x, y, z]: [c_int; 3]) -> Result<()> {
    let block = [x, y, z].map(|size| size as u32);
    let shape = Shape { grid: [1; 3], block, shared_bytes: 0 };
    // SAFETY: the caller's contract.
    unsafe {
        check_shape(cuFuncSetBlockShape(function, x, y, z), "cuFuncSetBlockShape", function, &shape)?;
        with_notes(function, |notes| notes.block = Some(block)).map(drop)
    }
}

/// `cuFuncSetSharedSize`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn set_shared(function: CUfunction, shared_bytes: c_uint) -> Result<()> {
    let shape = Shape { grid: [1; 3], block: [1; 3], shared_bytes };
    // SAFETY: the caller's contract.
    unsafe {
        check_shape(cuFuncSetSharedSize(function, shared_bytes), "cuFuncSetSharedSize", function, &shape)?;
        with_notes(function, |notes| notes.shared_bytes = shared_bytes).map(drop)
    }
}

/// # Safety
/// `function` is alive.
unsafe fn check_shape(code: CUresult, call: &str, function: CUfunction, shape: &Shape) -> Result<()> {
    // SAFETY: the caller's contract.
    check_with(code, call, || unsafe {
        let broken = |kernel: &Kernel| Ok(limits::broken(code, function, &kernel.described, shape));
        kernel::with(function, Count::Trust, broken).ok()?
    })
}

/// `cuLaunchGrid` or, with a stream, `cuLaunchGridAsync`.
///
/// # Safety
/// `function` and the stream are alive.
pub unsafe fn launch_grid(
    function: CUfunction,
    width: c_int,
    height: c_int,
    stream: Option<CUstream>,
) -> Result<()> {
    let noted = |notes: &mut Notes| (notes.staged.clone(), notes.block, notes.shared_bytes);
    // SAFETY: the caller's contract.
    let (staged, block, shared_bytes) = unsafe { with_notes(function, noted) }?.unwrap_or_default();
    let shape =
        Shape { grid: [width as u32, height as u32, 1], block: block.unwrap_or([1; 3]), shared_bytes };
    // With a block shape and no arguments on record, the program has forgotten them.
    let staged = staged.or_else(|| block.map(|_| Default::default()));
    let checked = |kernel: &Kernel| {
        if let (Some(staged), Some(signature)) = (&staged, kernel.signature()) {
            pointers::check_routed(signature, staged.check(signature)?, stream.unwrap_or(null_mut()))?;
        }
        // SAFETY: the caller's contract.
        unsafe {
            let (code, call) = match stream {
                Some(stream) => (cuLaunchGridAsync(function, width, height, stream), "cuLaunchGridAsync"),
                None => (cuLaunchGrid(function, width, height), "cuLaunchGrid"),
            };
            launch::launched(code, call, kernel, function, &shape)
        }
    };
    // SAFETY: the caller's contract.
    unsafe { kernel::with(function, Count::Trust, checked) }
}
