//! Reading the files: first their headers, then the entries that name their kernels.

use std::sync::Mutex;

use cudrv_sys::__internal::error::{Error, Result, printable_path};
use cudrv_sys::__internal::image::host::{DeviceCode, Piece};
use cudrv_sys::__internal::image::{Kind, Target};
use cudrv_sys::CUDA_ERROR_FILE_NOT_FOUND;

use super::findings::{Findings, Role, Tally};
use super::progress::Progress;
use super::walk::FoundPath;
use super::workers;

/// The memory for entries that are being unpacked.
const MEMORY_BUDGET: u64 = 144 << 20;

/// In a file whose code unpacks to more, only one entry of each fatbin is read. nvcc gives all
/// of them the same kernels, unless `#if __CUDA_ARCH__` hides one.
const EVERY_ENTRY_UP_TO: u64 = 64 << 20;

pub struct Survey<'a> {
    /// The files with device code.
    pub files: Vec<Findings<'a>>,
    pub unread: Vec<(&'a FoundPath, Error)>,
    /// The files that were named, and have no device code.
    pub without_code: Vec<&'a FoundPath>,
    pub files_searched: usize,
}

impl<'a> Survey<'a> {
    /// Keeps only the kernels that `wanted` names, if it is given.
    pub fn of(paths: &'a [FoundPath], target: &Target, wanted: Option<&str>, every_entry: bool) -> Self {
        let mut survey = Self {
            files: Vec::new(),
            unread: Vec::new(),
            without_code: Vec::new(),
            files_searched: paths.len(),
        };
        let mut files = Vec::new();
        for (path, outline) in paths.iter().zip(outlines(paths)) {
            match outline {
                Ok(Some(code)) if !code.fatbins.is_empty() => files.push((path, code)),
                Err(why) | Ok(Some(DeviceCode { damage: Some(why), .. })) => survey.unread.push((path, why)),
                Ok(_) => survey.without_code.extend(path.was_named.then_some(path)),
            }
        }

        let tally = |(_, code): &(_, DeviceCode)| {
            let size = code
                .fatbins
                .iter()
                .flatten()
                .fold(0, |size: u64, piece| size.saturating_add(piece.unpacked_size()));
            Mutex::new(Tally::new(code, every_entry || size <= EVERY_ENTRY_UP_TO))
        };
        let tallies: Vec<_> = files.iter().map(tally).collect();
        read_entries(&files, &tallies, target);
        let tallied: Vec<_> = files.iter().zip(tallies).collect();
        survey.files = workers::map(&tallied, 1, |((path, code), tally)| {
            Findings::new(path, code, std::mem::take(&mut tally.lock().unwrap()), target, wanted)
        });
        survey
    }

    pub fn has_kernels(&self) -> bool {
        self.files.iter().any(|file| !file.kernels.is_empty())
    }
}

/// The headers of each file's device code; `None` for a file that can have none.
fn outlines(paths: &[FoundPath]) -> Vec<Result<Option<DeviceCode>>> {
    let progress = Progress::new("looking for device code", paths.len() as u64);
    workers::map(paths, 1, |found| {
        progress.advance(1);
        if let Some(why) = &found.trouble {
            let cause = format!("the directory {} cannot be listed: {why}", printable_path(&found.path));
            return Err(Error::new(CUDA_ERROR_FILE_NOT_FOUND, cause, "check its permissions"));
        }
        match DeviceCode::find(&found.path)? {
            Err(other) if found.was_named => Err(other.why),
            code => Ok(code.ok()),
        }
    })
}

fn read_entries(files: &[(&FoundPath, DeviceCode)], tallies: &[Mutex<Tally>], target: &Target) {
    let mut jobs = Vec::new();
    for ((found, code), tally) in files.iter().zip(tallies) {
        let every_entry = tally.lock().unwrap().reads_every_entry;
        for (fatbin, pieces) in code.fatbins.iter().enumerate() {
            for (piece, role) in
                roles(pieces, target.sm).filter(|(_, role)| every_entry || *role != Role::Other)
            {
                // zstd keeps a window of what it has unpacked.
                let memory = piece.unpacked_size().saturating_mul(2).saturating_add(piece.stored_size());
                jobs.push((memory, (&found.path, tally, fatbin, piece, role)));
            }
        }
    }
    let total = jobs.iter().map(|(_, (.., piece, _))| piece.stored_size()).sum();
    let progress = Progress::new("reading kernels", total);
    workers::within_memory(MEMORY_BUDGET, jobs, |(path, tally, fatbin, piece, role)| {
        let read = piece.read(path, target.sm);
        tally.lock().unwrap().add(path, fatbin, &piece.code, role, read, target);
        progress.advance(piece.stored_size());
    });
}

/// The readable entries of a fatbin, each with what it is to that GPU.
fn roles(pieces: &[Piece], sm: Option<u32>) -> impl Iterator<Item = (&Piece, Role)> {
    let readable = || pieces.iter().enumerate().filter(|(_, piece)| !piece.code.is_opaque());
    let runs = move |piece: &Piece| sm.is_some_and(|sm| piece.code.may_run_on(sm));
    // The driver takes machine code before PTX, and the newest first.
    let rank = |(at, piece): &(usize, &Piece)| {
        (runs(piece), piece.code.kind == Kind::Cubin, piece.code.arch, std::cmp::Reverse(*at))
    };
    let first = readable().max_by_key(rank).map(|(at, _)| at);
    readable().map(move |(at, piece)| match (Some(at) == first, runs(piece)) {
        (true, true) => (piece, Role::Loaded),
        (true, false) => (piece, Role::Sample),
        (false, _) => (piece, Role::Other),
    })
}
