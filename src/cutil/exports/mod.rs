//! The exports of libcudrv-cutil, under their original names.
//!
//! `cut`, `shr`, `threads` and `cores` each become one header. No export calls another, since a
//! program may define any of them itself: what two of them share is in `common`.
//!
//! # Safety
//!
//! One contract covers every function here. A pointer is NULL, which is an error, or else a string
//! is NUL-terminated, an array has the stated length, `argv` has `argc` entries or ends in NULL
//! before that, and an output can be written. Outputs are written only on success.

#![allow(non_camel_case_types, reason = "these are C's names")]
#![allow(clippy::missing_safety_doc, reason = "the contract above covers them all")]

// These two only forward to `common`, under the contract above.
#[allow(unsafe_op_in_unsafe_fn)]
mod cut;
#[allow(unsafe_op_in_unsafe_fn)]
mod shr;

mod common;
mod cores;
mod threads;
