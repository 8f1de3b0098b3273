//! Argument lists.

use std::ffi::c_void;

use super::{export, export_cold, free, handle};
use crate::boundary::{bytes, in_out, null, output};
use crate::helpers::args::{Kind, Params};
use crate::helpers::driver::launching::signature::{self, Count};
use crate::helpers::driver::launching::{legacy, typed_arguments};
use crate::raw::{CUDA_SUCCESS, CUdeviceptr, CUfunction, CUresult, CUstream};

/// The arguments of a launch, in order. Reuse one: after the first launch it allocates no more.
#[derive(Default)]
pub struct cudrv_params(pub(super) Params);

/// Makes an empty list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_new(params: *mut *mut cudrv_params) -> CUresult {
    export(|| {
        // SAFETY: the output is NULL or writable.
        unsafe { output(params, "params") }?.write(Box::into_raw(Box::default()));
        Ok(())
    })
}

/// Frees the list. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_free(params: *mut cudrv_params) {
    // SAFETY: the list is NULL, or live and not used again.
    unsafe { free(params) }
}

/// Empties the list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_clear(params: *mut cudrv_params) -> CUresult {
    // SAFETY: the list is NULL or live.
    let Some(params) = (unsafe { params.as_mut() }) else { return export_cold(&mut || Err(null("params"))) };
    params.0.clear();
    CUDA_SUCCESS
}

/// Reads the signature of `function` now, which its first launch would otherwise do. Later
/// launches cost the same with or without this, and the list still serves any other function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_bind(params: *mut cudrv_params, function: CUfunction) -> CUresult {
    export(|| {
        let function = handle(params, "params").and(handle(function, "function"))?;
        // SAFETY: a function that is not NULL is alive.
        unsafe { signature::read(function, Count::AtLeast(0)) }.map(drop)
    })
}

/// # Safety
/// `params` is NULL or a live list.
#[inline]
unsafe fn push<const SIZE: usize>(params: *mut cudrv_params, value: [u8; SIZE], kind: Kind) -> CUresult {
    // SAFETY: `params` is NULL or a live list.
    unsafe {
        if params.as_mut().is_some_and(|params| params.0.push_in_place(value, kind)) {
            return CUDA_SUCCESS;
        }
        grow_and_push(params, value, kind)
    }
}

/// # Safety
/// As for [`push`].
#[cold]
#[inline(never)]
unsafe fn grow_and_push<const SIZE: usize>(
    params: *mut cudrv_params,
    value: [u8; SIZE],
    kind: Kind,
) -> CUresult {
    // SAFETY: `params` is NULL or a live list.
    export(|| unsafe { in_out(params, "params") }?.0.push(&value, SIZE, kind))
}

/// Appends a device pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_pointer(
    params: *mut cudrv_params,
    value: CUdeviceptr,
) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Pointer) }
}

/// Appends a `signed char`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i8(params: *mut cudrv_params, value: i8) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends an `unsigned char` or a `bool`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u8(params: *mut cudrv_params, value: u8) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends a `short`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i16(params: *mut cudrv_params, value: i16) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends an `unsigned short`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u16(params: *mut cudrv_params, value: u16) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends an `int`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i32(params: *mut cudrv_params, value: i32) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends an `unsigned`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u32(params: *mut cudrv_params, value: u32) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends a `long long`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_i64(params: *mut cudrv_params, value: i64) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends an `unsigned long long` or a `size_t`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_u64(params: *mut cudrv_params, value: u64) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Integer) }
}

/// Appends a `float`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_f32(params: *mut cudrv_params, value: f32) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Float) }
}

/// Appends a `double`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_f64(params: *mut cudrv_params, value: f64) -> CUresult {
    // SAFETY: the list is NULL or live.
    unsafe { push(params, value.to_ne_bytes(), Kind::Float) }
}

/// Appends a copy of any other value, such as a struct or a vector, given its `sizeof` and `alignof`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_push_bytes(
    params: *mut cudrv_params,
    value: *const c_void,
    size: usize,
    alignment: usize,
) -> CUresult {
    // SAFETY: the list is NULL or live, and `value` is NULL or holds `size` bytes.
    export(|| unsafe {
        in_out(params, "params")?.0.push(bytes(value, size, "value")?, alignment, Kind::Unknown)
    })
}

/// Checks the list against the kernel, and gives the argument array that `cuLaunchKernelEx`, a
/// cooperative launch or a graph's kernel node takes. The array lives until the list's next use.
/// `stream` is the one to launch in, or NULL; only pointer checks use it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_array(
    params: *mut cudrv_params,
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut *mut c_void,
) -> CUresult {
    // SAFETY: the list is NULL or live, the handles are NULL or alive, and the output is NULL or writable.
    unsafe {
        let code = checked_array(params, function, stream, array);
        if let Some(params) = params.as_mut() {
            params.0.distrust_array();
        }
        code
    }
}

/// # Safety
/// As for [`cudrv_params_array`], and nothing writes to the array.
#[inline(always)]
pub(super) unsafe fn checked_array(
    params: *mut cudrv_params,
    function: CUfunction,
    stream: CUstream,
    array: *mut *mut *mut c_void,
) -> CUresult {
    // SAFETY: the list is NULL or live.
    let prepared = unsafe { params.as_mut() }.and_then(|params| params.0.array_in_place());
    let passed = prepared.filter(|&(_, types)| typed_arguments::has_passed(function, types));
    if let Some((filled, _)) = passed.filter(|_| !array.is_null()) {
        // SAFETY: an output that is not NULL is writable.
        unsafe { array.write(filled) };
        return CUDA_SUCCESS;
    }
    // SAFETY: the list is NULL or live, the handles are NULL or alive, and the output is NULL or writable.
    export_cold(&mut || unsafe {
        let (array, params) = (output(array, "array")?, &mut in_out(params, "params")?.0);
        array.write(typed_arguments::array_of(params, handle(function, "function")?, stream)?);
        Ok(())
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
    // SAFETY: the list is NULL or live, the function is NULL or alive, and each output is NULL or writable.
    unsafe {
        let give = |packed: &[u8]| {
            buffer.write(packed.as_ptr().cast_mut().cast());
            size.write(packed.len());
        };
        if let Some(cudrv_params(params)) = params.as_mut().filter(|_| !buffer.is_null() && !size.is_null()) {
            if typed_arguments::pack_as_before(params, function) {
                give(params.packed());
                return CUDA_SUCCESS;
            }
        }
        export_cold(&mut || {
            handle(buffer, "buffer").and(handle(size, "size"))?;
            typed_arguments::pack(&mut in_out(params, "params")?.0, handle(function, "function")?).map(give)
        })
    }
}

/// Checks the list against the kernel, and gives it to `cuParamSetv` and `cuParamSetSize`, ready
/// for `cuLaunchGrid`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_apply(params: *mut cudrv_params, function: CUfunction) -> CUresult {
    // SAFETY: the list is NULL or live, and the function is NULL or alive.
    export(|| unsafe { legacy::apply(&mut in_out(params, "params")?.0, handle(function, "function")?) })
}
