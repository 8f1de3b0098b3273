//! Starts the program behind our library, prints what the library sends, and ends as the program did.

mod call_site;
mod collector;
mod directory;
mod installation;
mod output;
#[allow(unsafe_code, reason = "the standard library has no signals")]
mod signals;
mod symbols;

use std::io::{self, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use cudrv_sys::__internal::error::printable;

use super::{OWN_FAILURE, Options, Refusal};
use collector::Collector;
use directory::Directory;
use output::Output;
use signals::Relay;

pub fn run(options: &Options) -> Result<u8, Refusal> {
    if options.signal_witness {
        signals::be_witness();
        return Ok(0);
    }
    let library = installation::library()?;
    let output = Output::open(options)?;
    // Before any thread starts, so that all of them block the signals that we pass on.
    let mut relay = Relay::new();
    let driver = installation::driver();
    let own_failure = |why: io::Error| format!("cannot prepare a temporary directory: {why}");
    let directory = Directory::create(options, &library, driver.as_deref().ok()).map_err(own_failure)?;
    let collector = Collector::start(&directory, output, options.verbose).map_err(own_failure)?;

    let program = printable(options.command[0].as_encoded_bytes());
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]).env("LD_LIBRARY_PATH", directory.library_path());
    let status = relay.run(command).map_err(|why| Refusal {
        status: if why.kind() == ErrorKind::NotFound { 127 } else { 126 },
        message: format!("cannot run {program}: {why}"),
    })?;

    let table = directory.read_table();
    let mut findings = collector.finish(&directory);
    findings.conclude(&table, !status.success());
    if !directory::was_reached(&table) {
        findings.output.unreached(&program, driver.err());
    }
    let found_mistake = findings.found_mistake();
    drop((findings, directory, relay));

    if let Some(signal) = status.signal() {
        signals::die_of(signal);
        return Ok(128 + signal as u8);
    }
    let own = status.code().map_or(OWN_FAILURE, |code| code as u8);
    Ok(options.error_exitcode.filter(|_| own == 0 && found_mistake).unwrap_or(own))
}
