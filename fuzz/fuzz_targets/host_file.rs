//! Executables, objects and archives, as `cudrv scan` reads them.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let path = std::env::temp_dir().join(format!("cudrv-fuzz-{}", std::process::id()));
    std::fs::write(&path, data).unwrap();
    cudrv_fuzz::invariants::host_file(&path);
    std::fs::remove_file(path).unwrap();
});
