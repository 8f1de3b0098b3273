//! Running code when a thread ends, but never after a plug-in that holds the code is unloaded.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub(super) use unix::call_at_end;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub(super) use windows::call_at_end;
