//! Running our own work inside another program's process without disturbing it.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::{transmute, zeroed};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::boundary::uncancellable;
use crate::helpers::stack::{Stack, room, without_signals};

/// Explaining a refused image has the driver compile it again.
const STACK_BYTES: usize = 8 << 20;
/// What our work needs of a thread's own stack.
const ROOM_IN_PLACE: usize = 1 << 20;

static SPARE_STACKS: [AtomicPtr<Stack>; 8] = [const { AtomicPtr::new(null_mut()) }; 8];

/// ThreadSanitizer sees our `malloc` and `memcpy` but not our locks. These make it look away, and back.
static SANITIZER: OnceLock<[unsafe extern "C" fn(*const c_char, c_int); 2]> = OnceLock::new();

type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// The system's `dlsym`. A preloaded library may replace it with one that leads back to us.
pub fn system_dlsym() -> Dlsym {
    let version = if cfg!(target_arch = "aarch64") { c"GLIBC_2.17" } else { c"GLIBC_2.2.5" };
    // SAFETY: both names end in NUL, and each version of dlsym has this type.
    let found = unsafe {
        transmute::<*mut c_void, Option<Dlsym>>(libc::dlvsym(
            libc::RTLD_NEXT,
            c"dlsym".as_ptr(),
            version.as_ptr(),
        ))
    };
    found.unwrap_or(libc::dlsym)
}

/// A symbol of the program or of its libraries.
pub fn program_symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name ends in NUL. A failure is read, so that it is not the program's next.
    unsafe {
        let address = system_dlsym()(libc::RTLD_DEFAULT, name.as_ptr());
        libc::dlerror();
        (!address.is_null()).then_some(address)
    }
}

pub fn start() {
    // A panic of ours is caught, and must not write to the program's stderr.
    std::panic::set_hook(Box::new(|_| ()));
    if let [Some(begin), Some(end)] =
        [c"AnnotateIgnoreWritesBegin", c"AnnotateIgnoreWritesEnd"].map(program_symbol)
    {
        // SAFETY: both take a file's name and a line.
        SANITIZER.get_or_init(|| unsafe { transmute([begin, end]) });
    }
}

/// Runs work that takes a lock, the heap or more than a little stack. None if it could not run, or had a bug.
///
/// It has stack enough, keeps `errno`, and cannot be cancelled or left by a signal handler's jump.
pub fn sheltered<T>(work: impl FnOnce() -> T) -> Option<T> {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()));
    result
}

#[inline(never)]
fn run(work: &mut dyn FnMut()) {
    let tell_sanitizer = |which: usize| {
        // SAFETY: the name is a string.
        SANITIZER.get().inspect(|calls| unsafe { calls[which](c"".as_ptr(), 0) });
    };
    // SAFETY: `errno` is this thread's own.
    uncancellable(|| unsafe {
        let errno = *libc::__errno_location();
        // A collector stops threads by a signal, perhaps while one holds a lock that we wait for. It then scans
        // the thread's own stack. So we must answer, and from there.
        let stopping = [libc::SIGPWR, libc::SIGRTMIN(), libc::SIGRTMIN() + 1];
        let is_in_place = stopping.into_iter().any(has_handler) && room() >= ROOM_IN_PLACE;
        without_signals(if is_in_place { &stopping } else { &[] }, || {
            tell_sanitizer(0);
            if is_in_place {
                let _ = catch_unwind(AssertUnwindSafe(work));
            } else {
                on_spare_stack(work);
            }
            tell_sanitizer(1);
        });
        *libc::__errno_location() = errno;
    });
}

fn has_handler(signal: c_int) -> bool {
    // SAFETY: it only reads the action, into a live local for which zeros are valid.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction)
    }
}

fn on_spare_stack(work: &mut dyn FnMut()) {
    let spare =
        SPARE_STACKS.iter().map(|spare| spare.swap(null_mut(), Ordering::Acquire)).find(|it| !it.is_null());
    // SAFETY: a spare is a leaked box, which the swap has made ours.
    let spare = spare.map(|spare| unsafe { Box::from_raw(spare) });
    let Some(mut stack) = spare.or_else(|| Stack::new(STACK_BYTES).map(Box::new)) else { return };
    _ = stack.run(work);
    let stack = Box::into_raw(stack);
    let keep = |spare: &AtomicPtr<_>| {
        spare.compare_exchange(null_mut(), stack, Ordering::Release, Ordering::Relaxed)
    };
    if !SPARE_STACKS.iter().any(|spare| keep(spare).is_ok()) {
        // SAFETY: the box was not shared.
        drop(unsafe { Box::from_raw(stack) });
    }
}
