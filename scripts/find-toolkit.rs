//! Prints the CUDA toolkit as make variables. scripts/find-toolkit compiles and runs it.
//!
//! With `--need-nvcc`, a toolkit that has no nvcc counts as none, unless the user named it.

#[path = "../build/toolkit.rs"]
mod toolkit;

use std::ffi::OsString;
use std::process::ExitCode;

/// The exit status when the machine has no toolkit that will do.
const NONE_FOUND: u8 = 3;

fn main() -> ExitCode {
    let toolkit = match toolkit::find(&variable, &|warning| eprintln!("find-toolkit: {warning}")) {
        Ok(Some(toolkit)) => toolkit,
        Ok(None) => return NONE_FOUND.into(),
        Err(why) => {
            eprintln!("find-toolkit: {why}");
            return ExitCode::FAILURE;
        }
    };
    let root = toolkit.root.to_string_lossy();
    if toolkit.nvcc.is_none() && !toolkit.named && std::env::args().any(|word| word == "--need-nvcc") {
        eprintln!("find-toolkit: the toolkit in {root} has no nvcc, which the tests and examples need");
        return NONE_FOUND.into();
    }
    if root.contains(char::is_whitespace) {
        eprintln!("find-toolkit: make cannot use the toolkit in '{root}', whose path has a space");
        eprintln!("  fix: set CUDA_PATH to a symbolic link to it");
        return ExitCode::FAILURE;
    }
    eprintln!("find-toolkit: using {root}");
    println!("CUDA_ROOT := {root}");
    println!("CUDA_INCLUDE := {}", toolkit.include.display());
    // The link lines need a directory, even if it holds nothing.
    println!("CUDA_LIB := {}", toolkit.lib.as_ref().unwrap_or(&toolkit.root).display());
    println!("CUDA_NAMED := {}", if toolkit.named { "yes" } else { "" });
    ExitCode::SUCCESS
}

/// Reads the environment, and derives from `CARGO_BUILD_TARGET` what Cargo tells a build script.
fn variable(name: &str) -> Option<OsString> {
    let triple = std::env::var("CARGO_BUILD_TARGET").ok().filter(|triple| !triple.is_empty());
    match name {
        "CARGO_CFG_TARGET_ARCH" => Some(triple?.split('-').next()?.into()),
        "CARGO_CFG_TARGET_OS" => Some(if triple?.contains("windows") { "windows" } else { "linux" }.into()),
        _ => std::env::var_os(name).filter(|value| !value.is_empty()),
    }
}
