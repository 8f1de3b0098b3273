//! Runs the user's command with a stand-in toolkit, and reports on it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::child::{self, MemoryFile};
use super::journal::{self, Topic};
use super::options::Options;
use super::process::{file_name, find_program, print_error, read_text, split, variable};
use super::rewrite::{architectures, shell, toolkit_paths};
use super::settings::{Choices, Lockstep, Settings};
use super::tools::question;
use super::{environment, gpu, installation, stand_in, summary, tools};

pub fn run(options: &Options) -> Result<u8, String> {
    let beginning = question::beginning();
    let settings = stand_in::open(choose(options)?)?;
    check_architectures(options, &settings)?;

    let mut entries = Vec::new();
    let words = environment::redirect_command(&options.command, &settings, &mut entries);
    let script = script(&options.command);
    let mut command = Command::new(&words[0]);
    let program = file_name(&words[0]);
    command.args(&words[1..]).envs(environment::variables(
        &settings,
        &program,
        script.as_deref().unwrap_or_default(),
    ));
    if options.verbose {
        command.env(tools::VERBOSE, "1");
    }
    // Inside another `cudrv port`, that one reports.
    if journal::record(&entries) {
        return Ok(child::exec(&mut command));
    }
    let journal = MemoryFile::new().map_err(|why| format!("cannot keep a journal: {why}"))?;
    command.env(journal::VARIABLE, journal.path()).env(question::BEGINNING, beginning);
    // A lone nvcc writes nothing in the stand-in, and common.mk runs many.
    let clean = || if program == "nvcc" { Vec::new() } else { stand_in::clean(&settings) };
    entries.extend(clean());
    let status = match child::run(&mut command) {
        Ok(status) => status,
        Err(why) => return Ok(child::cannot_run(&command, &why)),
    };

    entries.extend(journal::parse(&journal.content().unwrap_or_default()));
    entries.extend(clean());
    // The shell's status for a program that it did not find.
    if let Some(script) = script.filter(|_| status == 127) {
        entries.extend(shell::missing_nvccs(&script).map(|path| (Topic::Bypassed, path)));
    }
    let edits = if status == 0 { String::new() } else { summary::edits(&entries) };
    let advice = summary::bypass_advice(&entries, &program, &settings.root);
    print_error(summary::changes(&entries, options.quiet) + &edits + &advice);
    Ok(status)
}

fn choose(options: &Options) -> Result<Choices, String> {
    let (words, search_path) = (&options.command, stand_in::real_search_path());
    let cudrv = std::env::current_exe().map_err(|why| format!("cannot find its own file: {why}"))?;
    let (include, lib) = installation::directories(&cudrv)?;
    let named = toolkit_paths::NVCC_VARIABLES.into_iter().filter_map(variable);
    let named = named.filter_map(|value| split(&value, b" ").next().map(OsString::from));
    let mut paths = [words[0].clone()].into_iter().chain(named);
    let nvcc = paths.find_map(|path| {
        path.as_encoded_bytes().ends_with(b"/nvcc").then(|| find_program(path, &search_path))?
    });
    let toolkit = installation::toolkit(nvcc, &lib, &search_path)?;
    let mut choices = match stand_in::read(&toolkit.root) {
        Some(outer) => outer.choices,
        None => {
            let inherited: Vec<_> = ["CC", "CXX", "CUDAHOSTCXX"].into_iter().filter_map(variable).collect();
            let assigned = words.iter().filter_map(|word| Some(environment::compiler_setting(word)?.1));
            let compilers: Vec<_> =
                [&*words[0]].into_iter().chain(assigned).chain(inherited.iter().map(|it| &**it)).collect();
            let programs = installation::programs(&compilers, &search_path);
            let wanted = if options.arch.is_empty() { gpu::architectures() } else { Vec::new() };
            Choices { wanted, cudrv: cudrv.into(), include, lib, toolkit, programs, ..Choices::default() }
        }
    };
    if !options.arch.is_empty() {
        let bare = |name: &String| name.trim_start_matches("sm_").trim_start_matches("compute_").to_owned();
        choices.wanted = options.arch.iter().map(bare).collect();
    }
    if options.lockstep || options.no_lockstep {
        choices.lockstep = if options.lockstep { Lockstep::Always } else { Lockstep::Never };
    }
    choices.assume_volatile |= options.assume_volatile;
    Ok(choices)
}

fn check_architectures(options: &Options, settings: &Settings) -> Result<(), String> {
    let known = &settings.abilities.architectures;
    let Some(oldest) = known.first() else { return Ok(()) };
    for (index, wanted) in settings.choices.wanted.iter().enumerate() {
        let number = architectures::number(wanted);
        if let Some(given) = options.arch.get(index).filter(|_| number.is_none_or(|it| !known.contains(&it)))
        {
            let names: Vec<_> = known.iter().map(|number| format!("sm_{number}")).collect();
            return Err(format!(
                "--arch {given}: {} builds for {}",
                settings.choices.toolkit.nvcc.display(),
                names.join(", ")
            ));
        }
        if number.is_some_and(|number| number < *oldest) {
            print_error(format!(
                "cudrv port: warning: this toolkit builds for sm_{oldest} and later, so its programs will not run on \
                 this machine's sm_{wanted}. Set CUDA_PATH to an older toolkit.\n"
            ));
        }
    }
    Ok(())
}

/// The text of the script that the command runs.
fn script(words: &[OsString]) -> Option<String> {
    let is_shell = ["sh", "bash"].contains(&file_name(&words[0]).as_str());
    let is_an_option = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
    let options: Vec<_> = words[1..].iter().take_while(is_an_option).filter(|_| is_shell).collect();
    let word = words.get(usize::from(is_shell) + options.len())?;
    if options.iter().any(|option| option.as_encoded_bytes().ends_with(b"c")) {
        return Some(word.to_string_lossy().into_owned());
    }
    // A larger file is a program.
    Path::new(word).metadata().is_ok_and(|it| it.len() < 1 << 22).then(|| read_text(word.as_ref()))?
}
