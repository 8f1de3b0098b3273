//! What we remember of the modules that we loaded: the driver keeps neither names of globals nor types.
//!
//! A program may end a module behind our back, with `cuModuleUnload` or with its context. So this
//! is a cache: it is bounded, and its readers compare it with the driver where they can.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::helpers::args::Staged;
use crate::helpers::driver::lock;
use crate::helpers::image::{Contents, Image};
use crate::raw::{CUcontext, CUfunction, CUmodule, cuCtxGetCurrent};

const MOST_MODULES: usize = 4096;
const MOST_BYTES: usize = 256 << 20;

/// The code that a module was loaded from.
pub struct Source {
    /// Its name in messages.
    pub label: String,
    bytes: Vec<u8>,
    sm: Option<u32>,
    contents: OnceLock<Contents>,
}

impl Source {
    /// Keeps the part of `image` that a device of this SM uses.
    pub fn new(image: &Image, sm: Option<u32>) -> Self {
        Self { label: image.label().into(), bytes: image.extract(sm), sm, contents: OnceLock::new() }
    }

    /// What it holds, read on first use. What we cannot read counts as unknown, since the driver took it.
    pub fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| {
            let image = Image::parse(&self.bytes, &self.label);
            image.and_then(|image| image.contents(self.sm)).unwrap_or_default()
        })
    }
}

/// What has passed through us about one function.
#[derive(Default)]
pub struct Notes {
    /// The symbol that it was looked up by, which a driver before 12.3 cannot give back.
    pub symbol: Option<CString>,
    /// What `cuParamSet*` gave it.
    pub staged: Option<Staged>,
    /// What `cuFuncSetBlockShape` gave it.
    pub block: Option<[u32; 3]>,
    /// What `cuFuncSetSharedSize` gave it.
    pub shared_bytes: u32,
}

struct Module {
    loaded_at: u64,
    context: usize,
    source: Arc<Source>,
    functions: BTreeMap<usize, Notes>,
}

struct Registry {
    modules: BTreeMap<usize, Module>,
    by_age: BTreeMap<u64, usize>,
    bytes: usize,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { modules: BTreeMap::new(), by_age: BTreeMap::new(), bytes: 0 });

static EPOCH: AtomicU64 = AtomicU64::new(0);

impl Registry {
    fn remove(&mut self, handle: usize) {
        if let Some(module) = self.modules.remove(&handle) {
            self.by_age.remove(&module.loaded_at);
            self.bytes -= module.source.bytes.len();
        }
    }

    /// An equal source among the newest, so that loading one file over and over keeps one copy.
    fn share(&self, source: Source) -> Arc<Source> {
        let mut newest = self.by_age.values().rev().take(8).map(|handle| &self.modules[handle].source);
        let twin = newest
            .find(|kept| (&kept.label, kept.sm, &kept.bytes) == (&source.label, source.sm, &source.bytes));
        twin.cloned().unwrap_or_else(|| Arc::new(source))
    }
}

/// Changes with every load and unload, after which any handle may mean something else.
#[inline]
pub fn epoch() -> u64 {
    EPOCH.load(Ordering::Acquire)
}

/// Starts a new epoch, and gives the number of the last.
fn next_epoch() -> u64 {
    EPOCH.fetch_add(1, Ordering::AcqRel)
}

/// Notes a load into this thread's context. With no source, it only drops what a dead module left
/// at this handle.
pub fn loaded(module: CUmodule, source: Option<Source>) {
    let mut context = null_mut();
    // SAFETY: the output is a live local.
    let _ = unsafe { cuCtxGetCurrent(&mut context) };
    let mut registry = lock(&REGISTRY);
    let loaded_at = next_epoch();
    let source = source.map(|source| registry.share(source));
    registry.remove(module.addr());
    let Some(source) = source else { return };
    while registry.modules.len() >= MOST_MODULES || registry.bytes + source.bytes.len() > MOST_BYTES {
        let Some((_, oldest)) = registry.by_age.pop_first() else { break };
        registry.remove(oldest);
    }
    registry.bytes += source.bytes.len();
    registry.by_age.insert(loaded_at, module.addr());
    let entry = Module { loaded_at, context: context.addr(), source, functions: BTreeMap::new() };
    registry.modules.insert(module.addr(), entry);
}

/// Notes an unload that began in the epoch `began`. Another thread may have been given the handle since.
pub fn unloaded(module: CUmodule, began: u64) {
    let mut registry = lock(&REGISTRY);
    next_epoch();
    if registry.modules.get(&module.addr()).is_some_and(|entry| entry.loaded_at < began) {
        registry.remove(module.addr());
    }
}

/// As [`unloaded`], for the end of a context and so of all its modules.
pub fn closed(context: CUcontext, began: u64) {
    let mut registry = lock(&REGISTRY);
    next_epoch();
    let is_dead = |module: &Module| module.context == context.addr() && module.loaded_at < began;
    let dead: Vec<usize> =
        registry.modules.iter().filter(|(_, module)| is_dead(module)).map(|(&at, _)| at).collect();
    dead.into_iter().for_each(|handle| registry.remove(handle));
}

/// The source of a module that we loaded.
pub fn source(module: CUmodule) -> Option<Arc<Source>> {
    lock(&REGISTRY).modules.get(&module.addr()).map(|module| Arc::clone(&module.source))
}

/// Reads or changes the notes on a function, if we loaded its module.
pub fn with_notes<T>(
    module: CUmodule,
    function: CUfunction,
    visit: impl FnOnce(&mut Notes) -> T,
) -> Option<T> {
    let mut registry = lock(&REGISTRY);
    Some(visit(registry.modules.get_mut(&module.addr())?.functions.entry(function.addr()).or_default()))
}
