//! The programs of the stand-in toolkit.

mod compiler;
mod lockstep;
mod make;
mod volatile;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::rewrite::Files;
use super::rewrite::command_line::Tool;
use crate::port::process::{path, read_text, shell_status, text};
use crate::port::stand_in;

/// Set if each command is to be shown.
pub const VERBOSE: &str = "CUDRV_PORT_VERBOSE";

/// `command` is the name of the program, and then its arguments.
pub fn run(root: &Path, command: &[OsString]) -> Result<u8, String> {
    let settings = stand_in::load(root)
        .ok_or(format!("{} is damaged. Run the build under `cudrv port` again.", root.display()))?;
    let words: Vec<_> = command.iter().map(text).collect();
    let (name, arguments) = (words[0].as_str(), &words[1..]);
    let real = || settings.real_program(name).ok_or(format!("{} has no {name}", root.display()));
    match name {
        "nvcc" => Ok(compiler::run(Tool::Nvcc, &settings.choices.toolkit.nvcc, arguments, &settings)),
        "ptxas" => lockstep::ptxas(arguments, &settings),
        "fatbinary" => lockstep::fatbinary(arguments, &settings),
        "make" | "gmake" => make::run(name, real()?, arguments, &settings),
        _ => Ok(compiler::run(Tool::Host(name.to_owned()), real()?, arguments, &settings)),
    }
}

/// Replaces this process, or else gives a shell's status for the failure.
fn exec(command: &mut Command) -> u8 {
    let why = command.exec();
    shell_status(&text(command.get_program()), Err(why))
}

/// The real file system.
pub struct Disk;

impl Files for Disk {
    fn exists(&self, file: &str) -> bool {
        path(file).exists()
    }

    fn is_same(&self, a: &str, b: &str) -> bool {
        path(a).canonicalize().is_ok_and(|a| path(b).canonicalize().is_ok_and(|b| a == b))
    }

    fn read(&self, file: &str) -> Option<String> {
        read_text(&path(file))
    }
}
