//! From the entries of a file to how each of its kernels runs, and a verdict.

use std::collections::HashMap;
use std::path::Path;

use cudrv_sys::__internal::error::{Error, Result, printable_path};
use cudrv_sys::__internal::image::host::{Container, DeviceCode};
use cudrv_sys::__internal::image::{Code, Contents, CudaVersion, Gpu, Kind, Target, names, no_code_cause};
use cudrv_sys::CUDA_ERROR_NO_BINARY_FOR_GPU;

use super::walk::FoundPath;

/// What an entry of a fatbin is to the GPU.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The one that the driver takes.
    Loaded,
    /// The one that is read for its names, where the driver takes none.
    Sample,
    Other,
}

/// How a kernel runs, the best first. Where a file holds it several times, the best counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runs {
    AsMachineCode,
    ByJit,
    /// No GPU is given, or code that may suit it could not be read.
    Unknown,
    NoCode,
}

#[derive(Default)]
struct FatbinTally {
    has_kernels: bool,
    /// Whether it has code that we cannot read and that may suit the GPU.
    is_uncertain: bool,
    is_loadable: bool,
}

/// What has been read of one file so far.
#[derive(Default)]
pub struct Tally {
    pub reads_every_entry: bool,
    /// How each kernel runs, and the fatbin that says so.
    kernels: HashMap<String, (Runs, usize)>,
    fatbins: Vec<FatbinTally>,
    definitions: usize,
    is_incomplete: bool,
    /// These two keep the error of the earliest fatbin, so that every run gives the same.
    damage: Option<(usize, Error)>,
    old_driver: Option<(usize, Error)>,
}

fn keep_earliest(kept: &mut Option<(usize, Error)>, fatbin: usize, error: Error) {
    if kept.as_ref().is_none_or(|(earliest, known)| (fatbin, &error.cause) < (*earliest, &known.cause)) {
        *kept = Some((fatbin, error));
    }
}

impl Tally {
    pub fn new(code: &DeviceCode, reads_every_entry: bool) -> Self {
        let fatbins = code.fatbins.iter().map(|_| FatbinTally::default()).collect();
        Self { reads_every_entry, fatbins, ..Self::default() }
    }

    /// Adds what was read of one entry: its symbols and its toolkit.
    pub fn add(
        &mut self,
        path: &Path,
        fatbin: usize,
        code: &Code,
        role: Role,
        read: Result<(Contents, Option<CudaVersion>)>,
        target: &Target,
    ) {
        let (contents, toolkit) = read.unwrap_or_else(|damage| {
            keep_earliest(&mut self.damage, fatbin, damage);
            Default::default()
        });
        let suits_driver = |cuda| code.check_driver(toolkit, CudaVersion(cuda), &printable_path(path));
        let runs = match (role, target.cuda.filter(|_| role == Role::Loaded).map(suits_driver)) {
            _ if target.sm.is_none() => Runs::Unknown,
            (_, Some(Err(error))) => {
                keep_earliest(&mut self.old_driver, fatbin, error);
                Runs::NoCode
            }
            (Role::Loaded, _) if code.kind == Kind::Cubin => Runs::AsMachineCode,
            (Role::Loaded, _) => Runs::ByJit,
            _ => Runs::NoCode,
        };
        let tally = &mut self.fatbins[fatbin];
        tally.has_kernels |= !contents.kernels.is_empty() || !contents.complete;
        tally.is_loadable |= runs < Runs::Unknown;
        tally.is_uncertain |= runs < Runs::Unknown && !contents.complete;
        self.is_incomplete |= !contents.complete;
        self.definitions += if role == Role::Other { 0 } else { contents.kernels.len() };
        for kernel in contents.kernels {
            let best = self.kernels.entry(kernel.name).or_insert((runs, fatbin));
            *best = (runs, fatbin).min(*best);
        }
    }
}

/// All that is said of one file.
pub struct Findings<'a> {
    pub path: &'a FoundPath,
    pub container: Container,
    pub fatbins: usize,
    /// Its distinct kinds of code, in order of target.
    pub codes: Vec<Code>,
    /// In order of symbol.
    pub kernels: Vec<(String, Runs)>,
    /// The kernels, each counted once for each fatbin that holds it.
    pub definitions: usize,
    pub read_every_entry: bool,
    /// Whether all of it is sound, and in a form that we read.
    pub complete: bool,
    pub damage: Option<Error>,
    pub verdict: &'static str,
    pub error: Option<Error>,
    /// Why the kernel that was asked for is not among them.
    pub absent: Option<Error>,
}

impl<'a> Findings<'a> {
    pub fn new(
        path: &'a FoundPath,
        code: &DeviceCode,
        mut tally: Tally,
        target: &Target,
        wanted: Option<&str>,
    ) -> Self {
        for (fatbin, pieces) in tally.fatbins.iter_mut().zip(&code.fatbins) {
            // LTO IR beside code that we read holds the same kernels, and never runs.
            let is_all_opaque = pieces.iter().all(|piece| piece.code.is_opaque());
            let may_run = |code: &Code| code.is_opaque() && code.kind != Kind::LtoIr;
            let is_unread = is_all_opaque || pieces.iter().any(|piece| may_run(&piece.code));
            fatbin.is_uncertain |= is_unread;
            fatbin.has_kernels |= is_unread;
            tally.is_incomplete |= is_unread;
        }
        let judge = |(name, (runs, fatbin)): (String, (Runs, usize))| {
            (name, if tally.fatbins[fatbin].is_uncertain { runs.min(Runs::Unknown) } else { runs })
        };
        let mut kernels: Vec<_> = std::mem::take(&mut tally.kernels).into_iter().map(judge).collect();
        kernels.sort_unstable();

        let damage = code.damage.clone().or(tally.damage.take().map(|(_, damage)| damage));
        let mut file = Self {
            path,
            container: code.container,
            fatbins: code.fatbins.len(),
            codes: distinct_codes(code, &tally),
            kernels,
            definitions: tally.definitions,
            read_every_entry: tally.reads_every_entry,
            complete: !tally.is_incomplete && damage.is_none(),
            damage,
            verdict: "unchecked",
            error: None,
            absent: None,
        };
        wanted.inspect(|name| file.keep_only(name));
        if let Some(sm) = target.sm {
            let is_uncertain =
                code.damage.is_some() || tally.fatbins.iter().any(|fatbin| fatbin.is_uncertain);
            let is_loadable = tally.fatbins.iter().any(|fatbin| fatbin.is_loadable);
            file.verdict = file.judge(wanted.is_some(), is_uncertain, is_loadable);
            let old_driver = tally.old_driver.map(|(_, error)| error);
            file.error =
                (file.verdict == "fails").then(|| file.failure(sm, target, wanted.is_some(), old_driver));
        }
        file
    }

    pub fn count(&self, wanted: Runs) -> usize {
        self.kernels.iter().filter(|(_, runs)| *runs == wanted).count()
    }

    fn keep_only(&mut self, name: &str) {
        let index = names::Index::new(self.kernels.iter().map(|(symbol, _)| symbol));
        let places = index.matches(name);
        if places.is_empty() && self.path.was_named {
            self.absent = index.resolve(name, "kernel", &printable_path(&self.path.path)).err();
        }
        self.kernels = places.into_iter().map(|place| self.kernels[place].clone()).collect();
    }

    fn judge(&self, kernel_was_named: bool, is_uncertain: bool, is_loadable: bool) -> &'static str {
        let runnable = self.count(Runs::AsMachineCode) + self.count(Runs::ByJit);
        match self.kernels.len() {
            _ if kernel_was_named && self.count(Runs::NoCode) > 0 => "fails",
            _ if runnable > 0 => "runs",
            _ if is_uncertain => "undecided",
            // The linker leaves an empty fatbin, for its default target, in many programs.
            0 if kernel_was_named || is_loadable || self.container == Container::Linked => "no-kernels",
            _ => "fails",
        }
    }

    fn failure(&self, sm: u32, target: &Target, kernel_was_named: bool, old_driver: Option<Error>) -> Error {
        let gencode = format!("-gencode arch=compute_{sm},code=sm_{sm}");
        let label = printable_path(&self.path.path);
        let first_without_code = self.kernels.iter().find(|(_, runs)| *runs == Runs::NoCode);
        let cause = match (old_driver, first_without_code.filter(|_| kernel_was_named)) {
            (Some(error), _) if error.code == cudrv_sys::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
                return Error { fix: format!("{}, or add {gencode}", error.fix), ..error };
            }
            (Some(error), _) => return error,
            (None, Some((symbol, _))) => {
                let device = target.device.as_deref().unwrap_or("the GPU");
                format!("{} in {label} has no code for {device}, which is sm_{sm}", names::describe(symbol))
            }
            (None, None) if self.codes.iter().any(|code| code.may_run_on(sm)) => {
                format!("the code for sm_{sm} in {label} holds none of its kernels")
            }
            (None, None) => no_code_cause(&label, &self.codes, sm, target.device.as_deref()),
        };
        let toolkit = Gpu::of(sm).map(|gpu| match gpu.last_major() {
            u32::MAX => format!(" (CUDA {} or later)", gpu.first_toolkit()),
            last => format!(" (CUDA {} to {last}.x)", gpu.first_toolkit()),
        });
        let fix = format!(
            "rebuild it with nvcc {gencode}{}, or install a build for sm_{sm}",
            toolkit.unwrap_or_default()
        );
        Error::new(CUDA_ERROR_NO_BINARY_FOR_GPU, cause, fix)
    }
}

/// The targets of the fatbins that hold kernels or, if none does, of all.
fn distinct_codes(code: &DeviceCode, tally: &Tally) -> Vec<Code> {
    let has_kernels = tally.fatbins.iter().any(|fatbin| fatbin.has_kernels);
    let counted =
        code.fatbins.iter().zip(&tally.fatbins).filter(|(_, fatbin)| fatbin.has_kernels == has_kernels);
    let mut codes: Vec<_> = counted.flat_map(|(pieces, _)| pieces).map(|piece| piece.code).collect();
    let key = |code: &Code| (code.kind.name(), code.arch, code.ptx_version);
    codes.sort_unstable_by_key(key);
    codes.dedup_by_key(|code| key(code));
    codes
}
