//! Modules.

use std::ffi::{c_char, c_void};

use super::jit::cudrv_jit;
use super::{export, handle};
use crate::boundary::{self, bytes, in_out, output, text};
use crate::helpers::driver::loading::lookup;
use crate::helpers::driver::loading::module;
use crate::helpers::driver::registry::Owner;
use crate::helpers::image::Image;
use crate::raw::{CUdeviceptr, CUfunction, CUmodule, CUresult};

/// Loads a PTX, cubin or fatbin file into this thread's context. A file that is no sound image is
/// refused before the driver sees it, and so with no driver too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_load(module: *mut CUmodule, path: *const c_char) -> CUresult {
    // SAFETY: the output is NULL or writable, and the path is NULL or a C string.
    unsafe { cudrv_module_load_jit(module, path, &mut cudrv_jit::default()) }
}

/// As `cudrv_module_load`, from `size` bytes. PTX need not end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_load_data(
    module: *mut CUmodule,
    data: *const c_void,
    size: usize,
) -> CUresult {
    // SAFETY: the output is NULL or writable, and `data` is NULL or holds `size` bytes.
    unsafe { cudrv_module_load_data_jit(module, data, size, &mut cudrv_jit::default()) }
}

/// As `cudrv_module_load`, with options. `jit` gets the log, whether or not the load succeeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_load_jit(
    module: *mut CUmodule,
    path: *const c_char,
    jit: *mut cudrv_jit,
) -> CUresult {
    // SAFETY: the output is NULL or writable, the path NULL or a C string, and `jit` NULL or live.
    export(|| unsafe {
        let jit = in_out(jit, "jit")?.0.begin_load();
        output(module, "module")?.write(module::load_file(&boundary::path(path, "path")?, jit)?);
        Ok(())
    })
}

/// As `cudrv_module_load_data`, with options. `jit` gets the log, whether or not the load succeeds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_load_data_jit(
    module: *mut CUmodule,
    data: *const c_void,
    size: usize,
    jit: *mut cudrv_jit,
) -> CUresult {
    // SAFETY: the output is NULL or writable, `data` is NULL or holds `size` bytes, and `jit` is NULL or live.
    export(|| unsafe {
        let jit = in_out(jit, "jit")?.0.begin_load();
        let module = output(module, "module")?;
        module.write(module::load(&Image::parse(bytes(data, size, "data")?, &jit.name())?, jit)?);
        Ok(())
    })
}

/// Unloads a module, and frees what cudrv keeps about it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_unload(module: CUmodule) -> CUresult {
    // SAFETY: the module is NULL or loaded.
    export(|| unsafe { module::unload(handle(module, "module")?) })
}

/// Finds a kernel by its symbol or its C++ name: `blur`, `ns::blur`, `scale<float>`, `blur(float*)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_get_function(
    module: CUmodule,
    name: *const c_char,
    function: *mut CUfunction,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and the output NULL or writable.
    export(|| unsafe {
        output(function, "function")?
            .write(lookup::function(Owner::module(handle(module, "module")?), text(name, "name")?)?);
        Ok(())
    })
}

/// Finds a variable by its symbol or its C++ name, and gives its address and its size in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_module_get_global(
    module: CUmodule,
    name: *const c_char,
    address: *mut CUdeviceptr,
    size: *mut usize,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and each output NULL or writable.
    export(|| unsafe {
        let (address, size) = (output(address, "address")?, output(size, "size")?);
        let found = lookup::global(Owner::module(handle(module, "module")?), text(name, "name")?)?;
        address.write(found.0);
        size.write(found.1);
        Ok(())
    })
}
