//! The `cudrv` command: a front to the library's diagnoses.

#![deny(unsafe_code)]

mod core_dump;
mod doctor;
mod explain;
mod gpu_memory;
mod inspect;
#[cfg(target_os = "linux")]
mod installation;
mod json;
#[cfg(all(test, target_os = "linux"))]
mod manual;
mod output;
#[cfg(target_os = "linux")]
mod port;
mod run;
mod scan;
mod target;
#[path = "../../../build/toolkit.rs"]
mod toolkit;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

/// Gives the cause and the fix of CUDA errors, and builds old CUDA projects
#[derive(Parser)]
#[command(name = "cudrv", version)]
enum Command {
    /// Say what a driver or runtime error means, and its likely fix
    Explain(explain::Options),
    /// Say what a PTX, cubin or fatbin file holds and whether it loads, or where a GPU core dump faulted
    #[command(
        after_help = "Exit status: 0 if it loads or is a sound dump, 1 if not or if NAME is absent or ambiguous, 2 on misuse."
    )]
    Inspect(inspect::Options),
    /// Say which GPUs the device code in programs, libraries or directories suits
    #[command(
        after_help = "Exit status: 1 if a file has nothing for the GPU, or NAME has not or is absent; 2 on misuse or if a PATH cannot be read; else 0."
    )]
    Scan(scan::Options),
    /// Check this machine's driver, devices and toolkit
    Doctor,
    /// Run any CUDA program, and give the cause and fix of each failed driver call
    Run(run::Options),
    /// Build an old CUDA project by its own build files
    #[cfg(target_os = "linux")]
    Port(port::Options),
    /// Print the directory that holds cudrv's headers and libraries
    #[cfg(target_os = "linux")]
    Prefix,
}

/// For each `--help`. An example belongs to the subcommand that it calls.
const EXAMPLES: &[&str] = &[
    "cudrv explain 700",
    "cudrv explain 'RuntimeError: CUDA error: invalid device function'",
    "cudrv inspect kernels.cubin --arch sm_90",
    "cudrv inspect gpu.core",
    "cudrv scan .venv --arch sm_120",
    "cudrv doctor",
    "cudrv run -- python train.py",
    "cudrv run --locate -- ./program",
    "cudrv port -- make -j8",
    "export PKG_CONFIG_PATH=$(cudrv prefix)/lib/pkgconfig",
    "cmake -B build -DCMAKE_PREFIX_PATH=$(cudrv prefix)",
];

fn command_line() -> clap::Command {
    let with_examples = |command: clap::Command| {
        let call = format!("cudrv {}", command.get_name());
        let examples = EXAMPLES.iter().filter(|example| example.contains(&call));
        let examples: String = examples.flat_map(|example| ["\n  ", example]).collect();
        let rest = command.get_after_help().map(|rest| format!("\n\n{rest}")).unwrap_or_default();
        command.after_help(format!("Examples:{examples}{rest}"))
    };
    Command::command()
        .mut_subcommands(with_examples)
        .after_help("Examples:\n  cudrv run -- python train.py\n  cudrv help run")
}

#[cfg(target_os = "linux")]
fn prefix() -> ExitCode {
    use std::os::unix::ffi::OsStrExt;

    match installation::find() {
        Ok(found) => output::finish(
            |out| out.write_all(&[found.prefix.as_os_str().as_bytes(), b"\n"].concat()),
            &[],
            0,
        ),
        Err(why) => {
            output::finish(|_| Ok(()), &[format!("the headers and libraries are not installed\n{why}\n")], 1)
        }
    }
}

fn main() -> ExitCode {
    match Command::from_arg_matches(&command_line().get_matches()).unwrap_or_else(|why| why.exit()) {
        Command::Explain(options) => explain::run(&options),
        Command::Inspect(options) => inspect::run(&options),
        Command::Scan(options) => scan::run(&options),
        Command::Doctor => doctor::run(),
        Command::Run(options) => run::run(&options),
        #[cfg(target_os = "linux")]
        Command::Port(options) => port::run(&options),
        #[cfg(target_os = "linux")]
        Command::Prefix => prefix(),
    }
}
