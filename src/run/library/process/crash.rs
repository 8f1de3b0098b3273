//! Reports a crash inside a driver call, then lets the signal do what it would have done.

use std::ffi::{c_int, c_void};
use std::mem::{transmute, zeroed};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use corosensei::stack::DefaultStack;

use super::thread;
use crate::helpers::watching::crash::Crash;
use crate::run::library::report;
use crate::run::protocol::Urgency;

const SIGNALS: [(c_int, &str); 2] = [(libc::SIGSEGV, "SIGSEGV"), (libc::SIGBUS, "SIGBUS")];
/// A program that recovers from its faults may have any number of them.
const MOST_REPORTS: u32 = 4;
/// An alternate signal stack is too small for a report.
const STACK_BYTES: usize = 1 << 20;
const PATIENCE_SECONDS: libc::time_t = 10;

static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

/// Puts our handler in front of the program's, once.
pub fn watch() {
    // SAFETY: all zeros is a sigaction, and with no new action the call only reads.
    let previous = SIGNALS.map(|(signal, _)| unsafe {
        let mut action = zeroed();
        libc::sigaction(signal, null_mut(), &mut action);
        action
    });
    if PREVIOUS.set(previous).is_err() {
        return;
    }
    for ((signal, _), mut action) in SIGNALS.into_iter().zip(previous) {
        if action.sa_sigaction != libc::SIG_IGN {
            // The mask and the other flags stay, so that the program's handler runs as it asked to.
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags |= libc::SA_SIGINFO;
            // SAFETY: the handler has the type that SA_SIGINFO asks for, and we are never unloaded.
            unsafe { libc::sigaction(signal, &action, null_mut()) };
        }
    }
}

/// The program's handler may throw.
unsafe extern "C-unwind" fn handle(signal: c_int, details: *mut libc::siginfo_t, context: *mut c_void) {
    let index = usize::from(signal != SIGNALS[0].0);
    let Some(previous) = PREVIOUS.get().map(|previous| &previous[index]) else { return };
    let is_fatal = previous.sa_sigaction == libc::SIG_DFL;
    // SAFETY: a handler installed with SA_SIGINFO gets the details. `previous` has the type that its
    // own flags say, and the interrupted call cannot return before we do.
    unsafe {
        let is_fault = details.as_ref().is_some_and(|details| details.si_code > 0);
        if let Some(call) = is_fault.then(|| thread::interrupted_call()).flatten() {
            let crash = Crash { signal: SIGNALS[index].1, address: (*details).si_addr() as u64 };
            tell(call, crash, if is_fatal { Urgency::Now } else { Urgency::Held });
        }
        if is_fatal {
            // A fault happens again when we return, and so leaves the right core dump.
            libc::signal(signal, libc::SIG_DFL);
            if !is_fault {
                libc::raise(signal);
            }
        } else if previous.sa_flags & libc::SA_SIGINFO == 0 {
            transmute::<usize, unsafe extern "C-unwind" fn(c_int)>(previous.sa_sigaction)(signal);
        } else {
            type Handler = unsafe extern "C-unwind" fn(c_int, *mut libc::siginfo_t, *mut c_void);
            transmute::<usize, Handler>(previous.sa_sigaction)(signal, details, context);
        }
    }
}

fn tell(call: &thread::InProgress, crash: Crash, urgency: Urgency) {
    static REPORTS: AtomicU32 = AtomicU32::new(0);
    if REPORTS.fetch_add(1, Relaxed) >= MOST_REPORTS {
        return;
    }
    super::sheltered(|| {
        corosensei::on_stack(DefaultStack::new(STACK_BYTES).ok()?, || {
            let watchdog = Watchdog::start()?;
            let report = report::crash(call.entry, urgency, (call.explain_crash)(crash));
            drop(watchdog);
            report::channel::send(&report).map(report::channel::count)
        })
    });
}

/// Kills the process unless it is dropped in time. If the crash was in `malloc`, a report waits for ever.
struct Watchdog(libc::timer_t);

impl Watchdog {
    fn start() -> Option<Self> {
        // SAFETY: all zeros is a value of both structs, and the output is a live local.
        unsafe {
            let (mut event, mut time): (libc::sigevent, libc::itimerspec) = zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGKILL);
            time.it_value.tv_sec = PATIENCE_SECONDS;
            let mut timer = null_mut();
            (libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0).then(|| {
                libc::timer_settime(timer, 0, &time, null_mut());
                Self(timer)
            })
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // SAFETY: the timer exists, and is deleted once.
        unsafe { libc::timer_delete(self.0) };
    }
}
