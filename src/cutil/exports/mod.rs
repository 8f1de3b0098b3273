//! The exports of libcudrv-cutil, under their original names.
//!
//! `cut`, `shr`, `threads` and `cores` each become one header. No export calls another, since a
//! program may define any of them itself: what two of them share is in `common`.
//!
//! Any pointer may be NULL, which is an error, so each `# Safety` section speaks of those that are
//! not. Outputs are written only on success. An export is `C-unwind` if a cancelled thread can end in it.

#![allow(non_camel_case_types, reason = "these are C's names")]

// The exports of these two only forward to `common`, whose conditions they repeat.
#[allow(unsafe_op_in_unsafe_fn)]
mod cut;
#[allow(unsafe_op_in_unsafe_fn)]
mod shr;

mod common;
mod cores;
mod threads;
