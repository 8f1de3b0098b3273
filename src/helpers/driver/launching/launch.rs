//! Checked launches.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::helpers::args::{Args, Params};
use crate::helpers::driver::diagnosis::check_with;
use crate::helpers::driver::launching::kernel::{self, Count, Kernel};
use crate::helpers::driver::launching::limits::{self, Shape};
use crate::helpers::driver::launching::pointers;
use crate::helpers::driver::process::fault;
use crate::helpers::error::Result;
use crate::raw::*;

/// Argument arrays up to this length, their NULL included, stay on the stack.
const ON_STACK: usize = 128;

/// An argument list, and the function that the program has promised to keep loaded, if any.
#[derive(Default)]
pub struct List {
    /// The arguments.
    pub params: Params,
    bound: Option<(usize, Kernel)>,
}

impl List {
    /// Reads the function's signature once, so that launches of it need not ask the driver.
    ///
    /// # Safety
    /// `function` is alive.
    pub unsafe fn bind(&mut self, function: CUfunction) -> Result<()> {
        // SAFETY: the caller's contract.
        let kernel = unsafe { kernel::with(function, Count::Verify, |kernel| Ok(kernel.clone())) }?;
        self.bound = Some((function.addr(), kernel));
        Ok(())
    }

    /// Checks the arguments and launches `function`.
    ///
    /// # Safety
    /// `function` and `stream` are alive.
    #[inline(always)]
    pub unsafe fn launch(&mut self, function: CUfunction, shape: &Shape, stream: CUstream) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe {
            match &self.bound {
                Some((bound, kernel)) if *bound == function.addr() && kernel.is_recent() => {
                    launch_as(kernel, function, shape, stream, self.params.args())
                }
                _ => self.launch_unbound(function, shape, stream),
            }
        }
    }

    /// # Safety
    /// As for [`Self::launch`].
    #[inline(never)]
    unsafe fn launch_unbound(&mut self, function: CUfunction, shape: &Shape, stream: CUstream) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe {
            if self.bound.as_ref().is_some_and(|(bound, _)| *bound == function.addr()) {
                self.bind(function)?;
            }
            launch(function, shape, stream, self.params.args())
        }
    }
}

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
    // SAFETY: the caller's contract.
    unsafe {
        kernel::with(function, Count::Trust, |kernel| {
            launch_as(kernel, function, shape, stream, args.clone())
        })
    }
}

/// Inlined whole: the driver's launch leaves our code and data out of the processor's first caches,
/// so each line of either that we touch is felt.
///
/// # Safety
/// `kernel` describes `function`, and that and `stream` are alive.
#[inline(always)]
unsafe fn launch_as<'a>(
    kernel: &Kernel,
    function: CUfunction,
    shape: &Shape,
    stream: CUstream,
    args: impl Args<'a>,
) -> Result<()> {
    if let Some(signature) = kernel.signature() {
        signature.check(args.clone())?;
    }
    if pointers::enabled(false) {
        pointers::check(&kernel.described, args.clone(), stream)?;
    }
    let (mut on_stack, mut on_heap) = ([const { MaybeUninit::uninit() }; ON_STACK], Vec::new());
    let count = args.len();
    let array: &mut [MaybeUninit<*mut c_void>] = if count < ON_STACK {
        &mut on_stack
    } else {
        on_heap.reserve_exact(count + 1);
        on_heap.spare_capacity_mut()
    };
    for (place, arg) in array.iter_mut().zip(args) {
        place.write(arg.bytes.as_ptr().cast_mut().cast());
    }
    array[count].write(null_mut());
    // SAFETY: the array points at one value of the right size for each parameter.
    unsafe { submit(kernel, function, shape, stream, array.as_mut_ptr().cast(), null_mut()) }
}

/// Calls `cuLaunchKernel`.
///
/// # Safety
/// As for that call.
#[inline(always)]
pub unsafe fn submit(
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
#[inline(always)]
pub unsafe fn launched(
    code: CUresult,
    call: &str,
    kernel: &Kernel,
    function: CUfunction,
    shape: &Shape,
) -> Result<()> {
    if code != CUDA_SUCCESS {
        fault::note_failure(code, kernel.tag);
    }
    // SAFETY: the caller's contract.
    check_with(code, call, || unsafe { limits::broken(code, function, &kernel.described, shape) })?;
    fault::note(kernel.tag);
    Ok(())
}

/// Checks `params` against the kernel's signature and lays them out as its parameter buffer.
///
/// # Safety
/// `function` is alive.
pub unsafe fn pack(params: &mut Params, function: CUfunction) -> Result<&[u8]> {
    let checked = |kernel: &Kernel| {
        params.pack(kernel.signature())?;
        if pointers::enabled(false) {
            pointers::check(&kernel.described, params.args(), null_mut())?;
        }
        Ok(())
    };
    // SAFETY: the caller's contract.
    unsafe { kernel::with(function, Count::Verify, checked) }?;
    Ok(params.packed())
}
