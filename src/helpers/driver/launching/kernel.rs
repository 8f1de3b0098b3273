//! The signature of a function handle.
//!
//! Reading one takes microseconds, so each thread keeps those that it has read. The driver reuses
//! handles, and modules can come and go without us, so every use asks the driver whether it still holds.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use crate::helpers::args::Signature;
use crate::helpers::driver::diagnosis::check;
use crate::helpers::driver::loading::registry;
use crate::helpers::driver::newer_functions;
use crate::helpers::driver::process::fault::Tag;
use crate::helpers::error::Result;
use crate::helpers::image::names;
use crate::helpers::signature::{Class, Param, same_sizes};
use crate::raw::*;

const MOST_CACHED: usize = 4096;

thread_local! {
    static CACHE: RefCell<BTreeMap<usize, Kernel>> = const { RefCell::new(BTreeMap::new()) };
}

/// The driver's two questions about a handle, which differ for a `CUfunction` and a `CUkernel`.
#[derive(Clone, Copy)]
struct Queries {
    name: unsafe extern "system" fn(*mut *const c_char, CUfunction) -> CUresult,
    param: unsafe extern "system" fn(CUfunction, usize, *mut usize, *mut usize) -> CUresult,
}

impl Queries {
    /// # Safety
    /// `function` stays alive for `'a`.
    #[inline]
    unsafe fn name<'a>(self, function: CUfunction) -> std::result::Result<&'a CStr, CUresult> {
        let mut name = null();
        // SAFETY: on success the driver gives a string that lives as long as the function.
        unsafe {
            (self.name)(&mut name, function).result()?;
            Ok(if name.is_null() { c"" } else { CStr::from_ptr(name) })
        }
    }

    /// The offset and size of a parameter. Asking past the last costs a microsecond.
    ///
    /// # Safety
    /// `function` is alive.
    #[inline]
    unsafe fn place(
        self,
        function: CUfunction,
        index: usize,
    ) -> std::result::Result<(usize, usize), CUresult> {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: the outputs are live locals, and the caller's contract covers the function.
        unsafe { (self.param)(function, index, &mut offset, &mut size) }.result()?;
        Ok((offset, size))
    }
}

/// What is known of a function.
#[derive(Clone)]
pub struct Kernel {
    /// Its name and, if [`Self::signature`] says so, its parameters.
    pub described: Signature,
    /// Its name in a later fault.
    pub tag: Tag,
    has_params: bool,
    symbol: CString,
    /// None before CUDA 12.4.
    queries: Option<Queries>,
    /// Whether its name alone fixes the size of every parameter.
    sized_by_name: bool,
    epoch: u64,
}

/// How sure [`with`] must be that a cached kernel has not gained a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// Ask the driver.
    Verify,
    /// The launch will tell: the driver refuses the NULL that ends its argument array.
    Trust,
}

/// Calls `act` on what is known of `function`. If it fails on cached knowledge that turns out to be
/// stale, it is called again on fresh.
///
/// # Safety
/// `function` is alive.
#[inline]
pub unsafe fn with<T>(
    function: CUfunction,
    count: Count,
    mut act: impl FnMut(&Kernel) -> Result<T>,
) -> Result<T> {
    // The cache is gone once the thread's destructors have run, as it is after `main`.
    let cached = CACHE.try_with(|cache| {
        let cache = cache.try_borrow().ok()?;
        // SAFETY: the caller's contract.
        let kernel = cache.get(&function.addr()).filter(|kernel| unsafe { kernel.holds(function, count) })?;
        Some(act(kernel).map_err(|error| (error, kernel.described.clone())))
    });
    let failure = match cached {
        Ok(Some(Ok(value))) => return Ok(value),
        Ok(Some(Err(failure))) => Some(failure),
        _ => None,
    };
    // SAFETY: the caller's contract.
    let (kernel, outcome) = match (unsafe { Kernel::read(function) }, failure) {
        (Ok(kernel), Some((error, cached))) if kernel.described == cached => (kernel, Err(error)),
        (Ok(kernel), _) => {
            let outcome = act(&kernel);
            (kernel, outcome)
        }
        (Err(error), failure) => return Err(failure.map_or(error, |(first, _)| first)),
    };
    remember(function, kernel);
    outcome
}

fn remember(function: CUfunction, kernel: Kernel) {
    let _ = CACHE.try_with(|cache| {
        let Ok(mut cache) = cache.try_borrow_mut() else { return };
        let outdated = cache.first_key_value().is_some_and(|(_, kept)| kept.epoch != kernel.epoch);
        if outdated || cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.insert(function.addr(), kernel);
    });
}

impl Kernel {
    /// None only for a module that we did not load, on a driver before 12.4.
    #[inline]
    pub fn signature(&self) -> Option<&Signature> {
        self.has_params.then_some(&self.described)
    }

    /// Whether no module has been loaded or unloaded through us since it was read.
    #[inline]
    pub fn is_recent(&self) -> bool {
        self.epoch == registry::epoch()
    }

    /// # Safety
    /// `function` is alive.
    #[inline]
    unsafe fn holds(&self, function: CUfunction, count: Count) -> bool {
        if !self.is_recent() {
            return false;
        }
        let Some(queries) = self.queries else {
            // SAFETY: the caller's contract.
            return self.symbol.is_empty() || unsafe { is_called(function, &self.symbol) };
        };
        let params = &self.described.params;
        // Each question costs about 1% of a launch, which needs no offsets.
        let first = if self.sized_by_name && count == Count::Trust { params.len() } else { 0 };
        // SAFETY: the caller's contract.
        unsafe {
            queries.name(function) == Ok(&self.symbol)
                && (first..params.len())
                    .all(|at| queries.place(function, at) == Ok((params[at].offset, params[at].size)))
                && (count == Count::Trust || queries.place(function, params.len()).is_err())
        }
    }

    /// # Safety
    /// `function` is alive.
    #[cold]
    unsafe fn read(function: CUfunction) -> Result<Self> {
        let epoch = registry::epoch();
        // SAFETY: the caller's contract.
        let (module, asked) = unsafe { (module_of(function)?, ask_driver(function)) };
        let source = module.and_then(registry::source);
        let (queries, symbol, placed) = match asked {
            Some((queries, symbol, params)) => (Some(queries), symbol, Some(params)),
            None => {
                let noted =
                    module.and_then(|it| registry::with_notes(it, function, |notes| notes.symbol.clone()));
                // SAFETY: the caller's contract.
                let confirmed = noted.flatten().filter(|symbol| unsafe { is_called(function, symbol) });
                (None, confirmed.unwrap_or_default(), None)
            }
        };
        let name = symbol.to_string_lossy();
        let in_image = source.as_ref().and_then(|source| {
            let kernels = &source.contents().kernels;
            Some(&kernels[kernels.binary_search_by(|kernel| (*kernel.name).cmp(&name)).ok()?].params)
        });
        let placed = placed.map(|mut placed| {
            names::annotate(&name, &mut placed);
            placed
        });
        let is_scalar = |param: &Param| matches!(param.class, Class::Integer | Class::Float | Class::Pointer);
        let sized_by_name = placed.as_ref().is_some_and(|placed| placed.iter().all(is_scalar));
        let params = placed.map(|placed| typed(placed, in_image)).or_else(|| in_image.cloned());
        let shown = if name.is_empty() { "a kernel of unknown name (...)" } else { &name };
        let has_params = params.is_some();
        let described = Signature {
            name: names::demangle(&name).unwrap_or_else(|| shown.into()),
            params: params.unwrap_or_default(),
        };
        let tag = Tag::new(described.to_string());
        Ok(Self { described, tag, has_params, symbol, queries, sized_by_name, epoch })
    }
}

/// Whether `function` is the kernel with this symbol: all that a driver before 12.4 can confirm.
///
/// # Safety
/// `function` is alive.
#[cold]
unsafe fn is_called(function: CUfunction, symbol: &CStr) -> bool {
    let (mut module, mut found) = (null_mut(), null_mut());
    // SAFETY: the outputs are live locals, and a live function has a live module.
    unsafe {
        cuFuncGetModule(&mut module, function) == CUDA_SUCCESS
            && cuModuleGetFunction(&mut found, module, symbol.as_ptr()) == CUDA_SUCCESS
            && found == function
    }
}

/// The driver's places, with the image's types if it agrees on the sizes.
fn typed(placed: Vec<Param>, in_image: Option<&Vec<Param>>) -> Vec<Param> {
    let Some(known) = in_image.filter(|known| same_sizes(known, &placed)) else {
        return placed;
    };
    placed.iter().zip(known).map(|(param, known)| Param { offset: param.offset, ..known.clone() }).collect()
}

/// The module of a `CUfunction`; none for a `CUkernel`. Fails only where the driver is past use.
///
/// # Safety
/// `function` is alive.
pub unsafe fn module_of(function: CUfunction) -> Result<Option<CUmodule>> {
    let mut module = null_mut();
    // SAFETY: the output is a live local, and the caller's contract covers the function.
    match unsafe { cuFuncGetModule(&mut module, function) } {
        CUDA_SUCCESS => Ok(Some(module)),
        CUDA_ERROR_INVALID_HANDLE | CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_NOT_FOUND => Ok(None),
        CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => Ok(None),
        code => check(code, "cuFuncGetModule").map(|()| None),
    }
}

/// # Safety
/// `function` is alive.
unsafe fn ask_driver(function: CUfunction) -> Option<(Queries, CString, Vec<Param>)> {
    let kinds = [
        (newer_functions::func_get_name(), newer_functions::func_get_param_info()),
        (newer_functions::kernel_get_name(), newer_functions::kernel_get_param_info()),
    ];
    kinds.into_iter().find_map(|(name, param)| {
        let queries = Queries { name: name?, param: param? };
        // SAFETY: the caller's contract.
        let symbol = unsafe { queries.name(function) }.ok()?.to_owned();
        let mut params = Vec::new();
        loop {
            // SAFETY: the caller's contract.
            match unsafe { queries.place(function, params.len()) } {
                Ok((offset, size)) => params.push(Param::sized(offset, size)),
                Err(CUDA_ERROR_INVALID_VALUE) => return Some((queries, symbol, params)),
                Err(_) => return None,
            }
        }
    })
}
