//! `cudrv inspect`.

use std::path::Path;

use serde_json::{Value, json};

use crate::command::{cudrv, expect};
use crate::tools::*;

#[track_caller]
fn inspect(file: &Path, options: &str, status: i32, facts: &[&str]) -> String {
    expect(cudrv(&format!("inspect {options}")).arg(file), status, facts)
}

#[track_caller]
fn inspect_json(file: &Path, options: &str, status: i32) -> Value {
    serde_json::from_str(&inspect(file, &format!("--json {options}"), status, &[])).unwrap()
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
fn ptx_that_ptxas_refuses_does_not_load() {
    let options = "--arch 90 --cuda 13.0";
    let large = write("large_params.ptx", module(".entry k(.param .b8 n[5000]) { ret; }"));
    inspect(&large, options, 1, &["kernel k", "(218)", "5000 bytes", "4352", ".version 8.1"]);
    inspect(&write("doubt.ptx", module(".future 1;")), options, 0, &["undecided"]);
    inspect(&write("plain.ptx", module("")), "--arch 107 --cuda 13.0", 1, &["sm_107", "CUDA 13.4"]);
}

#[test]
fn host_files_and_their_sections_are_pointed_to_scan() {
    inspect(Path::new("/bin/sh"), "", 1, &["(200)", "host executable", "cudrv scan"]);
    let one = read(fatbin("size", &["90"]));
    let section = write("section", [&one[..], &[0; 8], &one].concat());
    inspect(&section, "--arch 90", 0, &["more fatbins", "cudrv scan", "loads on sm_90"]);
    assert_eq!(inspect_json(&section, "--arch 90", 0)["complete"], false);
}
