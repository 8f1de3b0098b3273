//! Launches.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::Result;
use super::argument_list::{Arguments, Prepared, prepare};
use super::error::attempt;
use crate::helpers::args::Params;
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
            #[inline]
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
            #[inline]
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
    #[inline]
    pub fn new(grid: impl Into<Dim>, block: impl Into<Dim>) -> Self {
        Self { launch: launching::Config::new(grid.into().0, block.into().0, 0), attributes: &[] }
    }

    /// Gives each block this much dynamic shared memory.
    #[inline]
    pub fn shared_bytes(mut self, bytes: u32) -> Self {
        self.launch.shared_bytes = bytes;
        self
    }

    /// Launches in this stream.
    #[inline]
    pub fn stream(mut self, stream: CUstream) -> Self {
        self.launch.stream = stream;
        self
    }

    /// Groups the blocks in clusters of this size.
    #[inline]
    pub fn cluster(mut self, blocks: impl Into<Dim>) -> Self {
        self.launch.cluster = Some(blocks.into().0);
        self
    }

    /// Makes all blocks run at once, so that the grid can synchronise.
    #[inline]
    pub fn cooperative(mut self) -> Self {
        self.launch.cooperative = true;
        self
    }

    /// Sets any other attributes of `cuLaunchKernelEx`.
    #[inline]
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
#[inline]
#[track_caller]
pub unsafe fn launch(function: impl Function, config: &Config, args: impl Arguments) -> Result<()> {
    let (function, Config { launch, attributes }) = (function.handle(), config);
    // SAFETY: the array has been checked, the handles are alive, and the kernel is sound.
    let submit = |array| unsafe {
        match launch.cluster.is_none() && !launch.cooperative && attributes.is_empty() {
            true => launching::launch::plain(function, launch, array, null_mut()),
            false => launching::launch::with_attributes(function, launch, attributes, array),
        }
    };
    // SAFETY: the function and the stream are alive.
    attempt("cudrv::launch", || unsafe { with_checked(function, launch.stream, args, submit) }?)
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
#[inline]
#[track_caller]
pub unsafe fn with_arguments<R>(
    function: impl Function,
    stream: CUstream,
    args: impl Arguments,
    use_array: impl FnOnce(*mut *mut c_void) -> R,
) -> Result<R> {
    // SAFETY: the function and the stream are alive.
    attempt("cudrv::with_arguments", || unsafe { with_checked(function.handle(), stream, args, use_array) })
}

/// # Safety
/// `function` is null or alive, and `stream` is alive.
#[inline]
unsafe fn with_checked<R>(
    function: CUfunction,
    stream: CUstream,
    args: impl Arguments,
    use_array: impl FnOnce(*mut *mut c_void) -> R,
) -> error::Result<R> {
    if function.is_null() {
        return Err(null_function());
    }
    let check_and_use = |prepared: &Prepared| {
        let types = (prepared.args.len(), &(|at| prepared.type_at(at)) as _);
        // SAFETY: the array points at the borrowed arguments, and the handles are alive.
        unsafe { typed_arguments::check(function, stream, prepared.fingerprint, types, prepared.array) }?;
        Ok(use_array(prepared.array))
    };
    args.with_list(|args| prepare(args, check_and_use))
}

/// Checks the arguments as [`launch`] does, and lays them out as the kernel's parameter buffer, for
/// `CU_LAUNCH_PARAM_BUFFER_POINTER` or `cuParamSetv`. The buffer has no padding at its end.
///
/// The offsets are the driver's. Where the kernel's signature cannot be had, as may be before CUDA
/// 12.4, each argument is placed by its own alignment.
///
/// # Errors
///
/// For a wrong argument.
///
/// # Safety
///
/// `function` is alive. Only the driver may read the bytes that were a struct's padding.
#[track_caller]
pub unsafe fn pack(function: impl Function, args: impl Arguments) -> Result<Vec<u8>> {
    attempt("cudrv::pack", || {
        let (function, mut params) = (function.handle(), Params::default());
        if function.is_null() {
            return Err(null_function());
        }
        args.with_list(|args| args.iter().try_for_each(|arg| arg.push_to(&mut params)))?;
        // SAFETY: the function is alive.
        unsafe { typed_arguments::pack(&mut params, function) }.map(<[u8]>::to_vec)
    })
}

#[cold]
fn null_function() -> error::Error {
    let fix = "check the result of its look-up";
    error::Error::new(CUDA_ERROR_INVALID_VALUE, "the function to launch is null", fix)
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
#[track_caller]
pub unsafe fn check_launch(code: CUresult, function: impl Function, config: &Config) -> Result<()> {
    // SAFETY: the handles are alive. We cannot tell whether the kernel has run, so it is not noted.
    attempt("cudrv::check_launch", || unsafe {
        launching::launch::finish_node(code, function.handle(), &config.launch, null_mut())
    })
}

/// Turns pointer checks on or off, for all threads. With them, a launch refuses a pointer that the
/// GPU cannot read, at the cost of a driver query for each. `CUDRV_CHECK_POINTERS=1` in the
/// environment also turns them on.
pub fn set_pointer_checks(on: bool) {
    pointers::enable(on);
}
