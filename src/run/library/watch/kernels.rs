//! Which kernel each handle is. The helpers' registry knows; this keeps its answers where a launch can afford them.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::images;
use crate::helpers::driver::launching::signature::{self, Count};
use crate::helpers::driver::query::lock::lock;
use crate::helpers::driver::query::{device, stream};
use crate::helpers::driver::registry::{self, Extent, Identity, Owner, Queries};
use crate::helpers::driver::{diagnosis, observed};
use crate::helpers::error::Error;
use crate::helpers::signature::Class;
use crate::helpers::watching::record::{Event, Id, KernelFacts, Room};
use crate::raw::*;
use crate::run::library::shelter::sheltered;
use crate::run::library::table::{Table, hash, hash_bytes, mix};
use crate::run::library::{recorder, thread};

/// Descriptions are never freed, so that a launch can refer to one at no cost. Later kernels get none.
const MOST_DESCRIPTIONS: usize = 1 << 16;

/// What a launch needs to know of its kernel.
pub struct Described {
    pub id: Id,
    /// The offset and size of each parameter; none if they are unknown.
    pub layout: Vec<(u32, u32)>,
    /// The size of them all.
    pub size: u32,
    /// The offset of each that is a pointer, or may be one in a kernel that has no types; and which of the two.
    pub pointers: Vec<(u32, bool)>,
    /// None unless the whole signature is known.
    pub known: Option<Arc<registry::KnownSignature>>,
}

/// Stands for a kernel whose handle we did not see being looked up.
static UNKNOWN: Described =
    Described { id: 0, layout: Vec::new(), size: 0, pointers: Vec::new(), known: None };

static DESCRIPTIONS: Mutex<BTreeMap<Id, &'static Described>> = Mutex::new(BTreeMap::new());
/// The address of each handle's description.
static CACHE: Table<{ 1 << 12 }> = Table::new();
/// Grows whenever a handle may have stopped meaning what it did.
static EPOCH: AtomicU64 = AtomicU64::new(1);
/// Whether the program reads the driver's log, where a failed query of ours would show.
pub static LOG_IS_READ: AtomicBool = AtomicBool::new(false);

pub fn epoch() -> u64 {
    EPOCH.load(Relaxed)
}

pub fn handles_changed() {
    EPOCH.fetch_add(1, Relaxed);
}

fn key(function: CUfunction) -> u64 {
    mix(epoch() << 48 | epoch() >> 16, function as u64)
}

/// Notes a handle that the driver has given out. Call it in shelter.
pub fn found(function: CUfunction, owner: Owner, symbol: CString) {
    // A library is unloaded out of our sight in an old runtime, so the same name proves nothing.
    registry::handles_reused(&[function]);
    registry::found(function, owner, symbol);
    if !owner.is_library {
        let context = stream::current_context().addr();
        registry::update_owner(owner, |loaded| {
            loaded.context = if loaded.context == 0 { context } else { loaded.context }
        });
    }
    CACHE.insert(key(function), 0);
}

/// The kernel behind a handle, unless this is the handle's first launch.
pub fn cached(function: CUfunction) -> Option<&'static Described> {
    // SAFETY: each value in the cache is 0 or the address of a description, which is never freed.
    unsafe { std::ptr::with_exposed_provenance::<Described>(CACHE.get(key(function))? as usize).as_ref() }
}

/// The kernel behind a handle. The driver is asked only about a handle that it gave out and has not taken back.
pub fn describe(function: CUfunction) -> &'static Described {
    cached(function).or_else(|| sheltered(|| describe_anew(function))).unwrap_or(&UNKNOWN)
}

fn describe_anew(function: CUfunction) -> &'static Described {
    let (key, described) = (key(function), read(function).unwrap_or(&UNKNOWN));
    // With no context the launch may fail too, and be tried again once there is one.
    if described.known.is_none() && stream::current_context().is_null() {
        registry::with_function(function, |known| known.kernel = None);
    } else {
        CACHE.insert(key, std::ptr::from_ref(described).expose_provenance() as u64);
    }
    described
}

fn read(function: CUfunction) -> Option<&'static Described> {
    identity(function)?;
    // Before CUDA 13.2, only a refused query tells how many parameters an extern "C" kernel has.
    let count = if failures_would_show() { Count::AtLeast(0) } else { Count::All };
    // SAFETY: the registry knows the handle, so its module has not been unloaded.
    let kernel = unsafe { signature::judge(function, count, &mut |_| Ok(())) }.ok()?;
    let Identity { symbol, is_library_kernel, .. } = identity(function)?;
    let kernel = Some(kernel).filter(|kernel| kernel.extent == Extent::Whole);
    let params = kernel.as_ref().map_or(&[][..], |kernel| &kernel.signature.params);
    let layout: Vec<_> = params.iter().map(|param| (param.offset as u32, param.size as u32)).collect();
    let places = layout.iter().map(|&(offset, size)| u64::from(offset) << 32 | u64::from(size));
    let id = hash(places.chain([hash_bytes(symbol.to_bytes()), kernel.is_some().into()]));

    if recorder::recall(id).is_none() {
        // SAFETY: the registry still knows the handle, so its module is loaded.
        let room = kernel.as_ref().and_then(|_| room(unsafe { Queries::new(function, is_library_kernel) }));
        let facts = KernelFacts {
            symbol: symbol.to_string_lossy().into(),
            layout: kernel.as_ref().map(|_| layout.clone()),
            room,
        };
        recorder::note(thread::current().who(), &Event::Kernel(id, facts));
        recorder::remember(id, 0);
    }
    let mut all = lock(&DESCRIPTIONS).filter(|all| all.len() < MOST_DESCRIPTIONS || all.contains_key(&id))?;
    let has_types = symbol.to_string_lossy().contains("_Z");
    let pointers =
        params.iter().filter(|param| param.class == Class::Pointer || (param.size == 8 && !has_types));
    let pointers = pointers.map(|param| (param.offset as u32, param.class == Class::Pointer)).collect();
    let size = layout.last().map_or(0, |(offset, size)| offset + size);
    Some(
        all.entry(id)
            .or_insert_with(|| Box::leak(Box::new(Described { id, layout, size, pointers, known: kernel }))),
    )
}

fn room(queries: Queries) -> Option<Room> {
    let gpu = device::current_handle()?;
    let of_device = |attribute| device::attribute(gpu, attribute);
    Some(Room {
        thread_registers: queries.attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, gpu).ok()?,
        static_shared_bytes: queries.attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, gpu).ok()?,
        multiprocessors: of_device(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        blocks: of_device(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?,
        threads: of_device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
        registers: of_device(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)?,
        shared_bytes: of_device(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
    })
}

/// Whether the program, the user, a debugger or a tool such as compute-sanitizer sees each failed call.
fn failures_would_show() -> bool {
    const SIGNS: [&str; 3] = ["CUDA_LOG_FILE", "CUDA_INJECTION64_PATH", "NV_SANITIZER_INJECTION_PORT_BASE"];
    static HAS_SIGN: OnceLock<bool> = OnceLock::new();
    let is_traced =
        || std::fs::read_to_string("/proc/self/status").is_ok_and(|it| !it.contains("\nTracerPid:\t0\n"));
    LOG_IS_READ.load(Relaxed)
        || *HAS_SIGN.get_or_init(|| SIGNS.iter().any(|name| std::env::var_os(name).is_some()) || is_traced())
}

pub fn identity(function: CUfunction) -> Option<Identity> {
    registry::with_function(function, |known| known.identity.clone())
}

/// Runs an explanation that asks the driver about a function, unless the function's module has been unloaded.
pub fn with_kernel(
    code: CUresult,
    call: &str,
    function: CUfunction,
    explain: impl FnOnce() -> Error,
) -> Error {
    match identity(function).and_then(|identity| identity.owner) {
        Some(owner) => images::with_image_of(owner, explain),
        None if code == CUDA_ERROR_INVALID_HANDLE => {
            diagnosis::explain(code, call, &mut || Some(observed::dead_function(function.addr())))
        }
        None => explain(),
    }
}

/// As [`images::refused_late`], for a call that takes a kernel's handle.
pub fn refused_late(code: CUresult, call: &str, function: CUfunction) -> Option<Error> {
    let Identity { owner, symbol, .. } = identity(function)?;
    images::refused_late(code, call, owner?, Some(&*symbol).filter(|symbol| !symbol.is_empty()))
}
