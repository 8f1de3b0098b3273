//! Logging.

use std::ffi::{c_char, c_int};

use super::length;
use crate::cutil::exports::common::call::attempt;
use crate::cutil::exports::common::log::both;
use crate::cutil::exports::common::memory::{array, path};
use crate::cutil::log;

/// The bits of the mode of `shrLogEx`.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(clippy::upper_case_acronyms, reason = "these are C's names")]
pub enum LOGMODES {
    /// Writes to stdout.
    LOGCONSOLE = 1,
    /// Writes to the log file.
    LOGFILE = 2,
    /// Writes to both.
    LOGBOTH = 3,
    /// If this call opens the log file, keeps what is in it.
    APPENDMODE = 4,
    /// With `LOGFILE`, also appends to SdkMasterLog.csv.
    MASTER = 8,
    /// Begins the message with the error number, and returns that.
    ERRORMSG = 16,
    /// Ends the message with a rule, and closes the log file.
    CLOSELOG = 32,
}

#[allow(dead_code, reason = "they are in log.c, and declared here for the header")]
unsafe extern "C" {
    /// As `printf`, to stdout and the log file, and flushes both. Gives 0, or -1 for a bad format.
    pub fn shrLog(format: *const c_char, ...) -> c_int;

    /// As `shrLog`, with a choice of `LOGMODES`.
    pub fn shrLogEx(mode: c_int, error_number: c_int, format: *const c_char, ...) -> c_int;
}

/// Names the log file in place of SdkConsoleLog.txt. One that is open stays in use until it is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrSetLogFileName(name: *const c_char) {
    attempt("shrSetLogFileName", || path(name, "name").map(|name| log::lock().set_name(name)));
}

/// Logs each element on a line, as `index: value` with three decimals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrPrintArray(data: *mut f32, size: c_int) {
    attempt("shrPrintArray", || {
        for (index, value) in array(data, length(size)?, "data")?.iter().enumerate() {
            // C writes `nan` where Rust writes `NaN`.
            both(&format!("{index}: {value:.3}\n").to_lowercase());
        }
        Ok(())
    });
}
