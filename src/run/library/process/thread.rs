//! Which driver call each thread is in.

use std::cell::Cell;
use std::ptr::null;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::helpers::watching::crash::Crash;
use crate::raw::{CUDA_SUCCESS, CUresult};
use crate::run::library::entry::Entry;
use crate::run::library::report::{Finding, channel};

/// Threads share no lock on their records until there are more than this many.
pub const SHARDS: usize = 16;

/// A call that the driver has not returned from.
pub struct InProgress<'a> {
    pub entry: &'static Entry,
    pub explain_crash: &'a dyn Fn(Crash) -> Finding,
}

/// It needs no destructor, so it works while the thread or the process ends.
struct Thread {
    call: Cell<*const InProgress<'static>>,
    is_registered: Cell<bool>,
    /// The function that failed last, and the counter of its report.
    last_failure: Cell<(*const Entry, usize)>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread { call: Cell::new(null()), is_registered: Cell::new(false), last_failure: Cell::new((null(), 0)) }
    };
}

/// Finds [`THREAD`] from a signal handler, where a first use of thread-local storage would allocate.
static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();

/// Runs `driver` with the thread marked as inside `entry`.
#[inline(always)]
pub fn inside(
    entry: &'static Entry,
    explain_crash: &dyn Fn(Crash) -> Finding,
    driver: impl Fn() -> CUresult,
) -> CUresult {
    // SAFETY: the value outlives this call, which is on its own thread.
    let thread = unsafe { &*THREAD.with(|thread| &raw const *thread) };
    if !thread.is_registered.get() {
        register(thread);
    }
    let call = InProgress { entry, explain_crash };
    let outer = Restore(thread, thread.call.replace((&raw const call).cast()));
    let code = driver();
    drop(outer);
    if code == CUDA_SUCCESS && std::ptr::eq(thread.last_failure.get().0, entry) {
        channel::forgive(thread.last_failure.replace((null(), 0)).1);
    }
    code
}

/// Also runs if a callback throws through the driver.
struct Restore<'a>(&'a Thread, *const InProgress<'static>);

impl Drop for Restore<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.call.set(self.1);
    }
}

#[cold]
fn register(thread: &Thread) {
    thread.is_registered.set(true);
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: the output is a live local.
        (unsafe { libc::pthread_key_create(&mut key, None) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key exists, and the value lives as long as the thread.
        unsafe { libc::pthread_setspecific(key, (&raw const *thread).cast()) };
    }
}

/// If this thread's next call of `entry` succeeds, the failure was only a probe or a first try.
pub fn note_failure(entry: &'static Entry, counter: usize) {
    THREAD.with(|thread| thread.last_failure.set((entry, counter)));
}

/// A number that no other live thread has.
pub fn identity() -> usize {
    THREAD.with(|thread| &raw const *thread as usize)
}

/// This thread's number below [`SHARDS`].
#[inline]
pub fn shard() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static INDEX: Cell<Option<usize>> = const { Cell::new(None) });
    INDEX.with(|index| {
        let chosen = index.get().unwrap_or_else(|| THREADS.fetch_add(1, Relaxed));
        index.set(Some(chosen));
        chosen % SHARDS
    })
}

/// Takes the call that this thread is in. It is async-signal-safe.
///
/// # Safety
/// The result is not used after that call has returned.
pub unsafe fn interrupted_call<'a>() -> Option<&'a InProgress<'a>> {
    // SAFETY: the key holds null or this thread's `Thread`, whose `call` is null or in a live frame.
    unsafe {
        let thread = libc::pthread_getspecific((*KEY.get()?)?).cast::<Thread>().as_ref()?;
        thread.call.replace(null()).as_ref()
    }
}
