//! nvcc and the host compilers: rewrites the command, runs it, and tries again if its messages call for a remedy.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSymbol};

use super::{lockstep, ptx, question};
use crate::port::child::{self, MemoryFile};
use crate::port::journal::{self, Entry, Topic};
use crate::port::process::{print_error, quoted, read_file, split, variable};
use crate::port::rewrite::arguments::Tool;
use crate::port::rewrite::command_line::CommandLine;
use crate::port::rewrite::remedies::Remedy;
use crate::port::rewrite::{Rewritten, Role, cmake, evidence, old_behaviour, rewrite};
use crate::port::settings::{Lockstep, Settings};
use crate::port::{edits, stand_in, summary};

/// Set if each command is to be shown.
pub const VERBOSE: &str = "CUDRV_PORT_VERBOSE";

/// nvcc puts these before and after its arguments. We do that in its place, so that they are rewritten too.
const FLAG_VARIABLES: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

pub fn run(tool: Tool, real: &Path, arguments: &[OsString], settings: &Settings) -> Result<u8, String> {
    let [before, after] = FLAG_VARIABLES.map(|name| {
        let flags = variable(name).filter(|_| tool == Tool::Nvcc).unwrap_or_default();
        split(&flags, b" \t\n").map(OsString::from).collect::<Vec<_>>()
    });
    let line = CommandLine::parse(tool, &[&before, arguments, &after].concat());
    // nvcc sets this for the programs that it runs.
    let is_run_by_nvcc = line.tool != Tool::Nvcc && variable("_NVVM_BRANCH_").is_some();
    if is_run_by_nvcc && variable(ptx::SOURCES).is_none() && arguments.iter().any(|it| it == "-D__CUDACC__") {
        let nvcc = Path::new(&variable("_HERE_").unwrap_or_default()).join("nvcc");
        journal::record(&[(Topic::Bypassed, nvcc.display().to_string())]);
    }
    if is_run_by_nvcc || !line.has_inputs() {
        return Ok(child::exec(Command::new(real).args(arguments).env("PATH", stand_in::real_search_path())));
    }

    let compile = Compile { line: &line, role: question::role(&line), real, settings };
    let attempt = compile.best_attempt().map_err(|why| format!("cannot run {}: {why}", real.display()))?;
    let adjusted = cmake::adjust_probe_output(&attempt.messages(), &line, settings);
    print_error(adjusted.as_ref().map_or(&attempt.errors[..], String::as_bytes));
    io::stdout().write_all(&attempt.output).map_err(|why| format!("cannot write the output: {why}"))?;
    compile.report(&attempt);
    Ok(attempt.status)
}

struct Compile<'a> {
    line: &'a CommandLine,
    role: Role,
    real: &'a Path,
    settings: &'a Settings,
}

#[derive(Clone)]
struct Attempt {
    status: u8,
    output: Vec<u8>,
    errors: Vec<u8>,
    changes: Vec<Entry>,
}

impl Attempt {
    fn messages(&self) -> String {
        evidence::plain_text(&String::from_utf8_lossy(&self.errors))
    }
}

impl Compile<'_> {
    /// The attempt that succeeds, or else the one whose errors say most.
    fn best_attempt(&self) -> io::Result<Attempt> {
        let is_a_step = self.role == Role::Step;
        let mut applied =
            Vec::from_iter(old_behaviour::assumed(self.line, self.settings).filter(|_| is_a_step));
        let mut last = self.attempt(&applied)?;
        let mut shown = last.clone();
        // Each remedy is tried once, so this ends.
        let mut tried = applied.clone();
        while self.line.can_repeat() && !child::was_interrupted() {
            let (messages, before) = (last.messages(), applied.clone());
            for remedy in self.remedies(&last, &messages) {
                if !tried.contains(&remedy) {
                    tried.push(remedy.clone());
                    applied.push(remedy);
                    // The project's own libraries may have every symbol, so none of ours is added yet.
                    if applied.ends_with(&[Remedy::RepeatLibraries]) {
                        break;
                    }
                }
            }
            if last.status != 0 && before.contains(&Remedy::NullThis) && old_behaviour::has_broken(&messages)
            {
                applied.retain(|remedy| *remedy != Remedy::NullThis);
            }
            if applied == before {
                if last.status == 0 || tried.contains(&Remedy::NoBridges) || !self.blames_the_bridges(&shown)
                {
                    break;
                }
                applied.retain(|remedy| !matches!(remedy, Remedy::OlderStandard(_)));
                applied.push(Remedy::NoBridges);
                tried.push(Remedy::NoBridges);
            }
            last = self.attempt(&applied)?;
            // These two bring errors of their own, which would mislead.
            let is_a_gamble =
                applied.iter().any(|it| matches!(it, Remedy::OlderStandard(_) | Remedy::NoBridges));
            if last.status == 0 || !is_a_gamble || evidence::failed_to_link(&last.messages()) {
                shown = last.clone();
            }
        }
        Ok(if last.status == 0 || shown.status == 0 { last } else { shown })
    }

    fn remedies(&self, attempt: &Attempt, messages: &str) -> Vec<Remedy> {
        match (self.role, attempt.status) {
            (Role::Step, 0) => old_behaviour::shown_by(messages, self.line)
                .into_iter()
                .chain(self.lacks_our_functions().then_some(Remedy::CutilFunctions))
                .collect(),
            (Role::Step, _) => evidence::remedies(messages, self.line, self.settings),
            (_, 0) => Vec::new(),
            _ => evidence::missing_from_the_sdk(messages, true, self.settings),
        }
    }

    fn blames_the_bridges(&self, attempt: &Attempt) -> bool {
        let messages = attempt.messages();
        !evidence::failed_to_link(&messages)
            && evidence::blames_the_bridges(&messages, self.line, self.settings)
    }

    /// A shared library links with undefined symbols, and fails only when it is loaded.
    fn lacks_our_functions(&self) -> bool {
        let is_shared = self.line.links() && self.line.has_host_flag(|flag| flag.ends_with("-shared"));
        let library = is_shared.then(|| read_file(self.line.linked_file())).flatten().unwrap_or_default();
        object::File::parse(&*library).is_ok_and(|file| {
            file.dynamic_symbols().any(|it| it.is_undefined() && it.name().is_ok_and(evidence::is_ours))
        })
    }

    fn attempt(&self, remedies: &[Remedy]) -> io::Result<Attempt> {
        let Rewritten { line, mut changes, lockstep, obstacle } =
            rewrite(self.line, self.role, remedies, self.settings);
        let hooked = self.settings.hooks(lockstep).join("nvcc");
        let mut command = Command::new(if lockstep == Lockstep::Never { self.real } else { &hooked });
        command.args(self.shown_words(&line)).env("PATH", stand_in::real_search_path());
        // The remedies are found by the English messages.
        command.env("LANGUAGE", "C");
        // What the hooks record counts only if this attempt does.
        let (output, errors, journal) = (MemoryFile::new()?, MemoryFile::new()?, MemoryFile::new()?);
        if line.tool == Tool::Nvcc {
            command.env(ptx::SOURCES, line.source_names().join("/")).env(journal::VARIABLE, journal.path());
            FLAG_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        }
        if !line.has("-run") {
            command.stderr(errors.0.try_clone()?);
        }
        if line.prints() {
            command.stdout(output.0.try_clone()?);
        }
        let status = child::run(&mut command)?;

        let mut errors = errors.content()?;
        changes.extend(journal::parse(&journal.content()?));
        if status == 0 && !line.has_any(&["-dryrun", "-E", "-M", "-MM"]) {
            let mut verdicts =
                Vec::from_iter(obstacle.map(|why| lockstep::Verdict::lost(line.subject(), why)));
            if line.has("-ptx") && lockstep != Lockstep::Never {
                verdicts.extend(
                    ptx::outputs(&line, lockstep, self.settings, &mut changes).map_err(io::Error::other)?,
                );
            }
            for verdict in verdicts {
                errors.extend(verdict.warning.bytes());
                changes.push(verdict.entry);
            }
        }
        Ok(Attempt { status, output: output.content()?, errors, changes })
    }

    /// The arguments to run, which are printed under `--verbose`.
    fn shown_words(&self, line: &CommandLine) -> Vec<OsString> {
        let mut words = line.words();
        if variable(VERBOSE).is_some() && self.role == Role::Step {
            let command = quoted([self.real.as_os_str()].into_iter().chain(words.iter().map(OsStr::new)));
            print_error([b"cudrv port: ", &command[..], b"\n"].concat());
        }
        // The compiler sees our file, and not the terminal.
        let has_colours = io::stderr().is_terminal() && variable("TERM").is_some_and(|name| name != "dumb");
        if has_colours
            && matches!(&line.tool, Tool::Host(name) if !self.settings.abilities.old_gccs.contains(name))
        {
            words.insert(0, "-fdiagnostics-color=always".into());
        }
        words
    }

    fn report(&self, attempt: &Attempt) {
        if self.role != Role::Step {
            journal::record(&[question::entry(self.line)]);
            return;
        }
        let (mut changes, messages) = (attempt.changes.clone(), attempt.messages());
        if attempt.status != 0 {
            changes.retain(|(topic, _)| {
                matches!(topic, Topic::Architecture | Topic::Removed | Topic::Redirected)
            });
            changes.extend(edits::advice(&messages).into_iter().map(|edit| (Topic::Edit, edit)));
        } else if messages.contains("loses precision [-fpermissive]") {
            changes.push((Topic::CutPointer, self.line.subject()));
        }
        changes.push((
            if self.line.tool == Tool::Nvcc { Topic::RanNvcc } else { Topic::RanHostCompiler },
            String::new(),
        ));
        summary::record_or_print(&changes);
    }
}
