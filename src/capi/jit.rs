//! JIT options.

use std::ffi::c_char;

use super::{export, free};
use crate::boundary::{in_out, input, output};
use crate::helpers::driver::loading::jit::Jit;
use crate::raw::{CUjit_option, CUresult};

/// Options for compiling PTX, and the log of the last load that used them.
#[derive(Default)]
pub struct cudrv_jit(pub(super) Jit);

/// Makes an empty set of options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_new(jit: *mut *mut cudrv_jit) -> CUresult {
    export(|| {
        // SAFETY: the options are NULL or live, and an output is NULL or writable.
        unsafe { output(jit, "jit") }?.write(Box::into_raw(Box::default()));
        Ok(())
    })
}

/// Frees the options. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_free(jit: *mut cudrv_jit) {
    // SAFETY: the options are NULL or live, and an output is NULL or writable.
    unsafe { free(jit) }
}

/// Sets any `CU_JIT_*` option but the four of the log buffers. Where the value is a pointer,
/// cast it, and keep what it points at alive through each load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_set(jit: *mut cudrv_jit, option: CUjit_option, value: usize) -> CUresult {
    // SAFETY: the options are NULL or live, and an output is NULL or writable.
    export(|| unsafe { in_out(jit, "jit") }?.0.set(option, value))
}

/// Reads an option that was set, as the last load left it: the driver answers in some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_get(
    jit: *const cudrv_jit,
    option: CUjit_option,
    value: *mut usize,
) -> CUresult {
    // SAFETY: the options are NULL or live, and an output is NULL or writable.
    export(|| unsafe {
        output(value, "value")?.write(input(jit, "jit")?.0.get(option)?);
        Ok(())
    })
}

/// The whole log of the last load, errors first; "" if there is none, or `jit` is NULL.
/// It lives until the next load with `jit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_jit_log(jit: *const cudrv_jit) -> *const c_char {
    // SAFETY: the options are NULL or live, and an output is NULL or writable.
    unsafe { jit.as_ref() }.map_or(c"", |jit| jit.0.log()).as_ptr()
}
