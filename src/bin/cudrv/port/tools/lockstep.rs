//! The `ptxas` and `fatbinary` that nvcc runs, which give a file the warp scheduling of GPUs before Volta.
//!
//! No option of nvcc does that. But ptxas keeps a warp in lock-step if the PTX says `.target sm_60`,
//! whichever GPU it assembles for, and so does the driver.

use std::ffi::OsStr;
use std::io::Write;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::process::Output;

use object::{Object, ObjectSection};
use serde::{Deserialize, Serialize};

use super::exec;
use super::volatile::with_volatile_accesses;
use crate::port::journal::{self, Topic};
use crate::port::process::{self, os_text, path, print_error, read_text, shell_status, text, variable};
use crate::port::rewrite::architectures::{self, VOLTA};
use crate::port::settings::{Lockstep, Settings};
use crate::port::stand_in;

/// The variable in which nvcc's stand-in passes its `Request`.
pub const VARIABLE: &str = "CUDRV_PORT_LOCKSTEP";

/// The headers leave this comment wherever an old warp intrinsic is used.
const OLD_INTRINSIC: &str = "cudrv: needs lock-step";
/// Ends PTX that ptxas has seen and that must keep its target.
const SETTLED: &str = "\n// cudrv: the target stays\n";

/// What the hooks know of nvcc's command.
#[derive(Default, Deserialize, Serialize)]
pub struct Request {
    pub lockstep: Lockstep,
    /// The names of its source files, without their directories.
    pub sources: Vec<String>,
    pub is_relocatable: bool,
}

impl Request {
    fn received() -> Self {
        variable(VARIABLE).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
    }
}

pub fn ptxas(arguments: &[String], settings: &Settings) -> Result<u8, String> {
    let (ptxas, request) = (real("ptxas", settings)?, Request::received());
    let input = arguments.iter().find(|word| word.ends_with(".ptx"));
    let Some(ptx) = input.and_then(|file| Ptx::to_convert(file, &request, settings)) else {
        return Ok(exec(&mut process::command(&ptxas, arguments)));
    };
    let (status, obstacle) = match ptx.convert(&ptxas, arguments)? {
        Ok(output) => {
            let _ = std::io::stdout().write_all(&output.stdout);
            let _ = std::io::stderr().write_all(&output.stderr);
            (0, None)
        }
        Err(obstacle) => (shell_status(&ptxas, process::command(&ptxas, arguments).status()), Some(obstacle)),
    };
    // If it fails either way, the scheduling is not the reason.
    if status == 0 {
        ptx.report(obstacle);
    }
    Ok(status)
}

pub fn fatbinary(arguments: &[String], settings: &Settings) -> Result<u8, String> {
    let request = Request::received();
    let files = arguments.iter().filter_map(|word| word.split_once("file=")).map(|(_, file)| file);
    files
        .filter(|file| file.ends_with(".ptx"))
        .try_for_each(|file| convert_unassembled(file, &request, settings))?;
    Ok(exec(&mut process::command(&real("fatbinary", settings)?, arguments)))
}

/// Converts PTX that nvcc embeds or outputs without having run ptxas on it.
pub fn convert_unassembled(file: &str, request: &Request, settings: &Settings) -> Result<(), String> {
    if let Some(ptx) = Ptx::to_convert(file, request, settings).filter(|ptx| !ptx.content.ends_with(SETTLED))
    {
        // With a virtual architecture, ptxas only checks the file.
        let check = [format!("-arch=compute_{}", ptx.architecture), "--compile-only".into(), file.into()];
        ptx.report(ptx.convert(&real("ptxas", settings)?, &check)?.err());
    }
    Ok(())
}

fn real(name: &str, settings: &Settings) -> Result<String, String> {
    let beside_nvcc = format!("{}/{name}", settings.abilities.nvcc_home.as_deref().unwrap_or_default());
    let search_path = stand_in::real_search_path();
    let found = [&beside_nvcc, name].into_iter().find_map(|name| process::find_program(name, &search_path));
    found.map(text).ok_or(format!("cannot find the toolkit's {name}"))
}

struct Ptx<'a> {
    file: &'a str,
    request: &'a Request,
    content: String,
    /// Where the number in `.target sm_90` is.
    target: Range<usize>,
    architecture: u32,
}

/// Why a file cannot be in lock-step.
type Obstacle = String;

impl<'a> Ptx<'a> {
    /// The file, if it is to run in lock-step and does not yet. PTX that the user wrote is not ours to change.
    fn to_convert(file: &'a str, request: &'a Request, settings: &Settings) -> Option<Self> {
        let is_a_source = request.sources.iter().any(|source| file.rsplit('/').next() == Some(source));
        let content = read_text(&path(file)).filter(|_| !is_a_source)?;
        let content =
            if settings.choices.assume_volatile { with_volatile_accesses(&content) } else { content };
        let target = find_target(&content)?;
        let architecture =
            architectures::number(&content[target.clone()]).filter(|number| *number >= VOLTA)?;
        let is_wanted = request.lockstep == Lockstep::Always || uses_old_intrinsics(&content);
        is_wanted.then_some(Self { file, request, content, target, architecture })
    }

    /// Runs ptxas on a converted copy, which replaces the file if that works.
    fn convert(&self, ptxas: &str, arguments: &[String]) -> Result<Result<Output, Obstacle>, String> {
        let mut converted = self.content.clone();
        converted.replace_range(self.target.clone(), "60");
        // Thrust and CUB ask the runtime for this kernel's target, and refuse any but their own.
        let has_cub = self.content.contains("EmptyKernel");
        let cubin = arguments.iter().skip_while(|word| *word != "-o").nth(1);
        let result = match self.request.is_relocatable {
            true => Err("ptxas cannot do it for relocatable device code".to_owned()),
            false => self.assemble(&converted, ptxas, arguments).and_then(|output| {
                match !has_cub || cubin.and_then(|cubin| restore_target(cubin, self.architecture)).is_some() {
                    true => Ok(output),
                    false => Err("Thrust and CUB need the PTX to keep its target".to_owned()),
                }
            }),
        };
        let kept = if result.is_ok() && !has_cub { converted } else { self.content.clone() + SETTLED };
        stand_in::replace_file(&path(self.file), &kept)
            .map_err(|why| format!("cannot write {}: {why}", self.file))?;
        Ok(result)
    }

    fn assemble(&self, content: &str, ptxas: &str, arguments: &[String]) -> Result<Output, Obstacle> {
        let run = || {
            let mut copy = tempfile::Builder::new().suffix(".ptx").tempfile()?;
            copy.write_all(os_text(content).as_bytes())?;
            let for_copy = |word: &String| if word == self.file { text(copy.path()) } else { word.clone() };
            process::command(ptxas, &arguments.iter().map(for_copy).collect::<Vec<_>>()).output()
        };
        match run() {
            Ok(output) if output.status.success() => Ok(output),
            Ok(output) => Err(first_complaint(&text(OsStr::from_bytes(&output.stderr)))),
            Err(why) => Err(format!("cannot run ptxas on a copy: {why}")),
        }
    }

    fn report(&self, obstacle: Option<Obstacle>) {
        // nvcc names its temporary files after their source.
        let sources = &self.request.sources;
        let is_its_source =
            |name: &&String| self.file.contains(&format!("_{}.", name.trim_end_matches(".cu")));
        let source = sources.iter().find(is_its_source).cloned().unwrap_or(sources.join(" "));
        let is_debug = self.content[self.target.end..].starts_with(", debug");
        let warning = match (&obstacle, uses_old_intrinsics(&self.content)) {
            (Some(obstacle), true) => Some(format!(
                "is built without lock-step warps ({obstacle}). It uses __shfl, __ballot or the like, which can \
                 then give wrong results after a branch. Use their _sync forms."
            )),
            (Some(obstacle), false) => Some(format!(
                "is built without lock-step warps ({obstacle}). That matters only if its threads share memory \
                 without a barrier."
            )),
            (None, true) if is_debug => Some(
                "uses __shfl, __ballot or the like. With -G, they can give wrong results after a branch that \
                 contains a `return`. Use their _sync forms, or -lineinfo in place of -G."
                    .to_owned(),
            ),
            (None, _) => None,
        };
        if let Some(warning) = warning {
            print_error(&format!("cudrv port: warning: {source} {warning}\n"));
        }
        journal::record(&[(if obstacle.is_some() { Topic::NoLockstep } else { Topic::Lockstep }, source)]);
    }
}

fn find_target(ptx: &str) -> Option<Range<usize>> {
    const DIRECTIVE: &str = "\n.target sm_";
    let start = ptx.find(DIRECTIVE)? + DIRECTIVE.len();
    Some(start..start + ptx[start..].find(|next: char| !next.is_ascii_alphanumeric())?)
}

/// Whether the PTX has a shuffle or a vote without a mask, from our headers or in inline assembly.
fn uses_old_intrinsics(ptx: &str) -> bool {
    let lacks_mask = |name: &str, modes: &[&str]| {
        ptx.match_indices(name).any(|(at, _)| {
            let opcode = ptx[at + name.len()..].split_whitespace().next().unwrap_or_default();
            modes.iter().any(|mode| opcode.starts_with(mode)) && !opcode.contains("sync")
        })
    };
    ptx.contains(OLD_INTRINSIC)
        || lacks_mask("shfl.", &["up", "down", "bfly", "idx"])
        || lacks_mask("vote.", &["all", "any", "uni", "ballot"])
}

fn first_complaint(errors: &str) -> String {
    let line = errors
        .lines()
        .find(|line| line.contains("error") || line.contains("fatal"))
        .unwrap_or("ptxas failed");
    line.split_once(" : ").map_or(line, |(_, complaint)| complaint).trim().to_owned()
}

/// Makes a cubin name `architecture` as the target of its PTX. The scheduling is in its code, and stays.
fn restore_target(cubin: &str, architecture: u32) -> Option<()> {
    let mut bytes = std::fs::read(path(cubin)).ok()?;
    // From CUDA 13 on it is in a note. Before, it is the third byte of e_flags.
    let at = match object::File::parse(&*bytes).ok()?.section_by_name(".note.nv.cuinfo") {
        Some(note) => usize::try_from(note.file_range()?.0).ok()? + 26,
        None => 0x32,
    };
    *bytes.get_mut(at).filter(|target| **target == 60)? = architecture.try_into().ok()?;
    std::fs::write(path(cubin), bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_is_found_with_any_suffix() {
        for (line, number) in [("sm_90", "90"), ("sm_90a", "90a"), ("sm_120, debug", "120")] {
            let ptx = format!("// .target sm_10\n.version 9.0\n.target {line}\n");
            assert_eq!(&ptx[find_target(&ptx).unwrap()], number);
        }
    }

    #[test]
    fn only_intrinsics_without_a_mask_need_lockstep() {
        for old in [
            "activemask.b32 %r1; // cudrv: needs lock-step",
            "shfl.up.b32 %r1, %r2, 1, 0;",
            "vote.ballot.b32 %r1, p;",
        ] {
            assert!(uses_old_intrinsics(old), "{old}");
        }
        for new in
            ["shfl.sync.up.b32 %r1;", "shfl.up.sync.b32 %r1;", "vote.sync.any.pred p;", ".file 1 \"vote.cu\""]
        {
            assert!(!uses_old_intrinsics(new), "{new}");
        }
    }
}
