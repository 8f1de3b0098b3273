//! Argument lists.

use std::ffi::c_void;

use super::{export, free, handle};
use crate::boundary::{bytes, in_out, output};
use crate::helpers::driver::launching::launch;
use crate::helpers::driver::launching::launch::List;
use crate::helpers::driver::launching::legacy;
use crate::helpers::signature::Class;
use crate::raw::{CUDA_SUCCESS, CUdeviceptr, CUfunction, CUresult};

/// The arguments of a launch, in order. Reuse one: after the first launch it allocates no more.
#[derive(Default)]
pub struct cudrv_params(pub(super) List);

/// Makes an empty list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_new(params: *mut *mut cudrv_params) -> CUresult {
    export(|| {
        // SAFETY: the header's contract.
        unsafe { output(params, "params") }?.write(Box::into_raw(Box::default()));
        Ok(())
    })
}

/// Frees the list. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_free(params: *mut cudrv_params) {
    // SAFETY: the header's contract.
    unsafe { free(params) }
}

/// Empties the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_clear(params: *mut cudrv_params) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe { in_out(params, "params") }.map(|params| params.0.params.clear()))
}

/// Makes launches of `function` with this list faster, by sparing them the questions that tell
/// whether the handle still means the same kernel. In return, bind again if its module ends other
/// than by `cudrv_module_unload` or `cudrv_context_close`. The list still serves any other function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_bind(params: *mut cudrv_params, function: CUfunction) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe { in_out(params, "params")?.0.bind(handle(function, "function")?) })
}

/// # Safety
/// `params` is NULL or a live list.
#[inline(always)]
unsafe fn push<const SIZE: usize>(params: *mut cudrv_params, value: [u8; SIZE], class: Class) -> CUresult {
    // SAFETY: the caller's contract.
    unsafe {
        if params.as_mut().is_some_and(|params| params.0.params.push_in_place(value, class)) {
            return CUDA_SUCCESS;
        }
        grow_and_push(params, value, class)
    }
}

/// # Safety
/// As for [`push`].
#[cold]
#[inline(never)]
unsafe fn grow_and_push<const SIZE: usize>(
    params: *mut cudrv_params,
    value: [u8; SIZE],
    class: Class,
) -> CUresult {
    // SAFETY: the caller's contract.
    export(|| unsafe { in_out(params, "params") }?.0.params.push(&value, SIZE, class))
}

/// Appends a device pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_pointer(
    params: *mut cudrv_params,
    value: CUdeviceptr,
) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Pointer) }
}

/// Appends a `signed char`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i8(params: *mut cudrv_params, value: i8) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends an `unsigned char` or a `bool`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u8(params: *mut cudrv_params, value: u8) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends a `short`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i16(params: *mut cudrv_params, value: i16) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends an `unsigned short`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u16(params: *mut cudrv_params, value: u16) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends an `int`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i32(params: *mut cudrv_params, value: i32) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends an `unsigned`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u32(params: *mut cudrv_params, value: u32) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends a `long long`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i64(params: *mut cudrv_params, value: i64) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends an `unsigned long long` or a `size_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u64(params: *mut cudrv_params, value: u64) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Integer) }
}

/// Appends a `float`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_f32(params: *mut cudrv_params, value: f32) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Float) }
}

/// Appends a `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_f64(params: *mut cudrv_params, value: f64) -> CUresult {
    // SAFETY: the header's contract.
    unsafe { push(params, value.to_ne_bytes(), Class::Float) }
}

/// Appends a copy of any other value, such as a struct or a vector, given its `sizeof` and `alignof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_bytes(
    params: *mut cudrv_params,
    value: *const c_void,
    size: usize,
    alignment: usize,
) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe {
        in_out(params, "params")?.0.params.push(bytes(value, size, "value")?, alignment, Class::Unknown)
    })
}

/// Checks the list against the kernel, and gives its parameter buffer and size, as
/// `CU_LAUNCH_PARAM_BUFFER_POINTER` wants them. The buffer lives until the list's next use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_pack(
    params: *mut cudrv_params,
    function: CUfunction,
    buffer: *mut *mut c_void,
    size: *mut usize,
) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe {
        let (buffer, size) = (output(buffer, "buffer")?, output(size, "size")?);
        let packed = launch::pack(&mut in_out(params, "params")?.0.params, handle(function, "function")?)?;
        buffer.write(packed.as_ptr().cast_mut().cast());
        size.write(packed.len());
        Ok(())
    })
}

/// Checks the list against the kernel, and gives it to `cuParamSetv` and `cuParamSetSize`, ready
/// for `cuLaunchGrid`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_apply(params: *mut cudrv_params, function: CUfunction) -> CUresult {
    // SAFETY: the header's contract.
    export(|| unsafe {
        legacy::apply(&mut in_out(params, "params")?.0.params, handle(function, "function")?)
    })
}
