//! When Cargo reruns the build script, and when it does not.

use crate::harness::{Build, DEPENDANT, stdout, write};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

#[test]
fn a_second_build_reruns_nothing_even_with_another_path() {
    let path = format!("{}:/another/directory", std::env::var("PATH").unwrap());
    let artifacts = DEPENDANT.build(&[("PATH", &path)]);
    let rebuilt: Vec<_> = artifacts.iter().filter(|artifact| artifact["fresh"] != true).collect();
    assert!(artifacts.len() > 3 && rebuilt.is_empty(), "{rebuilt:#?}");
}

/// Two old toolkits, reached as Debian has it: cuda -> alternative -> cuda-12.N.
fn repointing_is_noticed(runtime: impl Fn(u32) -> String) {
    let scratch = TempDir::new().unwrap();
    let root = scratch.path();
    for minor in [4, 9] {
        write(
            root.join(format!("cuda-12.{minor}/include/cuda.h")),
            format!("#define CUDA_VERSION 120{minor}0\n"),
        );
        write(root.join(format!("cuda-12.{minor}/lib64")).join(runtime(minor)), "");
    }
    symlink("cuda-12.4", root.join("alternative")).unwrap();
    symlink("alternative", root.join("cuda")).unwrap();

    // An empty package that watches what ours does, since ours takes seconds to compile.
    let built = Build::new().env("CUDA_PATH", root.join("cuda")).run();
    let watched =
        built.values("rerun-if-changed").into_iter().filter(|path| Path::new(path).starts_with(root));
    let script: String =
        watched.map(|path| format!("println!(\"cargo::rerun-if-changed={path}\");")).collect();
    write(root.join("package/build.rs"), format!("fn main() {{ {script} }}"));
    write(root.join("package/src/lib.rs"), "");
    write(root.join("package/Cargo.toml"), "[package]\nname = 'empty'\nedition = '2024'\n[workspace]\n");
    let is_fresh = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["check", "--message-format=json", "--target-dir=target"])
            .current_dir(root.join("package"));
        !stdout(&mut cargo).contains("\"fresh\":false")
    };

    assert_eq!([is_fresh(), is_fresh()], [false, true]);
    fs::remove_file(root.join("alternative")).unwrap();
    symlink("cuda-12.9", root.join("alternative")).unwrap();
    assert!(!is_fresh());
}

#[test]
fn repointing_a_link_to_a_full_toolkit_reruns_the_build() {
    repointing_is_noticed(|minor| format!("libcudart.so.12.{minor}.127"));
}

#[test]
fn repointing_a_link_to_a_wheel_reruns_the_build() {
    repointing_is_noticed(|_| "libcudart.so.12".into());
}
