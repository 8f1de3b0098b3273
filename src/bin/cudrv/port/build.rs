//! Runs the user's command with a stand-in toolkit, and reports on it.

use std::path::Path;

use super::journal::{self, Entry, Journal, Topic};
use super::process::{self, find_program, path, print_error, read_text, text, variable};
use super::rewrite::{architectures, toolkit_paths};
use super::settings::{Choices, Lockstep, Settings};
use super::{Options, gpu, installation, stand_in, tools};

pub fn run(options: &Options) -> Result<u8, String> {
    let words: Vec<_> = options.command.iter().map(text).collect();
    let store = stand_in::store()?;
    let settings = stand_in::open(&store, choose(options, &words, &store)?)?;
    check_architectures(options, &settings)?;

    let mut entries = hard_coded_in_script(&words, &settings);
    let words = redirect(&words, &settings, &mut entries);
    let mut command = process::command(&words[0], &words[1..]);
    command.envs(environment(&settings).into_iter().map(|(name, value)| (name, process::os_text(&value))));
    if options.verbose {
        command.env(tools::VERBOSE, "1");
    }
    // Inside another `cudrv port`, that one reports.
    let journal = variable(journal::VARIABLE).map_or_else(Journal::new, |_| None);
    command.envs(journal.as_ref().map(|journal| (journal::VARIABLE, journal.path())));
    let result = command.status();
    let has_started = result.is_ok();
    let status = process::shell_status(&words[0], result);

    if let Some(journal) = journal.filter(|_| has_started) {
        entries.extend(journal.entries());
        let summary = if options.quiet { String::new() } else { journal::summary(&entries) };
        print_error(&(summary + &journal::advice(&entries, status != 0, &settings.root)));
    }
    Ok(status)
}

fn choose(options: &Options, words: &[String], store: &Path) -> Result<Choices, String> {
    let search_path = stand_in::real_search_path();
    let command = std::env::current_exe().map_err(|why| format!("cannot find its own file: {why}"))?;
    let (include, lib) = installation::directories(&command)?;
    let mut named =
        [words[0].clone()].into_iter().chain(toolkit_paths::NVCC_VARIABLES.into_iter().filter_map(variable));
    let nvcc = named.find_map(|name| {
        find_program(name.split(' ').next().filter(|it| it.ends_with("/nvcc"))?, &search_path)
    });
    let toolkit = installation::toolkit(nvcc, &lib, &search_path)?;
    let mut choices = match stand_in::load(&path(&toolkit.root)) {
        Some(outer) => outer.choices,
        None => {
            let assigned =
                words.iter().filter_map(|word| compiler_setting(word)).map(|(_, value)| value.to_owned());
            let compilers: Vec<_> = [words[0].clone()]
                .into_iter()
                .chain(assigned)
                .chain(["CC", "CXX"].into_iter().filter_map(variable))
                .collect();
            let programs = installation::programs(&compilers, &search_path);
            let wanted = if options.arch.is_empty() { gpu::architectures(store) } else { Vec::new() };
            Choices { wanted, cudrv: text(command), include, lib, toolkit, programs, ..Choices::default() }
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
                settings.choices.toolkit.nvcc,
                names.join(", ")
            ));
        }
        if number.is_some_and(|number| number < *oldest) {
            print_error(&format!(
                "cudrv port: warning: this toolkit builds for sm_{oldest} and later, so its programs will not run on \
                 this machine's sm_{wanted}. Set CUDA_PATH to an older toolkit.\n"
            ));
        }
    }
    Ok(())
}

/// Splits an argument such as `CXX=g++-12` or `-DCMAKE_C_COMPILER=/usr/bin/gcc`.
fn compiler_setting(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| ["CC", "CXX", "-DCMAKE_C_COMPILER", "-DCMAKE_CXX_COMPILER"].contains(name))
}

/// `value` with the stand-in in place of the host compiler that it starts with.
fn with_stand_in(value: &str, settings: &Settings) -> Option<String> {
    let (name, word) = installation::host_compiler(value)?;
    settings.real_program(name)?;
    Some(value.replacen(word, &format!("{}/bin/{name}", settings.root), 1))
}

/// Replaces the compilers and the toolkits that the command itself names by their paths.
fn redirect(words: &[String], settings: &Settings, entries: &mut Vec<Entry>) -> Vec<String> {
    let program = match words[0].rsplit('/').next() {
        Some(name @ ("nvcc" | "make" | "gmake"))
            if name == "nvcc" || settings.real_program(name).is_some() =>
        {
            Some(format!("{}/bin/{name}", settings.root))
        }
        _ => with_stand_in(&words[0], settings),
    };
    let mut argument = |word: &str| {
        if let Some((name, value)) = compiler_setting(word).filter(|(_, value)| !value.ends_with("/nvcc")) {
            return Some(format!("{name}={}", with_stand_in(value, settings)?));
        }
        let (name, value) = word.split_once('=')?;
        let replaced = toolkit_paths::redirect(name, value, settings, &tools::Disk, entries)?;
        Some(format!("{name}={replaced}"))
    };
    let arguments = words[1..].iter().map(|word| argument(word).unwrap_or_else(|| word.clone()));
    [program.unwrap_or_else(|| words[0].clone())].into_iter().chain(arguments).collect()
}

/// The paths to nvcc in the script that the command runs.
fn hard_coded_in_script(words: &[String], settings: &Settings) -> Vec<Entry> {
    let is_shell = ["sh", "bash"].contains(&words[0].rsplit('/').next().unwrap_or_default());
    let script = words
        .get(usize::from(is_shell))
        .filter(|name| path(name).metadata().is_ok_and(|it| it.len() < 1 << 16));
    let found =
        script.and_then(|name| Some(toolkit_paths::hard_coded(&read_text(&path(name))?, name, settings)));
    found.unwrap_or_default().into_iter().map(|place| (Topic::HardCoded, place)).collect()
}

fn environment(settings: &Settings) -> Vec<(&'static str, String)> {
    let root = &settings.root;
    let mut variables = vec![("PATH", format!("{root}/bin:{}", text(stand_in::real_search_path())))];
    // CMake warns of a variable such as CUDA_ROOT, so those are only replaced.
    let is_wanted =
        |name: &&str| !["CUDA_ROOT", "CUDAToolkit_ROOT"].contains(name) || variable(name).is_some();
    variables
        .extend(toolkit_paths::ROOT_VARIABLES.into_iter().filter(is_wanted).map(|name| (name, root.clone())));
    let is_gone = |name: &&str| variable(name).is_none_or(|sdk| !path(&sdk).exists());
    variables.extend(
        ["NVSDKCOMPUTE_ROOT", "NVSDKCUDA_ROOT"]
            .into_iter()
            .filter(is_gone)
            .map(|name| (name, format!("{root}/sdk"))),
    );
    for name in toolkit_paths::NVCC_VARIABLES {
        let value = variable(name).unwrap_or_default();
        let options = value.split_once("nvcc ").map_or(String::new(), |(_, options)| format!(" {options}"));
        variables.push((name, format!("{root}/bin/nvcc{options}")));
    }
    variables.extend(
        ["CC", "CXX"].into_iter().filter_map(|name| Some((name, with_stand_in(&variable(name)?, settings)?))),
    );
    variables
}
