//! The `cuParamSet*` and `cuLaunchGrid` way to launch, with the checks that the driver leaves out.

use std::ffi::{c_int, c_uint};
use std::ptr::null_mut;

use super::signature::{self, Count};
use super::{Config, launch, pointers, refusal, typed_arguments};
use crate::helpers::args::{LARGEST_TOTAL, Params, Setter, Staged};
use crate::helpers::driver::diagnosis::check;
use crate::helpers::driver::registry::{self, Extent, Function, Kernel, LegacyState};
use crate::helpers::error::{Error, Result};
use crate::raw::*;

/// Notes what the driver has accepted for this function's next launch.
///
/// # Safety
/// `function` is alive.
#[inline]
unsafe fn note(function: CUfunction, change: impl Fn(&mut LegacyState)) -> Result<()> {
    if registry::with_function(function, |known| change(&mut known.legacy)).is_none() {
        // SAFETY: the caller's contract.
        unsafe { signature::identify(function) }?;
        registry::with_function(function, |known| change(&mut known.legacy));
    }
    Ok(())
}

/// Keeps sums that could wrap round away from the driver.
#[inline]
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
        note(function, |state| state.staged.get_or_insert_default().write(offset as usize, value, setter))
    }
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
        note(function, |state| state.staged.get_or_insert_default().size = size as usize)
    }
}

/// Checks and packs `params`, and makes them the arguments of the function's next `cuLaunchGrid`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn apply(params: &mut Params, function: CUfunction) -> Result<()> {
    // SAFETY: the caller's contract.
    unsafe {
        let packed = typed_arguments::pack(params, function)?;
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
    let config = Config::new([1; 3], block, 0);
    // SAFETY: the caller's contract.
    unsafe {
        check_config(cuFuncSetBlockShape(function, x, y, z), "cuFuncSetBlockShape", function, &config)?;
        note(function, |state| state.block = Some(block))
    }
}

/// `cuFuncSetSharedSize`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn set_shared(function: CUfunction, shared_bytes: c_uint) -> Result<()> {
    let config = Config::new([1; 3], [1; 3], shared_bytes);
    // SAFETY: the caller's contract.
    unsafe {
        check_config(cuFuncSetSharedSize(function, shared_bytes), "cuFuncSetSharedSize", function, &config)?;
        note(function, |state| state.shared_bytes = shared_bytes)
    }
}

/// # Safety
/// `function` is alive.
unsafe fn check_config(code: CUresult, call: &str, function: CUfunction, config: &Config) -> Result<()> {
    // SAFETY: the caller's contract.
    if code == CUDA_SUCCESS {
        Ok(())
    } else {
        Err(unsafe { refusal::explain(code, call, function, config, null_mut()) })
    }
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
    let queue = stream.unwrap_or(null_mut());
    let noted = |known: &mut Function| {
        let is_right =
            |kernel: &Kernel| kernel.extent != Extent::Start && check_staged(&known.legacy, kernel).is_ok();
        let passes = known.kernel.as_deref().is_some_and(is_right) && !pointers::enabled(true);
        let unchecked = (!passes).then(|| (known.legacy.clone(), known.identity.owner));
        (known.legacy.block, known.legacy.shared_bytes, unchecked)
    };
    let (block, shared_bytes, unchecked) = registry::with_function(function, noted).unwrap_or_default();
    // Where a module came from a plain call, some of its arguments may have been set by one too.
    let is_ours = |owner| registry::owner(owner).source.is_some();
    if let Some((state, _)) = unchecked.filter(|(_, owner)| owner.is_some_and(is_ours)) {
        let mut test = |kernel: &Kernel| {
            check_staged(&state, kernel)?;
            let buffer = state.staged.as_ref().map(Staged::bytes).unwrap_or_default();
            // SAFETY: the caller's contract.
            unsafe { pointers::check_buffer(kernel, function, queue, buffer) }
        };
        // SAFETY: the caller's contract.
        unsafe { signature::judge(function, Count::All, &mut test) }?;
    }
    let grid = [width as u32, height as u32, 1];
    let config = Config { stream: queue, ..Config::new(grid, block.unwrap_or([1; 3]), shared_bytes) };
    // SAFETY: the caller's contract.
    unsafe {
        let (code, call) = match stream {
            Some(stream) => (cuLaunchGridAsync(function, width, height, stream), "cuLaunchGridAsync"),
            None => (cuLaunchGrid(function, width, height), "cuLaunchGrid"),
        };
        launch::finish(code, call, function, &config, null_mut())
    }
}

fn check_staged(state: &LegacyState, kernel: &Kernel) -> Result<()> {
    match (&state.staged, state.block) {
        _ if kernel.extent != Extent::Whole => Ok(()),
        (Some(staged), _) => staged.check(&kernel.signature),
        // With a block shape and no arguments on record, the program has forgotten them.
        (None, Some(_)) => Staged::default().check(&kernel.signature),
        (None, None) => Ok(()),
    }
}
