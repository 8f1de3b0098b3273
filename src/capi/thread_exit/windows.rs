//! By a destructor of Rust's. Windows runs those after the program's exit handlers, and forgets
//! them with their DLL.

use std::cell::OnceCell;
use std::ffi::c_void;

struct AtEnd(extern "C" fn(*mut c_void));

impl Drop for AtEnd {
    fn drop(&mut self) {
        self.0(std::ptr::null_mut());
    }
}

/// Has the calling thread run `sweep` when it ends. Every caller gives the same function.
pub fn call_at_end(sweep: extern "C" fn(*mut c_void)) {
    thread_local!(static AT_END: OnceCell<AtEnd> = const { OnceCell::new() });
    // This fails only in a thread that has been swept already.
    let _ = AT_END.try_with(|at_end| _ = at_end.get_or_init(|| AtEnd(sweep)));
}
