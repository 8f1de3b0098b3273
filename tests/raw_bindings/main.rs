//! The raw bindings: against the C compiler, against fake drivers, and as a dependant meets them.
#![cfg(target_os = "linux")]

mod build_script;
mod c_compiler;
mod c_header;
mod dependants;
mod features;
mod harness;
mod loading;
mod newer_names;
mod rebuilds;
mod snapshot;
mod values;
