//! Loading and linking, in programs of their own: see `programs/loading.rs`.

use crate::harness::{Build, Built, fake_driver, stdout, write};
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

const PROGRAM: &str = include_str!("programs/loading.rs");
const DRIVER: &str = include_str!("../../c-tests/raw/driver.c");

fn compile(built: &Built, flags: &[&str]) -> PathBuf {
    stdout(built.rustc_program(PROGRAM).args(flags));
    built.folder().join("program")
}

/// Runs from `working_dir`, with the driver looked for first in `library_path`.
fn scenario(program: &Path, name: &str, working_dir: &Path, library_path: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program);
    command.arg(name).current_dir(working_dir).env("LD_LIBRARY_PATH", library_path.as_ref());
    command
}

fn needs_libcuda(program: &Path) -> bool {
    stdout(Command::new("readelf").arg("-d").arg(program)).contains("[libcuda.so.1]")
}

/// What must hold whether the driver is loaded or linked.
fn works_with_a_driver(program: &Path, driver: &Path) {
    let folder = driver.parent().unwrap();
    for name in ["calls", "threads", "fork"] {
        stdout(&mut scenario(program, name, folder, folder));
    }
    let path = stdout(&mut scenario(program, "questions", folder, "."));
    assert_eq!(Path::new(path.trim()), driver.canonicalize().unwrap());
    let output = stdout(scenario(program, "outside-main", folder, folder).env("OUTSIDE_MAIN", "1"));
    assert_eq!(output, "before 7\nmain\nafter 8\n");
}

#[test]
fn loaded() {
    let built = Build::snapshot().run();
    let (folder, program) = (built.folder(), compile(&built, &[]));
    assert!(!needs_libcuda(&program));
    works_with_a_driver(&program, &fake_driver(folder, DRIVER));
    stdout(&mut scenario(&program, "missing", folder, folder));

    // The system stops at a broken library, so these hold on a machine with a real driver too.
    let broken = folder.join("broken");
    write(broken.join("libcuda.so.1"), "not a library");
    let why = stdout(&mut scenario(&program, "no-driver", folder, &broken));
    assert!(
        why.starts_with("cannot load the NVIDIA driver: ") && why.contains("broken/libcuda.so.1"),
        "{why}"
    );
    stdout(&mut scenario(&program, "late-driver", folder, &broken));

    let symbols = stdout(Command::new("nm").arg(&program));
    assert!(
        symbols.contains("cuMemFree_v2") && !symbols.contains("cuGraphLaunch"),
        "unused entry points are linked"
    );
}

#[test]
fn linked_to_the_toolkits_stub() {
    let toolkit = TempDir::new().unwrap();
    let stubs = toolkit.path().join("lib64/stubs");
    let driver = fake_driver(&stubs, DRIVER);
    std::fs::copy(&driver, stubs.join("libcuda.so")).unwrap();

    let built = Build::snapshot().env("CUDRV_LINK", "1").env("CUDA_PATH", toolkit.path()).run();
    let program = compile(&built, &["--cfg=linked"]);
    assert!(needs_libcuda(&program));
    works_with_a_driver(&program, &driver);
}

#[test]
fn linked_to_a_driver_that_has_only_its_soname() {
    let toolkit = TempDir::new().unwrap();
    let folder = toolkit.path().join("elsewhere");
    fake_driver(&folder, DRIVER);

    let build = Build::snapshot().env("CUDRV_LINK", "1").env("CUDA_PATH", toolkit.path());
    let built = build.env("LIBRARY_PATH", &folder).run();
    let program = compile(&built, &["--cfg=linked"]);
    assert!(needs_libcuda(&program));
    stdout(&mut scenario(&program, "calls", &folder, &folder));
}

#[test]
fn a_cross_build_links_to_the_stub_of_its_target() {
    let (arch, machine) = if cfg!(target_arch = "aarch64") { ("x86_64", 62) } else { ("aarch64", 183) };
    let toolkit = TempDir::new().unwrap();
    write(toolkit.path().join("include/cuda.h"), "");
    let host_stub = toolkit.path().join("lib64/stubs/libcuda.so");
    std::fs::rename(fake_driver(host_stub.parent().unwrap(), DRIVER), &host_stub).unwrap();
    let build = || {
        let build = Build::snapshot().target(&format!("{arch}-unknown-linux-gnu")).env("CUDRV_LINK", "1");
        build.env("CUDA_PATH", toolkit.path()).env("LIBRARY_PATH", host_stub.parent().unwrap()).run()
    };

    let built = build();
    assert_eq!(built.values("rustc-link-search"), [""; 0]);
    assert_eq!(built.values("metadata=cuda_lib"), [""; 0]);
    assert!(built.values("warning").concat().contains(&format!("no libcuda.so for {arch}")));

    let target = toolkit.path().join(format!("targets/{arch}-linux"));
    let mut stub = std::fs::read(&host_stub).unwrap();
    stub[18] = machine;
    write(target.join("lib/stubs/libcuda.so"), stub);
    write(target.join("include/cuda.h"), "");
    let built = build();
    assert_eq!(built.values("rustc-link-search"), [format!("native={}/lib/stubs", target.display())]);
    assert_eq!(built.values("metadata=cuda_lib"), [format!("{}/lib", target.display())]);
}
