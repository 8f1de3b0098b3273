//! Unpacking a fatbin entry within stated limits.

use std::io::Read;

use ruzstd::decoding::StreamingDecoder;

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
    // The buffer grows with what really unpacks, not with what the header claims.
    let mut bytes = Vec::new();
    decoder.ok()?.take(size + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
