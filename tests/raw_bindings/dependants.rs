//! What other crates get.

use crate::harness::{Build, CHECKOUT, DEPENDANT, stdout, text, toolkit};
use std::process::Command;

#[test]
fn a_second_sys_crate_reuses_our_types() {
    let output = stdout(&mut Command::new(DEPENDANT.file("second-sys", "bin")));
    let cuda_include = toolkit("12.4").join("include");
    let expected =
        format!("CUDA_ERROR_NOT_READY (600)\n{}\n12040\n{CHECKOUT}/include\n", cuda_include.display());
    assert_eq!(output, expected);
}

#[test]
fn a_second_build_reruns_nothing() {
    let artifacts = DEPENDANT.build();
    let rebuilt: Vec<_> = artifacts.iter().filter(|artifact| artifact["fresh"] != true).collect();
    assert!(artifacts.len() > 3 && rebuilt.is_empty(), "{rebuilt:#?}");
}

#[test]
fn the_compiler_rejects_a_dropped_code_and_names_that_are_not_ours() {
    let built = Build::snapshot().run();
    let errors = |program: &str| text(&built.rustc_program(program).output().unwrap());

    let dropped = errors("fn main() { unsafe { cudrv_sys::cuInit(0); } }");
    assert!(dropped.contains("unused `CUresult` that must be used"), "{dropped}");

    // From libc, from a feature that is off, and from the generated code's own imports.
    let names = ["malloc", "size_t", "uint32_t", "GLuint", "cuProfilerStart", "c_int", "per_thread::Symbol"];
    let foreign = errors(&(names.map(|name| format!("use cudrv_sys::{name};")).concat() + "fn main() {}"));
    for name in names {
        let reports =
            |line: &str| line.starts_with("error[") && line.contains(name.rsplit(':').next().unwrap());
        assert!(foreign.lines().any(reports), "{name}: {foreign}");
    }
}
