//! What we remember of modules, libraries and functions.
//!
//! A program may end a module with a plain driver call, and the driver then reuses its handles.
//! So what is kept here is enough to pass a launch, but must be confirmed before one is refused.
//! Nothing ages out: an entry goes when its handle is unloaded through us, or is seen again.

pub mod accepted;
mod handle;
mod mark;
mod source;

pub use handle::{Answer, Owner, Queries};
pub use mark::Mark;
pub use source::Source;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex};

use super::query::lock::lock;
use crate::helpers::args::{Signature, Staged};
use crate::helpers::image::names::Index;
use crate::raw::{CUcontext, CUfunction};

/// What is known of a module or a library.
#[derive(Clone, Default)]
pub struct Loaded {
    serial: u64,
    /// The context of a module that we loaded, else 0.
    pub context: usize,
    /// What we loaded it from.
    pub source: Option<Arc<Source>>,
    /// Its kernels, once a name has been looked up.
    pub kernels: Option<Arc<Listing>>,
}

/// The kernels of a module or a library.
pub struct Listing {
    /// Their symbols.
    pub symbols: Index,
    /// The handle for each symbol. Empty before CUDA 12.4, when the symbols are the image's.
    pub handles: Vec<usize>,
}

/// How much of a kernel's parameter list has been read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// None of it: the driver is older than 12.4, and we have no image to rely on.
    Unknown,
    /// Its start. Asking past the end is a failed call, which a correct program must not show.
    Start,
    /// All of it.
    Whole,
}

/// A kernel's signature, as far as it is known.
pub struct KnownSignature {
    /// Its name, and the parameters that have been read.
    pub signature: Signature,
    /// How many of them that is.
    pub extent: Extent,
    /// Whether the signature rests on the image, and so on the module being the one that we loaded.
    pub rests_on_image: bool,
    /// The only block size that it takes.
    pub required_block: Option<[u32; 3]>,
}

/// What the old launch calls have set.
#[derive(Clone, Default)]
pub struct LegacyState {
    /// From `cuParamSet*`.
    pub staged: Option<Staged>,
    /// From `cuFuncSetBlockShape`.
    pub block: Option<[u32; 3]>,
    /// From `cuFuncSetSharedSize`.
    pub shared_bytes: u32,
}

/// Which kernel a handle is.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Identity {
    /// Its module or library, if the driver says.
    pub owner: Option<Owner>,
    /// Whether it is a `CUkernel`.
    pub is_library_kernel: bool,
    /// Empty where it is not known.
    pub symbol: Arc<CStr>,
}

/// What is known of a `CUfunction` or a `CUkernel`.
#[derive(Default)]
pub struct Function {
    /// Which kernel it was when last seen.
    pub identity: Identity,
    /// Its signature, once read.
    pub kernel: Option<Arc<KnownSignature>>,
    /// What has been set for `cuLaunchGrid`.
    pub legacy: LegacyState,
}

struct Registry {
    serial: u64,
    owners: BTreeMap<Owner, Loaded>,
    functions: BTreeMap<usize, Function>,
    by_owner: BTreeSet<(Owner, usize)>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    serial: 0,
    owners: BTreeMap::new(),
    functions: BTreeMap::new(),
    by_owner: BTreeSet::new(),
});

impl Registry {
    fn remove_function(&mut self, handle: usize) {
        accepted::forget(handle);
        if let Some(owner) = self.functions.remove(&handle).and_then(|function| function.identity.owner) {
            self.by_owner.remove(&(owner, handle));
        }
    }

    fn remove_owner(&mut self, owner: Owner) -> Option<Loaded> {
        while let Some(&(_, handle)) = self.by_owner.range((owner, 0)..=(owner, usize::MAX)).next() {
            self.remove_function(handle);
        }
        self.owners.remove(&owner)
    }
}

/// Notes a load, and drops what a dead module left at this handle.
pub fn loaded(owner: Owner, context: CUcontext, source: Option<Source>) {
    let Some(mut registry) = lock(&REGISTRY) else { return };
    registry.remove_owner(owner);
    registry.serial += 1;
    let (serial, source) = (registry.serial, source.map(Arc::new));
    registry.owners.insert(owner, Loaded { serial, context: context.addr(), source, kernels: None });
}

/// Drops what dead kernels left at the handles of a new module's.
pub fn handles_reused(functions: &[CUfunction]) {
    if let Some(mut registry) = lock(&REGISTRY) {
        functions.iter().for_each(|function| registry.remove_function(function.addr()));
    }
}

/// The number of loads so far.
pub fn serial() -> u64 {
    lock(&REGISTRY).map_or(0, |registry| registry.serial)
}

/// Notes the end of a module or library. `began` is the [`serial`] from before the driver was
/// called, as another thread may have been given the handle since.
pub fn ended(owner: Owner, began: u64) {
    let Some(mut registry) = lock(&REGISTRY) else { return };
    if registry.owners.get(&owner).is_none_or(|loaded| loaded.serial <= began) {
        registry.remove_owner(owner);
    }
}

/// As [`ended`], for a context and so for all its modules.
pub fn context_ended(context: CUcontext, began: u64) {
    let Some(mut registry) = lock(&REGISTRY) else { return };
    let is_dead = |loaded: &Loaded| loaded.context == context.addr() && loaded.serial <= began;
    let dead: Vec<_> =
        registry.owners.iter().filter(|(_, it)| is_dead(it)).map(|(&owner, _)| owner).collect();
    dead.into_iter().for_each(|owner| _ = registry.remove_owner(owner));
}

/// What is known of a module or library; nothing, for one that has not passed through us.
pub fn owner(owner: Owner) -> Loaded {
    lock(&REGISTRY).and_then(|registry| registry.owners.get(&owner).cloned()).unwrap_or_default()
}

/// Changes what is known of a module or library.
pub fn update_owner(owner: Owner, change: impl FnOnce(&mut Loaded)) {
    if let Some(mut registry) = lock(&REGISTRY) {
        change(registry.owners.entry(owner).or_default());
    }
}

/// Notes which kernel a handle is now. If it was another, all that was known of it goes.
pub fn identified(function: CUfunction, identity: &Identity) {
    let (handle, Some(mut registry)) = (function.addr(), lock(&REGISTRY)) else { return };
    if registry.functions.get(&handle).is_none_or(|known| known.identity != *identity) {
        registry.remove_function(handle);
        registry.by_owner.extend(identity.owner.map(|owner| (owner, handle)));
        registry.functions.insert(handle, Function { identity: identity.clone(), ..Function::default() });
    }
}

/// Notes the result of a look-up.
pub fn found(function: CUfunction, owner: Owner, symbol: CString) {
    let identity =
        Identity { owner: Some(owner), is_library_kernel: owner.is_library, symbol: symbol.into() };
    identified(function, &identity);
}

/// Reads or changes what is known of a function, if anything is.
#[inline]
pub fn with_function<T>(function: CUfunction, visit: impl FnOnce(&mut Function) -> T) -> Option<T> {
    lock(&REGISTRY)?.functions.get_mut(&function.addr()).map(visit)
}
