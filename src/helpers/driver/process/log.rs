//! The driver's own error log, which CUDA 12.9 added.

use std::ptr::null_mut;

use crate::helpers::driver::newer_functions;
use crate::helpers::error::printable;
use crate::raw::{CUDA_SUCCESS, CUresult};

/// More than the 25600 bytes that the log may hold: told of less, the driver overruns the buffer.
const ROOM: usize = 32 << 10;

/// What the driver logged about the failure of `call`, a function's name or an expression that
/// holds it. Read it before any other call can fail.
pub fn about(code: CUresult, call: &str) -> Option<String> {
    let dump = newer_functions::logs_dump_to_memory()?;
    let mut log = vec![0u8; 2 * ROOM];
    let mut size = ROOM;
    // SAFETY: the buffer has twice the room that the driver is told of.
    if unsafe { dump(null_mut(), log.as_mut_ptr().cast(), &mut size, 0) } != CUDA_SUCCESS {
        return None;
    }
    let text = log.split(|&byte| byte == 0).next()?;
    latest_remarks(&String::from_utf8_lossy(text), &this_thread()?, code, call)
}

#[cfg(unix)]
fn this_thread() -> Option<String> {
    // SAFETY: pthread_self has no preconditions.
    Some(format!("][{}][", unsafe { libc::pthread_self() } as usize))
}

/// How the log names a thread here is unknown, and another thread's lines would mislead.
#[cfg(not(unix))]
fn this_thread() -> Option<String> {
    None
}

/// A line is `[time][thread][CUDA][E] text`, and a failing call's last text is
/// `Returning CODE (NAME) from FUNCTION`.
fn latest_remarks(log: &str, thread: &str, code: CUresult, call: &str) -> Option<String> {
    let ours = log.lines().rev().filter(|line| line.contains(thread));
    let mut texts = ours.filter_map(|line| Some(line.split_once("] ")?.1));
    let (_, function) = texts.next()?.strip_prefix(&format!("Returning {} ", code.0))?.rsplit_once(' ')?;
    if !mentions(call, function) {
        return None;
    }
    // We have taken the driver's advice to ask for the JIT log already.
    let texts = texts.map(|text| text.split(", to get more information").next().unwrap_or(text));
    let mut remarks: Vec<_> =
        texts.take_while(|text| !text.starts_with("Returning ")).map(printable).collect();
    remarks.reverse();
    remarks.dedup();
    (!remarks.is_empty()).then(|| remarks.join("; "))
}

/// Whether `call` holds the name of this driver symbol, in any version.
pub fn mentions(call: &str, symbol: &str) -> bool {
    let unversioned = symbol.split('_').next();
    call.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| Some(word) == unversioned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_only_this_threads_remarks_on_this_call() {
        let log = "[t][7][CUDA][E] old\n\
                   [t][7][CUDA][E] Returning 1 (A) from cuMemcpyHtoD_v2\n\
                   [t][7][CUDA][E] first\n\
                   [t][8][CUDA][E] another thread's\n\
                   [t][7][CUDA][E] second\n\
                   [t][7][CUDA][E] Returning 1 (A) from cuMemcpyHtoD_v2\n\
                   [t][8][CUDA][E] Returning 2 (B) from cuMemAlloc_v2\n";
        let about = |code, call| latest_remarks(log, "][7][", CUresult(code), call);
        assert_eq!(about(1, "cuMemcpyHtoD(a, b, 4)").unwrap(), "first; second");
        assert_eq!(about(1, "cuMemcpyHtoDAsync(a, b, 4, 0)"), None);
        assert_eq!(about(2, "cuMemcpyHtoD(a, b, 4)"), None);
    }
}
