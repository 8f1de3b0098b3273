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

use super::exec;
use crate::port::journal::{self, Topic};
use crate::port::process::{self, os_text, path, print_error, read_text, text, variable};
use crate::port::rewrite::architectures::{self, VOLTA};
use crate::port::settings::{Lockstep, Settings};
use crate::port::stand_in;

/// The variables in which nvcc's stand-in gives the `Lockstep` to apply, and the names of the sources.
pub const MODE: &str = "CUDRV_PORT_LOCKSTEP";
pub const SOURCES: &str = "CUDRV_PORT_SOURCES";

/// The headers leave this comment wherever an old warp intrinsic is used.
const OLD_INTRINSIC: &str = "cudrv: needs lock-step";
/// Ends PTX that must keep its target, so that the second hook does not try again.
const SETTLED: &str = "\n// cudrv: the target stays\n";

pub fn ptxas(arguments: &[String], settings: &Settings) -> Result<u8, String> {
    let ptxas = real("ptxas", settings)?;
    let input = arguments.iter().find(|word| word.ends_with(".ptx"));
    if let Some(ptx) = input.and_then(|file| Ptx::to_convert(file)) {
        let cubin = arguments.iter().skip_while(|word| *word != "-o").nth(1);
        if let Some(output) = ptx.convert(&ptxas, arguments, cubin.map(String::as_str))? {
            let _ = std::io::stdout().write_all(&output.stdout);
            let _ = std::io::stderr().write_all(&output.stderr);
            return Ok(0);
        }
    }
    Ok(exec(&mut process::command(&ptxas, arguments)))
}

/// Converts the PTX that is embedded without having been assembled.
pub fn fatbinary(arguments: &[String], settings: &Settings) -> Result<u8, String> {
    let files = arguments.iter().filter_map(|word| word.split_once("file=")).map(|(_, file)| file);
    for ptx in files.filter(|file| file.ends_with(".ptx")).filter_map(Ptx::to_convert) {
        // With a virtual architecture, ptxas only checks the file.
        let check =
            [format!("-arch=compute_{}", ptx.architecture), "--compile-only".to_owned(), ptx.file.to_owned()];
        ptx.convert(&real("ptxas", settings)?, &check, None)?;
    }
    Ok(exec(&mut process::command(&real("fatbinary", settings)?, arguments)))
}

fn real(name: &str, settings: &Settings) -> Result<String, String> {
    let beside_nvcc = format!("{}/{name}", settings.abilities.nvcc_home.as_deref().unwrap_or_default());
    let search_path = stand_in::real_search_path();
    let found = [&beside_nvcc, name].into_iter().find_map(|name| process::find_program(name, &search_path));
    found.map(text).ok_or(format!("cannot find the toolkit's {name}"))
}

struct Ptx<'a> {
    file: &'a str,
    content: String,
    /// Where the number in `.target sm_90` is.
    target: Range<usize>,
    architecture: u32,
}

impl<'a> Ptx<'a> {
    /// The file, if it is to run in lock-step and does not yet.
    fn to_convert(file: &'a str) -> Option<Self> {
        let content = read_text(&path(file)).filter(|content| !content.ends_with(SETTLED))?;
        let target = find_target(&content)?;
        let architecture =
            architectures::number(&content[target.clone()]).filter(|number| *number >= VOLTA)?;
        let is_wanted =
            variable(MODE) == Some(format!("{:?}", Lockstep::Always)) || uses_old_intrinsics(&content);
        is_wanted.then_some(Self { file, content, target, architecture })
    }

    /// Runs ptxas on the converted file. If that works, the result replaces the file and ptxas's output is
    /// returned. If not, the user is told.
    fn convert(
        &self,
        ptxas: &str,
        arguments: &[String],
        cubin: Option<&str>,
    ) -> Result<Option<Output>, String> {
        let cannot_write = |why| format!("cannot write {}: {why}", self.file);
        let mut converted = self.content.clone();
        converted.replace_range(self.target.clone(), "60");
        let mut copy = tempfile::Builder::new().suffix(".ptx").tempfile().map_err(cannot_write)?;
        copy.write_all(os_text(&converted).as_bytes()).map_err(cannot_write)?;
        let words: Vec<_> = arguments
            .iter()
            .map(|word| if word == self.file { text(copy.path()) } else { word.clone() })
            .collect();
        let output =
            process::command(ptxas, &words).output().map_err(|why| format!("cannot run {ptxas}: {why}"))?;

        // Thrust and CUB ask the runtime for this kernel's target, and refuse one that they were not compiled for.
        let has_cub = self.content.contains("EmptyKernel");
        let obstacle = match output.status.success() {
            false => Some(first_complaint(&text(OsStr::from_bytes(&output.stderr)))),
            true if has_cub && cubin.and_then(|cubin| restore_target(cubin, self.architecture)).is_none() => {
                Some("Thrust and CUB need their own target in PTX; pass --arch".to_owned())
            }
            true => None,
        };
        let kept = if obstacle.is_none() && !has_cub { converted } else { self.content.clone() + SETTLED };
        // A PTX file that the user wrote is not ours to change.
        let sources = variable(SOURCES).unwrap_or_default();
        if !sources.split(' ').any(|source| self.file.rsplit('/').next() == Some(source)) {
            stand_in::replace_file(&path(self.file), &kept).map_err(cannot_write)?;
        }
        Ok(self.report(&sources, obstacle).then_some(output))
    }

    /// Returns whether the file is in lock-step.
    fn report(&self, sources: &str, obstacle: Option<String>) -> bool {
        // `file.compute_90.ptx` has no better name than that of its source.
        let source = sources.split(' ').find(|source| {
            source.strip_suffix(".cu").is_some_and(|stem| self.file.contains(&format!("_{stem}.")))
        });
        let source = source.unwrap_or(sources).to_owned();
        let Some(obstacle) = obstacle else {
            journal::record(&[(Topic::Lockstep, source)]);
            return true;
        };
        let risk = match uses_old_intrinsics(&self.content) {
            true => {
                "It uses __shfl, __ballot or the like, which can then give wrong results after a branch. \
                     Use their _sync forms, or move those kernels to a file of their own."
            }
            false => "That matters only if its threads share memory without a barrier.",
        };
        print_error(&format!(
            "cudrv port: warning: {source} is built without lock-step warps ({obstacle}). {risk}\n"
        ));
        journal::record(&[(Topic::NoLockstep, source)]);
        false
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
