//! Removes the options that today's compilers refuse, and the paths that lead nowhere.

use std::ffi::OsStr;

use super::arguments::{Argument, Tool};
use super::command_line::CommandLine;
use super::toolkit_paths;
use crate::port::journal::{Entry, Topic};
use crate::port::process::{file_name, find_program, plain_compiler, split};
use crate::port::settings::Settings;
use crate::port::stand_in;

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

pub fn remove(line: &mut CommandLine, settings: &Settings, changes: &mut Vec<Entry>) {
    for old in std::mem::take(&mut line.arguments) {
        let text = old.text().into_owned();
        let new = match (old.name.as_str(), text.as_str()) {
            // CUDA is 64-bit only, and the host's objects have to match.
            ("-m32" | "--m32", _) | ("-m", "32") => None,
            ("", _) => Some(missing_library(&old, settings, changes).unwrap_or(old.clone())),
            _ if line.tool != Tool::Nvcc => Some(old.clone()),
            (name, _) if DEAD_NVCC_OPTIONS.contains(&name) => None,
            ("-G0" | "-G1", _) => Some(Argument::flag("-G")),
            ("-std", "c++98" | "gnu++98") => Some(Argument::flag("-std=c++03")),
            ("-std", "c++0x" | "gnu++0x") => Some(Argument::flag("-std=c++11")),
            ("-ccbin", _) => host_compiler(&old, settings),
            ("-Xcompiler" | "-Xptxas", _) => {
                line.arguments.extend(without_dead_parts(old, changes));
                continue;
            }
            _ => Some(old.clone()),
        };
        match new {
            Some(argument) => line.arguments.push(argument),
            None => changes.push((Topic::Removed, old.shown())),
        }
    }
}

fn host_compiler(ccbin: &Argument, settings: &Settings) -> Option<Argument> {
    let path = ccbin.path();
    if path.starts_with(settings.root.join("bin")) {
        return settings.real_program(&file_name(path)).map(|real| Argument::option("-ccbin", real));
    }
    let is_there = path.exists() || find_program(path, &stand_in::real_search_path()).is_some();
    let is_gone = !is_there && (path.is_absolute() || plain_compiler(&file_name(path)).is_some());
    (!is_gone).then(|| ccbin.clone())
}

fn without_dead_parts(option: Argument, changes: &mut Vec<Entry>) -> Option<Argument> {
    let is_dead = |part: &&OsStr| ["-m32", "-abi=no", "-abi=yes"].iter().any(|dead| part == dead);
    let (dead, live): (Vec<_>, Vec<_>) = split(&option.value, b", ").partition(is_dead);
    changes.extend(dead.iter().map(|part| (Topic::Removed, part.to_string_lossy().into_owned())));
    match (dead.is_empty(), live.is_empty()) {
        (_, true) => None,
        (true, _) => Some(option.clone()),
        _ => Some(Argument::option(&option.name, live.join(",".as_ref() as &OsStr))),
    }
}

/// For a library that is named by a path where it is not: the toolkit's of that name, or ours.
fn missing_library(file: &Argument, settings: &Settings, changes: &mut Vec<Entry>) -> Option<Argument> {
    let name =
        Some(file_name(file.path())).filter(|name| name.starts_with("lib") && !file.path().exists())?;
    let in_toolkit = settings.root.join("lib64").join(&name);
    let in_sdk = settings.sdk_libraries().join(&name);
    let (found, topic) = match in_sdk.exists() {
        true => (in_sdk, Topic::Supplied),
        false if file.path().ancestors().any(toolkit_paths::is_a_usual_place) => {
            (in_toolkit, Topic::Redirected)
        }
        false => return None,
    };
    found.exists().then(|| {
        changes.push((topic, file.shown()));
        Argument::joined("", found)
    })
}
