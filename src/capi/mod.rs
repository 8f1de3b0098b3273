//! The exported C functions. Each checks its arguments, converts them, calls, and converts back.

#![allow(non_camel_case_types, reason = "these are C's names")]
#![allow(clippy::missing_safety_doc, reason = "the headers state one contract for all, in C's terms")]

#[cfg_attr(not(feature = "capi"), allow(dead_code, reason = "cutil needs only some of the checks"))]
mod boundary;

#[cfg(feature = "capi")]
mod core;

#[cfg(feature = "cutil")]
mod cutil;
