//! PGM and PPM files as people save them.

use cudrv_sys::__internal::cutil::netpbm::{self, GREY, Image, RGB, RGBA, Sample};
use cudrv_sys::__internal::error::Result;
use fastrand::Rng;

use crate::assert_fails;

fn parse(parts: &[&[u8]]) -> Result<Image> {
    netpbm::parse(parts.concat())
}

const HEADERS: [&[u8]; 10] = [
    b"P5\n2 2\n255\n",
    b"P5 2\t2 255 ",
    b"P5\r2 2\r255\r",
    b"\xef\xbb\xbfP5\r\n2 2\r\n255\r\n",
    b"P5\n# GIMP\n\n2 # width\n2\n#\n255\n",
    b"\nP5#\n2 2\n15\n",
    b"P5\n2 2\n255 \t\n",
    b"P5\n2 2\n255 # maxval\r\n",
    b"P5\x0b2\x0c2\n255#\n",
    b"P5\n2 2\n255\n# pixels\n",
];

#[test]
fn pixels_that_look_like_header_stay_pixels() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2_000 {
        let pixels = [(); 4].map(|()| *rng.choice(b"\n\r #5\0").unwrap());
        for header in HEADERS {
            let image = parse(&[header, &pixels]).unwrap();
            assert_eq!((image.width, image.height, &image.samples[..]), (2, 2, &pixels[..]), "{header:?}");
        }
    }
}

#[test]
fn what_follows_the_pixels_is_ignored() {
    for tail in [&b"\n"[..], b"\r\n", b"\n\n\n", b"P5\n1 1\n255\nz"] {
        for pixels in [b"abcd", b"\n #\n"] {
            assert_eq!(parse(&[HEADERS[0], pixels, tail]).unwrap().samples, pixels, "{tail:?}");
        }
        for header in &HEADERS[..9] {
            assert_eq!(parse(&[header, b"abcd", tail]).unwrap().samples, b"abcd", "{header:?} {tail:?}");
        }
    }
}

#[test]
fn a_first_pixel_of_ten_is_a_pixel() {
    let headers = ["P5\n2 2\n255\n", "P5 2 2 255 ", "P5 2 2 255\n", "P5\r2 2\r255\r", "P5\r\n2 2\r\n255\r\n"];
    for tail in ["", "\n", "\0", "\r\n", "\0\0\0", "P5\n2 2\n255\nabcd"] {
        for header in headers {
            let image = parse(&[header.as_bytes(), b"\n123", tail.as_bytes()]);
            assert_eq!(image.unwrap().samples, b"\n123", "{header:?} {tail:?}");
        }
    }
    assert_eq!(parse(&[HEADERS[0], b"\n123x"]).unwrap().samples, b"\n123");
    assert_eq!(parse(&[b"P5\n2 2\n255\r\n123"]).unwrap().samples, b"\n123");
    assert_eq!(parse(&[b"P5\n2 2\n255 \n123P5\n1 1\n255\nz"]).unwrap().samples, b"\n123");
}

#[test]
fn text_mode_is_undone_or_refused() {
    assert_eq!(parse(&[HEADERS[3], b"\r\na\r\r\n"]).unwrap().samples, b"\na\r\n");
    // Some converters leave a CRLF as it is, and which one that was cannot be told.
    assert_fails(parse(&[HEADERS[3], b"\r\na\r\n"]), &["line ends"]);
}

#[test]
fn plain_images_read_as_binary_ones() {
    assert_eq!(parse(&[b"P2 2 2 255 97 98\r\n# row\n99\t100"]), parse(&[HEADERS[0], b"abcd"]));
    assert_eq!(parse(&[b"P3 1 1 255 97 98 99\n"]), parse(&[b"P6 1 1 255 abc"]));
}

#[test]
fn a_broken_image_is_named_with_its_line() {
    assert_fails(parse(&[]), &["line 1", "empty"]);
    assert_fails(parse(&[b"\x89PNG\r\n"]), &["line 1", "\\x89PNG"]);
    assert_fails(parse(&[HEADERS[0], b"abc"]), &["line 3", "4 bytes", "3 follow"]);
    assert_fails(parse(&[HEADERS[3], b"abc"]), &["line 3", "4 bytes", "3 follow"]);
    assert_fails(parse(&[b"P5\n0 2\n255\n"]), &["line 2", "width"]);
    assert_fails(parse(&[b"P5\n2 -2\n255\n"]), &["line 2", "height", "-2"]);
    assert_fails(parse(&[b"P5\n1 1\n65535\nab"]), &["line 3", "16 bits"]);
    assert_fails(parse(&[b"P2\n2 1\n255\n1 256"]), &["line 4", "256"]);
    assert_fails(parse(&[b"P2\n4000000000 4000000000\n255\n1"]), &["ends"]);
    assert_fails(parse(&[b"P6\n4294967295 4294967295\n255\n"]), &["4294967295 x"]);
}

#[test]
fn a_saved_image_loads_and_no_shorter_one_does() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let (width, height) = (rng.u32(1..6), rng.u32(1..6));
        let channels = rng.choice([GREY, RGB]).unwrap();
        let samples: Vec<u8> = (0..(width * height) as usize * channels).map(|_| rng.u8(8..40)).collect();
        netpbm::save(file.path(), &samples, width, height, channels).unwrap();
        let image = Image { width, height, channels, samples };
        assert_eq!(netpbm::load(file.path()).unwrap(), image);

        let content = std::fs::read(file.path()).unwrap();
        for len in 0..content.len() {
            assert!(parse(&[&content[..len]]).is_err());
        }
        let rgba = image.to_rgba().unwrap();
        netpbm::save(file.path(), &rgba.samples, width, height, RGBA).unwrap();
        assert_eq!(netpbm::load(file.path()).unwrap().to_rgba().unwrap(), rgba);
    }
}

#[test]
fn samples_truncate_and_wrap() {
    let floats = [0.0, 0.999, 1.0, 1.5, -0.1, 1e30, f32::NAN];
    assert_eq!(floats.map(Sample::to_byte), [0, 254, 255, 126, 231, 0, 0]);
    assert_eq!((0x1234u16.to_byte(), 0x1234u32.to_byte()), (0x34, 0x34));
    assert!((0..=255).all(|byte| f32::from_byte(byte).to_byte() == byte));
}
