//! A module's variables.

use std::ffi::{c_char, c_void};

use super::{export, handle};
use crate::boundary::{bytes, output, text};
use crate::helpers::driver::memory::copy;
use crate::helpers::driver::memory::global;
use crate::helpers::driver::registry::Owner;
use crate::raw::{CUdeviceptr, CUmodule, CUresult};

/// Copies `size` bytes to the start of a variable. More than it holds is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_global_write(
    module: CUmodule,
    name: *const c_char,
    data: *const c_void,
    size: usize,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and each buffer NULL or of its size.
    export(|| unsafe {
        let data = handle(data.cast_mut(), "data")?;
        copy::to_device(
            global::with_room(Owner::module(handle(module, "module")?), text(name, "name")?, size)?,
            data,
            size,
        )
    })
}

/// Copies `size` bytes from the start of a variable. More than it holds is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_global_read(
    module: CUmodule,
    name: *const c_char,
    data: *mut c_void,
    size: usize,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and each buffer NULL or of its size.
    export(|| unsafe {
        let data = handle(data, "data")?;
        copy::to_host(
            data,
            global::with_room(Owner::module(handle(module, "module")?), text(name, "name")?, size)?,
            size,
        )
    })
}

/// For a `__device__` pointer: allocates a buffer, copies `size` bytes into it and points the
/// variable at it. The caller frees `*buffer` with `cuMemFree`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_global_attach(
    module: CUmodule,
    name: *const c_char,
    data: *const c_void,
    size: usize,
    buffer: *mut CUdeviceptr,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and each buffer NULL or of its size.
    export(|| unsafe {
        let (buffer, data) = (output(buffer, "buffer")?, bytes(data, size, "data")?);
        buffer.write(global::attach(Owner::module(handle(module, "module")?), text(name, "name")?, data)?);
        Ok(())
    })
}
