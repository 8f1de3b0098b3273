//! Checked versions of driver functions, with the driver's own signatures. `cudrv/checked.h` routes calls here.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::observers::cudrv_checked_arguments;
use crate::boundary::{null, output, text};
use crate::capi::launch::launch_checked;
use crate::capi::{export, export_cold, handle};
use crate::helpers::args::Setter;
use crate::helpers::driver::launching::legacy_setting::Setting;
use crate::helpers::driver::launching::{Config, legacy};
use crate::helpers::driver::loading::{from_pointer, lookup};
use crate::helpers::driver::registry::Owner;
use crate::raw::{CUDA_SUCCESS, CUdeviceptr, CUfunction, CUjit_option, CUmodule, CUresult, CUstream};

/// `cuModuleLoadDataEx`. This and the other `cudrv_checked_*` functions are what `CUDRV_CHECKED`
/// turns the driver's calls into; each has the contract of the call that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_checked_module_load_data(
    module: *mut CUmodule,
    image: *const c_void,
    count: c_uint,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> CUresult {
    // SAFETY: the output is NULL or writable, `image` is NULL, a whole image or text, and each of the
    // two arrays is NULL or holds `count` valid options.
    export(|| unsafe {
        if count > 0 {
            handle(options, "options")?;
            handle(values, "values")?;
        }
        let module = output(module, "module")?;
        module.write(from_pointer::load(handle(image.cast_mut(), "image")?, count, options, values)?);
        Ok(())
    })
}

/// `cuModuleGetFunction`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_checked_module_get_function(
    function: *mut CUfunction,
    module: CUmodule,
    name: *const c_char,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and the output NULL or writable.
    unsafe { crate::capi::module::cudrv_module_get_function(module, name, function) }
}

/// `cuModuleGetGlobal`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_checked_module_get_global(
    address: *mut CUdeviceptr,
    size: *mut usize,
    module: CUmodule,
    name: *const c_char,
) -> CUresult {
    // SAFETY: the module is NULL or loaded, the name NULL or a C string, and each output NULL or writable.
    export(|| unsafe {
        let found = lookup::global(Owner::module(handle(module, "module")?), text(name, "name")?)?;
        let _ = output(address, "address").map(|address| address.write(found.0));
        let _ = output(size, "size").map(|size| size.write(found.1));
        Ok(())
    })
}

/// Like a launch, this owns nothing while the driver runs, and lets `pthread_cancel` unwind through.
///
/// # Safety
/// `function` is NULL or alive.
#[inline(always)]
unsafe fn set(function: CUfunction, setting: Setting) -> CUresult {
    // SAFETY: `function` is NULL or alive.
    unsafe {
        if function.is_null() || setting.out_of_reach().is_some() {
            return export_cold(&mut || setting.apply(handle(function, "function")?));
        }
        let code = setting.submit(function);
        if code == CUDA_SUCCESS && catch_unwind(AssertUnwindSafe(|| setting.note(function))).unwrap_or(false)
        {
            return code;
        }
        export_cold(&mut || setting.finish(code, function))
    }
}

/// `cuParamSeti`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_param_seti(
    function: CUfunction,
    offset: c_int,
    value: c_uint,
) -> CUresult {
    // SAFETY: the function is NULL or alive.
    unsafe { set(function, Setting::Value(offset, &value.to_ne_bytes(), Setter::Integer)) }
}

/// `cuParamSetf`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_param_setf(
    function: CUfunction,
    offset: c_int,
    value: f32,
) -> CUresult {
    // SAFETY: the function is NULL or alive.
    unsafe { set(function, Setting::Value(offset, &value.to_ne_bytes(), Setter::Float)) }
}

/// `cuParamSetv`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_param_setv(
    function: CUfunction,
    offset: c_int,
    value: *mut c_void,
    size: c_uint,
) -> CUresult {
    // SAFETY: the function is NULL or alive, and `value` is NULL or holds `size` bytes.
    unsafe {
        let value = match (value.is_null(), size) {
            (true, 0) => &[],
            (true, _) => return export_cold(&mut || Err(null("value"))),
            (false, _) => std::slice::from_raw_parts(value.cast(), size as usize),
        };
        set(function, Setting::Value(offset, value, Setter::Bytes))
    }
}

/// `cuParamSetSize`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_param_set_size(function: CUfunction, size: c_uint) -> CUresult {
    // SAFETY: the function is NULL or alive.
    unsafe { set(function, Setting::Size(size)) }
}

/// `cuFuncSetBlockShape`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_func_set_block_shape(
    function: CUfunction,
    x: c_int,
    y: c_int,
    z: c_int,
) -> CUresult {
    // SAFETY: the function is NULL or alive.
    unsafe { set(function, Setting::Block([x, y, z])) }
}

/// `cuFuncSetSharedSize`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_func_set_shared_size(
    function: CUfunction,
    size: c_uint,
) -> CUresult {
    // SAFETY: the function is NULL or alive.
    unsafe { set(function, Setting::SharedBytes(size)) }
}

/// `cuLaunchGrid`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_checked_launch_grid(
    function: CUfunction,
    width: c_int,
    height: c_int,
) -> CUresult {
    // SAFETY: the function is NULL or alive.
    export(|| unsafe { legacy::launch_grid(handle(function, "function")?, width, height, None) })
}

/// `cuLaunchGridAsync`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_checked_launch_grid_async(
    function: CUfunction,
    width: c_int,
    height: c_int,
    stream: CUstream,
) -> CUresult {
    // SAFETY: the function is NULL or alive, and the stream is alive.
    export(|| unsafe { legacy::launch_grid(handle(function, "function")?, width, height, Some(stream)) })
}

/// `cuLaunchKernel`.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_checked_launch_kernel(
    function: CUfunction,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    shared_bytes: c_uint,
    stream: CUstream,
    params: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> CUresult {
    let config =
        Config { stream, ..Config::new([grid_x, grid_y, grid_z], [block_x, block_y, block_z], shared_bytes) };
    // SAFETY: the function is NULL or alive, the stream is alive, and `params` and `extra` are each NULL
    // or laid out as `cuLaunchKernel` takes them.
    unsafe {
        match cudrv_checked_arguments(function, stream, params, extra) {
            CUDA_SUCCESS => launch_checked(function, &config, params, extra),
            code => code,
        }
    }
}
