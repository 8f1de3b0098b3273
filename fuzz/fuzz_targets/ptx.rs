//! Text in any encoding, and the same text after a sound header.
#![no_main]

use cudrv_fuzz::invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    invariants::image(data);
    invariants::image(&[b".version 8.0\n.target sm_80\n", data].concat());
});
