//! cutil's PGM and PPM files. An image is whole or refused, and a sound one reads as it is.
#![no_main]

use cudrv_sys::__internal::cutil::netpbm::parse;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for content in [data.to_vec(), [b"P5\r\n3 2\r\n255", data].concat()] {
        if let Ok(image) = parse(content) {
            assert_eq!(image.samples.len(), image.width as usize * image.height as usize * image.channels);
        }
    }
    for end in ["\n", "\r\n", " "].into_iter().filter(|_| !data.is_empty()) {
        let header = format!("P5{end}{} 1{end}255{end}", data.len());
        assert_eq!(parse([header.as_bytes(), data].concat()).unwrap().samples, data);
    }
});
