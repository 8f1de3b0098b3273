//! Finding the toolkit, doing without it, and reading one that does not exist yet.

use crate::harness::{Build, Built, CHECKOUT, fake_driver, skip, stdout, toolkit, write};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The least that passes for a toolkit's headers.
fn tiny_header(folder: PathBuf, version: u32) -> PathBuf {
    write(folder.join("cuda.h"), format!("#define CUDA_VERSION {version}\n"));
    folder
}

#[track_caller]
fn assert_uses(built: &Built, include: &Path, version: &str) {
    assert_eq!(built.values("metadata=cuda_include"), [include.to_str().unwrap()]);
    assert_eq!(built.values("metadata=cuda_version"), [version]);
}

#[track_caller]
fn assert_uses_snapshot(built: &Built) {
    assert_eq!(built.bindings(), Path::new(CHECKOUT).join("src/raw/snapshot"));
    assert_eq!(built.values("metadata=cuda_version"), ["13050"]);
    assert_watches_only_what_exists(built);
}

/// Cargo reruns a script every time if it watches a missing file.
#[track_caller]
fn assert_watches_only_what_exists(built: &Built) {
    let watched = built.values("rerun-if-changed");
    assert!(
        !watched.is_empty() && watched.iter().all(|path| Path::new(CHECKOUT).join(path).exists()),
        "{watched:?}"
    );
}

#[test]
fn searches_in_the_documented_order() {
    let temporary = TempDir::new().unwrap();
    let root = temporary.path().canonicalize().unwrap();
    fs::create_dir(root.join("bin")).unwrap();
    symlink(write(root.join("nvcc/bin/nvcc"), ""), root.join("bin/nvcc")).unwrap();
    let wheels = root.join("venv/lib/python3.12/site-packages/nvidia");
    tiny_header(wheels.join("cuda_runtime/include"), 9);
    tiny_header(wheels.join("cu9/include"), 9);
    fs::create_dir(wheels.join("cublas")).unwrap();
    let conda_target = format!("conda/targets/{}-linux/include", std::env::consts::ARCH);
    let places = [
        ("CUDA_PATH", "bare", tiny_header(root.join("bare"), 0)),
        ("CUDA_HOME", "home", tiny_header(root.join("home/include"), 1)),
        ("PATH", "bin", tiny_header(root.join("nvcc/include"), 2)),
        ("CONDA_PREFIX", "conda", tiny_header(root.join(conda_target), 3)),
        ("VIRTUAL_ENV", "venv", tiny_header(wheels.join("cu13/include"), 4)),
    ];

    for (first, (_, _, include)) in places.iter().enumerate() {
        // An empty variable is an unset one.
        let unset = places[..first].iter().fold(Build::new(), |build, (name, ..)| build.env(name, ""));
        let built = places[first..]
            .iter()
            .fold(unset, |build, (name, value, _)| build.env(name, root.join(value)))
            .run();
        assert_uses(&built, include, &first.to_string());
        assert_eq!(
            built.values("rerun-if-env-changed").contains(&places[first].0),
            places[first].0 != "PATH"
        );
    }
}

#[test]
fn finds_the_wheels_of_the_python_on_path() {
    let root = TempDir::new().unwrap();
    let include = tiny_header(root.path().join("packages/nvidia/cuda_runtime/include"), 12090);
    let python = stdout(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
    symlink(python.trim(), root.path().join("python3")).unwrap();
    let built = Build::new().env("PATH", root.path()).env("PYTHONPATH", root.path().join("packages")).run();
    assert_uses(&built, &include, "12090");
}

#[test]
fn a_wrong_cuda_path_says_what_was_looked_for_and_where() {
    let error = Build::new().env("CUDA_PATH", "/no/toolkit").env("CUDA_HOME", toolkit("13.0")).error();
    for fact in ["CUDA_PATH is /no/toolkit", "/no/toolkit/include/cuda.h", "/no/toolkit/cuda.h", "unset it"] {
        assert!(error.contains(fact), "{error}");
    }
}

#[test]
fn a_wrong_cuda_home_is_passed_over_with_a_warning() {
    let root = TempDir::new().unwrap();
    let include = tiny_header(root.path().join("include"), 12000);
    let built =
        Build::new().env("CUDA_HOME", "/no/toolkit").env("PATH", "").env("CONDA_PREFIX", root.path()).run();
    assert_uses(&built, &include, "12000");
    assert_eq!(built.values("warning"), ["ignoring CUDA_HOME: /no/toolkit holds no cuda.h"]);
}

#[test]
fn a_broken_header_is_an_error() {
    let root = TempDir::new().unwrap();
    for (contents, fact) in [("typedef struct {", "cuda.h:1"), ("", "has no CUDA_VERSION")] {
        write(root.path().join("cuda.h"), contents);
        let error = Build::new().env("CUDA_PATH", root.path()).error();
        assert!(error.contains(fact) && error.contains(root.path().to_str().unwrap()), "{error}");
    }
}

#[test]
fn no_toolkit_means_the_snapshot_and_a_warning() {
    let built = Build::new().env("PATH", "").run();
    if let [include] = built.values("metadata=cuda_include")[..] {
        return skip("no_toolkit_means_the_snapshot_and_a_warning", &format!("this machine has {include}"));
    }
    assert_uses_snapshot(&built);
    let warning = built.values("warning").concat();
    assert!(warning.contains("no CUDA toolkit") && warning.contains("CUDA_PATH"), "{warning}");
}

#[test]
fn no_libclang_means_the_snapshot_and_a_warning() {
    let empty = TempDir::new().unwrap();
    let built = Build::new().env("CUDA_PATH", toolkit("12.4")).env("LIBCLANG_PATH", empty.path()).run();
    assert_uses_snapshot(&built);
    assert_eq!(built.values("metadata=cuda_include"), [toolkit("12.4").join("include").to_str().unwrap()]);
    let warning = built.values("warning").concat();
    assert!(warning.contains("libclang-dev") && warning.contains("LIBCLANG_PATH"), "{warning}");
}

#[test]
fn documentation_builds_use_the_snapshot_quietly() {
    let built = Build::new().env("DOCS_RS", "1").env("CUDA_PATH", "/no/toolkit").run();
    assert_uses_snapshot(&built);
    assert_eq!(built.values("warning"), [""; 0]);
    assert_eq!(built.values("metadata=cuda_include"), [""; 0]);
}

#[test]
fn dependants_are_told_each_part_that_the_toolkit_has() {
    let root = TempDir::new().unwrap();
    let target = root.path().join(format!("targets/{}-linux", std::env::consts::ARCH));
    let include = tiny_header(target.join("include"), 12000);
    let told = || {
        let built = Build::snapshot().env("CUDA_PATH", root.path()).run();
        ["root", "include", "lib", "nvcc"]
            .map(|key| built.values(&format!("metadata=cuda_{key}")).first().map(PathBuf::from))
    };
    assert_eq!(told(), [Some(root.path().into()), Some(include.clone()), None, None]);
    write(target.join("lib/libcudart.so.12"), "");
    let nvcc = write(root.path().join("bin/nvcc"), "");
    assert_eq!(told(), [root.path().into(), include, target.join("lib"), nvcc].map(Some));
}

#[test]
fn a_snapshot_build_notices_when_its_toolkit_is_removed() {
    let root = TempDir::new().unwrap();
    let header = tiny_header(root.path().join("include"), 12000).join("cuda.h");
    let built = Build::snapshot().env("CUDA_HOME", root.path()).run();
    assert!(built.values("rerun-if-changed").contains(&header.to_str().unwrap()));
}

#[test]
fn settings_that_cannot_work_are_errors() {
    assert!(Build::snapshot().env("CUDRV_LINK", "yes").error().contains("set it to 1"));
    assert!(Build::snapshot().env("CARGO_CFG_TARGET_POINTER_WIDTH", "32").error().contains("64-bit"));
}

/// Also shows that cuda.h alone is enough, in a folder with an awkward name and with every feature on.
#[test]
fn a_future_toolkit_builds() {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("CUDA (v99+)");
    let header = fs::read(toolkit("11.8").join("include/cuda.h")).unwrap();
    let header = String::from_utf8_lossy(&header)
        .replace("#define CUDA_VERSION 11080", "#define CUDA_VERSION 99000")
        .replace("} CUresult;", ", CUDA_ERROR_FUTURE = 4321 } CUresult;");
    write(folder.join("cuda.h"), header + include_str!("../../c-tests/raw/future.h"));

    let built = Build::new().env("CUDA_PATH", &folder).features(&crate::harness::INTEROP_FEATURES).run();
    assert_uses(&built, &folder, "99000");
    assert_watches_only_what_exists(&built);
    let warnings = built.values("warning").concat();
    assert!(warnings.contains("cuFutureLog") && warnings.contains("no cudaProfiler.h"), "{warnings}");

    let program = built.compile(include_str!("programs/future.rs"));
    fake_driver(root.path(), "int cuInit_v2(unsigned flags, const unsigned char *bits) { return *bits; }");
    stdout(Command::new(program).env("LD_LIBRARY_PATH", root.path()));
}
