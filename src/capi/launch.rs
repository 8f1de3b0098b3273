//! Launches.

use std::ffi::{c_int, c_uint, c_void};
use std::slice::from_raw_parts;

use super::params::cudrv_params;
use super::{export, handle};
use crate::boundary::{array, in_out};
use crate::helpers::args::{Arg, LARGEST_TOTAL};
use crate::helpers::driver::launching::launch;
use crate::helpers::driver::launching::limits::Shape;
use crate::helpers::driver::launching::pointers;
use crate::helpers::error::{Error, Result};
use crate::helpers::signature::Class;
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUfunction, CUresult, CUstream};

/// The size of a grid or a block. An unused axis is 1.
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

/// One argument, left where it is: its address, its `sizeof` and a `CUDRV_TYPE_*`.
#[repr(C)]
pub struct cudrv_arg {
    pub value: *const c_void,
    pub size: usize,
    pub kind: c_int,
}

fn shape(grid: cudrv_dim3, block: cudrv_dim3, shared_bytes: c_uint) -> Shape {
    Shape { grid: [grid.x, grid.y, grid.z], block: [block.x, block.y, block.z], shared_bytes }
}

/// Checks the arguments against the kernel's signature and launches it. A NULL `stream` is the
/// legacy default stream. Like any launch it does not wait, so a fault shows in a later call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_function_launch(
    function: CUfunction,
    grid: cudrv_dim3,
    block: cudrv_dim3,
    shared_bytes: c_uint,
    stream: CUstream,
    params: *mut cudrv_params,
) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe {
        let list = &mut in_out(params, "params")?.0;
        list.launch(handle(function, "function")?, &shape(grid, block, shared_bytes), stream)
    })
}

/// As `cudrv_function_launch`, with `count` arguments in an array, which may be NULL if that is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_function_launch_args(
    function: CUfunction,
    grid: cudrv_dim3,
    block: cudrv_dim3,
    shared_bytes: c_uint,
    stream: CUstream,
    args: *const cudrv_arg,
    count: usize,
) -> CUresult {
    // SAFETY: the header's contract; each value is neither NULL nor of an impossible size.
    export(|| unsafe {
        let args = array(args, count, "args")?;
        refuse_malformed(args)?;
        let args = args.iter().map(|arg| Arg {
            bytes: from_raw_parts(arg.value.cast(), arg.size),
            class: match arg.kind {
                CUDRV_TYPE_INTEGER => Class::Integer,
                CUDRV_TYPE_FLOAT => Class::Float,
                CUDRV_TYPE_POINTER => Class::Pointer,
                _ => Class::Unknown,
            },
        });
        launch::launch(handle(function, "function")?, &shape(grid, block, shared_bytes), stream, args)
    })
}

#[inline]
fn refuse_malformed(args: &[cudrv_arg]) -> Result<()> {
    let cause = if args.len() > LARGEST_TOTAL {
        format!("no kernel takes {} arguments", args.len())
    } else if let Some(at) = args.iter().position(|arg| arg.value.is_null() || arg.size > LARGEST_TOTAL) {
        format!("argument {} has its value at {:p}, with size {}", at + 1, args[at].value, args[at].size)
    } else {
        return Ok(());
    };
    Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "give the count, and each value's address and sizeof"))
}

/// Turns pointer checks on (non-zero) or off, for all threads. With them, a launch refuses a
/// pointer argument that the GPU cannot read. Until this is called, `CUDRV_CHECK_POINTERS=1`
/// or `=0` in the environment decides, and else they are on only for `CUDRV_CHECKED` calls.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_pointer_checks_set(on: c_int) {
    pointers::enable(on != 0);
}
