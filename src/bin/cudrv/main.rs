//! The `cudrv` command: a front to the library's diagnoses.

#![forbid(unsafe_code)]

mod doctor;
mod explain;
mod inspect;
#[cfg(unix)]
mod port;
mod report;
#[path = "../../../build/toolkit.rs"]
mod toolkit;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, printable};

/// Explains CUDA driver errors, module images and installations.
#[derive(Parser)]
#[command(name = "cudrv", version)]
enum Command {
    /// Say what a driver result code means, and its likely fix
    Explain(explain::Options),
    /// Say what a PTX, cubin or fatbin file holds, and whether it loads
    #[command(
        after_help = "Exit status: 0 if it loads, 1 if not or if NAME is absent or ambiguous, 2 on misuse."
    )]
    Inspect(inspect::Options),
    /// Check this machine's driver, devices and toolkit
    Doctor,
    /// Build an old CUDA project by its own build files
    #[cfg(unix)]
    Port(port::Options),
}

/// What a subcommand found. Only `main` prints, so that write errors are met in one place.
struct Outcome {
    output: String,
    failures: Vec<String>,
}

/// A failed call as the check macros show it.
fn diagnosis(error: &Error) -> String {
    let name = printable(driver::describe(error.code).name.to_bytes());
    format!("{name} ({})\n{}", error.code.0, error.explanation())
}

fn main() -> ExitCode {
    let Outcome { output, mut failures } = match Command::parse() {
        Command::Explain(options) => explain::run(&options),
        Command::Inspect(options) => inspect::run(&options),
        Command::Doctor => doctor::run(),
        #[cfg(unix)]
        Command::Port(options) => return port::run(&options),
    };
    let mut stdout = io::stdout();
    match stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has seen all that it wants.
        Err(why) if why.kind() != ErrorKind::BrokenPipe => {
            failures.push(format!("cannot write the output: {why}\n"));
        }
        _ => {}
    }
    for failure in &failures {
        let _ = write!(io::stderr(), "cudrv: {failure}");
    }
    ExitCode::from(u8::from(!failures.is_empty()))
}
