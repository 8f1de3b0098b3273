//! `CUDRV_LINK=1`: link to the driver instead of loading it on first use.

use crate::cargo;
use crate::toolkit::{Target, Toolkit};
use std::path::{Path, PathBuf};

pub fn configure(toolkit: Option<&Toolkit>) -> Result<(), String> {
    println!("cargo::rustc-check-cfg=cfg(cudrv_link)");
    match cargo::env("CUDRV_LINK") {
        Some(value) if value == "1" => link(toolkit),
        Some(value) if value != "0" => {
            return Err(format!(
                "CUDRV_LINK is {value:?}; set it to 1 to link to the driver, or to 0 to load it on first use"
            ));
        }
        _ => {}
    }
    Ok(())
}

fn link(toolkit: Option<&Toolkit>) {
    println!("cargo::rustc-cfg=cudrv_link");
    let target = Target::new(&cargo::env);
    // Containers often have the driver under its SONAME alone.
    let files: &[&str] = if target.os == "windows" { &["cuda.lib"] } else { &["libcuda.so", "libcuda.so.1"] };
    for dir in &library_dirs(toolkit, &target) {
        for file in files {
            let library = dir.join(file);
            if dir.is_absolute() && library.is_file() && target.can_link(&library) {
                println!("cargo::rustc-link-search=native={}", dir.display());
                println!("cargo::rustc-link-lib=dylib:+verbatim={file}");
                return;
            }
        }
    }
    cargo::warn(format_args!(
        "CUDRV_LINK is 1 and no {} for {} was found. If linking fails, install the driver, set CUDA_PATH \
         to a full toolkit (the wheels have no stub), or add the library's directory to LIBRARY_PATH",
        files[0], target.arch,
    ));
    println!("cargo::rustc-link-lib=dylib=cuda");
}

/// The toolkit's stubs, then the user's directories, then the system's.
fn library_dirs(toolkit: Option<&Toolkit>, target: &Target) -> Vec<PathBuf> {
    let mut dirs = Vec::new();
    let mut add_stubs = |root: &Path| {
        for name in &["lib64/stubs", "lib/stubs", "lib/x64"] {
            dirs.push(root.join(name));
        }
    };
    if let Some(toolkit) = toolkit {
        add_stubs(toolkit.include.parent().unwrap_or(&toolkit.root));
    }
    // With the snapshot, these may name a toolkit that has no headers.
    if let Some(root) = cargo::env("CUDA_PATH").or(cargo::env("CUDA_HOME")) {
        add_stubs(root.as_ref());
    }
    for dir in std::env::split_paths(&cargo::env("LIBRARY_PATH").unwrap_or_default()) {
        dirs.push(dir);
    }
    dirs.push(format!("/usr/lib/{}-linux-gnu", target.arch).into());
    if target.is_host() {
        for dir in &["/usr/local/cuda/lib64/stubs", "/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib"] {
            dirs.push(Path::new(dir).to_owned());
        }
    }
    dirs
}
