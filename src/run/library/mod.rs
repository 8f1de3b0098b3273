//! A `libcuda.so.1` that forwards every call to the real driver, and reports the ones that fail.
//!
//! Each export here is named `cudrv_run_SYMBOL`, so that the feature is harmless in any other program.
//! `scripts/link-run-library` gives them the driver's names, and makes the real driver a dependency.
//! The loader then finds there whatever we do not export.

#[macro_use]
mod routes;

mod call;
mod entry;
mod exports;
mod process;
mod report;
mod watch;

use std::ffi::CString;
use std::ptr::NonNull;
use std::sync::Once;

use crate::raw::loader;
use crate::run::protocol;

/// Connects to the driver and to the command. The loader calls it when it loads us.
#[unsafe(export_name = "cudrv_run_start")]
extern "C" fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // A panic of ours is caught, and must not write to the program's stderr.
        std::panic::set_hook(Box::new(|_| ()));
        process::sheltered(|| {
            let name = CString::new(protocol::DRIVER).ok()?;
            // SAFETY: the name ends in NUL, and the library is loaded already.
            let driver =
                NonNull::new(unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) })?;
            entry::connect(exports::entries(), driver);
            let find = |name: &str| exports::entries().find(|entry| entry.symbol == name)?.driver();
            // SAFETY: the handle is the driver's and is never closed, and each entry has what dlsym gave.
            unsafe { loader::adopt(driver, find) };
            // Before forks are watched: it finds our own code, and that search is skipped during one.
            let channel = report::channel::open();
            process::state::start();
            channel
        });
    });
}
