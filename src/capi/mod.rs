//! The exports of libcudrv, a file for each noun. Their doc comments become those of `cudrv.h`.
//!
//! # Safety
//!
//! One contract covers them all, and stands at the top of the header. A pointer or handle is NULL,
//! which is an error, or else valid: a string ends in a NUL, a buffer has the size given, an output
//! can be written, and a handle is alive.

#![allow(non_camel_case_types, reason = "these are C's names")]
#![allow(clippy::missing_safety_doc, reason = "the header states one contract for all, in C's terms")]

mod check;
mod checked;
mod context;
mod device;
mod error;
mod global;
mod image;
mod image_info;
mod jit;
mod last_error;
mod launch;
mod library;
mod link;
mod memcpy;
mod module;
mod other_libraries;
mod params;
mod thread_exit;
mod version;

use crate::boundary::{self, null};
use crate::helpers::error::Result;
use crate::raw::{CUDA_SUCCESS, CUresult};

/// Runs the body of an export that can fail, and leaves its error for the thread to read.
#[inline]
fn export(body: impl FnOnce() -> Result<()>) -> CUresult {
    boundary::uncancellable(|| boundary::guard(body).map_or_else(last_error::set, |()| CUDA_SUCCESS))
}

/// As [`export`], for the rare way out of a hot export, whose own code must stay small.
#[cold]
#[inline(never)]
fn export_cold(body: &mut dyn FnMut() -> Result<()>) -> CUresult {
    export(body)
}

/// A driver handle or a pointer that only the driver will follow.
#[inline]
fn handle<T>(pointer: *mut T, name: &str) -> Result<*mut T> {
    if pointer.is_null() { Err(null(name)) } else { Ok(pointer) }
}

/// Frees what a `_new` call gave, or nothing.
///
/// # Safety
/// `object` is NULL or from [`Box::into_raw`], and is not used again.
unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        // SAFETY: `object` is from `Box::into_raw`, and is not used again.
        drop(unsafe { Box::from_raw(object) });
    }
}
