//! Fatbins as they come, and other bytes as the entries of a sound container.
#![no_main]

use cudrv_fuzz::invariants;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    match data.split_at_checked(16) {
        Some(([0x50, 0xed, 0x55, 0xba, ..], _)) | None => invariants::image(data),
        Some((_, entries)) => {
            let size = (entries.len() as u64).to_le_bytes();
            invariants::image(&[b"\x50\xed\x55\xba\x01\0\x10\0", &size, entries].concat());
        }
    }
});
