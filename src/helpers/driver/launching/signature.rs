//! Reading the signature of a function handle, with no failed driver call in a correct program.

use std::ffi::CStr;
use std::sync::Arc;

use super::handle_kind;
use crate::helpers::args::{Fingerprint, Signature};
use crate::helpers::driver::diagnosis::check;
use crate::helpers::driver::fault;
use crate::helpers::driver::query::newer_functions;
use crate::helpers::driver::registry::{self, Extent, Identity, KnownSignature, Queries, accepted};
use crate::helpers::error::Result;
use crate::helpers::image::{self, names};
use crate::helpers::signature::{Class, Param, same_sizes};
use crate::raw::*;

/// How many parameters to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// This many, or all where the name or the image says how many there are.
    AtLeast(usize),
    /// All. Where nothing says how many there are, one query must fail.
    All,
    /// All, by the driver's word alone. For a call that is failing anyway.
    Confirmed,
}

/// Applies `test` to the kernel. What is remembered may pass it; only what has just been confirmed
/// with the driver may fail it.
///
/// # Safety
/// `function` is alive.
pub unsafe fn judge(
    function: CUfunction,
    count: Count,
    test: &mut dyn FnMut(&KnownSignature) -> Result<()>,
) -> Result<Arc<KnownSignature>> {
    let is_enough = |kernel: &Arc<KnownSignature>| match count {
        _ if kernel.extent != Extent::Start => true,
        Count::AtLeast(count) => kernel.signature.params.len() == count,
        Count::All | Count::Confirmed => false,
    };
    let remembered = registry::with_function(function, |known| known.kernel.clone()).flatten();
    if let Some(kernel) = remembered.filter(is_enough).filter(|kernel| test(kernel).is_ok()) {
        return Ok(kernel);
    }
    // SAFETY: `function` is alive.
    unsafe {
        let kernel = read(function, count)?;
        if test(&kernel).is_ok() {
            return Ok(kernel);
        }
        if kernel.rests_on_image && drop_source_if_stale(function) {
            return judge(function, count, test);
        }
        let kernel = read(function, Count::Confirmed)?;
        test(&kernel).map(|()| kernel)
    }
}

/// The whole signature, as sure as it can be made, for explaining a call that has failed.
///
/// # Safety
/// `function` is alive.
pub unsafe fn confirmed(function: CUfunction) -> Result<Arc<KnownSignature>> {
    // SAFETY: `function` is alive.
    unsafe {
        let kernel = read(function, Count::Confirmed)?;
        if kernel.rests_on_image && drop_source_if_stale(function) {
            read(function, Count::Confirmed)
        } else {
            Ok(kernel)
        }
    }
}

/// Forgets the image of a module that turns out not to be the one that we loaded, and says so.
///
/// # Safety
/// `function` is alive, and has just been identified.
unsafe fn drop_source_if_stale(function: CUfunction) -> bool {
    let Some(owner) = registry::with_function(function, |known| known.identity.owner).flatten() else {
        return false;
    };
    let source = registry::owner(owner).source;
    // SAFETY: a live function has a live owner.
    let is_stale =
        source.is_some_and(|it| it.mark.as_ref().is_some_and(|mark| !unsafe { mark.holds(owner) }));
    if is_stale {
        registry::update_owner(owner, |loaded| *loaded = Default::default());
        registry::with_function(function, |known| known.kernel = None);
    }
    is_stale
}

/// Asks the driver which kernel a handle is, and notes the answer. Fails only where the driver is past use.
///
/// # Safety
/// `function` is alive.
pub unsafe fn identify(function: CUfunction) -> Result<(Identity, Queries)> {
    let noted = registry::with_function(function, |known| known.identity.clone());
    // SAFETY: `function` is alive.
    let ask = |is_library_kernel| unsafe { Queries::new(function, is_library_kernel) };
    let guess =
        noted.as_ref().map_or_else(|| handle_kind::is_library_kernel(function), |it| it.is_library_kernel);
    let mut is_library_kernel = guess;
    let mut owner = ask(guess).owner();
    if matches!(owner, Err(CUDA_ERROR_INVALID_HANDLE | CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_NOT_FOUND)) {
        is_library_kernel = !guess;
        owner = ask(is_library_kernel).owner();
    }
    let is_past_use = |code: &CUresult| {
        matches!(
            *code,
            CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED | CUDA_ERROR_SHARED_OBJECT_INIT_FAILED
        ) || fault::is_fault(*code)
    };
    if let Some(code) = owner.err().filter(is_past_use) {
        check(code, "cuFuncGetModule")?;
    }
    let queries = ask(is_library_kernel);
    let owner =
        owner.ok().or(noted.as_ref().and_then(|noted| noted.owner).filter(|_| is_library_kernel && guess));
    let symbol = queries.with_symbol(|symbol| Arc::<CStr>::from(symbol)).ok().or_else(|| {
        // Before CUDA 12.3 the driver can only confirm the name that we looked the function up by.
        let (noted, owner) = (noted?, owner.filter(|owner| !owner.is_library)?);
        // SAFETY: a live function has a live module.
        let is_same = noted.owner == Some(owner)
            && !noted.symbol.is_empty()
            && unsafe { owner.function(&noted.symbol) } == Ok(function);
        is_same.then_some(noted.symbol)
    });
    let identity = Identity { owner, is_library_kernel, symbol: symbol.unwrap_or_default() };
    registry::identified(function, &identity);
    Ok((identity, queries))
}

/// Whether [`identify_once`] has nothing to do. It cannot fail, panic or be cancelled.
#[inline]
pub fn is_identified(function: CUfunction) -> bool {
    accepted::contains(function, Fingerprint::NO_CHECK)
}

/// Notes which kernel a handle is, for a launch that the program has made itself.
///
/// # Safety
/// `function` is alive.
pub unsafe fn identify_once(function: CUfunction) {
    // SAFETY: `function` is alive.
    if !is_identified(function) && unsafe { identify(function) }.is_ok() {
        accepted::insert(function, Fingerprint::NO_CHECK);
    }
}

/// Reads the signature anew, and remembers it.
///
/// # Safety
/// `function` is alive.
#[cold]
pub unsafe fn read(function: CUfunction, count: Count) -> Result<Arc<KnownSignature>> {
    // SAFETY: `function` is alive.
    let (identity, queries) = unsafe { identify(function) }?;
    let symbol = identity.symbol.to_string_lossy();
    let by_name = names::parameter_count(&symbol);
    let can_query = newer_functions::func_get_param_info().is_ok();
    let needs_image = by_name.is_none() || !can_query || count == Count::Confirmed;
    let source = identity.owner.filter(|_| needs_image).and_then(|owner| registry::owner(owner).source);
    let in_image = source.as_ref().and_then(|source| source.kernel(&symbol));
    let is_marked = source.as_ref().is_some_and(|source| source.mark.is_some());

    let (mut params, mut extent) = match in_image {
        _ if can_query => {
            let by_image = in_image.filter(|_| count != Count::Confirmed).map(|kernel| kernel.params.len());
            query_params(queries, count, queries.parameter_count().ok().or(by_name).or(by_image))
        }
        Some(kernel) => (kernel.params.clone(), Extent::Whole),
        None => (Vec::new(), Extent::Unknown),
    };
    let lender = in_image.filter(|kernel| is_marked && same_sizes(&kernel.params, &params));
    if let Some(lender) = lender {
        borrow_types(&mut params, lender);
    }
    names::annotate(&symbol, &mut params);
    let name_gives_sizes = by_name.is_some() && params.iter().all(is_scalar);
    if !can_query && !is_marked && !name_gives_sizes {
        (params, extent) = (Vec::new(), Extent::Unknown);
    }

    let name = names::demangle(&symbol).unwrap_or_else(|| match extent {
        _ if symbol.is_empty() => "a kernel of unknown name (...)".into(),
        Extent::Unknown => format!("{symbol}(...)"),
        _ => symbol.to_string(),
    });
    let made_by_triton = in_image.is_some() && source.as_ref().is_some_and(|it| it.contents().made_by_triton);
    let kernel = Arc::new(KnownSignature {
        signature: Signature { name, params, made_by_triton },
        extent,
        rests_on_image: is_marked && in_image.is_some(),
        required_block: in_image.and_then(|kernel| kernel.required_block),
    });
    registry::with_function(function, |known| known.kernel = Some(Arc::clone(&kernel)));
    Ok(kernel)
}

fn is_scalar(param: &Param) -> bool {
    matches!(param.class, Class::Integer | Class::Float | Class::Pointer)
}

fn borrow_types(params: &mut [Param], lender: &image::KernelInfo) {
    for (param, lent) in params.iter_mut().zip(&lender.params) {
        *param = Param { offset: param.offset, ..lent.clone() };
    }
}

/// Asks for the place of each parameter. `total` is their number, if anything gives it.
fn query_params(queries: Queries, count: Count, total: Option<usize>) -> (Vec<Param>, Extent) {
    let wanted = match (count, total) {
        (Count::AtLeast(count), total) => count.max(total.unwrap_or(0)),
        (Count::All, Some(total)) => total,
        (Count::All, None) | (Count::Confirmed, _) => usize::MAX,
    };
    let mut params = Vec::new();
    while params.len() < wanted {
        match queries.place(params.len()) {
            Ok((offset, size)) => params.push(Param::sized(offset, size)),
            Err(CUDA_ERROR_INVALID_VALUE) => return (params, Extent::Whole),
            Err(_) => return (Vec::new(), Extent::Unknown),
        }
    }
    (params, if total == Some(wanted) { Extent::Whole } else { Extent::Start })
}
