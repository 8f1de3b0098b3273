//! What each thread keeps. It needs no destructor, so it works while the thread or the process ends.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::shelter::sheltered;
use super::{objects, recorder};
use crate::helpers::stack;
use crate::helpers::watching::record::Event;
use crate::helpers::watching::urgency::ANY_FAMILY;
use crate::run::shared::{self, ThreadSlot};

/// For the threads that find no slot free.
static UNSEEN: ThreadSlot = ThreadSlot {
    owner: AtomicU64::new(0),
    call: AtomicU64::new(0),
    site: AtomicU64::new(0),
    detail: AtomicU64::new(0),
};

/// Whether `cuInit` has succeeded; and whether it had, in an ancestor that forked this process.
pub static IS_INITIALISED: AtomicBool = AtomicBool::new(false);
pub static WAS_FORKED_LATE: AtomicBool = AtomicBool::new(false);

#[repr(C)]
pub struct Thread {
    slot: Cell<Option<&'static ThreadSlot>>,
    who: Cell<u64>,
    /// How many calls it has begun.
    pub calls: Cell<u32>,
    /// The families of its latest failures, the newest first; then zeros.
    failed: Cell<[u32; 4]>,
    /// The bottom and the size of its stack.
    pub stack: Cell<(usize, usize)>,
    pub is_main: Cell<bool>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            slot: Cell::new(None),
            who: Cell::new(0),
            calls: Cell::new(0),
            failed: Cell::new([0; 4]),
            stack: Cell::new((0, 0)),
            is_main: Cell::new(false),
        }
    };
}

/// Readies the library for `fork`.
pub fn start() {
    extern "C" fn in_child() {
        objects::in_child();
        recorder::forked();
        THREAD.with(|thread| thread.slot.set(None));
        WAS_FORKED_LATE.store(IS_INITIALISED.load(Relaxed), Relaxed);
    }
    // It is found only once, and could not be during a fork.
    objects::own();
    // SAFETY: the handlers are async-signal-safe, and this library is never unloaded.
    unsafe { libc::pthread_atfork(Some(objects::before_fork), Some(objects::in_parent), Some(in_child)) };
}

/// This thread. The result must stay on it, which `Thread` not being `Sync` ensures.
pub fn current() -> &'static Thread {
    // SAFETY: the value has no destructor, and lives as long as the thread that holds the reference.
    let thread = unsafe { &*THREAD.with(|thread| &raw const *thread) };
    if thread.slot.get().is_none() {
        thread.register();
    }
    thread
}

impl Thread {
    #[cold]
    #[inline(never)]
    fn register(&self) {
        self.slot.set(Some(&UNSEEN));
        sheltered(|| {
            // SAFETY: gettid has no preconditions.
            let id = unsafe { libc::syscall(libc::SYS_gettid) } as u32;
            let who = shared::who(recorder::announce(), id);
            self.who.set(who);
            self.stack.set(stack::extent());
            self.is_main.set(id == std::process::id());
            let mut slots = recorder::get().into_iter().flat_map(|recorder| &recorder.area.threads);
            let slot = slots.find(|slot| slot.owner.compare_exchange(0, who, Relaxed, Relaxed).is_ok());
            self.slot.set(slot.or(Some(&UNSEEN)));
        });
    }

    pub fn who(&self) -> u64 {
        self.who.get()
    }

    /// Runs `driver` with the thread marked as inside the call. Nothing points into the stack, so a jump out is harmless.
    pub fn inside<T>(&self, symbol: u32, site: u64, detail: u64, driver: impl FnOnce() -> T) -> T {
        let slot = self.slot.get().unwrap_or(&UNSEEN);
        self.calls.set(self.calls.get().wrapping_add(1));
        slot.site.store(site, Relaxed);
        slot.detail.store(detail, Relaxed);
        slot.call.store(u64::from(self.calls.get()) << 32 | u64::from(symbol), Relaxed);
        let result = driver();
        slot.call.store(0, Relaxed);
        result
    }

    pub fn note_failure(&self, family: u32) {
        let [first, second, third, _] = self.failed.get();
        if !self.failed.get().contains(&family) {
            self.failed.set([family, first, second, third]);
        }
    }

    /// Records a success that gets past a failure.
    pub fn note_success(&self, family: u32) {
        if self.failed.get()[0] != 0 {
            self.recover(family);
        }
    }

    #[cold]
    fn recover(&self, family: u32) {
        let (mut kept, mut count) = ([0; 4], 0);
        for failed in self.failed.get() {
            if failed == family || failed == ANY_FAMILY {
                recorder::trace(self.who(), &Event::Recovered(failed));
            } else {
                kept[count] = failed;
                count += 1;
            }
        }
        self.failed.set(kept);
    }
}

/// Records a small event of this thread.
pub fn trace(event: &Event) {
    recorder::trace(current().who(), event);
}
