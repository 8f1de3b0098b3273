//! Timers, in milliseconds of wall-clock time. They never wait for the GPU.

use std::ffi::c_uint;

use super::CUTBoolean;
use crate::cutil::exports::common::attempt::attempt;
use crate::cutil::exports::common::pointers::required;
use crate::cutil::timer::{self, Timer};

/// Makes a stopped timer, which any thread may use. Handles count up from 1.
///
/// # Safety
/// `name` can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutCreateTimer(name: *mut c_uint) -> CUTBoolean {
    let created = attempt("cutCreateTimer", || {
        required(name, "name")?.write(timer::create()?);
        Ok(())
    });
    created.is_some().into()
}

/// Frees a timer.
#[unsafe(no_mangle)]
pub extern "C" fn cutDeleteTimer(name: c_uint) -> CUTBoolean {
    attempt("cutDeleteTimer", || timer::delete(name)).is_some().into()
}

/// Opens an interval.
#[unsafe(no_mangle)]
pub extern "C" fn cutStartTimer(name: c_uint) -> CUTBoolean {
    attempt("cutStartTimer", || timer::with(name, Timer::start)).is_some().into()
}

/// Adds the time since the last start to the total.
#[unsafe(no_mangle)]
pub extern "C" fn cutStopTimer(name: c_uint) -> CUTBoolean {
    attempt("cutStopTimer", || timer::with(name, Timer::stop)).is_some().into()
}

/// Sets the total to 0. A running timer runs on.
#[unsafe(no_mangle)]
pub extern "C" fn cutResetTimer(name: c_uint) -> CUTBoolean {
    attempt("cutResetTimer", || timer::with(name, Timer::reset)).is_some().into()
}

/// The total in milliseconds, with the open interval if the timer is running.
#[unsafe(no_mangle)]
pub extern "C" fn cutGetTimerValue(name: c_uint) -> f32 {
    attempt("cutGetTimerValue", || timer::with(name, |timer, now| timer.value(now))).unwrap_or(0.0)
}

/// The total in milliseconds over the number of stops, or 0 if there was none.
#[unsafe(no_mangle)]
pub extern "C" fn cutGetAverageTimerValue(name: c_uint) -> f32 {
    attempt("cutGetAverageTimerValue", || timer::with(name, |timer, _| timer.average())).unwrap_or(0.0)
}
