//! Where cudrv, the toolkit and the host's programs are.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::process::{find_program, os_text, output_of, path, read_text, text, variable};
use super::settings::Toolkit;
use crate::toolkit;

/// The directories of cudrv's headers and libraries: beside the command, or where pkg-config says.
pub fn directories(command: &Path) -> Result<(String, String), String> {
    let prefix = command.ancestors().nth(2).unwrap_or(command);
    let find = |beside: &[&str], name: &str, content: &str| {
        let ask = || path(output_of("pkg-config", &["--variable", name, "cudrv-cutil"]).trim_end());
        let mut places = beside.iter().map(|place| prefix.join(place)).chain(std::iter::once_with(ask));
        places.find(|place| place.is_absolute() && place.join(content).exists()).map(text).ok_or(format!(
            "cannot find cudrv's {content} under {}. Install cudrv with `make install`, \
             or add its pkgconfig directory to PKG_CONFIG_PATH.",
            prefix.display()
        ))
    };
    let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    Ok((
        find(&["include"], "includedir", "cutil/cutil.h")?,
        find(&["lib", "lib64", &multiarch], "libdir", "libcutil.a")?,
    ))
}

/// The toolkit of `nvcc` if the user named one, or else the usual one, or the one that cudrv was built with.
pub fn toolkit(nvcc: Option<PathBuf>, lib: &str, search_path: &OsStr) -> Result<Toolkit, String> {
    let find = |root: Option<&Path>| {
        let environment = |name: &str| match name {
            "CUDA_PATH" if root.is_some() => root.map(Into::into),
            _ => variable(name).map(|value| os_text(&value)),
        };
        Ok::<_, String>(toolkit::find(&environment, &|_| ())?.and_then(|found| {
            let (root, include, lib) = (text(found.root), text(found.include), found.lib.map(text));
            Some(Toolkit { root, include, lib, nvcc: text(found.nvcc?) })
        }))
    };
    let around_nvcc = || find(Some(nvcc.as_ref()?.canonicalize().ok()?.ancestors().nth(2)?)).ok()?;
    if let Some(toolkit) = around_nvcc() {
        return Ok(toolkit);
    }
    let built_with = || {
        let description = read_text(&path(lib).join("pkgconfig/cudrv-cutil.pc"))?;
        find(Some(&path(description.lines().find_map(|line| line.strip_prefix("cuda_root="))?))).ok()?
    };
    // Without one of these, the finder starts Python to look for wheels, which is slow.
    let is_chosen = variable("CUDA_PATH").or(variable("CUDA_HOME")).is_some()
        || find_program("nvcc", search_path).is_some();
    let found = match if is_chosen { None } else { built_with() } {
        None => find(None)?.or_else(built_with),
        found => found,
    };
    let toolkit = found.ok_or("cannot find nvcc. Set CUDA_PATH to a CUDA toolkit that has it.")?;
    // An nvcc outside any toolkit is the user's own wrapper.
    Ok(Toolkit { nvcc: nvcc.map_or(toolkit.nvcc, text), ..toolkit })
}

/// The program in a value such as `g++-12 -m64`, if it is gcc or clang: its name, and the word itself.
pub fn host_compiler(value: &str) -> Option<(&str, &str)> {
    let word = value.split_whitespace().next()?;
    let name = word.rsplit('/').next()?;
    name.split('-').any(|part| HOST_COMPILERS.contains(&part)).then_some((name, word))
}

const HOST_COMPILERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];

/// The programs to stand in for: the usual ones, and the compilers that `others` name.
pub fn programs(others: &[String], search_path: &OsStr) -> Vec<(String, String)> {
    let usual = HOST_COMPILERS.iter().chain(&["make", "gmake"]).map(|&name| (name, name));
    let mut programs = Vec::<(String, String)>::new();
    for (name, word) in others.iter().filter_map(|value| host_compiler(value)).chain(usual) {
        if programs.iter().all(|(known, _)| known != name) {
            programs.extend(find_program(word, search_path).map(|real| (name.to_owned(), text(real))));
        }
    }
    programs.sort_unstable();
    programs
}
