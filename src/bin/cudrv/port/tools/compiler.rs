//! nvcc and the host compilers: rewrites the command, runs it, and tries the remedies if it fails.

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::iter::once_with;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use super::lockstep::{self, Request};
use super::{Disk, VERBOSE, exec};
use crate::port::journal::{self, Entry, Topic};
use crate::port::process::{self, print_error, quoted, shell_status, text, variable};
use crate::port::rewrite::command_line::{CommandLine, Tool};
use crate::port::rewrite::remedies::{self, Remedy};
use crate::port::rewrite::{Additions, Rewritten, cmake, rewrite};
use crate::port::settings::{Lockstep, Settings};
use crate::port::{edits, stand_in};

pub fn run(tool: Tool, real: &str, arguments: &[String], settings: &Settings) -> u8 {
    let line = CommandLine::parse(tool, arguments, &Disk);
    let is_run_by_nvcc = line.tool != Tool::Nvcc && variable("_NVVM_BRANCH_").is_some();
    if is_run_by_nvcc
        && variable(lockstep::VARIABLE).is_none()
        && arguments.iter().any(|it| it == "-D__CUDACC__")
    {
        journal::record(&[(Topic::Bypassed, String::new())]);
    }
    if is_run_by_nvcc || !line.has_inputs() {
        return exec(process::command(real, arguments).env("PATH", stand_in::real_search_path()));
    }

    let is_a_probe = line.is_a_probe(&text(std::env::current_dir().unwrap_or_default()));
    let compile = Compile { line: &line, real, settings, is_a_probe };
    let Attempt { status, errors, mut changes } = compile.best_attempt();
    print_error(&cmake::adjust_probe_output(&errors, &line, settings).unwrap_or(errors.clone()));
    if !is_a_probe {
        let errors = remedies::plain_text(&errors);
        let topic = if line.tool == Tool::Nvcc { Topic::RanNvcc } else { Topic::RanHostCompiler };
        changes.push((topic, String::new()));
        if errors.contains("loses precision [-fpermissive]") {
            changes.push((Topic::CutPointer, line.subject()));
        }
        if status != 0 {
            changes.push((Topic::Failed, String::new()));
            changes.extend(edits::advice(&errors).into_iter().map(|edit| (Topic::Edit, edit)));
        }
        journal::record(&changes);
    }
    status
}

struct Compile<'a> {
    line: &'a CommandLine,
    real: &'a str,
    settings: &'a Settings,
    is_a_probe: bool,
}

struct Attempt {
    status: u8,
    errors: String,
    changes: Vec<Entry>,
}

impl Compile<'_> {
    /// The first attempt that succeeds, or else the one that got furthest.
    fn best_attempt(&self) -> Attempt {
        let mut applied = Vec::new();
        let mut attempt = self.attempt(Additions::With, &applied);
        // From 128 on, a signal has stopped it.
        let is_final =
            |attempt: &Attempt| attempt.status == 0 || attempt.status >= 126 && attempt.status != 255;
        if is_final(&attempt) || !self.can_repeat() {
            return attempt;
        }
        let errors = loop {
            let errors = remedies::plain_text(&attempt.errors);
            let mut new = remedies::recognise(&errors, self.line);
            new.retain(|remedy| !applied.contains(remedy));
            if new.is_empty() || self.is_a_probe {
                break errors;
            }
            applied.extend(new);
            attempt = self.attempt(Additions::With, &applied);
            if is_final(&attempt) {
                return attempt;
            }
        };
        // Our additions must not break what builds without them.
        let without = once_with(|| self.attempt(Additions::Without, &[]));
        let older = remedies::older_standards(&errors, self.line).into_iter().filter(|_| !self.is_a_probe);
        let older =
            older.map(|standard| self.attempt(Additions::With, &[&applied[..], &[standard]].concat()));
        without.chain(older).find(is_final).unwrap_or(attempt)
    }

    /// Not if it reads its input from a pipe, prints its output, or runs the program.
    fn can_repeat(&self) -> bool {
        let line = self.line;
        let has_file = line.has("-MF") || line.values("-o").any(|file| file != "-");
        let prints = ["-E", "-M", "-MM", "-preprocess"].iter().any(|name| line.has(name)) && !has_file;
        !prints && !line.has("-run") && !line.values("").any(|file| file == "-" || file.starts_with("/dev/"))
    }

    fn attempt(&self, additions: Additions, remedies: &[Remedy]) -> Attempt {
        let Rewritten { mut line, mut changes, lockstep } =
            rewrite(self.line, additions, self.settings, &Disk);
        remedies.iter().for_each(|remedy| remedy.apply(&mut line));
        let mut differences: Vec<_> = remedies.iter().map(Remedy::describe).collect();
        differences.extend(
            (additions == Additions::Without).then(|| "without cudrv's headers and libraries".to_owned()),
        );
        if !differences.is_empty() {
            changes.push((Topic::Retried, format!("{} ({})", line.subject(), differences.join(" "))));
        }

        let program = if lockstep == Lockstep::Never {
            self.real
        } else {
            &format!("{}/hooks/nvcc", self.settings.root)
        };
        let mut command = process::command(program, &self.shown_words(&line));
        let request =
            Request { lockstep, sources: line.source_names(), is_relocatable: line.is_relocatable() };
        command.env(lockstep::VARIABLE, serde_json::to_string(&request).unwrap_or_default());
        command.env("PATH", stand_in::real_search_path());
        if self.is_a_probe {
            command.env_remove(journal::VARIABLE);
        }
        let errors_to = if line.has("-run") { Stdio::inherit() } else { Stdio::piped() };
        let output = command.stdin(Stdio::inherit()).stdout(Stdio::inherit()).stderr(errors_to).output();
        let errors = output.as_ref().map_or(String::new(), |output| text(OsStr::from_bytes(&output.stderr)));
        let status = shell_status(program, output.map(|output| output.status));
        if status == 0 && lockstep != Lockstep::Never {
            let convert = |file: &String| lockstep::convert_unassembled(file, &request, self.settings);
            if let Err(why) = line.ptx_outputs().iter().try_for_each(convert) {
                return Attempt { status: 1, errors: format!("{errors}cudrv port: {why}\n"), changes };
            }
        }
        Attempt { status, errors, changes }
    }

    /// The arguments to run, which are printed under `--verbose`.
    fn shown_words(&self, line: &CommandLine) -> Vec<String> {
        let mut words = line.words();
        if variable(VERBOSE).is_some() && !self.is_a_probe {
            let shown: Vec<_> = words.iter().map(|word| quoted(word)).collect();
            print_error(&format!("cudrv port: {} {}\n", quoted(self.real), shown.join(" ")));
        }
        // The compiler sees our pipe, and not the terminal.
        let has_colours =
            std::io::stderr().is_terminal() && variable("TERM").is_some_and(|name| name != "dumb");
        if has_colours && line.tool != Tool::Nvcc {
            words.insert(0, "-fdiagnostics-color=always".to_owned());
        }
        words
    }
}
