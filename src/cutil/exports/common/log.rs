//! Where the messages of `shrLog` go, once log.c has formatted them.

use std::ffi::{c_char, c_int};

use super::call::{attempt, print};
use super::memory::array;
use crate::cutil::exports::shr::log::LOGMODES::{
    self, APPENDMODE, CLOSELOG, ERRORMSG, LOGBOTH, LOGCONSOLE, LOGFILE, MASTER,
};
use crate::cutil::{invalid, log};

/// What closes a log.
const RULE: &[u8] = b"-----------------------------------------------------------\n";

/// Logs to the console and the file.
pub fn both(text: &str) {
    write(LOGBOTH as c_int, text.as_bytes());
}

fn write(mode: c_int, text: &[u8]) {
    let closed;
    let whole = if has(mode, CLOSELOG) {
        closed = [text, RULE].concat();
        &closed
    } else {
        text
    };
    attempt("shrLog", || {
        let mut log = log::lock();
        if has(mode, LOGCONSOLE) {
            print(whole);
        }
        if !has(mode, LOGFILE) {
            return Ok(());
        }
        let written = log.write(whole, has(mode, APPENDMODE));
        if has(mode, CLOSELOG) {
            log.close();
        }
        written.and(if has(mode, MASTER) { log.write_master(text) } else { Ok(()) })
    });
}

fn has(mode: c_int, bit: LOGMODES) -> bool {
    mode & bit as c_int != 0
}

/// The rest of `shrLog` and `shrLogEx`. The library does not export it.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudrv_cutil_log_sink(
    mode: c_int,
    error_number: c_int,
    text: *const c_char,
    length: usize,
) -> c_int {
    let result = attempt("shrLog", || {
        // SAFETY: log.c passes NULL or that many bytes.
        let text = unsafe { array(text.cast(), length, "format") }.map_err(|_| {
            invalid("the message cannot be formatted", "pass a valid printf format, not NULL")
        })?;
        if has(mode, ERRORMSG) {
            write(mode, &[format!("\n !!! Error # {error_number} at ").as_bytes(), text].concat());
            return Ok(error_number);
        }
        write(mode, text);
        Ok(0)
    });
    result.unwrap_or(-1)
}
