//! From a bare code to a cause: what the state of the thread and the process says of it.

use std::ffi::{CStr, c_char};
use std::ptr::null;

use super::fault;
use super::query::installation;
use super::query::log;
use super::query::stream;
use crate::helpers::error::{self, Description, Error, Result};
use crate::raw::*;

/// Turns the result of the driver function `call` into ours.
#[inline]
pub fn check(code: CUresult, call: &str) -> Result<()> {
    check_with(code, call, || None)
}

/// As [`check`], with a look into the call's arguments that runs only after a failure.
#[inline]
pub fn check_with(code: CUresult, call: &str, inspect: impl FnOnce() -> Option<Error>) -> Result<()> {
    if code == CUDA_SUCCESS {
        return Ok(());
    }
    let mut inspect = Some(inspect);
    Err(explain(code, call, &mut || inspect.take()?()))
}

/// Explains a code that this thread has just had from `call`, a name or an expression.
pub fn diagnose(code: CUresult, call: &str) -> Error {
    explain(code, call, &mut || None)
}

/// Explains a code from some earlier call, of which the log can say nothing.
pub fn diagnose_saved(code: CUresult) -> Error {
    let general = general(code);
    Error { cause: circumstances(code, None, &general).unwrap_or(general.cause), ..general }
}

/// Explains a code by the state of the process, else by what `inspect` finds in the call's arguments.
#[cold]
#[inline(never)]
pub fn explain(code: CUresult, call: &str, inspect: &mut dyn FnMut() -> Option<Error>) -> Error {
    let driver_is_up = !matches!(code, CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED);
    let missing = symbol::last_missing().filter(|name| log::may_be_behind(call, name));
    let remarks = driver_is_up.then(|| log::about(code, call)).flatten();
    let general = general(code);
    let mut error = match circumstances(code, missing, &general) {
        Some(cause) => Error { cause, ..general },
        None => match (inspect(), remarks.as_ref().and_then(log::Remarks::fix)) {
            (Some(found), _) => Error { code, ..found },
            (None, Some(fix)) => Error::new(code, general.cause, fix),
            (None, None) => general,
        },
    };
    match remarks {
        Some(log::Remarks { function, text }) if !log::mentions(call, &function) => {
            error.cause += &format!("\nthe driver's log says, of {function}: {text}");
        }
        Some(remarks) => error.cause += &format!("\nthe driver's log says: {}", remarks.text),
        None => {}
    }
    error
}

/// Describes any code. One that is newer than we are gets the driver's name and meaning, if it has any.
pub fn describe(code: CUresult) -> Description {
    let ours = error::describe(code);
    if ours.meaning != Description::UNLISTED.meaning {
        return ours;
    }
    let ask = |question: unsafe extern "C" fn(_, _) -> CUresult| {
        let mut text: *const c_char = null();
        // SAFETY: the driver writes a pointer to a static string, or fails; it is never unloaded.
        unsafe {
            (question(code, &raw mut text) == CUDA_SUCCESS && !text.is_null()).then(|| CStr::from_ptr(text))
        }
    };
    Description {
        name: ask(cuGetErrorName).unwrap_or(ours.name),
        meaning: ask(cuGetErrorString).unwrap_or(ours.meaning),
        ..ours
    }
}

/// The error for a code of which nothing more is known.
pub fn general(code: CUresult) -> Error {
    describe(code).error(code)
}

/// The cause of a code that has nothing to do with the call's arguments.
fn circumstances(code: CUresult, missing: Option<&str>, general: &Error) -> Option<String> {
    match code {
        CUDA_ERROR_NOT_INITIALIZED if is_forked_child() => Some(
            "this process was forked, and the driver is not initialised in it; \
             if the parent had called cuInit, it never can be"
                .into(),
        ),
        CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_DEINITIALIZED => Some(general.cause.clone()),
        CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => missing.map(installation::lacks),
        CUDA_ERROR_INVALID_CONTEXT => Some(context_trouble().into()),
        _ if fault::is_fault(code) => Some(format!("{}\n{}", general.cause, fault::account_of_context())),
        _ => installation::trouble(code, &general.cause),
    }
}

fn context_trouble() -> &'static str {
    if stream::current_context().is_null() {
        "no context is current in this thread; a new thread starts with none"
    } else {
        "a context is current, so the call was given a dead context or another's handle, \
         or it is the 32-bit first version that dlsym gives for an unversioned name"
    }
}

/// Linux flags a process that has forked and not yet called exec.
fn is_forked_child() -> bool {
    const FORKED_WITHOUT_EXEC: u64 = 0x40;
    if !cfg!(target_os = "linux") {
        return false;
    }
    let status = std::fs::read("/proc/self/stat").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    let after_name = status.rsplit(')').next().unwrap_or_default();
    let flags = after_name.split_whitespace().nth(6).and_then(|flags| flags.parse::<u64>().ok());
    flags.is_some_and(|flags| flags & FORKED_WITHOUT_EXEC != 0)
}
