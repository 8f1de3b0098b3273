//! The committed snapshot. `UPDATE_SNAPSHOT=1 cargo test --test raw_bindings drifted` remakes it.

use crate::harness::{Build, CHECKOUT, INTEROP_FEATURES, stdout, toolkit, write};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The toolkit that the snapshot is of.
const VERSION: &str = "13.5";

fn snapshot_dir() -> PathBuf {
    Path::new(CHECKOUT).join("src/raw/snapshot")
}

fn files(root: &Path) -> BTreeMap<PathBuf, String> {
    let entries = [root.to_owned(), root.join("per_thread")].map(|folder| fs::read_dir(folder).unwrap());
    let paths =
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.strip_prefix(root).unwrap().into(), fs::read_to_string(&path).unwrap())).collect()
}

fn generate(build: Build) -> BTreeMap<PathBuf, String> {
    let built = build.env("CUDA_PATH", toolkit(VERSION)).features(&INTEROP_FEATURES).run();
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
    if std::env::var_os("UPDATE_SNAPSHOT").is_some() {
        for (name, text) in &fresh {
            write(snapshot_dir().join(name), text);
        }
    }
    assert_eq!(
        differences(&fresh),
        [""; 0],
        "remake it: UPDATE_SNAPSHOT=1 cargo test --test raw_bindings drifted"
    );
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
        let library = library::Library::open().ok()?;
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
