//! Launches.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use super::params::{checked_array, cudrv_params};
use super::{export_cold, handle};
use crate::boundary::{array, input};
use crate::helpers::args::{ArgType, Fingerprint, Kind, LARGEST_TOTAL};
use crate::helpers::driver::fault;
use crate::helpers::driver::launching::{Config, launch, pointers, signature, typed_arguments};
use crate::helpers::error::{Error, Result};
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUDA_SUCCESS, CUfunction, CUresult, CUstream};

/// The size of a grid, a block or a cluster. An unused axis is 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cudrv_dim3 {
    pub x: c_uint,
    pub y: c_uint,
    pub z: c_uint,
}

/// Of this value only the size is known, as of a struct.
pub const CUDRV_TYPE_UNKNOWN: c_int = 0;
/// An integer, `bool` or enum.
pub const CUDRV_TYPE_INTEGER: c_int = 1;
/// A `float` or `double`.
pub const CUDRV_TYPE_FLOAT: c_int = 2;
/// A device pointer.
pub const CUDRV_TYPE_POINTER: c_int = 3;
/// A `__half`.
pub const CUDRV_TYPE_HALF: c_int = 4;
/// An `__nv_bfloat16`.
pub const CUDRV_TYPE_BFLOAT16: c_int = 5;
/// A `__half2`.
pub const CUDRV_TYPE_HALF2: c_int = 6;
/// An `__nv_bfloat162`.
pub const CUDRV_TYPE_BFLOAT162: c_int = 7;

/// One argument, left where it is: its address, its `sizeof` and a `CUDRV_TYPE_*`.
#[repr(C)]
pub struct cudrv_arg {
    pub value: *const c_void,
    pub size: usize,
    pub kind: c_int,
}

/// A launch that the program has made itself. `cudrv_launch_config_of` fills one from a `CUlaunchConfig`.
#[repr(C)]
pub struct cudrv_launch_config {
    /// Set it to `sizeof(cudrv_launch_config)`, so that the struct can grow.
    pub size: usize,
    pub grid: cudrv_dim3,
    pub block: cudrv_dim3,
    pub shared_bytes: c_uint,
    /// NULL is the legacy default stream.
    pub stream: CUstream,
    /// All 0 if the launch gave no cluster size.
    pub cluster: cudrv_dim3,
    /// Non-zero for a cooperative launch.
    pub cooperative: c_int,
    /// Non-zero if it only went into a graph, as a kernel node.
    pub in_graph: c_int,
}

impl cudrv_dim3 {
    #[inline]
    fn axes(self) -> [u32; 3] {
        [self.x, self.y, self.z]
    }
}

impl cudrv_arg {
    #[inline]
    fn arg_type(&self) -> ArgType {
        let kind = match self.kind {
            CUDRV_TYPE_INTEGER => Kind::Integer,
            CUDRV_TYPE_FLOAT => Kind::Float,
            CUDRV_TYPE_POINTER => Kind::Pointer,
            CUDRV_TYPE_HALF => Kind::Half,
            CUDRV_TYPE_BFLOAT16 => Kind::BFloat16,
            CUDRV_TYPE_HALF2 => Kind::Half2,
            CUDRV_TYPE_BFLOAT162 => Kind::BFloat162,
            _ => Kind::Unknown,
        };
        ArgType { size: self.size, kind }
    }
}

/// Checks the arguments against the kernel's signature and launches it. `function` may be a
/// `CUkernel`, cast, here and in every other call. A NULL `stream` is the legacy default stream.
/// Like any launch it does not wait, so a fault shows in a later call.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_function_launch(
    function: CUfunction,
    grid: cudrv_dim3,
    block: cudrv_dim3,
    shared_bytes: c_uint,
    stream: CUstream,
    params: *mut cudrv_params,
) -> CUresult {
    let config = Config { stream, ..Config::new(grid.axes(), block.axes(), shared_bytes) };
    let mut array = null_mut();
    // SAFETY: the list is NULL or live, the handles are NULL or alive, and the array has been checked.
    unsafe {
        match checked_array(params, function, stream, &mut array) {
            CUDA_SUCCESS => launch_checked(function, &config, array, null_mut()),
            code => code,
        }
    }
}

/// Launches with arguments that have passed. Holding off `pthread_cancel` costs 1% of a launch, so
/// this owns nothing, cannot panic, and lets it unwind through.
///
/// # Safety
/// As for `cuLaunchKernel`.
#[inline]
pub(super) unsafe fn launch_checked(
    function: CUfunction,
    config: &Config,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> CUresult {
    // SAFETY: the handles are NULL or alive, and the arguments are what `cuLaunchKernel` takes.
    unsafe {
        let code = launch::submit(function, config, array, extra);
        if code != CUDA_SUCCESS {
            return export_cold(&mut || launch::finish(code, "cuLaunchKernel", function, config, array));
        }
        fault::note(function, config.stream);
    }
    CUDA_SUCCESS
}

/// As `cudrv_function_launch`, with `count` arguments in an array, which may be NULL if that is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_function_launch_args(
    function: CUfunction,
    grid: cudrv_dim3,
    block: cudrv_dim3,
    shared_bytes: c_uint,
    stream: CUstream,
    args: *const cudrv_arg,
    count: usize,
) -> CUresult {
    /// Argument arrays up to this length, their NULL included, stay on the stack.
    const ON_STACK: usize = 512;
    let config = Config { stream, ..Config::new(grid.axes(), block.axes(), shared_bytes) };
    // SAFETY: `args` is NULL or holds `count` arguments, the handles are NULL or alive, and each
    // array has room for the arguments and a NULL.
    unsafe {
        if count >= ON_STACK {
            return export_cold(&mut || {
                let mut on_heap = Vec::with_capacity(arguments(args, count)?.len() + 1);
                check_args(args, count, function, stream, on_heap.as_mut_ptr())?;
                launch::plain(function, &config, on_heap.as_mut_ptr(), null_mut())
            });
        }
        let mut on_stack = MaybeUninit::<[*mut c_void; ON_STACK]>::uninit();
        match cudrv_args_array(args, count, function, stream, on_stack.as_mut_ptr().cast()) {
            CUDA_SUCCESS => launch_checked(function, &config, on_stack.as_mut_ptr().cast(), null_mut()),
            code => code,
        }
    }
}

/// As `cudrv_params_array`, for `count` arguments. `array` has room for `count` + 1 pointers, and is
/// written even if the check fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_args_array(
    args: *const cudrv_arg,
    count: usize,
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut c_void,
) -> CUresult {
    // SAFETY: each array is NULL or as long as said above, and the handles are NULL or alive.
    unsafe {
        let is_possible = !args.is_null() && !array.is_null() && count <= LARGEST_TOTAL;
        let filled = is_possible.then(|| fill(from_raw_parts(args, count), array).ok()).flatten();
        if filled.is_some_and(|fingerprint| typed_arguments::has_passed(function, fingerprint)) {
            return CUDA_SUCCESS;
        }
        export_cold(&mut || check_args(args, count, function, stream, array))
    }
}

/// # Safety
/// As for [`cudrv_args_array`].
unsafe fn check_args(
    args: *const cudrv_arg,
    count: usize,
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut c_void,
) -> Result<()> {
    // SAFETY: the handles are NULL or alive, each argument points at its value, and the array has room.
    unsafe {
        let args = arguments(args, count)?;
        let fingerprint =
            fill(args, handle(array, "array")?).map_err(|at| malformed_argument(at, &args[at]))?;
        typed_arguments::check(
            handle(function, "function")?,
            stream,
            fingerprint,
            (count, &|at| args[at].arg_type()),
            array,
        )
    }
}

/// # Safety
/// `args` is NULL or holds `count` arguments for `'a`.
unsafe fn arguments<'a>(args: *const cudrv_arg, count: usize) -> Result<&'a [cudrv_arg]> {
    if count > LARGEST_TOTAL {
        return Err(malformed(format!("no kernel takes {count} arguments")));
    }
    // SAFETY: `args` is NULL or holds `count` arguments for `'a`.
    unsafe { array(args, count, "args") }
}

/// Writes a pointer to each value, then NULL. Fails with the place of a malformed argument.
///
/// # Safety
/// `array` has room for one more entry than there are arguments.
#[inline]
unsafe fn fill(args: &[cudrv_arg], array: *mut *mut c_void) -> std::result::Result<Fingerprint, usize> {
    let mut fingerprint = Fingerprint::default();
    for (at, arg) in args.iter().enumerate() {
        if arg.value.is_null() || arg.size > LARGEST_TOTAL {
            return Err(at);
        }
        fingerprint = fingerprint.with(at, arg.arg_type());
        // SAFETY: `array` has an entry for each argument.
        unsafe { array.add(at).write(arg.value.cast_mut()) };
    }
    // SAFETY: `array` has one entry more than there are arguments.
    unsafe { array.add(args.len()).write(null_mut()) };
    Ok(fingerprint)
}

#[cold]
fn malformed_argument(at: usize, arg: &cudrv_arg) -> Error {
    malformed(format!("argument {} has its value at {:p}, with size {}", at + 1, arg.value, arg.size))
}

#[cold]
fn malformed(cause: String) -> Error {
    Error::new(CUDA_ERROR_INVALID_VALUE, cause, "give the count, and each value's address and sizeof")
}

/// Takes the `code` that this thread has just had from a launch of its own: `cuLaunchKernelEx`, a
/// cooperative launch, a graph's kernel node or any other. A failure becomes the last error, with
/// the limit that was broken. A success notes the kernel, to be named if a fault follows.
/// `array` is the argument array that the driver was given, or NULL. Returns `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_launch_diagnose(
    code: CUresult,
    function: CUfunction,
    config: *const cudrv_launch_config,
    array: *mut *mut c_void,
) -> CUresult {
    // SAFETY: `config` is NULL or as large as it says, and its stream is the one just launched in.
    unsafe {
        let is_whole =
            config.cast::<usize>().as_ref().is_some_and(|&size| size >= size_of::<cudrv_launch_config>());
        if code == CUDA_SUCCESS && is_whole && (*config).in_graph == 0 && signature::is_identified(function) {
            fault::note(function, (*config).stream);
            return code;
        }
    }
    // SAFETY: `config` is NULL or as large as it says, and the handles and the array are those
    // that the driver was just given.
    export_cold(&mut || unsafe {
        let size = *input(config.cast::<usize>(), "config")?;
        if size < size_of::<cudrv_launch_config>() {
            return Err(too_small(size));
        }
        let given = &*config;
        let config = Config {
            stream: given.stream,
            cluster: Some(given.cluster.axes()).filter(|axes| *axes != [0; 3]),
            cooperative: given.cooperative != 0,
            ..Config::new(given.grid.axes(), given.block.axes(), given.shared_bytes)
        };
        if code == CUDA_SUCCESS {
            // A fault can name only a kernel whose name was read before it.
            signature::identify_once(handle(function, "function")?);
        }
        match given.in_graph {
            0 => launch::finish(code, "", function, &config, array),
            _ => launch::finish_node(code, function, &config, array),
        }
    })
}

#[cold]
fn too_small(size: usize) -> Error {
    let cause = format!("the configuration gives its own size as {size}");
    Error::new(CUDA_ERROR_INVALID_VALUE, cause, "set its size to sizeof(cudrv_launch_config)")
}

/// Turns pointer checks on (non-zero) or off, for all threads. With them, a launch refuses a
/// pointer argument that the GPU cannot read. Until this is called, `CUDRV_CHECK_POINTERS=1`
/// or `=0` in the environment decides, and else they are on only for `CUDRV_CHECKED` calls.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_pointer_checks_set(on: c_int) {
    pointers::enable(on != 0);
}
