//! `CUDRV_LINK=1`: link to the driver instead of loading it on first use.

use crate::cargo;
use std::path::{Path, PathBuf};

/// `cuda_include` is the folder of the cuda.h in use, if any.
pub fn configure(cuda_include: Option<&Path>) -> Result<(), String> {
    println!("cargo::rustc-check-cfg=cfg(cudrv_link)");
    match cargo::env("CUDRV_LINK") {
        Some(value) if value == "1" => link(cuda_include),
        Some(value) if value != "0" => {
            return Err(format!(
                "CUDRV_LINK is {value:?}; set it to 1 to link to the driver, or to 0 to load it on first use"
            ));
        }
        _ => {}
    }
    Ok(())
}

fn link(cuda_include: Option<&Path>) {
    println!("cargo::rustc-cfg=cudrv_link");
    // Containers often have the driver under its SONAME alone.
    let files: &[&str] = match &*cargo::setting("CARGO_CFG_TARGET_OS") {
        "windows" => &["cuda.lib"],
        _ => &["libcuda.so", "libcuda.so.1"],
    };
    for folder in library_folders(cuda_include) {
        for file in files {
            if folder.is_absolute() && folder.join(file).is_file() {
                println!("cargo::rustc-link-search=native={}", folder.display());
                println!("cargo::rustc-link-lib=dylib:+verbatim={file}");
                return;
            }
        }
    }
    cargo::warn(format_args!(
        "CUDRV_LINK is 1 and no {} was found. If linking fails, install the driver, set CUDA_PATH to a \
         full toolkit (the wheels have no stub), or add the library's folder to LIBRARY_PATH",
        files[0],
    ));
    println!("cargo::rustc-link-lib=dylib=cuda");
}

/// The toolkit's stubs, then the user's folders, then the system's.
fn library_folders(cuda_include: Option<&Path>) -> Vec<PathBuf> {
    let toolkit = match cuda_include.and_then(Path::parent) {
        Some(root) => root.to_owned(),
        None => cargo::env("CUDA_PATH").or(cargo::env("CUDA_HOME")).unwrap_or_default().into(),
    };
    let mut folders = vec![toolkit.join("lib64/stubs"), toolkit.join("lib/stubs"), toolkit.join("lib/x64")];
    for folder in std::env::split_paths(&cargo::env("LIBRARY_PATH").unwrap_or_default()) {
        folders.push(folder);
    }
    folders.push(format!("/usr/lib/{}-linux-gnu", cargo::setting("CARGO_CFG_TARGET_ARCH")).into());
    if cargo::setting("HOST") == cargo::setting("TARGET") {
        for folder in ["/usr/local/cuda/lib64/stubs", "/usr/lib64", "/usr/lib", "/usr/lib/wsl/lib"] {
            folders.push(folder.into());
        }
    }
    folders
}
