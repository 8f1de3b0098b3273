//! The calls that led here. Only addresses are taken: the command turns them into names.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex};

use super::state::{PerProcess, between_forks};
use super::{lock, objects, python, thread};
use crate::run::protocol::Site;

/// Enough for the runtime's frames and a few of the program's. Our own do not count.
const BRIEF: usize = 10;
/// Also enough for a signal handler's and the driver's.
const DEEP: usize = 32;
const REMEMBERED_WALKS: usize = 8;

unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

/// A call site, as it is kept.
#[derive(Clone, Default)]
pub struct Stack {
    /// Return addresses, the innermost first.
    pub addresses: Arc<[usize]>,
    python: Option<Arc<[python::Frame]>>,
}

/// A frame's return address, and its stack pointer.
type Frame = (usize, usize);

/// Recent walks, the latest first. A walk takes microseconds, many times what a stream-ordered free does.
type Walks = Vec<(Vec<Frame>, Stack)>;

/// Not thread-local: registering a destructor waits for the loader's lock, which a constructor may hold.
static WALKS: PerProcess<[Mutex<Walks>; thread::SHARDS]> = PerProcess::new();

impl Stack {
    /// For a report.
    pub fn deep() -> Self {
        Self::of(&walk(DEEP))
    }

    /// For a call that has succeeded, and is made often.
    #[inline(never)]
    pub fn brief() -> Self {
        let walks = &WALKS.get()[thread::shard()];
        let here = &raw const walks as usize;
        // The first pair of a remembered walk is not a frame: it tells the thread and the depth of its stack.
        let is_current =
            |(frames, _): &(Vec<Frame>, _)| frames[0].1 == here && frames[1..].iter().all(is_on_stack);
        if let Some((_, stack)) = lock(walks).iter().find(|walk| is_current(walk)) {
            return stack.clone();
        }
        let mut frames = walk(BRIEF);
        let stack = Self::of(&frames);
        // The frames of the walk itself are gone already.
        frames.retain(|frame| frame.1 > here);
        if !frames.is_empty() && frames.iter().all(is_on_stack) {
            frames.insert(0, (0, here));
            let mut walks = lock(walks);
            walks.truncate(REMEMBERED_WALKS - 1);
            walks.insert(0, (frames, stack.clone()));
        }
        stack
    }

    fn of(frames: &[Frame]) -> Self {
        Self { addresses: frames.iter().map(|frame| frame.0).collect(), python: None }
    }

    /// Adds the Python frames, if this thread has any. That takes about a millisecond.
    pub fn with_python(self) -> Self {
        Self { python: python::frames().map(Arc::from), ..self }
    }

    /// The frames outside our own, in terms that another process can read.
    pub fn site(&self) -> Site {
        // A return address is just after its call, and may be on the next line.
        let frame = |address: &usize| {
            let place = objects::place(address - 1)?;
            Some((place.path.to_string_lossy().into(), (address - 1 - place.bias) as u64))
        };
        let outside = self.addresses.rsplit(|address| objects::is_own(*address)).next().unwrap_or_default();
        Site {
            native: outside.iter().filter_map(frame).collect(),
            python: self.python.as_deref().unwrap_or_default().into(),
        }
    }
}

/// Whether the frame's return address lies just below its stack pointer, where a call on x86-64 puts it.
/// If that holds of every frame from the innermost out, the stack is the same as it was.
fn is_on_stack(&(address, stack_pointer): &Frame) -> bool {
    // SAFETY: the frames inside this one were found in place, so the word is on this thread's stack.
    cfg!(target_arch = "x86_64")
        && unsafe { (stack_pointer as *const usize).sub(1).read_volatile() } == address
}

#[inline(never)]
fn walk(most: usize) -> Vec<Frame> {
    const STOP: c_int = 5;
    unsafe extern "C" fn visit(frame: *mut c_void, walk: *mut c_void) -> c_int {
        // SAFETY: the unwinder gives a live frame, and `walk` is the pair below.
        let ((frames, left), address, stack_pointer) = unsafe {
            (&mut *walk.cast::<(Vec<Frame>, usize)>(), _Unwind_GetIP(frame), _Unwind_GetCFA(frame))
        };
        if address == 0 || *left == 0 {
            return STOP;
        }
        frames.push((address, stack_pointer));
        *left -= usize::from(!objects::is_own(address));
        0
    }
    let mut walk = (Vec::with_capacity(2 * most), most);
    // SAFETY: `visit` takes this pair.
    between_forks(|| _ = unsafe { _Unwind_Backtrace(visit, (&raw mut walk).cast()) });
    walk.0
}
