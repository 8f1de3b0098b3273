//! The table behind the headers' `ConvertSMVer2Cores` and their choice of the fastest device.

use std::ffi::c_int;

use crate::cutil::cores;

/// The single-precision cores in one multiprocessor of a compute capability; never 0 or less.
/// A GPU that is newer than this library gets the newest figure that it knows.
#[unsafe(no_mangle)]
pub extern "C" fn cutCoresPerSM(major: c_int, minor: c_int) -> c_int {
    cores::per_multiprocessor(major, minor)
}
