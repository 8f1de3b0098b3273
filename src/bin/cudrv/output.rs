//! Printing what a subcommand found, so that write errors are met in one place.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, printable};

/// A failed call as the check macros show it.
pub fn diagnosis(error: &Error) -> String {
    let name = printable(driver::describe(error.code).name.to_bytes());
    format!("{name} ({})\n{}", error.code.0, error.explanation())
}

/// Writes the results to standard output and the failures to standard error. The exit status is
/// `status`, or 1 if that is 0 and the results could not be written.
pub fn finish(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    failures: &[String],
    status: u8,
) -> ExitCode {
    let written = if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        write(&mut stdout).and_then(|()| stdout.flush())
    } else {
        let mut text = Vec::new();
        write(&mut text).and_then(|()| anstream::stdout().write_all(&coloured(&text)))
    };
    let unwritten = match written {
        // A reader such as `head` has seen all that it wants.
        Err(why) if why.kind() != ErrorKind::BrokenPipe => Some(format!("cannot write the output: {why}\n")),
        _ => None,
    };
    for failure in failures.iter().chain(&unwritten) {
        print_error(format!("cudrv: {failure}").as_bytes());
    }
    ExitCode::from(status.max(unwritten.is_some().into()))
}

/// Writes to standard error at once, so that another process cannot split a line.
pub fn print_error(text: &[u8]) {
    let _ = match AutoStream::choice(&io::stderr()) {
        ColorChoice::Never => io::stderr().write_all(text),
        _ => anstream::stderr().write_all(&coloured(text)),
    };
}

/// Colours the labels that start a diagnosis's lines.
fn coloured(text: &[u8]) -> Vec<u8> {
    const LABELS: [(&str, Style); 4] = [
        ("cudrv:", Style::new().bold()),
        ("cudrv port:", Style::new().bold()),
        ("  cause:", AnsiColor::Red.on_default().bold()),
        ("  fix:", AnsiColor::Green.on_default().bold()),
    ];
    let mut coloured = Vec::new();
    for mut line in text.split_inclusive(|&byte| byte == b'\n') {
        if let Some((label, style)) = LABELS.iter().find(|(label, _)| line.starts_with(label.as_bytes())) {
            coloured.extend(format!("{style}{label}{style:#}").bytes());
            line = &line[label.len()..];
        }
        coloured.extend(line);
    }
    coloured
}

/// `blur(float*) [_Z4blurPf]`, in full and safe to print.
pub fn both_names(demangled: &str, symbol: &str) -> String {
    match demangled == symbol {
        true => printable(symbol),
        false => printable(format!("{demangled} [{symbol}]")),
    }
}
