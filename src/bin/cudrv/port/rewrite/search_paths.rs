//! Adds the toolkit's headers and libraries, and our additions to them. The project's own keep their order, and win.

use std::ffi::OsStr;
use std::path::Path;

use super::arguments::{Argument, Tool};
use super::command_line::CommandLine;
use crate::port::process::{is_same_file, joined};
use crate::port::settings::Settings;

fn is_the_toolkits(directory: &Path) -> bool {
    directory.join("driver_types.h").exists() || directory.join("cuda/std/version").exists()
}

pub fn add_headers(line: &mut CommandLine, settings: &Settings) {
    // A build that has cudrv's own flags must not get a second copy: each header would take the other for the toolkit's.
    let installed = settings.choices.include.join("cutil");
    let is_named = line.paths("-I").any(|directory| is_same_file(directory, &installed));
    let bridges = if is_named { installed } else { settings.bridge_headers() };
    let include = &*settings.choices.toolkit.include;
    let names_the_toolkit =
        |flag: &str| is_the_toolkits(flag.trim_start_matches("-I").trim_end_matches('\\').as_ref());
    // Ours must come before the toolkit's, and nvcc puts -Xcompiler before every -I.
    if line
        .values("-Xcompiler")
        .any(|flags| flags.split([',', ' ', '"']).filter(|it| it.len() > 2).any(names_the_toolkit))
    {
        line.prepend([line.for_host_compiler(joined(&[&"-I", &bridges]))]);
    }
    let holds_the_toolkit =
        |it: &Argument| it.text().split(',').any(|directory| is_the_toolkits(directory.as_ref()));
    let toolkit = line.arguments.iter().position(|it| it.name == "-I" && holds_the_toolkit(it));
    line.arguments.insert(toolkit.unwrap_or(line.arguments.len()), Argument::joined("-I", bridges));
    if line.tool == Tool::Nvcc {
        return;
    }

    // The build's own path to the toolkit may lead nowhere. The system's headers win, unless they are another CUDA's.
    let option = if Path::new("/usr/include/cuda.h").exists() { "-isystem" } else { "-idirafter" };
    for directory in [include.to_owned(), include.join("cccl")] {
        // To name a directory again would move it.
        let named = line.paths("-I").chain(line.paths("-isystem")).chain([Path::new("/usr/include")]);
        let is_named = { named }.any(|other| is_same_file(other, &directory));
        line.arguments.extend((directory.exists() && !is_named).then(|| Argument::option(option, directory)));
    }
}

/// The detached view has linker scripts for large libraries, which nvlink cannot read, and lacks their versioned names.
pub fn prefer_real_libraries(line: &mut CommandLine, settings: &Settings) {
    for argument in std::mem::take(&mut line.arguments) {
        let real = argument.path().strip_prefix(settings.detached()).map(|part| settings.root.join(part));
        match (argument.name.as_str(), real.ok().filter(|real| real.exists())) {
            ("-L", Some(real)) => line.arguments.extend([Argument::joined("-L", real), argument]),
            ("", Some(real)) => line.arguments.push(Argument::joined("", real)),
            _ => line.arguments.push(argument),
        }
    }
}

pub fn add_libraries(line: &mut CommandLine, settings: &Settings) {
    let lib64 = settings.root.join("lib64");
    let has = |directory: &Path, extension: &str| {
        line.values("-l").any(|name| directory.join(format!("lib{name}.{extension}")).exists())
    };
    let directories: Vec<_> =
        [lib64.clone(), lib64.join("stubs")].into_iter().filter(|it| has(it, "so") || has(it, "a")).collect();
    // A toolkit from pip or conda is not on the loader's path.
    if let Some(lib) = settings.choices.toolkit.lib.as_ref().filter(|lib| !lib.starts_with("/usr/lib")) {
        let is_shared_library = |file: &Path| {
            file.to_string_lossy().contains(".so")
                && (file.starts_with(&*settings.root) || file.starts_with(&**lib))
        };
        if has(&lib64, "so")
            || line
                .values("-l")
                .any(|name| name.strip_prefix(':').is_some_and(|file| lib64.join(file).exists()))
            || line.paths("").any(is_shared_library)
            || line.values("-cudart").any(|it| it == "shared")
        {
            let run_path = Argument::option("-Xlinker", joined(&[&"-rpath=", lib as &dyn AsRef<OsStr>]));
            // CMake pads its own with colons, and cuts it out on installing. After it, ours would leave an empty
            // entry, which means the current directory.
            let is_padded = |it: &Argument| it.shown().contains("-rpath") && it.shown().ends_with(':');
            let place = line.arguments.iter().position(is_padded).unwrap_or(line.arguments.len());
            line.arguments.insert(place, run_path);
        }
    }
    line.arguments.extend(directories.into_iter().map(|directory| Argument::joined("-L", directory)));
}
