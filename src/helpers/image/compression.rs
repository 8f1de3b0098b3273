//! Unpacking a fatbin entry within stated limits.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;

use crate::helpers::error::Error;
use crate::raw::CUDA_ERROR_INVALID_IMAGE;

/// How far packed bytes may unpack.
pub(super) struct Limit {
    /// What any input may reach: a cubin with a large array of zeros packs to almost nothing.
    floor: u64,
    ceiling: u64,
}

impl Limit {
    pub const ENTRY: Self = Self { floor: 256 << 20, ceiling: 1 << 30 };
    /// For all the entries, which are unpacked one after another.
    pub const WHOLE_FATBIN: Self = Self { floor: 1 << 30, ceiling: 8 << 30 };

    pub fn check(&self, packed: usize, unpacked: u64, label: &str) -> Result<(), Error> {
        const MOST_GROWTH: u64 = 1000;
        let limit = (packed as u64 * MOST_GROWTH).clamp(self.floor, self.ceiling);
        if unpacked <= limit {
            return Ok(());
        }
        Err(Error::new(
            CUDA_ERROR_INVALID_IMAGE,
            format!("{label} claims that {packed} bytes unpack to {unpacked}, over the limit of {limit}"),
            "build it again if it is damaged; else build it with nvcc --no-compress, or split it",
        ))
    }
}

/// How a piece of code is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// As it is.
    None,
    /// One raw LZ4 block.
    Lz4,
    /// A zstd frame.
    Zstd,
    /// In a way that we do not read.
    Unknown,
}

impl Compression {
    /// The name in the command's output.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
            Self::Unknown => "unknown",
        }
    }

    /// Unpacks exactly `size` bytes, or says what is wrong with the data.
    pub(super) fn unpack(self, packed: &[u8], size: usize) -> Result<Vec<u8>, String> {
        let unpacked = match self {
            Self::Lz4 => lz4(packed, size),
            Self::Zstd => zstd(packed, size),
            Self::None | Self::Unknown => None,
        };
        unpacked.filter(|bytes| bytes.len() == size).ok_or_else(|| {
            format!(
                "its {} bytes of {} data do not unpack to the {size} that it claims",
                packed.len(),
                self.name()
            )
        })
    }
}

fn lz4(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    // No LZ4 block expands further, so a larger claim is refused before allocating for it.
    const BEST_RATIO: usize = 255;
    if size / BEST_RATIO > packed.len() {
        return None;
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).ok()?;
    bytes.resize(size, 0);
    let written = lz4_flex::block::decompress_into(packed, &mut bytes).ok()?;
    bytes.truncate(written);
    Some(bytes)
}

fn zstd(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    // The decoder fills a whole window before it yields a byte. This is the largest that
    // zstd's levels choose, unless the frame's one window is all of its content.
    const USUAL_WINDOW: u64 = 128 << 20;
    let size = size as u64;
    let decoder = StreamingDecoder::new_with_max_window_size(packed, size.max(USUAL_WINDOW));
    // Past what is usual, the buffer grows with what really unpacks, not with what the header claims.
    const USUAL_RATIO: u64 = 64;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact((size + 1).min(packed.len() as u64 * USUAL_RATIO) as usize).ok()?;
    decoder.ok()?.take(size + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
