//! Turns an old command line into one for today's compilers. Nothing here has a side effect.

pub mod architectures;
pub mod cmake;
pub mod command_line;
mod libraries;
pub mod makefile;
pub mod remedies;
#[cfg(test)]
mod tests;
pub mod toolkit_paths;

use command_line::{Argument, CommandLine, Language, Tool};

use crate::port::journal::{Entry, Topic};
use crate::port::settings::{Lockstep, Settings};

/// The file system, as far as a rewrite depends on it.
pub trait Files {
    fn exists(&self, path: &str) -> bool;
    fn is_same(&self, a: &str, b: &str) -> bool;
    fn read(&self, path: &str) -> Option<String>;
}

/// Whether cudrv's headers and libraries are added.
#[derive(Clone, Copy, PartialEq)]
pub enum Additions {
    With,
    Without,
}

pub struct Rewritten {
    pub line: CommandLine,
    pub changes: Vec<Entry>,
    /// What the hooks in nvcc are to do.
    pub lockstep: Lockstep,
}

pub fn rewrite(
    original: &CommandLine,
    additions: Additions,
    settings: &Settings,
    files: &dyn Files,
) -> Rewritten {
    let (mut line, mut changes) = (original.clone(), Vec::new());
    let mut lockstep = Lockstep::Never;
    remove_dead_options(&mut line, settings, files, &mut changes);
    if line.tool == Tool::Nvcc {
        let is_old = architectures::rewrite(&mut line, settings, &mut changes);
        if line.has_source(Language::Cuda) {
            lockstep = add_device_options(&mut line, is_old, settings);
        }
    }
    relax(&mut line, settings, &mut changes);
    if line.has_sources() {
        add_headers(&mut line, additions, settings, files);
    }
    if line.links() {
        libraries::rewrite(&mut line, additions, settings, files, &mut changes);
    }
    Rewritten { line, changes, lockstep }
}

const DEAD_NVCC_OPTIONS: &[&str] = &[
    "-deviceemu",
    "--device-emulation",
    "-multicore",
    "--multicore",
    "-po",
    "-Xopencc",
    "-host-compilation",
    "-foreign",
    "-open64",
    "--open64",
    "-nvvm",
    "--nvvm",
    "-ext",
    "-int",
    "-dir",
    "-cl-version",
    "-no-cpp-cudafe",
    "--no-cpp-cudafe",
];

fn remove_dead_options(
    line: &mut CommandLine,
    settings: &Settings,
    files: &dyn Files,
    changes: &mut Vec<Entry>,
) {
    let is_nvcc = line.tool == Tool::Nvcc;
    for old in std::mem::take(&mut line.arguments) {
        let (name, value) = (old.name.as_str(), old.value.as_str());
        let mut removed = |what: String| changes.push((Topic::Removed, what));
        let new = match (name, value) {
            // CUDA is 64-bit only, and the host's objects have to match.
            ("-m32" | "--m32", _) | ("-m", "32") => None,
            _ if !is_nvcc => Some(old.clone()),
            _ if DEAD_NVCC_OPTIONS.contains(&name) => None,
            ("-G0" | "-G1", _) => Some(Argument::flag("-G")),
            ("-std", "c++98" | "gnu++98") => Some(Argument::flag("-std=c++03")),
            ("-std", "c++0x" | "gnu++0x") => Some(Argument::flag("-std=c++11")),
            ("-ccbin", _) => match value.strip_prefix(&format!("{}/bin/", settings.root)) {
                Some(compiler) => {
                    settings.real_program(compiler).map(|real| Argument::option("-ccbin", real))
                }
                None if value.contains('/') => files.exists(value).then(|| old.clone()),
                None if value.rsplit_once('-').is_some_and(|it| toolkit_paths::is_an_old_gcc(it.1)) => None,
                None => Some(old.clone()),
            },
            ("-Xcompiler" | "-Xptxas", _) => {
                let parts = || value.split([',', ' ']).filter(|part| !part.is_empty());
                let is_dead = |part: &&str| ["-m32", "-abi=no", "-abi=yes"].contains(part);
                if !value.trim().is_empty() && !parts().any(|part| is_dead(&part)) {
                    line.arguments.push(old);
                    continue;
                }
                parts().filter(is_dead).for_each(|part| removed(part.to_owned()));
                let live: Vec<_> = parts().filter(|part| !is_dead(part)).collect();
                line.arguments.extend((!live.is_empty()).then(|| Argument::option(name, &live.join(","))));
                continue;
            }
            _ => Some(old.clone()),
        };
        match new {
            Some(argument) => line.arguments.push(argument),
            None => removed(old.words.join(" ")),
        }
    }
}

fn add_device_options(line: &mut CommandLine, is_old: bool, settings: &Settings) -> Lockstep {
    let Settings { choices, abilities, .. } = settings;
    let lockstep = match choices.lockstep {
        // With link-time optimisation, no PTX is made until nvlink runs.
        _ if abilities.nvcc_home.is_none() || line.has_link_time_optimisation() => Lockstep::Never,
        Lockstep::IfNeeded if is_old || choices.assume_volatile => Lockstep::Always,
        chosen => chosen,
    };
    if lockstep != Lockstep::Never {
        line.prepend([Argument::flag("-DCUDRV_LOCKSTEP_")]);
    }
    if choices.assume_volatile {
        // Above -O1, ptxas 13.0 has given wrong results for PTX that cicc did not optimise.
        line.arguments.extend([Argument::option("-Xcicc", "-O0"), Argument::option("-Xptxas", "-O1")]);
    }
    // Before CUDA 13, a template kernel could be launched from another file, and a library exported its kernels.
    if is_old && abilities.has_linkage_options {
        let names = ["-static-global-template-stub", "-device-entity-has-hidden-visibility"];
        let missing: Vec<_> = names.into_iter().filter(|name| !line.has(name)).collect();
        line.prepend(missing.iter().map(|name| Argument::flag(&format!("{name}=false"))));
    }
    lockstep
}

/// Makes the host compiler accept what gcc 4 did, and compile it as gcc 4 did.
fn relax(line: &mut CommandLine, settings: &Settings, changes: &mut Vec<Entry>) {
    let has_c = line.has_source(Language::C);
    let has_cpp = line.has_source(Language::Cpp) || line.has_source(Language::Cuda);
    if line.asks_for_a_recent_standard() {
        return;
    }
    let compiler = match &line.tool {
        Tool::Nvcc => line.values("-ccbin").last().and_then(|path| path.rsplit('/').next()).unwrap_or("gcc"),
        Tool::Host(name) => name,
    };
    let is_clang =
        compiler.contains("clang") || settings.abilities.clangs.iter().any(|name| name == compiler);
    let mut flags = Vec::new();
    let mut add = |what: &str, more: &[&'static str]| {
        changes.push((Topic::Relaxed, what.to_owned()));
        flags.extend_from_slice(more);
    };
    if has_c {
        add("-fcommon", &["-fcommon"]);
    }
    // A flag of one language is a warning in the other.
    if has_cpp && !has_c {
        add("-fpermissive", &["-fpermissive", "-Wno-narrowing"]);
    }
    if has_cpp {
        add("if (this)", &["-fno-delete-null-pointer-checks"]);
        // These keep the end of a function that has no `return`. They would change the project's own sanitizer.
        match is_clang {
            true => add("a missing return", &["-fno-strict-return"]),
            false if line.words().iter().any(|word| word.contains("-fsanitize=")) => {}
            false => {
                add("a missing return", &["-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error"])
            }
        }
    }
    // First, so that the project's own flags win.
    line.prepend(line.for_host_compiler(&flags));
}

/// Our headers go before an old SDK's and the toolkit's, but after the project's own: a project's
/// `stopwatch.h` need not be the SDK's.
fn add_headers(line: &mut CommandLine, additions: Additions, settings: &Settings, files: &dyn Files) {
    let choices = &settings.choices;
    let holds = |argument: &Argument, names: &[&str]| {
        argument.name == "-I" && names.iter().any(|name| files.exists(&format!("{}/{name}", argument.value)))
    };
    if additions == Additions::With {
        let (toolkits, mut rest): (Vec<_>, Vec<_>) =
            line.arguments.drain(..).partition(|it| holds(it, &["driver_types.h"]));
        let sdk = rest
            .iter()
            .position(|it| holds(it, &["cutil.h", "cutil_inline.h", "cutil_math.h", "shrUtils.h"]));
        rest.insert(sdk.unwrap_or(rest.len()), Argument::joined("-I", &format!("{}/cutil", choices.include)));
        rest.push(Argument::joined("-I", &choices.include));
        line.arguments = rest.into_iter().chain(toolkits).collect();
    }
    // The build's own path to the toolkit may lead nowhere. Naming /usr/include would break #include_next.
    if line.tool != Tool::Nvcc {
        let directories = [choices.toolkit.include.clone(), format!("{}/cccl", choices.toolkit.include)];
        let usable =
            directories.iter().filter(|directory| *directory != "/usr/include" && files.exists(directory));
        line.arguments.extend(usable.map(|directory| Argument::option("-isystem", directory)));
    }
}
