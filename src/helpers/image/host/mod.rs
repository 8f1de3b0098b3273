//! The device code in any file: the fatbins of an executable, library, object or archive, or a
//! bare module. Only headers are read until [`Piece::read`], so the file may be of any size.

mod outline;
mod sections;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::fatbin::{self, Entry};
use super::file::{open_regular, refuse_by_head, refuse_oversize, room_for, unreadable};
use super::{Code, Contents, CudaVersion, Image, Kind, TILE_IR_MAGIC, cubin, other_files, ptx};
use crate::helpers::error::{Error, Result, printable_path};

/// What kind of file holds the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    /// An executable or a shared library.
    Linked,
    /// An object file.
    Object,
    /// A static library.
    Archive,
    /// PTX, a cubin, or one or more fatbins, with no host code around them.
    Module,
}

/// The device code of one file.
pub struct DeviceCode {
    /// What the file is.
    pub container: Container,
    /// The entries of each fatbin, in file order. Bare PTX or a bare cubin counts as a fatbin of one.
    pub fatbins: Vec<Vec<Piece>>,
    /// Why a part of the file could not be read, so that it may hold more.
    pub damage: Option<Error>,
}

/// One piece of code, and its place in the file.
pub struct Piece {
    /// What its header says.
    pub code: Code,
    /// The header of a fatbin's entry; empty for a bare module.
    header: Box<[u8]>,
    place: Range<u64>,
}

/// What is known of a file that can hold no device code.
pub struct OtherFile {
    /// What it is instead, and the way to a module.
    pub why: Error,
}

impl DeviceCode {
    /// Finds the code in a file. The outer error means that the file cannot be read.
    pub fn find(path: &Path) -> Result<std::result::Result<Self, OtherFile>> {
        const HEAD: u64 = 4096;
        let source = Source::open(path)?;
        let head = source.read(0..source.size.min(HEAD))?;
        let mut found = Self { container: Container::Module, fatbins: Vec::new(), damage: None };
        let is_long_enough = head.len() >= fatbin::MAGIC.len();
        if is_long_enough && fatbin::is_fatbin(&head) {
            found.damage = outline::fatbins_in_turn(&source, 0..source.size, &mut found.fatbins).err();
        } else if is_long_enough && is_module(&head, path) {
            found.fatbins.push(vec![Piece::bare(&source, 0)?]);
        } else if let Some(offset) = other_files::cupy_image_offset(&head) {
            found.fatbins.push(vec![Piece::bare(&source, offset as u64)?]);
        } else if !sections::search(&source, &head, &mut found) {
            let label = source.label();
            let why = refuse_by_head(&head, source.size, &label).err();
            let why = why.unwrap_or_else(|| other_files::unrecognised(&head, source.size, &label));
            return Ok(Err(OtherFile { why }));
        }
        found.fatbins.retain(|pieces| !pieces.is_empty());
        Ok(Ok(found))
    }
}

fn is_module(head: &[u8], path: &Path) -> bool {
    // Scripts and C sources begin with what PTX takes for comments.
    let may_be_ptx = || path.extension().is_some_and(|end| end == "ptx") && ptx::is_all_comments(head);
    let is_ptx =
        || ptx::Ptx::parse(head, "").map_or(true, |ptx| ptx.is_some_and(|ptx| ptx.code().arch.is_some()));
    cubin::is_cubin(head) || head.starts_with(TILE_IR_MAGIC) || is_ptx() || may_be_ptx()
}

impl Piece {
    /// The module that fills the file from `start` on.
    fn bare(source: &Source, start: u64) -> Result<Self> {
        refuse_oversize(source.size, || source.label())?;
        let (bytes, label) = (source.read(start..source.size)?, source.label());
        let code = Image::parse_file(&bytes, &label)?.codes()[0];
        if code.kind == Kind::Unknown {
            return Err(other_files::unrecognised(&bytes, source.size, &label));
        }
        Ok(Self { code, header: Box::default(), place: start..source.size })
    }

    /// Its size in the file.
    pub fn stored_size(&self) -> u64 {
        self.place.end - self.place.start
    }

    /// The size that it claims when unpacked.
    pub fn unpacked_size(&self) -> u64 {
        Entry::new(&self.header, &[]).size().max(self.stored_size())
    }

    /// Reads its symbols from the file that it was found in, as [`Image::symbols`] gives them.
    /// For a cubin it also gives the release that built it.
    pub fn read(&self, path: &Path, sm: Option<u32>) -> Result<(Contents, Option<CudaVersion>)> {
        let source = Source::open(path)?;
        let (bytes, label) = (source.read(self.place.clone())?, source.label());
        if self.header.is_empty() {
            let image = Image::parse_file(&bytes, &label)?;
            return Ok((image.symbols(sm)?, image.toolkit(sm)));
        }
        Entry::new(&self.header, &bytes).read(sm, &label)
    }
}

/// An open file. It is read, not mapped, so one that shrinks meanwhile gives an error and no SIGBUS.
struct Source<'a> {
    path: &'a Path,
    file: File,
    size: u64,
}

impl<'a> Source<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let (file, size) = open_regular(path)?;
        Ok(Self { path, file, size })
    }

    fn label(&self) -> String {
        printable_path(self.path)
    }

    fn read(&self, place: Range<u64>) -> Result<Vec<u8>> {
        let cut_short = || unreadable(self.path, &std::io::ErrorKind::UnexpectedEof.into());
        if place.end > self.size {
            return Err(cut_short());
        }
        let size = place.end - place.start;
        let mut bytes = room_for(size, &|| self.label())?;
        bytes.resize(size as usize, 0);
        let read =
            (&self.file).seek(SeekFrom::Start(place.start)).and_then(|_| (&self.file).read_exact(&mut bytes));
        read.map_err(|why| unreadable(self.path, &why))?;
        Ok(bytes)
    }
}
