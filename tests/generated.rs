//! Committed files that are generated from the code have not drifted from it.
//!
//! `CUDRV_REGENERATE=1 cargo test --test generated` rewrites them.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use cudrv_sys::__internal::error::{Description, describe, known_codes};

fn assert_current(name: &Path, expected: &str) {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("CUDRV_REGENERATE").is_some() {
        fs::write(&committed, expected).unwrap();
    }
    assert!(
        fs::read_to_string(&committed).is_ok_and(|text| text == expected),
        "{} has drifted: run CUDRV_REGENERATE=1 cargo test --test generated",
        name.display()
    );
}

#[test]
fn headers_are_what_cbindgen_emits() {
    let out = Path::new(env!("OUT_DIR"));
    assert!(out.join("include/cudrv.h").exists());
    let mut pending = vec![out.join("include")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            assert_current(path.strip_prefix(out).unwrap(), &fs::read_to_string(&path).unwrap());
        }
    }
}

#[test]
fn the_errors_page_is_the_librarys_words() {
    let mut page = String::from(
        "# Errors\n\n\
         <!-- Generated from src/helpers/error/words.tsv by tests/generated.rs. Do not edit. -->\n\n\
         What each `CUresult` means in general, as `cudrv explain` and `cudrv_error_meaning` give it. A failure\n\
         in a [cudrv call or check macro](c-api.md) says more: it has your own file, kernel and numbers.\n\n\
         | code | name | meaning | likely fix |\n| --- | --- | --- | --- |\n",
    );
    for (code, _) in known_codes() {
        let Description { name, meaning, plain_fix: fix, .. } = describe(code);
        // A toolkit newer than the snapshot adds names for which only the driver has words.
        if meaning != Description::UNLISTED.meaning {
            let [name, meaning, fix] = [name, meaning, fix].map(|text| text.to_str().unwrap());
            writeln!(page, "| {} | `{name}` | {meaning} | {fix} |", code.0).unwrap();
        }
    }
    assert_current(Path::new("docs/errors.md"), &page);
}
