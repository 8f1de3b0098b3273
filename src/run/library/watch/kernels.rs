//! Which kernel each handle is, and which module it came from.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::Owner;
use super::images::Whereabouts;
use crate::helpers::driver::diagnosis;
use crate::helpers::driver::loading::from_pointer;
use crate::helpers::driver::process::device;
use crate::helpers::driver::registry::{self, LegacyState, Queries, Source};
use crate::helpers::error::Error;
use crate::helpers::image::{Image, is_about_the_image, names};
use crate::helpers::watching::launch::{Kernel, Layout, UNKNOWN_KERNEL};
use crate::helpers::watching::{Time, code};
use crate::raw::*;
use crate::run::library::process::state::{PerProcess, now};
use crate::run::library::process::{lock, sheltered};

/// Descriptions are never freed, so that a launch can refer to one at no cost. Later kernels get none.
const MOST_DESCRIPTIONS: usize = 1 << 16;
const CACHE_SLOTS: usize = 256;

/// A module or a library.
#[derive(Default)]
pub struct Module {
    pub image: Whereabouts,
    /// The context that it ends with, or 0.
    pub context: usize,
    pub since: Time,
    /// The library that it is one context's view of.
    pub library: Option<Owner>,
    /// The addresses of the variables that have been looked up.
    pub globals: BTreeSet<u64>,
    pub handles: Vec<usize>,
}

/// A `CUfunction` or a `CUkernel`.
pub struct Handle {
    /// For a library's module, the library.
    owner: Owner,
    is_library_kernel: bool,
    /// The context that it ends with, or 0.
    context: usize,
    symbol: Option<CString>,
    description: Option<&'static Kernel>,
    pub legacy: Option<Box<LegacyState>>,
}

#[derive(Default)]
pub struct Known {
    modules: BTreeMap<Owner, Module>,
    pub handles: BTreeMap<usize, Handle>,
    descriptions: BTreeMap<(&'static str, &'static Layout), &'static Kernel>,
}

static KNOWN: PerProcess<Mutex<Known>> = PerProcess::new();
/// Grows whenever a handle stops meaning what it did.
static EPOCH: AtomicU64 = AtomicU64::new(1);
/// Whether the program reads the driver's log, where a failed query of ours would show.
pub static LOG_IS_READ: AtomicBool = AtomicBool::new(false);

/// A handle, the epoch in which it was described, and the description.
type Cached = (usize, u64, Option<&'static Kernel>);

thread_local! {
    static CACHE: [Cell<Cached>; CACHE_SLOTS] = const { [const { Cell::new((0, 0, None)) }; CACHE_SLOTS] };
}

pub fn known() -> MutexGuard<'static, Known> {
    lock(KNOWN.get())
}

impl Known {
    /// Notes a load, and drops what a dead module left at this handle.
    pub fn add(&mut self, owner: Owner, module: Module) {
        self.remove(owner, Time::MAX);
        self.modules.insert(owner, Module { since: now(), ..module });
    }

    /// Notes an unload that began at `began`: another thread may have been given the handle since.
    pub fn remove(&mut self, owner: Owner, began: Time) -> Option<Module> {
        self.modules.get(&owner).filter(|module| module.since < began)?;
        let module = self.modules.remove(&owner)?;
        for handle in &module.handles {
            if self.handles.get(handle).is_some_and(|handle| handle.owner == owner) {
                self.handles.remove(handle);
            }
        }
        if owner.is_library {
            self.modules.retain(|_, view| view.library != Some(owner));
        }
        EPOCH.fetch_add(1, Relaxed);
        Some(module)
    }

    /// The module, or the library that it is a view of. Old runtimes load theirs out of our sight.
    pub fn root(&mut self, owner: Owner) -> (Owner, &mut Module) {
        let root = self.modules.get(&owner).and_then(|module| module.library).unwrap_or(owner);
        (root, self.modules.entry(root).or_default())
    }

    /// Notes a handle that the driver has given out. `context` is 0 for a `CUkernel`.
    pub fn found(&mut self, handle: usize, owner: Owner, context: usize, symbol: Option<&CStr>) {
        let (owner, is_library_kernel) = (self.root(owner).0, context == 0);
        let old = self.handles.get(&handle);
        let has_same_owner = old.is_some_and(|old| old.owner == owner);
        let is_same = |old: &Handle| {
            old.is_library_kernel == is_library_kernel
                && (symbol.is_none() || old.symbol.as_deref() == symbol)
        };
        if has_same_owner && old.is_some_and(is_same) {
            return;
        } else if !has_same_owner {
            self.root(owner).1.handles.push(handle);
        }
        let new = Handle {
            owner,
            is_library_kernel,
            context,
            symbol: symbol.map(Into::into),
            description: None,
            legacy: None,
        };
        if self.handles.insert(handle, new).is_some() {
            EPOCH.fetch_add(1, Relaxed);
        }
    }

    /// A handle's module or library, and its symbol.
    pub fn origin(&self, handle: usize) -> Option<(Owner, Option<CString>)> {
        self.handles.get(&handle).map(|handle| (handle.owner, handle.symbol.clone()))
    }

    fn keep(&mut self, kernel: Kernel) -> &'static Kernel {
        let descriptions: &BTreeMap<(&str, &Layout), &'static Kernel> = &self.descriptions;
        match descriptions.get(&(&kernel.symbol, &kernel.layout)).copied() {
            Some(same) => same,
            None if self.descriptions.len() == MOST_DESCRIPTIONS => &UNKNOWN_KERNEL,
            None => {
                let kept = &*Box::leak(Box::new(kernel));
                self.descriptions.insert((&kept.symbol, &kept.layout), kept);
                kept
            }
        }
    }
}

pub fn context_ended(context: usize, began: Time) {
    let mut known = known();
    known.modules.retain(|_, module| module.context != context || module.since > began);
    known.handles.retain(|_, handle| handle.context != context);
    let Known { modules, handles, .. } = &mut *known;
    modules.values_mut().for_each(|module| module.handles.retain(|handle| handles.contains_key(handle)));
    EPOCH.fetch_add(1, Relaxed);
}

/// The kernel behind a handle. The driver is asked only about a handle that it gave out and has not taken back.
#[inline]
pub fn describe(function: CUfunction) -> &'static Kernel {
    let (handle, epoch) = (function.addr(), EPOCH.load(Relaxed));
    let slot = (handle.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % CACHE_SLOTS;
    match CACHE.with(|cache| cache[slot].get()) {
        (cached, since, Some(kernel)) if (cached, since) == (handle, epoch) => kernel,
        _ => {
            let kernel = sheltered(|| describe_uncached(function)).flatten();
            CACHE.with(|cache| cache[slot].set((handle, epoch, kernel)));
            kernel.unwrap_or(&UNKNOWN_KERNEL)
        }
    }
}

#[cold]
fn describe_uncached(function: CUfunction) -> Option<&'static Kernel> {
    let (is_library_kernel, symbol) = match known().handles.get(&function.addr())? {
        Handle { description: Some(kernel), .. } => return Some(kernel),
        handle => (handle.is_library_kernel, handle.symbol.clone()),
    };
    // SAFETY: the handle's module has not been unloaded.
    let queries = unsafe { Queries::new(function, is_library_kernel) };
    let symbol = symbol.or_else(|| queries.with_symbol(CStr::to_owned).ok()).unwrap_or_default();
    let symbol = symbol.to_string_lossy().into_owned();
    let layout = match layout(queries, &symbol) {
        // The launch will fail too, and may be tried again once there is a context.
        Err(CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_CONTEXT_IS_DESTROYED) => return None,
        layout => layout.ok(),
    };
    let mut known = known();
    let kernel = known.keep(Kernel::new(symbol, layout));
    known.handles.get_mut(&function.addr())?.description = Some(kernel);
    Some(kernel)
}

/// Before CUDA 13.2, the driver tells the number of parameters only by refusing to describe the next.
fn layout(queries: Queries, symbol: &str) -> Result<Vec<(u32, u32)>, CUresult> {
    let count = match queries.parameter_count() {
        Ok(count) => count,
        Err(code) if failures_would_show() => names::parameter_count(symbol).ok_or(code)?,
        Err(_) => usize::MAX,
    };
    let mut layout = Vec::new();
    while layout.len() < count {
        match queries.place(layout.len()) {
            Ok((offset, size)) => layout.push((offset as u32, size as u32)),
            Err(CUDA_ERROR_INVALID_VALUE) => break,
            Err(code) => return Err(code),
        }
    }
    Ok(layout)
}

/// Whether the program, the user or a tool such as compute-sanitizer sees each failed call.
fn failures_would_show() -> bool {
    const SIGNS: [&str; 3] = ["CUDA_LOG_FILE", "CUDA_INJECTION64_PATH", "NV_SANITIZER_INJECTION_PORT_BASE"];
    static HAS_SIGN: PerProcess<std::sync::OnceLock<bool>> = PerProcess::new();
    LOG_IS_READ.load(Relaxed)
        || *HAS_SIGN.get().get_or_init(|| SIGNS.iter().any(|name| std::env::var_os(name).is_some()))
}

/// Runs one of the helpers' explanations, which look for a module's image in their own registry.
pub fn with_image_of<T>(owner: Owner, explain: impl FnOnce() -> T) -> T {
    let (image, context) = {
        let mut known = known();
        let context = known.modules.get(&owner).map_or(0, |module| module.context);
        (known.root(owner).1.image.clone(), context)
    };
    let source = image.read(|bytes, label| {
        Some(Source::new(&Image::parse(bytes, label).ok()?, device::current_sm(), true, None))
    });
    registry::loaded(owner, std::ptr::without_provenance_mut(context), source);
    let explanation = explain();
    registry::ended(owner, u64::MAX);
    explanation
}

/// As [`with_image_of`], for an explanation that asks the driver about a function. It does not run
/// where the function's module has been unloaded, or the driver is past use.
pub fn with_kernel(
    code: CUresult,
    call: &str,
    function: CUfunction,
    explain: impl FnOnce() -> Error,
) -> Error {
    let origin = known().origin(function.addr());
    match origin {
        Some((owner, _)) => with_image_of(owner, explain),
        None if code == CUDA_ERROR_INVALID_HANDLE => {
            diagnosis::explain(code, call, &mut || Some(code::dead_function(function.addr())))
        }
        None => explain(),
    }
}

/// Explains a code that speaks of the image, from a call that came after the load. The driver reads
/// a library only when `kernel` or something else in it is first needed.
pub fn refused_late(code: CUresult, call: &str, owner: Owner, kernel: Option<&CStr>) -> Option<Error> {
    let image = is_about_the_image(code).then(|| known().root(owner).1.image.clone())?;
    let mut inspect = || image.read(|bytes, label| from_pointer::why_refused(code, bytes, label));
    Some(code::for_runtime(diagnosis::explain(code, call, &mut inspect), kernel))
}

/// As [`refused_late`], for a call that takes a kernel's handle.
pub fn refused_late_for(code: CUresult, call: &str, handle: usize) -> Option<Error> {
    let (owner, symbol) = known().origin(handle)?;
    refused_late(code, call, owner, symbol.as_deref())
}

/// Whether Triton made this kernel. It makes no driver call.
pub fn is_tritons(function: CUfunction) -> bool {
    let image = {
        let mut known = known();
        known.origin(function.addr()).map(|(owner, _)| known.root(owner).1.image.clone())
    };
    let answer =
        |bytes: &[u8], label: &str| Some(Image::parse(bytes, label).ok()?.symbols(None).ok()?.made_by_triton);
    image.and_then(|image| image.read(answer)).unwrap_or(false)
}
