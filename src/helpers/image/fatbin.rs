//! Fatbins: a header, then entries that each hold one image, often compressed.

use std::borrow::Cow;

use super::arch::{Arch, CudaVersion, PtxVersion, Scope};
use super::bytes::{begins_like, u16_at, u32_at, u64_at};
use super::code::{Code, Kind, damaged, truncated};
use super::compression::{Compression, Limit};
use super::contents::{Contents, Detail};
use super::cubin::{self, Cubin};
use super::ptx::Ptx;
use crate::helpers::error::Result;

pub(super) const MAGIC: [u8; 4] = 0xba55_ed50_u32.to_le_bytes();
pub(super) const VERSION: u16 = 1;
/// The container's header, and also the part of an entry's header that gives its extent.
pub(super) const HEADER_SIZE: usize = 16;
/// Where either header has the size of what follows it.
pub(super) const SIZE_OFFSET: usize = 8;
/// The shortest entry header that reaches the flags.
const ENTRY_HEADER_SIZE: usize = 48;

/// Each step from one entry to the next is a cache miss, so this many are kept as they are checked.
const MOST_KEPT_ENTRIES: usize = 1 << 15;

/// A size of PTX that takes about a millisecond to unpack and read.
const QUICKLY_READ: u64 = 64 << 10;

const FLAG_LEGACY_COMPRESSION: u64 = 0x1000;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_EXACT: u64 = 0x10_0000;
const FLAG_FAMILY: u64 = 0x20_0000;

pub(crate) fn is_fatbin(bytes: &[u8]) -> bool {
    begins_like(bytes, &MAGIC)
}

/// The size that a container's header claims, its own included.
pub(crate) fn claimed_size(header: &[u8]) -> u64 {
    u64_at(header, SIZE_OFFSET).saturating_add(u16_at(header, 6).max(HEADER_SIZE as u16).into())
}

pub(super) struct Fatbin<'a> {
    /// The size of its entries; 0 in a container of a version that we do not know.
    body_size: usize,
    /// The size of the container's header.
    start: usize,
    /// The first entries, and the bytes of the rest.
    kept: Vec<Entry<'a>>,
    unkept: &'a [u8],
    after: &'a [u8],
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub code: Code,
    header: &'a [u8],
    stored: &'a [u8],
}

impl<'a> Fatbin<'a> {
    /// Checks that the entries tile the container. Bytes after it are ignored, as the
    /// driver ignores them.
    pub fn parse(bytes: &'a [u8], label: &str) -> Result<Self> {
        let start = usize::from(u16_at(bytes, 6));
        let claimed = claimed_size(bytes);
        if claimed > bytes.len() as u64 {
            return Err(truncated(label, Kind::Fatbin, claimed, bytes.len()));
        }
        let after = &bytes[claimed as usize..];
        if u16_at(bytes, 4) > VERSION {
            return Ok(Self { body_size: 0, start, kept: vec![Entry::new(&[], &[])], unkept: &[], after });
        }
        if start < HEADER_SIZE {
            let flaw = format!("its header claims to have {start} bytes, not {HEADER_SIZE}");
            return Err(damaged(label, Kind::Fatbin, flaw));
        }
        let body = &bytes[start..claimed as usize];
        let mut rest = body;
        let kept = std::iter::from_fn(|| Entry::take(&mut rest)).take(MOST_KEPT_ENTRIES).collect();
        let unkept = rest;
        while Entry::take(&mut rest).is_some() {}
        if !rest.is_empty() {
            let flaw = format!(
                "the entry at byte {} claims a header of {} bytes and {} of code, where {} bytes remain",
                claimed as usize - rest.len(),
                u32_at(rest, 4),
                u64_at(rest, SIZE_OFFSET),
                rest.len()
            );
            return Err(damaged(label, Kind::Fatbin, flaw));
        }
        Ok(Self { body_size: body.len(), start, kept, unkept, after })
    }

    pub fn is_followed_by_another(&self) -> bool {
        // The linker aligns each with zeros.
        let next = self.after.iter().position(|&byte| byte != 0);
        next.is_some_and(|next| self.after[next..].starts_with(&MAGIC))
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'a>> + use<'a, '_> {
        let (mut kept, mut rest) = (self.kept.iter(), self.unkept);
        std::iter::from_fn(move || kept.next().copied().or_else(|| Entry::take(&mut rest)))
    }

    /// How many bytes a reader of the entries may be led to.
    pub fn reach(&self) -> u64 {
        let (mut start, mut reach) = (self.start as u64, 0);
        for entry in self.entries() {
            start += entry.header.len() as u64;
            reach = reach.max(start.saturating_add(entry.reach()));
            start += entry.stored.len() as u64;
        }
        reach
    }

    /// The closest entry of this kind that runs on a device of that SM.
    pub fn best(&self, kind: Kind, sm: u32) -> Option<Entry<'a>> {
        self.entries()
            .filter(|entry| entry.code.kind == kind && entry.runs_on(sm))
            .min_by_key(|entry| std::cmp::Reverse(entry.code.arch))
    }

    /// The entry that a device would load, and the PTX that may give a cubin's types.
    fn chosen(&self, sm: u32) -> Option<(Entry<'a>, Option<Entry<'a>>)> {
        let ptx = self.best(Kind::Ptx, sm);
        let any_ptx = || self.entries().find(|entry| entry.code.kind == Kind::Ptx);
        match self.best(Kind::Cubin, sm) {
            Some(cubin) => Some((cubin, ptx.or_else(any_ptx))),
            None => Some((ptx?, None)),
        }
    }

    pub fn extract(&self, sm: Option<u32>, most_bytes: usize) -> Option<Vec<u8>> {
        let mut bytes = [MAGIC, [VERSION as u8, 0, HEADER_SIZE as u8, 0], [0; 4], [0; 4]].concat();
        let kept: Vec<_> = match sm.and_then(|sm| self.chosen(sm)) {
            Some((loaded, ptx)) => [loaded].into_iter().chain(ptx).collect(),
            None => self.entries().filter(|e| !e.code.is_opaque()).collect(),
        };
        let size: usize = kept.iter().map(|entry| entry.header.len() + entry.stored.len()).sum();
        (size + HEADER_SIZE <= most_bytes).then(|| bytes.try_reserve_exact(size + HEADER_SIZE).ok())??;
        for entry in kept {
            bytes.extend_from_slice(entry.header);
            bytes.extend_from_slice(entry.stored);
        }
        // An empty entry of no known kind stands for all that we cannot read.
        if self.has_opaque_entry() {
            bytes.extend([[0; 4], (HEADER_SIZE as u32).to_le_bytes(), [0; 4], [0; 4]].concat());
        }
        let size = (bytes.len() - HEADER_SIZE) as u64;
        bytes[SIZE_OFFSET..HEADER_SIZE].copy_from_slice(&size.to_le_bytes());
        Some(bytes)
    }

    fn has_opaque_entry(&self) -> bool {
        self.entries().any(|entry| entry.code.is_opaque())
    }

    pub fn contents(&self, sm: Option<u32>, detail: Detail, label: &str) -> Result<Contents> {
        let mut contents = match sm.and_then(|sm| self.chosen(sm)) {
            Some((loaded, ptx)) => {
                let mut contents = loaded.contents(sm, label)?;
                if detail == Detail::SourceNames {
                    contents.add_source_names();
                }
                // Beside a mangled name, PTX adds too little to be worth a long read at each load.
                let is_worth_reading = |ptx: &Entry| {
                    let is_cheap = detail == Detail::SourceNames || ptx.size() <= QUICKLY_READ;
                    contents.lacks_types(|kernel| is_cheap || !kernel.name.starts_with("_Z"))
                };
                let ptx = ptx.filter(is_worth_reading);
                // The driver does not read this PTX, so a flaw in it is no failure.
                if let Some(Ok(typed)) = ptx.map(|ptx| ptx.contents(sm, label)) {
                    contents.borrow_types(&typed);
                }
                contents
            }
            None => self.contents_of_all(label)?,
        };
        contents.complete &= !self.has_opaque_entry();
        Ok(contents)
    }

    fn contents_of_all(&self, label: &str) -> Result<Contents> {
        let readable = || self.entries().filter(|entry| !entry.code.is_opaque());
        let total = readable().fold(0, |total, entry| entry.size().saturating_add(total));
        Limit::WHOLE_FATBIN.check(self.body_size, total, label)?;
        let of_kind = |kind| readable().filter(move |entry| entry.code.kind == kind);
        let [mut cubins, mut ptx] = [Contents::empty(), Contents::empty()];
        for (all, kind) in [(&mut cubins, Kind::Cubin), (&mut ptx, Kind::Ptx)] {
            for entry in of_kind(kind) {
                all.merge(entry.contents(None, label)?);
            }
            all.sort();
        }
        cubins.borrow_types(&ptx);
        cubins.merge(ptx);
        Ok(cubins)
    }
}

impl<'a> Entry<'a> {
    /// Takes the first entry off `bytes`, unless its sizes do not fit.
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let header_size = Some(u32_at(bytes, 4) as usize).filter(|&size| size >= HEADER_SIZE)?;
        let (header, rest) = bytes.split_at_checked(header_size)?;
        let (stored, rest) = rest.split_at_checked(u64_at(header, SIZE_OFFSET).try_into().ok()?)?;
        *bytes = rest;
        Some(Self::new(header, stored))
    }

    pub fn new(header: &'a [u8], stored: &'a [u8]) -> Self {
        let kind = match u16_at(header, 0) {
            _ if header.len() < ENTRY_HEADER_SIZE => Kind::Unknown,
            1 => Kind::Ptx,
            2 => Kind::Cubin,
            8 => Kind::LtoIr,
            _ => Kind::Unknown,
        };
        let has = |flag| u64_at(header, 40) & flag != 0;
        let scope = match (has(FLAG_EXACT), has(FLAG_FAMILY)) {
            (true, _) => Scope::Exact,
            (_, true) => Scope::Family,
            _ => Scope::Portable,
        };
        let compression = match (has(FLAG_ZSTD), has(FLAG_LZ4)) {
            // A key, with which the payload is scrambled.
            _ if u64_at(header, 48) != 0 => Compression::Unknown,
            (true, _) => Compression::Zstd,
            (_, true) => Compression::Lz4,
            _ if has(FLAG_LEGACY_COMPRESSION) || u32_at(header, 16) != 0 => Compression::Unknown,
            _ => Compression::None,
        };
        let sm = u32_at(header, 28);
        let code = Code {
            kind,
            arch: (sm != 0).then_some(Arch { sm, scope }),
            ptx_version: (kind == Kind::Ptx)
                .then(|| PtxVersion { major: u16_at(header, 26), minor: u16_at(header, 24) }),
            compression,
        };
        Self { code, header, stored }
    }

    fn runs_on(&self, sm: u32) -> bool {
        !self.code.is_opaque() && self.code.may_run_on(sm)
    }

    /// The size that it claims when unpacked.
    pub fn size(&self) -> u64 {
        match self.code.compression {
            Compression::None => self.stored.len() as u64,
            _ => u64_at(self.header, 56),
        }
    }

    /// How many bytes of its payload a reader may be led to.
    fn reach(&self) -> u64 {
        match (self.code.compression, self.code.kind) {
            (Compression::None, Kind::Cubin) => cubin::reach(self.stored),
            (Compression::None, Kind::Ptx) if !self.stored.ends_with(&[0]) => self.stored.len() as u64 + 1,
            _ => u32_at(self.header, 16).into(),
        }
    }

    pub fn label(&self, fatbin: &str) -> String {
        let arch = self.code.arch.map(|arch| format!("{arch} "));
        let kind = self.code.kind.name();
        format!("the {}{kind} entry of {fatbin}", arch.unwrap_or_default())
    }

    /// The image inside, unpacked.
    pub fn payload(&self, fatbin: &str) -> Result<Cow<'a, [u8]>> {
        if self.code.compression == Compression::None {
            return Ok(self.stored.into());
        }
        let label = self.label(fatbin);
        Limit::ENTRY.check(self.stored.len(), self.size(), &label)?;
        // What is stored is padded to eight bytes.
        let packed = self.stored.get(..u32_at(self.header, 16) as usize);
        let packed = packed.unwrap_or(self.stored);
        let unpacked = self.code.compression.unpack(packed, self.size() as usize);
        Ok(unpacked.map_err(|flaw| damaged(&label, self.code.kind, flaw))?.into())
    }

    fn contents(&self, sm: Option<u32>, fatbin: &str) -> Result<Contents> {
        Ok(self.read(sm, fatbin)?.0)
    }

    /// Its symbols and, for a cubin, the release that built it.
    pub fn read(&self, sm: Option<u32>, fatbin: &str) -> Result<(Contents, Option<CudaVersion>)> {
        if self.code.compression == Compression::Unknown {
            return Ok((Contents::default(), None));
        }
        let bytes = self.payload(fatbin)?;
        let label = self.label(fatbin);
        let mislabelled = || damaged(&label, self.code.kind, "its bytes are not of that format");
        match self.code.kind {
            Kind::Ptx => {
                Ok((Ptx::parse(&bytes, &label)?.ok_or_else(mislabelled)?.contents(sm, &label)?, None))
            }
            _ if cubin::is_cubin(&bytes) => {
                let cubin = Cubin::parse(&bytes, &label)?;
                Ok((cubin.contents(&label)?, cubin.toolkit()))
            }
            _ => Err(mislabelled()),
        }
    }
}
