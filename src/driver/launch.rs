//! Checked launches.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::failure::check_with;
use super::kernel::{self, Count, Kernel};
use super::limits::{self, Shape};
use super::{last_launch, pointers};
use crate::error::Result;
use crate::params::{Args, Params};
use crate::raw::*;

/// Argument arrays up to this length, their NULL included, stay on the stack.
const ON_STACK: usize = 128;

/// Checks `args` against the kernel's signature, and launches it.
///
/// # Safety
/// `function` and `stream` are alive.
#[inline]
pub unsafe fn launch<'a>(
    function: CUfunction,
    shape: &Shape,
    stream: CUstream,
    args: impl Args<'a>,
) -> Result<()> {
    let (mut on_stack, mut on_heap) = ([const { MaybeUninit::uninit() }; ON_STACK], Vec::new());
    let array: &mut [MaybeUninit<*mut c_void>] = if args.len() < ON_STACK {
        &mut on_stack
    } else {
        on_heap.resize(args.len() + 1, MaybeUninit::uninit());
        &mut on_heap
    };
    for (place, arg) in array.iter_mut().zip(args.clone()) {
        place.write(arg.bytes.as_ptr().cast_mut().cast());
    }
    array[args.len()].write(null_mut());
    let checked = |kernel: &Kernel| {
        if let Some(signature) = kernel.signature() {
            signature.check(args.clone())?;
        }
        if pointers::enabled() {
            pointers::check(&kernel.described, args.clone(), stream)?;
        }
        // SAFETY: the array points at one value of the right size for each parameter.
        unsafe { submit(kernel, function, shape, stream, array.as_mut_ptr().cast(), null_mut()) }
    };
    // SAFETY: the caller's contract.
    unsafe { kernel::with(function, Count::Trust, checked) }
}

/// Calls `cuLaunchKernel`.
///
/// # Safety
/// As for that call.
#[inline]
pub(super) unsafe fn submit(
    kernel: &Kernel,
    function: CUfunction,
    shape: &Shape,
    stream: CUstream,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<()> {
    let Shape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = *shape;
    // SAFETY: the caller's contract.
    unsafe {
        let code = cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, array, extra);
        launched(code, "cuLaunchKernel", kernel, function, shape)
    }
}

/// Finishes any kind of launch: notes the kernel, or names the limit that it broke.
///
/// # Safety
/// `function` is alive.
#[inline]
pub(super) unsafe fn launched(
    code: CUresult,
    call: &str,
    kernel: &Kernel,
    function: CUfunction,
    shape: &Shape,
) -> Result<()> {
    // SAFETY: the caller's contract.
    check_with(code, call, || unsafe { limits::broken(code, function, &kernel.described, shape) })?;
    last_launch::note(&kernel.described);
    Ok(())
}

/// Checks `params` against the kernel's signature and lays them out as its parameter buffer.
///
/// # Safety
/// `function` is alive.
pub unsafe fn pack(params: &mut Params, function: CUfunction) -> Result<&[u8]> {
    let checked = |kernel: &Kernel| {
        params.pack(kernel.signature())?;
        if pointers::enabled() {
            pointers::check(&kernel.described, params.args(), null_mut())?;
        }
        Ok(())
    };
    // SAFETY: the caller's contract.
    unsafe { kernel::with(function, Count::Verify, checked) }?;
    Ok(params.packed())
}
