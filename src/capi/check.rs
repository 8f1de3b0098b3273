//! What the check macros call after a failure.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::{PoisonError, RwLock};

use super::{export, last_error};
use crate::boundary::{guard, output, text};
use crate::helpers::driver;
use crate::helpers::error::printable;
use crate::raw::CUresult;

/// Takes a failed check. `message` is the whole report, and lives until the thread's next.
/// `exit_status` is the status that the macro asks to exit with, or -1 if it asks to go on.
/// If the handler returns, the program goes on after the macro. It may also `longjmp` or throw.
pub type cudrv_check_handler = Option<
    unsafe extern "C-unwind" fn(
        code: CUresult,
        message: *const c_char,
        exit_status: c_int,
        user: *mut c_void,
    ),
>;

static HANDLER: RwLock<(cudrv_check_handler, usize)> = RwLock::new((None, 0));

/// Replaces the handler for all threads; it will be given `user`. NULL brings back the default,
/// which prints the report on stderr and exits as asked.
#[unsafe(no_mangle)]
pub extern "C" fn cudrv_check_set_handler(handler: cudrv_check_handler, user: *mut c_void) {
    *HANDLER.write().unwrap_or_else(PoisonError::into_inner) = (handler, user as usize);
}

/// Gives the handler and its `user`, so that they can be put back. The default handler is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_check_get_handler(
    handler: *mut cudrv_check_handler,
    user: *mut *mut c_void,
) -> CUresult {
    export(|| {
        // SAFETY: the header's contract.
        let (handler, user) = unsafe { (output(handler, "handler")?, output(user, "user")?) };
        let current = current_handler();
        handler.write(current.0);
        user.write(current.1 as *mut c_void);
        Ok(())
    })
}

fn current_handler() -> (cudrv_check_handler, usize) {
    *HANDLER.read().unwrap_or_else(PoisonError::into_inner)
}

/// For the macros: reports a failure of `expression` to the handler, and returns `code`.
/// `since` is the value that `cudrv_failure_count` had before the expression ran.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn cudrv_check_report(
    code: CUresult,
    since: c_uint,
    expression: *const c_char,
    file: *const c_char,
    line: c_int,
    exit_status: c_int,
) -> CUresult {
    // SAFETY: the header's contract.
    let shown = |pointer| printable(unsafe { text(pointer, "") }.unwrap_or(c"?").to_bytes());
    let (handler, user) = current_handler();
    let message = guard(|| {
        let (file, expression) = (shown(file), shown(expression));
        let explanation = explanation(code, since, &expression, handler.is_none());
        let name = driver::describe(code).name.to_string_lossy();
        Ok(format!("{file}:{line}: {expression}: {name} ({})\n{explanation}", code.0 as c_int))
    });
    // From here on this frame owns nothing, as a handler may jump over it.
    let message = last_error::keep_report(message.unwrap_or_else(|bug| bug.explanation()));
    // SAFETY: the program gave us the handler for this, and the message is a live C string.
    unsafe {
        match handler {
            Some(handler) => handler(code, message, exit_status, user as *mut c_void),
            None => print_and_exit(CStr::from_ptr(message), exit_status),
        }
    }
    code
}

/// The cause and fix of this very failure: ours if the expression failed in cudrv, else the driver's.
fn explanation(code: CUresult, since: c_uint, expression: &str, printing: bool) -> String {
    let ours = last_error::with_fresh(code, since, |failure| {
        // With CUDRV_CHECKED, a call inside a check has reported for itself.
        let printed = std::mem::replace(&mut failure.reported, printing);
        if printed && printing { "  (as reported above)\n".into() } else { failure.error.explanation() }
    });
    ours.unwrap_or_else(|| {
        let mut error = driver::diagnose(code, expression);
        if !expression.contains('(') && last_error::cudrv_last_error_code() == code {
            error.fix += "\nif this code came from cudrv, cudrv_last_error_cause() says more";
        }
        error.explanation()
    })
}

fn print_and_exit(message: &CStr, exit_status: c_int) {
    // Rust's stderr takes a lock that a fork may have left held.
    // SAFETY: the message is a live buffer of the size given.
    let _ = unsafe { libc::write(2, message.as_ptr().cast(), message.count_bytes() as _) };
    if exit_status >= 0 {
        // SAFETY: this is what the macro would do in C; the program's exit handlers run.
        unsafe { libc::exit(exit_status) }
    }
}
