//! Running the `cudrv` command with no driver in reach, and what all its subcommands share.

use std::process::{Command, Stdio};

use crate::tools::*;

pub fn cudrv(words: &str) -> Command {
    // The loader takes the first libcuda that it finds, and gives up on this one.
    static NO_DRIVER: std::sync::Once = std::sync::Once::new();
    NO_DRIVER.call_once(|| drop(write("libcuda.so.1", "")));
    let mut command = Command::new(env!("CARGO_BIN_EXE_cudrv"));
    command.args(words.split_whitespace()).env("LD_LIBRARY_PATH", scratch(""));
    command
}

/// Asserts the exit status and some words of either stream, and gives the standard output.
#[track_caller]
pub fn expect(command: &mut Command, status: i32, facts: &[&str]) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let both = format!("{stdout}{stderr}");
    assert_eq!(output.status.code(), Some(status), "{both}");
    assert!(!both.contains(|c: char| c.is_control() && c != '\n'), "{both:?}");
    for fact in facts {
        assert!(both.contains(fact), "no {fact:?} in {both}");
    }
    stdout
}

#[test]
fn misuse_has_status_two() {
    for words in [
        "",
        "inspect",
        "inspect k --arch volta",
        "inspect k --arch 9",
        "inspect k --cuda 580",
        "fly",
        "scan",
        "explain",
    ] {
        expect(&mut cudrv(words), 2, &[]);
    }
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    expect(cudrv("explain 1").stdout(writer), 0, &[]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    expect(cudrv("explain 1").stdout(Stdio::from(full)), 1, &["cannot write"]);
}

#[test]
fn doctor_reports_the_missing_driver_and_mixed_toolkits() {
    let mut doctor = cudrv("doctor");
    doctor.env("CUDA_PATH", toolkit("headers-12.4").unwrap());
    doctor.env("PATH", toolkit("nvcc-13.0").unwrap().join("bin"));
    expect(&mut doctor, 1, &["libcuda.so.1", "cuda.h is from CUDA 12.4", "nvcc on PATH is from CUDA 13.0"]);
    expect(doctor.env("CUDA_PATH", scratch("nothing")), 1, &["holds no cuda.h"]);
    expect(
        doctor.env_remove("CUDA_PATH").env("CUDA_HOME", scratch("nothing")),
        1,
        &["note: ignoring CUDA_HOME"],
    );
}
