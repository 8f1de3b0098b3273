//! PGM and PPM images with one byte a sample.

mod raster;
mod words;

use std::path::Path;

use super::errors::{invalid, quoted};
use super::file::{self, BYTE_ORDER_MARK};
use super::memory::reserve;
use crate::helpers::error::Result;
use words::Words;

/// The samples in one grey pixel.
pub const GREY: usize = 1;
/// The samples in one colour pixel.
pub const RGB: usize = 3;
/// The samples in one colour pixel with a fourth byte, which no file holds.
pub const RGBA: usize = 4;

/// An image in memory.
#[derive(Debug, PartialEq, Eq)]
pub struct Image {
    /// The pixels in a row, at least 1.
    pub width: u32,
    /// The rows, at least 1.
    pub height: u32,
    /// [`GREY`], [`RGB`] or [`RGBA`].
    pub channels: usize,
    /// All samples, row by row, not scaled by the file's maxval.
    pub samples: Vec<u8>,
}

impl Image {
    /// The same image with four samples a pixel, the last one 0.
    pub fn to_rgba(&self) -> Result<Self> {
        let pixels = self.samples.chunks_exact(self.channels);
        let mut samples = Vec::new();
        reserve(&mut samples, pixels.len() * RGBA)?;
        samples.extend(pixels.flat_map(|pixel| match *pixel {
            [red, green, blue, ..] => [red, green, blue, 0],
            _ => [pixel[0], pixel[0], pixel[0], 0],
        }));
        Ok(Self { channels: RGBA, samples, ..*self })
    }
}

/// A type that programs keep samples in.
pub trait Sample: Copy + From<u8> {
    /// The sample for a file's byte.
    fn from_byte(byte: u8) -> Self {
        byte.into()
    }

    /// The file's byte for a sample. One that is out of range wraps.
    fn to_byte(self) -> u8;
}

impl Sample for u8 {
    fn to_byte(self) -> u8 {
        self
    }
}

impl Sample for u16 {
    fn to_byte(self) -> u8 {
        self as u8
    }
}

impl Sample for u32 {
    fn to_byte(self) -> u8 {
        self as u8
    }
}

impl Sample for f32 {
    fn from_byte(byte: u8) -> Self {
        f32::from(byte) / 255.0
    }

    fn to_byte(self) -> u8 {
        let scaled = self * 255.0;
        // x86 converts whatever no `int` can hold to a value whose low byte is 0.
        if scaled < i32::MAX as f32 { scaled as i32 as u8 } else { 0 }
    }
}

/// The samples in an image of this size, which must have some.
pub fn sample_count(width: u32, height: u32, channels: usize) -> Result<usize> {
    (width as usize)
        .checked_mul(height as usize)
        .and_then(|pixels| pixels.checked_mul(channels))
        .filter(|&count| count > 0)
        .ok_or_else(|| invalid(format!("no image can be {width} x {height}"), "correct the width and height"))
}

/// Writes a binary PGM or PPM file from [`sample_count`] samples.
pub fn save<T: Sample>(path: &Path, samples: &[T], width: u32, height: u32, channels: usize) -> Result<()> {
    const PIXELS_PER_WRITE: usize = 1 << 17;
    let (magic, kept) = if channels == GREY { ("P5", GREY) } else { ("P6", RGB) };
    let header = format!("{magic}\n{width}\n{height}\n255\n");
    let pixels = samples.len() / channels;
    let mut bytes = Vec::new();
    reserve(&mut bytes, header.len() + pixels.min(PIXELS_PER_WRITE) * kept)?;
    file::write(path, (header.len() + pixels * kept) as u64, |output| {
        bytes.clear();
        bytes.extend_from_slice(header.as_bytes());
        for run in samples.chunks(channels * PIXELS_PER_WRITE) {
            if kept == channels {
                bytes.extend(run.iter().map(|sample| sample.to_byte()));
            } else {
                bytes
                    .extend(run.chunks_exact(RGBA).flat_map(|pixel| [0, 1, 2].map(|at| pixel[at].to_byte())));
            }
            output(&mut bytes)?;
            bytes.clear();
        }
        Ok(())
    })
}

/// Reads a PGM or PPM file.
pub fn load(path: &Path) -> Result<Image> {
    file::read(path, |file| parse(file::content(file)?))
}

/// Reads the content of a PGM or PPM file, binary or plain.
pub fn parse(content: Vec<u8>) -> Result<Image> {
    file::refuse_unfinished(&content)?;
    let start = if content.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut words = Words { content: &content, at: start };
    let (channels, binary) = match words.next() {
        b"P2" => (GREY, false),
        b"P3" => (RGB, false),
        b"P5" => (GREY, true),
        b"P6" => (RGB, true),
        b"" => return Err(words.fault("it is empty".into(), "get the whole file")),
        other => {
            let cause = format!("it begins with {}, not with P5, P6, P2 or P3", quoted(other));
            return Err(words.fault(cause, "convert the image to PGM or PPM"));
        }
    };
    let width = words.number("the width", 1, u32::MAX)?;
    let height = words.number("the height", 1, u32::MAX)?;
    let maxval = words.number("the maxval", 1, u16::MAX.into())?;
    if maxval > 255 {
        let cause = format!("the maxval is {maxval}, so its samples have 16 bits");
        return Err(words.fault(cause, "convert the image to 8 bits a sample"));
    }
    let count = sample_count(width, height, channels)?;
    let samples = if binary {
        let header_end = words.at;
        raster::cut_out(content, header_end, count)?
    } else {
        plain_raster(words, count)?
    };
    Ok(Image { width, height, channels, samples })
}

fn plain_raster(mut words: Words, count: usize) -> Result<Vec<u8>> {
    let mut samples = Vec::new();
    reserve(&mut samples, count.min(words.content.len() / 2))?;
    for _ in 0..count {
        samples.push(words.number("a sample", 0, 255)? as u8);
    }
    Ok(samples)
}
