//! JIT options.

use std::ffi::{c_char, c_void};

use super::{export, free};
use crate::boundary::{in_out, input, output, text};
use crate::helpers::driver::loading::jit::Jit;
use crate::helpers::error::Error;
use crate::raw::{CUDA_ERROR_NOT_FOUND, CUjit_option, CUresult};

/// Options for compiling and linking, and what the last load that used them gave back.
#[derive(Default)]
pub struct cudrv_jit(pub(super) Jit);

/// Makes an empty set of options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_new(jit: *mut *mut cudrv_jit) -> CUresult {
    export(|| {
        // SAFETY: the output is NULL or writable.
        unsafe { output(jit, "jit") }?.write(Box::into_raw(Box::default()));
        Ok(())
    })
}

/// Frees the options. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_free(jit: *mut cudrv_jit) {
    // SAFETY: `jit` is NULL, or live and not used again.
    unsafe { free(jit) }
}

/// Sets any `CU_JIT_*` option but the four of the log buffers. Where the value is a pointer,
/// cast it, and keep what it points at alive through each load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_set(jit: *mut cudrv_jit, option: CUjit_option, value: usize) -> CUresult {
    // SAFETY: `jit` is NULL, or live and in use by this thread alone.
    export(|| unsafe { in_out(jit, "jit") }?.0.set(option, value))
}

/// Sets what messages call an image that later loads take from memory, or link. "" undoes that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_set_name(jit: *mut cudrv_jit, name: *const c_char) -> CUresult {
    // SAFETY: the options are NULL or live, and the name NULL or a C string.
    export(|| unsafe {
        in_out(jit, "jit")?.0.set_name(text(name, "name")?.to_bytes());
        Ok(())
    })
}

/// Reads an option that was set, as the last load left it: the driver answers in some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_get(
    jit: *const cudrv_jit,
    option: CUjit_option,
    value: *mut usize,
) -> CUresult {
    // SAFETY: `jit` is NULL or live, and the output is NULL or writable.
    export(|| unsafe {
        output(value, "value")?.write(input(jit, "jit")?.0.get(option)?);
        Ok(())
    })
}

/// The whole log of the last load, errors first; "" if there is none, or `jit` is NULL.
/// It lives until the next load with `jit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_log(jit: *const cudrv_jit) -> *const c_char {
    // SAFETY: `jit` is NULL or live.
    unsafe { jit.as_ref() }.map_or(c"", |jit| jit.0.log()).as_ptr()
}

/// Gives the cubin that `cudrv_module_link_jit` made, for a cache. It lives until the next load with
/// `jit` returns. Fails with `CUDA_ERROR_NOT_FOUND` unless the last load was a link that succeeded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_get_cubin(
    jit: *const cudrv_jit,
    data: *mut *const c_void,
    size: *mut usize,
) -> CUresult {
    export(|| {
        // SAFETY: `jit` is NULL or live, and each output is NULL or writable.
        let (jit, data, size) = unsafe { (input(jit, "jit")?, output(data, "data")?, output(size, "size")?) };
        let cubin = jit.0.cubin().ok_or_else(|| {
            let cause = "the last load with these options was not a link that succeeded";
            Error::new(
                CUDA_ERROR_NOT_FOUND,
                cause,
                "call cudrv_module_link_jit first; it takes a single input too",
            )
        })?;
        data.write(cubin.as_ptr().cast());
        size.write(cubin.len());
        Ok(())
    })
}
