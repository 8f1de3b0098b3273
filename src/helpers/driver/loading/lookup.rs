//! Kernels and globals by the names that they have in the source.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use crate::helpers::driver::diagnosis::check;
use crate::helpers::driver::loading::registry::{self, Source};
use crate::helpers::driver::newer_functions;
use crate::helpers::error::{Error, Result, printable};
use crate::helpers::image::{Contents, names};
use crate::raw::*;

/// The kernel with this symbol or C++ name.
///
/// # Safety
/// `module` is loaded.
pub unsafe fn function(module: CUmodule, name: &CStr) -> Result<CUfunction> {
    let get = |symbol: &CStr| -> Result<_> {
        let mut function = null_mut();
        // SAFETY: the output is a live local, and the caller's contract covers the module.
        let code = unsafe { cuModuleGetFunction(&mut function, module, symbol.as_ptr()) };
        if code == CUDA_ERROR_NOT_FOUND {
            return Ok(None);
        }
        check(code, "cuModuleGetFunction")?;
        registry::with_notes(module, function, |notes| notes.symbol = Some(symbol.to_owned()));
        Ok(Some(function))
    };
    let search = || {
        // SAFETY: the caller's contract.
        let (source, listed) = unsafe { (source_of(module), listed_by_driver(module)) };
        let symbols = listed.filter(|symbols| !symbols.is_empty()).or_else(|| {
            let kernels = &complete_contents(&source)?.kernels;
            Some(kernels.iter().map(|kernel| kernel.name.clone()).collect())
        });
        by_source_name(name, symbols, "kernel", label(&source), get)
    };
    let found = get(name).and_then(|exact| exact.map_or_else(search, Ok));
    // SAFETY: the caller's contract.
    found.map_err(|error| unsafe { not_linked(module, name, error.code) }.unwrap_or(error))
}

/// The driver loads a relocatable cubin, and refuses only the look-up of a kernel that needs linking.
///
/// # Safety
/// `module` is loaded.
unsafe fn not_linked(module: CUmodule, name: &CStr, code: CUresult) -> Option<Error> {
    if !matches!(code, CUDA_ERROR_NOT_FOUND | CUDA_ERROR_INVALID_IMAGE) {
        return None;
    }
    // SAFETY: the caller's contract.
    let source = unsafe { source_of(module) }?;
    let (contents, label) = (source.contents(), &source.label);
    contents.kernel(&name.to_string_lossy(), label).ok()?;
    let unresolved = contents.check_linked(code, label).err();
    unresolved.or_else(|| contents.unlinked_error(label).filter(|error| error.code == code))
}

fn label(source: &Option<Arc<Source>>) -> &str {
    source.as_ref().map_or("the module", |source| &source.label)
}

fn complete_contents(source: &Option<Arc<Source>>) -> Option<&Contents> {
    Some(source.as_ref()?.contents()).filter(|contents| contents.complete)
}

/// The address and size of the variable with this symbol or C++ name.
///
/// # Safety
/// `module` is loaded.
pub unsafe fn global(module: CUmodule, name: &CStr) -> Result<(CUdeviceptr, usize)> {
    let get = |symbol: &CStr| {
        let (mut address, mut size) = (0, 0);
        // SAFETY: the outputs are live locals, and the caller's contract covers the module.
        match unsafe { cuModuleGetGlobal_v2(&mut address, &mut size, module, symbol.as_ptr()) } {
            CUDA_ERROR_NOT_FOUND => Ok(None),
            code => check(code, "cuModuleGetGlobal").map(|()| Some((address, size))),
        }
    };
    if let Some(global) = get(name)? {
        return Ok(global);
    }
    // SAFETY: the caller's contract.
    let source = unsafe { source_of(module) };
    let globals = complete_contents(&source).map(|contents| &contents.globals);
    let symbols = globals.map(|globals| globals.iter().map(|global| global.name.clone()).collect());
    by_source_name(name, symbols, "global", label(&source), get)
}

/// What we loaded at this handle, unless the module there lacks a symbol that it should have.
///
/// # Safety
/// `module` is loaded.
unsafe fn source_of(module: CUmodule) -> Option<Arc<Source>> {
    let source = registry::source(module)?;
    let contents = source.contents();
    let c_string = |name: &String| CString::new(name.as_str()).unwrap_or_default();
    // SAFETY: the outputs are live temporaries, and the caller's contract covers the module.
    let code = unsafe {
        match (contents.kernels.first(), contents.globals.first()) {
            // The driver refuses an unlinked kernel only once, and the caller must be the one to hear it.
            _ if contents.relocatable => CUDA_SUCCESS,
            (Some(kernel), _) => {
                cuModuleGetFunction(&mut null_mut(), module, c_string(&kernel.name).as_ptr())
            }
            (_, Some(global)) => {
                cuModuleGetGlobal_v2(&mut 0, &mut 0, module, c_string(&global.name).as_ptr())
            }
            (None, None) => CUDA_SUCCESS,
        }
    };
    (code != CUDA_ERROR_NOT_FOUND).then_some(source)
}

/// Asks `get` for the one symbol that `name` stands for. `symbols` is `None` where they are not known.
fn by_source_name<T>(
    name: &CStr,
    symbols: Option<Vec<String>>,
    noun: &str,
    label: &str,
    get: impl Fn(&CStr) -> Result<Option<T>>,
) -> Result<T> {
    let absent = |fix: &str| {
        let cause = format!("the driver finds no {noun} {} in {label}", printable(name.to_bytes()));
        Error::new(CUDA_ERROR_NOT_FOUND, cause, fix)
    };
    let symbols = symbols.ok_or_else(|| {
        absent("give its exact, mangled symbol; source names work in modules from cudrv_module_load")
    })?;
    let symbol = &symbols[names::resolve(&name.to_string_lossy(), symbols.iter(), noun, label)?];
    get(&CString::new(symbol.as_str()).unwrap_or_default())?.ok_or_else(|| {
        absent("it is in the file, but not visible: build without static, and link relocatable code")
    })
}

/// The module's kernels, from a driver of 12.4 or later.
///
/// # Safety
/// `module` is loaded.
unsafe fn listed_by_driver(module: CUmodule) -> Option<Vec<String>> {
    let (mut count, get_name) = (0, newer_functions::func_get_name()?);
    // SAFETY: the array has `count` places, and each name lives as long as the module.
    unsafe {
        newer_functions::module_get_function_count()?(&mut count, module).result().ok()?;
        let mut functions = vec![null_mut(); count as usize];
        newer_functions::module_enumerate_functions()?(functions.as_mut_ptr(), count, module)
            .result()
            .ok()?;
        let name_of = |function| {
            let mut name = null();
            get_name(&mut name, function).result().ok()?;
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
        };
        functions.into_iter().map(name_of).collect()
    }
}
