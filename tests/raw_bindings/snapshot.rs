//! The committed snapshot. `CUDRV_REGENERATE=1 cargo test --test raw_bindings drifted` remakes it.

use crate::harness::{
    Build, CHECKOUT, INTEROP_FEATURES, SNAPSHOT_VERSION, link_all, piece, stdout, toolkit, write,
};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn snapshot_dir() -> PathBuf {
    Path::new(CHECKOUT).join("src/raw/snapshot")
}

fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let entries = [root.to_owned(), root.join("per_thread")].map(|folder| fs::read_dir(folder).unwrap());
    let paths =
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.strip_prefix(root).unwrap().into(), fs::read_to_string(&path).unwrap())).collect()
}

/// The files that the headers give by themselves, with no old snapshot to complete them.
fn generate(build: Build) -> BTreeMap<PathBuf, String> {
    let scratch = tempfile::tempdir().unwrap();
    let (package, include) = (scratch.path().join("package"), scratch.path().join("include"));
    link_all(Path::new(CHECKOUT), &package, &["build", "wrapper.h"]);
    for name in files(&snapshot_dir()).keys() {
        write(package.join("src/raw/snapshot").join(name), "");
    }
    // Only the Linux headers have EGL and VDPAU, and only the Windows ones Direct3D.
    fs::create_dir(&include).unwrap();
    for root in [toolkit(SNAPSHOT_VERSION), piece(&format!("windows-{SNAPSHOT_VERSION}"))] {
        for header in root.join("include").read_dir().unwrap().map(Result::unwrap) {
            let name = header.file_name().into_string().unwrap();
            if !include.join(&name).exists() {
                link_all(&root.join("include"), &include, &[&name]);
            }
        }
    }
    let built =
        build.env("CARGO_MANIFEST_DIR", package).env("CUDA_PATH", include).features(&INTEROP_FEATURES).run();
    assert_eq!(built.values("warning"), [""; 0]);
    files(built.bindings())
}

/// The lines of `fresh` that are not the snapshot's.
fn differences(fresh: &BTreeMap<PathBuf, String>) -> Vec<String> {
    let committed = files(&snapshot_dir());
    assert!(fresh.keys().eq(committed.keys()), "{:?} against {:?}", fresh.keys(), committed.keys());
    let lines = |text: &str| text.lines().chain(["(end of file)"]).map(str::to_owned).collect::<Vec<_>>();
    let pairs = fresh.iter().flat_map(|(name, text)| lines(text).into_iter().zip(lines(&committed[name])));
    pairs.filter(|(fresh, committed)| fresh != committed).map(|(fresh, _)| fresh).take(10).collect()
}

#[test]
fn has_not_drifted() {
    let fresh = generate(Build::new());
    if std::env::var_os("CUDRV_REGENERATE").is_some_and(|value| value == "1") {
        for (name, text) in &fresh {
            write(snapshot_dir().join(name), text);
        }
    }
    assert_eq!(differences(&fresh), [""; 0], "remake it with `make regenerate`");
}

#[test]
fn is_what_the_libclang_wheel_generates() {
    assert_eq!(
        differences(&generate(Build::new().env("LIBCLANG_PATH", piece("libclang").join("lib")))),
        [""; 0]
    );
}

/// This also shows that all of the snapshot is read back as it was written.
#[test]
fn supplies_all_that_a_header_lacks() {
    let include = tempfile::tempdir().unwrap();
    write(include.path().join("cuda.h"), "#define CUDA_VERSION 13050\n");
    let built = Build::new().env("CUDA_PATH", include.path()).run();
    assert_eq!(differences(&files(built.bindings())), [""; 0]);
}

#[test]
fn rustdoc_has_notes_on_each_function() {
    let built = Build::snapshot().run();
    let mut rustdoc = Command::new("rustdoc");
    rustdoc.args(["--edition=2024", "--crate-name=cudrv_sys", "-Dwarnings", "-o"]).arg(built.folder());
    let libc = crate::harness::DEPENDANT.file("libc", "lib");
    rustdoc.arg(format!("--extern=libc={}", libc.display())).arg(Path::new(CHECKOUT).join("src/lib.rs"));
    stdout(rustdoc.env("CUDRV_BINDINGS", built.bindings()));

    let notes =
        ["CUDA 3.2 or later", "group__CUDA__MEM.html", "has deprecated", "32-bit API", "CUDA 12.8 or later"];
    for (function, expected) in [
        ("cuMemAlloc", [true, true, false, false, false]),
        ("cuMemAlloc_v1", [false, true, false, true, false]),
        ("cuLaunchGrid", [false, false, true, false, false]),
        ("cuEventElapsedTime_v2", [false, false, false, false, true]),
    ] {
        let page = fs::read_to_string(built.folder().join(format!("cudrv_sys/fn.{function}.html"))).unwrap();
        assert_eq!(notes.map(|note| page.contains(note)), expected, "{function}");
    }
    let list = fs::read_to_string(snapshot_dir().join("notes.rs")).unwrap();
    let mut rows = list.lines().filter(|line| line.starts_with(' '));
    assert_eq!(rows.find(|row| !row.contains("since(") || !row.contains("page(")), None);
}

#[test]
fn is_what_aarch64_generates() {
    assert_eq!(differences(&generate(Build::new().target("aarch64-unknown-linux-gnu"))), [""; 0]);
}

#[test]
fn is_what_windows_generates() {
    // Other spellings of u32 and u64.
    let expected = ["pub type cuuint32_t = c_uint;", "pub type cuuint64_t = c_ulonglong;"];
    assert_eq!(differences(&generate(Build::new().target("x86_64-pc-windows-msvc"))), expected);
}

/// It uses nothing of `std::os`, so it can be type-checked on any host.
#[test]
fn the_windows_loader_type_checks() {
    let folder = tempfile::tempdir().unwrap();
    let library = fs::read_to_string(Path::new(CHECKOUT).join("src/raw/library.rs")).unwrap();
    let library = library.replace("cfg(unix)", "cfg(any())").replace("cfg(windows)", "cfg(all())");
    let user = "pub fn path() -> Option<std::path::PathBuf> {
        let library = library::driver().ok()?;
        library.lookup(\"cuInit\").and(library.path())
    }";
    let source = write(folder.path().join("windows.rs"), format!("mod library {{\n{library}}}\n{user}"));
    let flags = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "-Dwarnings", "--out-dir"];
    stdout(Command::new("rustc").args(flags).arg(folder.path()).arg(source));
}

#[test]
fn is_marked_generated_and_has_no_other_comment() {
    for (name, text) in files(&snapshot_dir()) {
        let code = match name.extension().unwrap().to_str() {
            Some("rs") => text.strip_prefix("// @generated").unwrap().split_once('\n').unwrap().1,
            _ => &text,
        };
        assert!(!code.contains('/') && !code.contains("#[doc"), "{}", name.display());
    }
}

#[test]
fn declares_no_foreign_name_and_no_long() {
    const PREFIXES: [&str; 9] =
        ["CU", "cu", "cl_context_", "cl_event_", "NVCL_", "GL", "EGL", "Vdp", "MAX_PLANES"];
    const KEYWORDS: [&str; 6] = ["pub", "const", "type", "use", "self", "fn"];
    let mut names = 0;
    for (file, text) in files(&snapshot_dir()).iter().filter(|(file, _)| !file.ends_with("codes.rs")) {
        assert!(!text.contains("c_long,") && !text.contains("c_ulong,"), "{}", file.display());
        let is_declaration =
            |line: &&str| !line.starts_with("        ") && !line.starts_with("//") && !line.ends_with("! {");
        for line in text.lines().filter(is_declaration) {
            let line =
                if line.trim_start().starts_with("#[") { line.split_once("] ").unwrap().1 } else { line };
            let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            if let Some(name) =
                words.find(|word| word.starts_with(char::is_alphabetic) && !KEYWORDS.contains(word))
            {
                assert!(PREFIXES.iter().any(|prefix| name.starts_with(prefix)), "{line}");
                names += 1;
            }
        }
    }
    assert!(names > 2000, "{names}");
}
