//! The table behind the headers' `ConvertSMVer2Cores` and their choice of the fastest device. No CUDA call
//! reports these figures.

use std::ffi::c_int;

/// The single-precision cores in one multiprocessor of a compute capability; never 0 or less.
/// A GPU that is newer than this library gets the newest figure that it knows.
#[unsafe(no_mangle)]
pub extern "C" fn cutCoresPerSM(major: c_int, minor: c_int) -> c_int {
    match (major, minor) {
        (..=1, _) => 8,
        (2, 0) => 32,
        (2, _) => 48,
        (3, _) => 192,
        (6, 0) | (7, _) | (8, 0) => 64,
        _ => 128,
    }
}
