//! Launches.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::arguments::{Arguments, Prepared, prepare};
use super::{Error, Result};
use crate::helpers::driver::launching::{self, pointers, typed_arguments};
use crate::helpers::error;
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUfunction, CUkernel, CUlaunchAttribute, CUresult, CUstream};

/// A `CUfunction` or a `CUkernel`.
pub trait Function: Copy + private::Sealed {}

mod private {
    pub trait Sealed {
        fn handle(self) -> super::CUfunction;
    }
}

macro_rules! functions {
    ($($type:ty),*) => {$(
        impl Function for $type {}

        impl private::Sealed for $type {
            #[inline(always)]
            fn handle(self) -> CUfunction {
                self.cast()
            }
        }
    )*};
}

functions!(CUfunction, CUkernel);

/// The size of a grid, a block or a cluster: a `u32`, or a tuple or array of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim([u32; 3]);

macro_rules! dims {
    ($($pattern:tt: $type:ty => $axes:expr;)*) => {$(
        impl From<$type> for Dim {
            #[inline(always)]
            fn from($pattern: $type) -> Self {
                Self($axes)
            }
        }
    )*};
}

dims! {
    x: u32 => [x, 1, 1];
    (x, y): (u32, u32) => [x, y, 1];
    (x, y, z): (u32, u32, u32) => [x, y, z];
    [x, y]: [u32; 2] => [x, y, 1];
    axes: [u32; 3] => axes;
}

/// What stands between `<<<` and `>>>` in CUDA C++, and any launch attributes.
#[derive(Clone, Copy)]
#[must_use]
pub struct Config<'a> {
    launch: launching::Config,
    attributes: &'a [CUlaunchAttribute],
}

impl<'a> Config<'a> {
    /// A launch in the legacy default stream, with no dynamic shared memory.
    #[inline(always)]
    pub fn new(grid: impl Into<Dim>, block: impl Into<Dim>) -> Self {
        Self { launch: launching::Config::new(grid.into().0, block.into().0, 0), attributes: &[] }
    }

    /// Gives each block this much dynamic shared memory.
    #[inline(always)]
    pub fn shared_bytes(mut self, bytes: u32) -> Self {
        self.launch.shared_bytes = bytes;
        self
    }

    /// Launches in this stream.
    #[inline(always)]
    pub fn stream(mut self, stream: CUstream) -> Self {
        self.launch.stream = stream;
        self
    }

    /// Groups the blocks in clusters of this size.
    #[inline(always)]
    pub fn cluster(mut self, blocks: impl Into<Dim>) -> Self {
        self.launch.cluster = Some(blocks.into().0);
        self
    }

    /// Makes all blocks run at once, so that the grid can synchronise.
    #[inline(always)]
    pub fn cooperative(mut self) -> Self {
        self.launch.cooperative = true;
        self
    }

    /// Sets any other attributes of `cuLaunchKernelEx`.
    #[inline(always)]
    pub fn attributes(self, attributes: &'a [CUlaunchAttribute]) -> Self {
        Self { attributes, ..self }
    }
}

impl std::fmt::Debug for Config<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.launch.fmt(formatter)
    }
}

/// Checks the count, the sizes and the kinds of the arguments, and launches the kernel.
///
/// A kernel's first launch reads its signature. Later ones allocate nothing and make no query.
///
/// # Errors
///
/// For a wrong argument, or a launch that the driver refuses. The launch does not wait, so a
/// fault shows in a later call.
///
/// # Safety
///
/// `function` and the stream are alive, and the kernel is sound for these arguments and this grid.
#[inline(always)]
pub unsafe fn launch(function: impl Function, config: &Config, args: impl Arguments) -> Result<()> {
    let (function, Config { launch, attributes }) = (function.handle(), config);
    // SAFETY: the array has been checked, and the caller's contract covers the rest.
    let submit = |array| unsafe {
        match launch.cluster.is_none() && !launch.cooperative && attributes.is_empty() {
            true => launching::launch::plain(function, launch, array, null_mut()),
            false => launching::launch::with_attributes(function, launch, attributes, array),
        }
    };
    // SAFETY: the caller's contract.
    unsafe { with_arguments(function, launch.stream, args, submit) }?.map_err(Error::new)
}

/// Checks the arguments as [`launch`] does, and lends `use_array` the array that a raw call takes:
/// `cuLaunchKernelEx`, or a graph's kernel node. `stream` is the one to launch in, or null.
///
/// # Errors
///
/// For a wrong argument; `use_array` is then not called.
///
/// # Safety
///
/// `function` and `stream` are alive.
#[inline(always)]
pub unsafe fn with_arguments<R>(
    function: impl Function,
    stream: CUstream,
    args: impl Arguments,
    use_array: impl FnOnce(*mut *mut c_void) -> R,
) -> Result<R> {
    let function = function.handle();
    if function.is_null() {
        return Err(null_function());
    }
    let check_and_use = |prepared: &Prepared| {
        let types = (prepared.args.len(), &(|at| prepared.type_at(at)) as _);
        // SAFETY: the array points at the borrowed arguments, and the caller's contract covers the handles.
        unsafe { typed_arguments::check(function, stream, prepared.fingerprint, types, prepared.array) }
            .map_err(Error::new)?;
        Ok(use_array(prepared.array))
    };
    args.with_list(|args| prepare(args, check_and_use))
}

#[cold]
fn null_function() -> Error {
    let fix = "check the result of its look-up";
    Error::new(error::Error::new(CUDA_ERROR_INVALID_VALUE, "the function to launch is null", fix))
}

/// Diagnoses the code that this thread has just had from a raw launch, or from adding a kernel node.
///
/// # Errors
///
/// For any code but `CUDA_SUCCESS`, with the limit that the launch broke.
///
/// # Safety
///
/// `function` and the stream are alive.
pub unsafe fn check_launch(code: CUresult, function: impl Function, config: &Config) -> Result<()> {
    // SAFETY: the caller's contract. We cannot tell whether the kernel has run, so it is not noted.
    unsafe { launching::launch::finish_node(code, function.handle(), &config.launch, null_mut()) }
        .map_err(Error::new)
}

/// Turns pointer checks on or off, for all threads. With them, a launch refuses a pointer that the
/// GPU cannot read, at the cost of a driver query for each. `CUDRV_CHECK_POINTERS=1` in the
/// environment also turns them on.
pub fn set_pointer_checks(on: bool) {
    pointers::enable(on);
}
