//! Makes the `shr` functions that differ from a `cut` function only in their names.
//!
//! A macro would not do, because cbindgen does not expand one.

use std::path::{Path, PathBuf};

use crate::cargo;

const MODULES: [&str; 3] = ["compare", "data", "options"];

/// Writes the file that `src/cutil/exports/shr` includes, and gives its path.
pub fn write(out_dir: &Path) -> std::io::Result<PathBuf> {
    let mut text = String::new();
    for module in MODULES {
        let source = cargo::package_dir().join(format!("src/cutil/exports/cut/{module}.rs"));
        text += &format!("mod {module} {{\n{}}}\n", std::fs::read_to_string(source)?);
    }
    // A function's name stands in its definition, in a string and in comments.
    for before in ["fn ", "\"", "`"] {
        text = text.replace(&format!("{before}cut"), &format!("{before}shr"));
    }
    let path = out_dir.join("twins.rs");
    std::fs::write(&path, text.replace("CUTBoolean", "shrBOOL")).map(|()| path)
}
