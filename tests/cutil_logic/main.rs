//! The logic behind libcudrv-cutil. Its C surface is tested in `cutil_exports/`.

mod compare;
mod images;
mod numbers;
mod options;
mod text;
mod timers;

use cudrv_sys::error::Result;

/// Asserts that something failed, and that its cause holds each of `facts`.
#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, facts: &[&str]) {
    let error = result.expect_err(&format!("{facts:?}"));
    for fact in facts {
        assert!(error.cause.contains(fact), "no {fact:?} in {:?}", error.cause);
    }
    assert!(!error.fix.is_empty());
}
