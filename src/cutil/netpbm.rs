//! PGM and PPM images with one byte a sample.

use std::io::{BufWriter, Write};
use std::path::Path;

use super::data::Number;
use super::file::{self, BYTE_ORDER_MARK};
use super::{invalid, quoted, reserve};
use crate::helpers::error::{Error, Result};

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
    let (magic, kept) = if channels == GREY { ("P5", GREY) } else { ("P6", RGB) };
    file::write(path, |file| {
        let mut output = BufWriter::with_capacity(1 << 18, file);
        write!(output, "{magic}\n{width}\n{height}\n255\n")?;
        let mut bytes = Vec::new();
        for run in samples.chunks(channels << 12) {
            bytes.clear();
            if kept == channels {
                bytes.extend(run.iter().map(|sample| sample.to_byte()));
            } else {
                bytes
                    .extend(run.chunks_exact(RGBA).flat_map(|pixel| [0, 1, 2].map(|at| pixel[at].to_byte())));
            }
            output.write_all(&bytes)?;
        }
        output.flush()
    })
}

/// Reads a PGM or PPM file.
pub fn load(path: &Path) -> Result<Image> {
    file::read(path, |file| parse(file::content(file)?))
}

/// Reads the content of a PGM or PPM file, binary or plain.
pub fn parse(content: Vec<u8>) -> Result<Image> {
    let start = if content.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut words = Words { content: &content, at: start };
    let (channels, binary) = match words.next() {
        b"P2" => (GREY, false),
        b"P3" => (RGB, false),
        b"P5" => (GREY, true),
        b"P6" => (RGB, true),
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
        binary_raster(content, header_end, count)?
    } else {
        plain_raster(words, count)?
    };
    Ok(Image { width, height, channels, samples })
}

/// The words of a header or of a plain raster.
struct Words<'a> {
    content: &'a [u8],
    at: usize,
}

impl<'a> Words<'a> {
    /// The next word, which is empty at the end of the file.
    fn next(&mut self) -> &'a [u8] {
        self.at += filler_len(&self.content[self.at..]);
        let rest = &self.content[self.at..];
        let len = rest.iter().take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#').count();
        self.at += len;
        &rest[..len]
    }

    fn number(&mut self, what: &str, least: u32, most: u32) -> Result<u32> {
        let word = self.next();
        u32::parse(word).filter(|number| (least..=most).contains(number)).ok_or_else(|| match word {
            b"" => self.fault(format!("it ends where {what} should be"), "get the whole file"),
            _ => self.fault(
                format!("{what} is {}, not a number from {least} to {most}", quoted(word)),
                "correct it, or save the image again",
            ),
        })
    }

    fn fault(&self, cause: String, fix: &str) -> Error {
        invalid(format!("line {}: {cause}", line_at(self.content, self.at)), fix)
    }
}

fn line_at(content: &[u8], at: usize) -> usize {
    1 + content[..at].iter().filter(|&&byte| byte == b'\n').count()
}

/// The length of the whitespace and comments that `text` begins with.
fn filler_len(text: &[u8]) -> usize {
    let mut in_comment = false;
    let is_filler = |byte: &&u8| {
        in_comment = **byte == b'#' || in_comment && !matches!(byte, b'\n' | b'\r');
        in_comment || byte.is_ascii_whitespace()
    };
    text.iter().take_while(is_filler).count()
}

fn plain_raster(mut words: Words, count: usize) -> Result<Vec<u8>> {
    let mut samples = Vec::new();
    reserve(&mut samples, count.min(words.content.len() / 2))?;
    for _ in 0..count {
        samples.push(words.number("a sample", 0, 255)? as u8);
    }
    Ok(samples)
}

/// Cuts the `count` samples out of a binary file whose maxval ends at `header_end`.
fn binary_raster(mut content: Vec<u8>, header_end: usize, count: usize) -> Result<Vec<u8>> {
    let line = line_at(&content, header_end);
    let mut start = header_end + raster_offset(&content[header_end..], count);
    // Where lines end in LF, this one is no sample, even if the file is then too short.
    if start == header_end + 1 && line > 1 && content[header_end..].starts_with(b"\r\n") {
        start += 1;
    }
    let windows_header = content[..start].ends_with(b"\r\n");
    content.drain(..start);

    if windows_header && content.len() > count && has_only_crlf(&content, count) {
        // Text mode put a CR before every sample of value 10.
        content.dedup_by(|next, kept| {
            let pair = (*kept, *next) == (b'\r', b'\n');
            if pair {
                *kept = b'\n';
            }
            pair
        });
        if !content.get(count..).is_some_and(|rest| rest.trim_ascii().is_empty()) {
            return Err(invalid(
                format!("after line {line}: a conversion of line ends has damaged the pixels"),
                "copy the file again, as binary",
            ));
        }
    }
    if content.len() < count {
        return Err(invalid(
            format!("line {line}: the header promises {count} bytes of pixels, but {} follow", content.len()),
            "get the whole file, or correct its width and height",
        ));
    }
    content.truncate(count);
    Ok(content)
}

/// Whether the first `count` bytes hold a CRLF, and no line feed anywhere lacks its CR.
fn has_only_crlf(raster: &[u8], count: usize) -> bool {
    let mut feeds = (0..raster.len()).filter(|&at| raster[at] == b'\n').peekable();
    feeds.peek().is_some_and(|&first| first <= count) && feeds.all(|at| raster[..at].ends_with(b"\r"))
}

/// How far after the maxval the samples begin.
///
/// The format says one whitespace byte, but people leave a CRLF, blanks, a comment or an empty
/// line. A sample can look like any of those, so the file's length decides.
fn raster_offset(rest: &[u8], count: usize) -> usize {
    let spare = rest.len().saturating_sub(count);
    let filler = &rest[..filler_len(&rest[..spare])];
    let Some(line_end) = filler.iter().position(|&byte| byte == b'\n') else {
        return if filler.len() == spare { spare.max(1).min(rest.len()) } else { 1 };
    };
    let after_line = line_end + 1;
    if rest[after_line + count..].trim_ascii().is_empty() {
        return after_line;
    }
    // More lines belong to the header only if the samples then end where the file does.
    (after_line..=filler.len())
        .rev()
        .take(3)
        .find(|&at| filler[at - 1] == b'\n' && matches!(&rest[at + count..], b"" | b"\n" | b"\r\n"))
        .unwrap_or(after_line)
}
