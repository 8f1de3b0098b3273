//! What `cudrv scan` found, as text and as JSON.

use std::io::{self, Write};

use cudrv_sys::__internal::error::{Error, counted, printable_path};
use cudrv_sys::__internal::image::host::Container;
use cudrv_sys::__internal::image::{Code, CudaVersion, Kind, Target, names};

use super::findings::{Findings, Runs};
use super::survey::Survey;
use super::workers;
use crate::json::{self, Json, list, object};
use crate::output::both_names;
use crate::target;

/// How many of a file's kernels with no code are named.
const FIRST_FEW: usize = 5;

pub struct Report<'a> {
    pub survey: &'a Survey<'a>,
    pub target: &'a Target,
    pub lists_all: bool,
    /// The error for a kernel that no file has.
    pub absent: Option<&'a Error>,
}

impl<'a> Report<'a> {
    /// The kernels to name: each one's symbol, its demangled name and how it runs.
    fn listed(&self, file: &'a Findings) -> impl Iterator<Item = (&'a str, String, Runs)> + use<'a> {
        const WORTH_A_THREAD: usize = 200;
        let shown = file.kernels.iter().filter(|(_, runs)| self.lists_all || *runs == Runs::NoCode);
        let shown: Vec<_> = shown.take(if self.lists_all { usize::MAX } else { FIRST_FEW }).collect();
        let demangle =
            |(symbol, _): &&(String, Runs)| names::demangle(symbol).unwrap_or_else(|| symbol.clone());
        let demangled = workers::map(&shown, WORTH_A_THREAD, demangle);
        shown
            .into_iter()
            .zip(demangled)
            .map(|((symbol, runs), demangled)| (symbol.as_str(), demangled, *runs))
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Survey { files, unread, without_code, files_searched } = self.survey;
        files.iter().try_for_each(|file| self.write_file(out, file))?;
        for found in without_code {
            writeln!(
                out,
                "{}: no device code; the libraries that it loads may have some",
                printable_path(&found.path)
            )?;
        }
        for (_, why) in unread.iter().filter(|(found, _)| !found.was_named) {
            writeln!(out, "not read: {}", why.cause)?;
        }
        let failures = files.iter().filter(|file| file.error.is_some()).count();
        let summary = format!("{} searched, {} listed", counted(*files_searched, "file"), files.len());
        match self.target.sm {
            _ if files.is_empty() => writeln!(out, "{summary}"),
            None => writeln!(out, "{summary}; give --arch to check against a GPU"),
            Some(_) => writeln!(out, "{summary}, {failures} failing{}", target::describe(self.target)),
        }
    }

    fn write_file(&self, out: &mut dyn Write, file: &'a Findings) -> io::Result<()> {
        let container = match file.container {
            Container::Linked => "executable or shared library",
            other => container_name(other),
        };
        let fatbins = (file.container != Container::Module || file.fatbins > 1)
            .then(|| format!(", {}", counted(file.fatbins, "fatbin")));
        writeln!(out, "{}: {container}{}", printable_path(&file.path.path), fatbins.unwrap_or_default())?;
        for (title, kind) in [("machine code", Kind::Cubin), ("PTX", Kind::Ptx), ("LTO IR", Kind::LtoIr)] {
            let targets: Vec<_> =
                file.codes.iter().filter(|code| code.kind == kind).filter_map(target_name).collect();
            if !targets.is_empty() {
                writeln!(out, "  {title} for {}", targets.join(", "))?;
            }
        }
        write!(out, "  {}", counted(file.kernels.len(), "kernel"))?;
        if let Some(sm) = self.target.sm.filter(|_| !file.kernels.is_empty()) {
            let [machine, jit, unknown, none] = ALL_WAYS.map(|runs| file.count(runs));
            write!(out, " on sm_{sm}: {machine} as machine code, {jit} by the JIT, {none} with no code")?;
            if unknown > 0 {
                write!(out, ", {unknown} unknown")?;
            }
        }
        writeln!(out)?;
        for (symbol, demangled, runs) in self.listed(file) {
            let name = if self.lists_all { both_names(&demangled, symbol) } else { names::describe(symbol) };
            match self.target.sm {
                Some(_) => writeln!(out, "    {:<13} {name}", runs_name(runs).replace('-', " ") + ":")?,
                None => writeln!(out, "    {name}")?,
            }
        }
        if let Some(more @ 1..) = file.count(Runs::NoCode).checked_sub(FIRST_FEW).filter(|_| !self.lists_all)
        {
            writeln!(out, "    and {more} more; --all lists them")?;
        }
        match &file.damage {
            Some(damage) => writeln!(out, "  not read in full: {}", damage.cause),
            None if !file.complete => {
                writeln!(out, "  part of it is in a form that cudrv does not read, and may hold more")
            }
            None => Ok(()),
        }
    }

    pub fn json(&self) -> Json<'_> {
        object! {
            "arch": self.target.sm.map(|sm| format!("sm_{sm}")),
            "cuda": self.target.cuda.map(|cuda| CudaVersion(cuda).to_string()),
            "files_searched": self.survey.files_searched,
            "files": list(self.survey.files.iter().map(|file| self.file_json(file))),
            "unread": list(self.survey.unread.iter().map(|(found, why)| object! {
                "file": found.path.to_string_lossy(),
                "error": json::error(Some(why)),
            })),
            "error": json::error(self.absent),
        }
    }

    fn file_json(&self, file: &'a Findings) -> Json<'a> {
        let [machine, jit, unknown, none] = ALL_WAYS.map(|runs| file.count(runs));
        object! {
            "file": file.path.path.to_string_lossy(),
            "kind": container_name(file.container),
            "fatbins": file.fatbins,
            "code": list(file.codes.iter().map(|code| object! {
                "kind": code.kind.name(),
                "arch": code.arch.map(|arch| arch.to_string()),
                "ptx_version": code.ptx_version.map(|version| version.to_string()),
            })),
            "counts": object! {
                "kernels": file.kernels.len(),
                "machine_code": machine,
                "jit": jit,
                "no_code": none,
                "unknown": unknown,
                "definitions": file.definitions,
            },
            "kernels": list(self.listed(file).map(|(symbol, demangled, runs)| object! {
                "name": symbol,
                "demangled": demangled,
                "runs": runs_name(runs),
            })),
            "every_entry": file.read_every_entry,
            "complete": file.complete,
            "damage": json::error(file.damage.as_ref()),
            "verdict": file.verdict,
            "error": json::error(file.error.as_ref()),
        }
    }
}

const ALL_WAYS: [Runs; 4] = [Runs::AsMachineCode, Runs::ByJit, Runs::Unknown, Runs::NoCode];

fn runs_name(runs: Runs) -> &'static str {
    match runs {
        Runs::AsMachineCode => "machine-code",
        Runs::ByJit => "jit",
        Runs::Unknown => "unknown",
        Runs::NoCode => "no-code",
    }
}

fn container_name(container: Container) -> &'static str {
    match container {
        Container::Linked => "linked",
        Container::Object => "object",
        Container::Archive => "archive",
        Container::Module => "module",
    }
}

fn target_name(code: &Code) -> Option<String> {
    let version = code.ptx_version.map(|version| format!(" (version {version})"));
    Some(format!("{}{}", code.arch?, version.unwrap_or_default()))
}
