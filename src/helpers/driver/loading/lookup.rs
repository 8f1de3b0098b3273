//! Kernels and globals by the names that they have in the source.
//!
//! The name is matched against a list first, so that the driver is asked only for a symbol that it has.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use super::refusal;
use crate::helpers::driver::diagnosis::explain;
use crate::helpers::driver::registry::{self, Answer, Listing, Owner, Queries, Source};
use crate::helpers::error::{Api, Error, Result, printable};
use crate::helpers::image::names::Index;
use crate::raw::*;

/// The kernel with this symbol or C++ name.
///
/// # Safety
/// `owner` is loaded.
pub unsafe fn function(owner: Owner, name: &CStr) -> Result<CUfunction> {
    // SAFETY: `owner` is loaded.
    unsafe {
        let listing = if name.to_bytes().starts_with(b"_Z") { None } else { kernels(owner) };
        let mut symbol = symbol_in(listing.as_ref().map(|listing| &listing.symbols), name);
        let mut found = owner.function(&symbol);
        if found == Err(CUDA_ERROR_NOT_FOUND) || listing.is_some_and(|it| disagrees(&it, &symbol, found)) {
            // The list may have been that of an earlier module at this handle.
            registry::update_owner(owner, |loaded| loaded.kernels = None);
            let again = symbol_in(kernels(owner).as_ref().map(|listing| &listing.symbols), name);
            if again != symbol {
                (found, symbol) = (owner.function(&again), again);
            }
        }
        let call = owner.pick("cuModuleGetFunction", "cuLibraryGetKernel");
        let function =
            found.map_err(|code| explain(code, call, &mut || why_no_function(code, owner, name)))?;
        registry::found(function, owner, symbol);
        if owner.is_library {
            registry::owner(owner).source.inspect(|source| source.accepted());
        }
        Ok(function)
    }
}

/// The address and size of the variable with this symbol or C++ name.
///
/// # Safety
/// `owner` is loaded.
pub unsafe fn global(owner: Owner, name: &CStr) -> Result<(CUdeviceptr, usize)> {
    // SAFETY: `owner` is loaded.
    unsafe {
        let source = registry::owner(owner).source;
        let symbol = symbol_in(source.as_ref().and_then(|source| source.globals()), name);
        let found = owner
            .global(&symbol)
            .or_else(|code| if *symbol == *name { Err(code) } else { owner.global(name) });
        let call = owner.pick("cuModuleGetGlobal", "cuLibraryGetGlobal");
        found.map_err(|code| explain(code, call, &mut || why_no_global(code, owner, name)))
    }
}

/// The one symbol that `name` stands for; else `name` itself, for the driver to judge.
fn symbol_in(symbols: Option<&Index>, name: &CStr) -> CString {
    let resolved = symbols.and_then(|symbols| {
        let wanted = name.to_str().ok().filter(|wanted| symbols.position(wanted).is_none())?;
        let [place] = symbols.matches(wanted)[..] else { return None };
        CString::new(symbols.symbol(place)).ok()
    });
    resolved.unwrap_or_else(|| name.into())
}

/// The kernels, by the driver's word from CUDA 12.4 on, and before that by the image's.
///
/// # Safety
/// `owner` is loaded.
unsafe fn kernels(owner: Owner) -> Option<Arc<Listing>> {
    /// The driver counts kernels one by one, so asking at each look-up is quadratic.
    const MOST_COUNTED: usize = 128;
    let loaded = registry::owner(owner);
    if loaded.kernels.as_ref().is_some_and(|listing| listing.handles.len() > MOST_COUNTED) {
        return loaded.kernels;
    }
    // SAFETY: `owner` is loaded.
    let count = match unsafe { owner.function_count() } {
        Err(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND) => 0,
        count => count.ok()?,
    };
    if let Some(listing) = loaded.kernels.filter(|listing| listing.handles.len() == count as usize) {
        return Some(listing);
    }
    let listing = Arc::new(if count == 0 {
        let source = loaded.source?;
        let symbols = Some(source.contents()).filter(|contents| contents.complete)?.index_kernels();
        Listing { symbols, handles: Vec::new() }
    } else {
        // SAFETY: `owner` is loaded.
        let functions = unsafe { owner.functions() }.ok()?;
        // SAFETY: a loaded module's functions are alive.
        let queries = |function| unsafe { Queries::new(function, owner.is_library) };
        let symbol =
            |&function| queries(function).with_symbol(|symbol| symbol.to_string_lossy().into_owned()).ok();
        let symbols = Index::new(functions.iter().map(symbol).collect::<Option<Vec<_>>>()?);
        Listing { symbols, handles: functions.iter().map(|function| function.addr()).collect() }
    });
    registry::update_owner(owner, |loaded| loaded.kernels = Some(Arc::clone(&listing)));
    Some(listing)
}

/// Whether the driver has found a symbol at another handle than the one listed.
fn disagrees(listing: &Listing, symbol: &CStr, found: Answer<CUfunction>) -> bool {
    let place = listing.symbols.position(&symbol.to_string_lossy());
    let listed = place.and_then(|place| listing.handles.get(place)).copied();
    !listing.handles.is_empty() && found.is_ok_and(|function| listed != Some(function.addr()))
}

/// Why the driver answered a look-up of this kernel with `code`.
///
/// # Safety
/// `owner` is loaded.
pub unsafe fn why_no_function(code: CUresult, owner: Owner, name: &CStr) -> Option<Error> {
    if !matches!(code, CUDA_ERROR_NOT_FOUND | CUDA_ERROR_INVALID_IMAGE) {
        return refusal::of_library(code, owner);
    }
    let refused = refusal::of_library(code, owner);
    // SAFETY: `owner` is loaded.
    let (source, listed) = unsafe { (current_source(owner), kernels(owner)) };
    if let Some(error) = source.as_ref().and_then(|source| not_linked(code, source, name)) {
        return Some(error);
    }
    // Before CUDA 12.4 the list is the image's, and is worth no more.
    // SAFETY: `owner` is loaded.
    let is_trusted = source.is_some() || unsafe { owner.function_count() }.is_ok();
    let symbols = listed.as_ref().map(|listing| &listing.symbols).filter(|_| is_trusted);
    refused.or_else(|| {
        (code == CUDA_ERROR_NOT_FOUND).then(|| absent(owner, source.as_deref(), symbols, "kernel", name))
    })
}

/// As [`why_no_function`], for a variable.
///
/// # Safety
/// `owner` is loaded.
pub unsafe fn why_no_global(code: CUresult, owner: Owner, name: &CStr) -> Option<Error> {
    if code != CUDA_ERROR_NOT_FOUND {
        return refusal::of_library(code, owner);
    }
    // SAFETY: `owner` is loaded.
    let source = unsafe { current_source(owner) };
    Some(absent(
        owner,
        source.as_deref(),
        source.as_ref().and_then(|source| source.globals()),
        "global",
        name,
    ))
}

/// The driver loads a relocatable cubin, and refuses only the look-up of a kernel that needs linking.
fn not_linked(code: CUresult, source: &Source, name: &CStr) -> Option<Error> {
    let (contents, label) = (source.contents(), &source.label);
    contents.kernel(&name.to_string_lossy(), label).ok()?;
    let unresolved = contents.check_linked(code, label).err();
    unresolved.or_else(|| contents.unlinked_error(label).filter(|error| error.code == code))
}

/// What we loaded at this handle, unless the module there shows itself to be another.
///
/// # Safety
/// `owner` is loaded.
unsafe fn current_source(owner: Owner) -> Option<Arc<Source>> {
    let source = registry::owner(owner).source?;
    let contents = source.contents();
    let c_string = |name: &String| CString::new(name.as_str()).unwrap_or_default();
    // SAFETY: `owner` is loaded.
    let code = unsafe {
        match (&source.mark, contents.kernels.first(), contents.globals.first()) {
            (Some(mark), ..) => (!mark.holds(owner)).then_some(CUDA_ERROR_NOT_FOUND),
            // The driver refuses an unlinked kernel only once, and the caller must be the one to hear it.
            _ if contents.relocatable => None,
            (_, Some(kernel), _) => owner.function(&c_string(&kernel.name)).err(),
            (_, _, Some(global)) => owner.global(&c_string(&global.name)).err(),
            _ => None,
        }
    };
    (code != Some(CUDA_ERROR_NOT_FOUND)).then_some(source)
}

/// The error for a name that the driver does not find. `symbols` is `None` where they are not known.
fn absent(owner: Owner, source: Option<&Source>, symbols: Option<&Index>, noun: &str, name: &CStr) -> Error {
    let label = source.map_or(owner.pick("the module", "the library"), |source| &source.label);
    let cause = format!("the driver finds no {noun} {} in {label}", printable(name.to_bytes()));
    let Some(symbols) = symbols else {
        const FIX: &str = "give its exact, mangled symbol, which cudrv inspect lists";
        let with = |loader| match source {
            Some(_) => FIX.into(),
            None => format!("{FIX}; source names work in what {loader} has loaded"),
        };
        return Error::new(
            CUDA_ERROR_NOT_FOUND,
            cause,
            with(owner.pick("cudrv_module_load", "cudrv_library_load")),
        )
        .with_fix(Api::Driver, FIX)
        .with_fix(Api::Rust, with(owner.pick("cudrv::load", "cudrv::load_library")));
    };
    match symbols.resolve(&name.to_string_lossy(), noun, label).map(|place| symbols.symbol(place)) {
        Err(error) => error,
        Ok(symbol) => {
            let hidden =
                "it is in the file, but not visible: build without static, and link relocatable code";
            let error = Error::new(CUDA_ERROR_NOT_FOUND, cause, hidden);
            let exact = format!("ask for its symbol, {}, or declare it extern \"C\"", printable(symbol));
            if symbol.as_bytes() == name.to_bytes() {
                error
            } else {
                error.with_fix(Api::Driver, exact).with_fix(Api::Rust, hidden)
            }
        }
    }
}
