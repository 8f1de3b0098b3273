//! ELF files, each marked as being for a GPU.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut cubin = data.to_vec();
    if let Some(header) = cubin.first_chunk_mut::<20>() {
        header[..4].copy_from_slice(b"\x7fELF");
        header[18..].copy_from_slice(&190_u16.to_le_bytes());
    }
    cudrv_fuzz::invariants::image(&cubin);
});
