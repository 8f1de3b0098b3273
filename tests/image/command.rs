//! The `cudrv` command, run with no driver in reach.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::tools::*;

fn cudrv(words: &str) -> Command {
    // The loader takes the first libcuda that it finds, and gives up on this one.
    static NO_DRIVER: std::sync::Once = std::sync::Once::new();
    NO_DRIVER.call_once(|| drop(write("libcuda.so.1", "")));
    let mut command = Command::new(env!("CARGO_BIN_EXE_cudrv"));
    command.args(words.split_whitespace()).env("LD_LIBRARY_PATH", scratch(""));
    command
}

/// Asserts the exit status and some words of either stream, and gives the standard output.
#[track_caller]
fn expect(command: &mut Command, status: i32, facts: &[&str]) -> String {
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

#[track_caller]
fn inspect(file: &Path, options: &str, status: i32, facts: &[&str]) -> String {
    expect(cudrv(&format!("inspect {options}")).arg(file), status, facts)
}

#[track_caller]
fn inspect_json(file: &Path, options: &str, status: i32) -> Value {
    serde_json::from_str(&inspect(file, &format!("--json {options}"), status, &[])).unwrap()
}

#[test]
fn explain_takes_a_number_or_a_name() {
    for code in ["700", "0x2bc", "CUDA_ERROR_ILLEGAL_ADDRESS", "illegal_address"] {
        expect(cudrv("explain").arg(code), 0, &["CUDA_ERROR_ILLEGAL_ADDRESS (700)", "compute-sanitizer"]);
    }
    expect(&mut cudrv("explain CUDA_SUCCESS"), 0, &["(0)"]);
    expect(&mut cudrv("explain 12345"), 0, &["(12345)", "newer"]);
    expect(&mut cudrv("explain illegal"), 2, &["CUDA_ERROR_ILLEGAL_INSTRUCTION"]);
}

#[test]
fn inspect_gives_a_verdict_and_a_status() {
    let file = cubin("90");
    inspect(&file, "", 0, &["cubin for sm_90", "ns::blur(float*)", "table: 8 bytes", "sound"]);
    for arch in ["sm_90", "sm_90a", "compute_90", "90", "9.0"] {
        inspect(&file, &format!("--arch {arch} --cuda 13.0"), 0, &["loads on sm_90 with a CUDA 13.0"]);
    }
    inspect(&file, "--arch sm_80", 1, &["(209)", "cause:", "fix:", "-arch=sm_80"]);
    for cuda in ["12.4", "12.4.1", "12040"] {
        inspect(&ptx("kernels"), &format!("--cuda {cuda}"), 1, &["(222)", "CUDA 12.4"]);
    }
    inspect(&file, "--kernel scale", 1, &["scale<float>", "scale<int>"]);
    inspect(&file, "--kernel blru", 1, &["no kernel named"]);
    inspect(&ptx("unlinked"), "", 1, &["helper(float)", "link"]);
    inspect(&scratch("absent"), "", 1, &["(301)"]);
    inspect(&write("garbage", "garbage"), "", 1, &["not PTX"]);
    inspect(&write("tile", b"\x7fTileIR\0"), "--arch sm_100", 0, &["undecided"]);
}

#[test]
fn misuse_has_status_two() {
    for words in
        ["", "inspect", "inspect k --arch volta", "inspect k --arch 9", "inspect k --cuda 580", "fly"]
    {
        expect(&mut cudrv(words), 2, &[]);
    }
}

#[test]
fn json_has_the_documented_fields() {
    let found = inspect_json(&fatbin("size", &["90"]), "--arch sm_90 --kernel scale<float>", 0);
    let params = json!([
        {"offset": 0, "size": 8, "class": "pointer", "type": "float*"},
        {"offset": 8, "size": 4, "class": "float", "type": "float"},
    ]);
    let kernel = json!({"name": "_Z5scaleIfEvPT_S0_", "demangled": "void scale<float>(float*, float)", "params": params});
    let code = json!({"kind": "cubin", "arch": "sm_90", "ptx_version": null, "compression": "zstd"});
    assert_eq!([&found["kernels"], &found["code"]], [&json!([kernel]), &json!([code])]);
    assert_eq!(
        found["globals"][0],
        json!({"name": "_ZN2ns7counterE", "demangled": "ns::counter", "size": 4})
    );
    let summary =
        ["kind", "arch", "cuda", "verdict", "error", "complete", "unresolved"].map(|key| &found[key]);
    assert_eq!(json!(summary), json!(["fatbin", "sm_90", null, "loads", null, true, []]));
}

#[test]
fn json_is_printed_for_a_failure_too() {
    let found = inspect_json(&cubin("90"), "--arch sm_80", 1);
    assert_eq!(found["error"]["name"], "CUDA_ERROR_NO_BINARY_FOR_GPU");
    assert_eq!(found["kernels"].as_array().unwrap().len(), 10);
    let found = inspect_json(&scratch("absent"), "", 1);
    assert_eq!(json!([found["kind"], found["verdict"], found["error"]["code"]]), json!([null, "fails", 301]));
}

#[test]
fn names_cannot_drive_the_terminal() {
    let mut bytes = read(cubin("90"));
    while let Some(at) = bytes.windows(5).position(|word| word == b"plain") {
        bytes[at..at + 5].copy_from_slice(b"\x1b\x7f\xc2\x9bJ");
    }
    let file = write("red\x1b[31m.cubin", bytes);
    inspect(&file, "--kernel x", 1, &["red\\u{1b}[31m", "\\u{1b}\\u{7f}\\u{9b}J"]);
    assert_eq!(inspect_json(&file, "", 0)["kernels"][0]["name"], "\x1b\x7f\u{9b}J");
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
}
