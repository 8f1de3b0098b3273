//! Which kernel a fault points to. It is noted at the launch, as the driver cannot say afterwards.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::query::lock::lock;
use super::query::stream;
use super::query::suspicion::Suspicion;
use crate::helpers::driver::registry;
use crate::helpers::error::printable;
use crate::helpers::image::names;
use crate::raw::{CUdeviceptr, CUfunction, CUresult, CUstream};

/// The last launch in one context. Its function is 0 after a capture, as any graph may have run since.
struct Last {
    context: AtomicUsize,
    function: AtomicUsize,
    faulted: AtomicBool,
}

/// Contexts that share a place lose each other's names, but never get them.
static LAST: [Last; 64] = [const {
    Last { context: AtomicUsize::new(0), function: AtomicUsize::new(0), faulted: AtomicBool::new(false) }
}; 64];

/// A hash of the function and stream noted last, so that repeating a launch costs no query.
static REPEATED: AtomicUsize = AtomicUsize::new(0);

/// For recent pairs of function and stream: a hash of the pair and its context, and in the low bits
/// that context's place in [`LAST`]. Kernels launched in turn then cost one query, not two.
static CONTEXTS: [AtomicUsize; 64] = [const { AtomicUsize::new(0) }; 64];

/// A pointer argument that could be neither cleared nor refused.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Suspect {
    context: usize,
    function: usize,
    index: usize,
    address: CUdeviceptr,
    suspicion: Suspicion,
}

/// The newest come first.
static SUSPECTS: Mutex<[Option<Suspect>; 4]> = Mutex::new([None; 4]);

/// A place in one of the tables of 64.
#[inline]
fn place_of(key: usize) -> usize {
    ((key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize
}

#[inline]
fn last_in(context: usize) -> &'static Last {
    &LAST[place_of(context)]
}

/// Notes a launch that the driver accepted.
///
/// # Safety
/// `stream` is alive.
#[inline]
pub unsafe fn note(function: CUfunction, stream: CUstream) {
    let pair = function.addr() ^ stream.addr().rotate_left(29);
    if REPEATED.load(Relaxed) != pair {
        // SAFETY: `stream` is alive.
        unsafe { note_change(function, stream, pair) }
    }
}

/// # Safety
/// `stream` is alive.
#[inline(never)]
unsafe fn note_change(function: CUfunction, stream: CUstream, pair: usize) {
    let entry_for = |context: usize| (pair ^ context.rotate_left(13)) << 6 | place_of(context);
    let remembered = &CONTEXTS[place_of(pair)];
    let entry = remembered.load(Relaxed);
    let mut context = LAST[entry % LAST.len()].context.load(Relaxed);
    // A default stream is that of whichever context is current.
    if entry != entry_for(context) || stream::is_default(stream) {
        // SAFETY: `stream` is alive.
        context = unsafe { stream::context_of(stream) }.addr();
        // The stream no longer tells its context if this very kernel has faulted already.
        context = if context == 0 { stream::current_context().addr() } else { context };
        remembered.store(entry_for(context), Relaxed);
    }
    // SAFETY: `stream` is alive.
    let is_captured = unsafe { stream::is_capturing(stream) };
    let last = last_in(context);
    last.function.store(if is_captured { 0 } else { function.addr() }, Relaxed);
    last.context.store(context, Relaxed);
    REPEATED.store(if is_captured { 0 } else { pair }, Relaxed);
}

/// Notes that a kernel went into a graph, which may run at any time.
pub fn note_graph() {
    last_in(stream::current_context().addr()).function.store(0, Relaxed);
    REPEATED.store(0, Relaxed);
}

/// Notes a launch that failed. One that waits for its kernel returns that kernel's own fault.
#[cold]
pub fn note_failure(code: CUresult, function: CUfunction) {
    let context = stream::current_context().addr();
    let last = last_in(context);
    if is_fault(code) && launches_wait() && !last.faulted.load(Relaxed) {
        last.function.store(function.addr(), Relaxed);
        last.context.store(context, Relaxed);
    }
}

/// Notes a doubtful pointer argument of a launch that is about to be made.
///
/// # Safety
/// `stream` is alive.
pub unsafe fn note_suspect(
    function: CUfunction,
    stream: CUstream,
    index: usize,
    address: CUdeviceptr,
    suspicion: Suspicion,
) {
    // SAFETY: `stream` is alive.
    let context = unsafe { stream::context_of(stream) }.addr();
    let suspect = Some(Suspect { context, function: function.addr(), index, address, suspicion });
    if let Some(mut suspects) = lock(&SUSPECTS).filter(|suspects| !suspects.contains(&suspect)) {
        suspects.rotate_right(1);
        suspects[0] = suspect;
    }
}

/// Whether this code says that a kernel went wrong as it ran.
pub fn is_fault(code: CUresult) -> bool {
    // By number, as cuda.h 11.8 has no name for the first or the last.
    matches!(code.0, 226 | 700 | 702 | 710 | 714..=719 | 721)
}

/// The lines that follow a fault's meaning: when it happened, what had been launched, and each suspect.
/// `is_own` says that the failing call waited for the kernel that it launched.
pub fn account(is_own: bool, launched: &str, suspects: impl IntoIterator<Item = String>) -> String {
    let when = if is_own { "a kernel faulted" } else { "an earlier kernel faulted, not this call" };
    let suspects: String = suspects.into_iter().map(|suspect| format!("\nsuspect: {suspect}")).collect();
    format!("{when}; {launched}{suspects}")
}

/// The [`account`] of the fault that this thread's context has had, from the launches made through us.
pub fn account_of_context() -> String {
    let context = stream::current_context().addr();
    let last = last_in(context);
    last.faulted.store(true, Relaxed);
    let function = if last.context.load(Relaxed) == context { last.function.load(Relaxed) } else { 0 };
    let mut launched = match name_of(function) {
        Some(name) => format!("the last one launched through cudrv in this context was {name}"),
        None => "cudrv can name only a kernel that it launched itself, outside a graph".into(),
    };
    // A fault ends every context of the process on that GPU.
    if LAST.iter().any(|other| ![0, context].contains(&other.context.load(Relaxed))) {
        launched += "; the fault may also be that of another context on this GPU";
    }
    let suspects = lock(&SUSPECTS).map_or([None; 4], |suspects| *suspects);
    let suspects = suspects.iter().flatten().filter(|suspect| suspect.context == context).map(|suspect| {
        let kernel = name_of(suspect.function).unwrap_or_else(|| "an earlier launch".into());
        suspect.suspicion.error(&format!("argument {} of {kernel}", suspect.index + 1), suspect.address).cause
    });
    account(launches_wait(), &launched, suspects)
}

fn name_of(function: usize) -> Option<String> {
    let function = std::ptr::without_provenance_mut(function);
    let (identity, kernel) =
        registry::with_function(function, |it| (it.identity.clone(), it.kernel.clone()))?;
    let symbol = Some(identity.symbol.to_string_lossy()).filter(|symbol| !symbol.is_empty())?;
    let name = match kernel.filter(|kernel| kernel.extent == registry::Extent::Whole) {
        Some(kernel) => kernel.signature.to_string(),
        None => printable(names::demangle(&symbol).as_deref().unwrap_or(&symbol)),
    };
    // After a fault the driver cannot confirm the name, and we do not see a plain unload.
    let is_ours = identity.owner.is_some_and(|owner| registry::owner(owner).source.is_some());
    Some(if is_ours { name } else { format!("{name} (unless its handle has been reused)") })
}

/// Whether each launch waits for its kernel, and so returns that kernel's own fault.
pub fn launches_wait() -> bool {
    std::env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1")
}
