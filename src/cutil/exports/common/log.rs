//! Sending a message to the console and the log files.

use super::attempt::attempt;
use super::console::Console;
use crate::cutil::log_file;

/// What closes a log.
const RULE: &[u8] = b"-----------------------------------------------------------\n";

/// Where a message goes, and what happens to the log file.
#[derive(Clone, Copy, Default)]
pub struct Route {
    pub console: bool,
    pub file: bool,
    pub master_file: bool,
    pub append: bool,
    pub close: bool,
}

/// Logs to the console and the file.
pub fn both(text: &str) {
    write(Route { console: true, file: true, ..Route::default() }, b"", text.as_bytes());
}

/// Logs `prefix` and `text` as one message. The console and an open file need no memory for it.
pub fn write(route: Route, prefix: &[u8], text: &[u8]) {
    let parts = [prefix, text, if route.close { RULE } else { b"" }];
    attempt("shrLog", || {
        // A program may hold stdout's lock while it logs, so that lock must come first.
        let console = route.console.then(Console::stdout);
        if let Some(console) = &console {
            console.write(&parts);
        }
        if !route.file {
            return Ok(());
        }
        let mut log = log_file::lock();
        let written = log.write(&parts, route.append);
        let closed = if route.close { log.close() } else { Ok(()) };
        written.and(closed).and(if route.master_file { log.write_master(&[prefix, text]) } else { Ok(()) })
    });
}
