//! The Python frames of this thread, in a process that runs CPython.
//!
//! They come from the function behind `faulthandler`, which needs neither the GIL nor the heap.

use std::ffi::{CStr, c_int, c_void};
use std::fs::File;
use std::io::{Read, Seek};
use std::mem::transmute;
use std::os::fd::FromRawFd;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// A function, its file and a line.
pub type Frame = (String, String, u64);

#[repr(C)]
struct Interpreter {
    this_thread: unsafe extern "C" fn() -> *mut c_void,
    dump: unsafe extern "C" fn(c_int, *mut c_void),
}

static INTERPRETER: OnceLock<Interpreter> = OnceLock::new();

/// Looks for the interpreter. It takes the loader's lock, so it is not left until a failure.
pub fn find() {
    static HAS_LOOKED: AtomicBool = AtomicBool::new(false);
    if HAS_LOOKED.swap(true, Ordering::Relaxed) {
        return;
    }
    let symbol = |name: &CStr| {
        // SAFETY: the name ends in NUL. A failure is read, so that it is not the program's next.
        unsafe {
            let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
            libc::dlerror();
            (!address.is_null()).then_some(address)
        }
    };
    if let Some((this_thread, dump)) =
        symbol(c"PyGILState_GetThisThreadState").zip(symbol(c"_Py_DumpTraceback"))
    {
        // SAFETY: these are the functions' types in every Python 3 that exports them.
        let _ = INTERPRETER.set(unsafe { transmute::<[*mut c_void; 2], Interpreter>([this_thread, dump]) });
    }
}

/// The innermost first.
pub fn frames() -> Option<Vec<Frame>> {
    let interpreter = INTERPRETER.get()?;
    // SAFETY: the state is this thread's own, so it does not change meanwhile. The descriptor is new.
    let mut file = unsafe {
        let thread = (interpreter.this_thread)();
        let descriptor =
            (!thread.is_null()).then(|| libc::memfd_create(c"cudrv".as_ptr(), libc::MFD_CLOEXEC));
        let descriptor = descriptor.filter(|descriptor| *descriptor >= 0)?;
        (interpreter.dump)(descriptor, thread);
        File::from_raw_fd(descriptor)
    };
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).ok()?;
    Some(text.lines().filter_map(parse).collect())
}

fn parse(line: &str) -> Option<Frame> {
    let (file, rest) = line.strip_prefix("  File \"")?.rsplit_once("\", line ")?;
    let (number, function) = rest.split_once(" in ")?;
    Some((function.into(), file.into(), number.parse().ok()?))
}
