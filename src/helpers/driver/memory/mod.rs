//! Addresses, copies and globals.

pub mod address;
pub mod copy;
pub mod global;
