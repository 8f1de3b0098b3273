//! A wanted name, then one symbol a line.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| cudrv_fuzz::invariants::names(text));
