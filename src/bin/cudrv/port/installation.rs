//! Finds cudrv's own files, the toolkit and the host's programs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::{file_name, find_program, read_text, split, variable};
use super::settings::{Choices, StoredPath, Toolkit};
use crate::toolkit;

/// The directories of cudrv's headers and libraries: installed with the command, or where pkg-config says.
pub fn directories(command: &Path) -> Result<(StoredPath, StoredPath), String> {
    let installed = crate::installation::find().map(|found| found.prefix);
    let prefix = installed.as_deref().unwrap_or(command.ancestors().nth(2).unwrap_or(command));
    let find = |beside: &[&str], name: &str, content: &str| {
        let ask = || {
            let answer = Command::new("pkg-config").args(["--variable", name, "cudrv-cutil"]).output();
            answer.map_or(PathBuf::new(), |it| OsStr::from_bytes(it.stdout.trim_ascii_end()).into())
        };
        let mut places = beside.iter().map(|place| prefix.join(place)).chain(std::iter::once_with(ask));
        places.find(|place| place.is_absolute() && place.join(content).exists()).ok_or(format!(
            "cannot find cudrv's {content} under {}. Add its pkgconfig directory to PKG_CONFIG_PATH, or {}.",
            prefix.display(),
            crate::installation::how_to_install(prefix)
        ))
    };
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    Ok((
        find(&["include"], "includedir", "cutil/cutil.h")?.into(),
        find(&["lib", "lib64", &multiarch], "libdir", "libcutil.a")?.into(),
    ))
}

/// The toolkit of `nvcc` if the user named one, or else the usual one, or the one that cudrv was built with.
pub fn toolkit(nvcc: Option<PathBuf>, lib: &Path, search_path: &OsStr) -> Result<Toolkit, String> {
    let find = |root: Option<&Path>| {
        let environment = |name: &str| match name {
            "CUDA_PATH" if root.is_some() => root.map(Into::into),
            _ => variable(name),
        };
        Ok::<_, String>(toolkit::find(&environment, &|_| ())?.and_then(|found| {
            let (root, include, lib) = (found.root.into(), found.include.into(), found.lib.map(Into::into));
            Some(Toolkit { root, include, lib, nvcc: found.nvcc?.into() })
        }))
    };
    let around_nvcc = || find(Some(nvcc.as_ref()?.canonicalize().ok()?.ancestors().nth(2)?)).ok()?;
    if let Some(toolkit) = around_nvcc() {
        return Ok(toolkit);
    }
    let built_with = || built_with(lib).into_iter().find_map(|root| find(Some(&root)).ok()?);
    // Without one of these, the finder starts Python to look for wheels, which is slow.
    let is_chosen = variable("CUDA_PATH").or(variable("CUDA_HOME")).is_some()
        || find_program("nvcc", search_path).is_some();
    let found = match if is_chosen { None } else { built_with() } {
        None => find(None)?.or_else(built_with),
        found => found,
    };
    let toolkit = found.ok_or("cannot find nvcc. Set CUDA_PATH to a CUDA toolkit that has it, or run `pip install 'cuda-toolkit[nvcc,cccl]'`.")?;
    // An nvcc outside any toolkit is the user's own wrapper.
    Ok(Toolkit { nvcc: nvcc.map_or(toolkit.nvcc, Into::into), ..toolkit })
}

/// Where the toolkit that cudrv was built with may be: in the installer's copy, or where it was then.
fn built_with(lib: &Path) -> Vec<PathBuf> {
    [lib.join("cudrv/toolkit")].into_iter().chain(recorded(lib, "cuda_root=")).collect()
}

pub fn common_mk(choices: &Choices) -> PathBuf {
    let usual = choices.include.with_file_name("share/cudrv/common.mk");
    recorded(&choices.lib, "common_mk=").filter(|_| !usual.exists()).unwrap_or(usual)
}

/// A path that the installer wrote in our pkg-config file.
fn recorded(lib: &Path, name: &str) -> Option<PathBuf> {
    let description = read_text(&lib.join("pkgconfig/cudrv-cutil.pc"))?;
    let value = |name| shlex::split(description.lines().find_map(|line| line.strip_prefix(name))?)?.pop();
    Some(value(name)?.replace("${prefix}", &value("prefix=")?).into())
}

/// The program in a value such as `g++-12 -m64`, if it is gcc or clang: its name, and the word itself.
pub fn host_compiler(value: &OsStr) -> Option<(String, &OsStr)> {
    let word = split(value, b" \t").next()?;
    let name = file_name(word);
    name.split('-').any(|part| HOST_COMPILERS.contains(&part)).then_some((name, word))
}

const HOST_COMPILERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];

/// The programs to stand in for: the usual ones, and the compilers that `others` name.
pub fn programs(others: &[&OsStr], search_path: &OsStr) -> Vec<(String, StoredPath)> {
    let usual = HOST_COMPILERS
        .iter()
        .chain(&["make", "gmake", "pkg-config"])
        .map(|&name| (name.to_owned(), name.as_ref()));
    let mut programs = Vec::<(String, StoredPath)>::new();
    for (name, word) in others.iter().filter_map(|value| host_compiler(value)).chain(usual) {
        if programs.iter().all(|(known, _)| *known != name) {
            programs.extend(find_program(word, search_path).map(|real| (name, real.into())));
        }
    }
    programs.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    programs
}
