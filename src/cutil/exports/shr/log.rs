//! Logging.

use std::ffi::{c_char, c_int};
use std::io::{Cursor, Write};

use super::length;
use crate::cutil::errors::invalid;
use crate::cutil::exports::common::attempt::{attempt, attempt_with_files};
use crate::cutil::exports::common::log::{self, Route};
use crate::cutil::exports::common::pointers::{array, path};
use crate::cutil::log_file;
use crate::cutil::memory::headroom;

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
    #[allow(dead_code, reason = "it is for C")]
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

/// The rest of `shrLog` and `shrLogEx`, once log.c has formatted the message. The library hides it.
///
/// # Safety
/// `text` has `length` bytes, or is NULL if the format failed.
///
/// cbindgen:ignore
#[unsafe(no_mangle)]
unsafe extern "C" fn cudrv_cutil_log_sink(
    mode: c_int,
    error_number: c_int,
    text: *const c_char,
    length: usize,
) -> c_int {
    use LOGMODES::{APPENDMODE, CLOSELOG, ERRORMSG, LOGCONSOLE, LOGFILE, MASTER};
    let has = |bit: LOGMODES| mode & bit as c_int != 0;
    let result = attempt("shrLog", || {
        if text.is_null() {
            headroom()?;
            return Err(invalid("the message cannot be formatted", "pass a valid printf format, not NULL"));
        }
        let mut prefix = Cursor::new([0; 40]);
        if has(ERRORMSG) {
            let _ = write!(prefix, "\n !!! Error # {error_number} at ");
        }
        let route = Route {
            console: has(LOGCONSOLE),
            file: has(LOGFILE),
            master_file: has(MASTER),
            append: has(APPENDMODE),
            close: has(CLOSELOG),
        };
        log::write(
            route,
            &prefix.get_ref()[..prefix.position() as usize],
            array(text.cast(), length, "format")?,
        );
        Ok(if has(ERRORMSG) { error_number } else { 0 })
    });
    result.unwrap_or(-1)
}

/// Names the log file in place of SdkConsoleLog.txt. One that is open stays in use until it is closed.
///
/// # Safety
/// `name` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shrSetLogFileName(name: *const c_char) {
    attempt("shrSetLogFileName", || {
        headroom()?;
        log_file::lock().set_name(&path(name, "name")?)
    });
}

/// Logs each element on a line, as `index: value` with three decimals.
///
/// # Safety
/// `data` has `size` elements.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn shrPrintArray(data: *mut f32, size: c_int) {
    attempt_with_files("shrPrintArray", || {
        for (index, value) in array(data, length(size)?, "data")?.iter().enumerate() {
            // C writes `nan` where Rust writes `NaN`.
            log::both(&format!("{index}: {value:.3}\n").to_lowercase());
        }
        Ok(())
    });
}
