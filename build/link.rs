//! `CUDRV_LINK=1`: link to the driver instead of loading it on first use.

use crate::{cargo, toolkit};
use std::path::{Path, PathBuf};

pub fn configure() -> Result<(), String> {
    println!("cargo::rustc-check-cfg=cfg(cudrv_link)");
    match cargo::env("CUDRV_LINK") {
        Some(value) if value == "1" => link(),
        Some(value) if value != "0" => Err(format!(
            "CUDRV_LINK is {value:?}; set it to 1 to link to the driver, or to 0 to load it on first use"
        )),
        _ => Ok(()),
    }
}

fn link() -> Result<(), String> {
    println!("cargo::rustc-cfg=cudrv_link");
    let toolkit = toolkit::find(&cargo::env, &cargo::warn)?;
    let root = toolkit
        .as_ref()
        .and_then(|toolkit| toolkit.include.parent());
    let in_toolkit = ["lib64/stubs", "lib/stubs", "lib/x64"]
        .iter()
        .filter_map(|folder| Some(root?.join(folder)))
        .find(|folder| folder.join("libcuda.so").is_file() || folder.join("cuda.lib").is_file());

    if let Some(folder) = in_toolkit {
        println!("cargo::rustc-link-search=native={}", folder.display());
    } else if let Some(folder) = driver_folder() {
        // Containers often have the driver under its SONAME alone.
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=dylib:+verbatim=libcuda.so.1");
        return Ok(());
    }
    // If neither was found, the linker's own search path may still have it.
    println!("cargo::rustc-link-lib=dylib=cuda");
    Ok(())
}

/// The folder of an installed libcuda.so.1 for the target.
fn driver_folder() -> Option<PathBuf> {
    if cargo::setting("CARGO_CFG_TARGET_OS") != "linux" {
        return None;
    }
    let chosen = cargo::env("LIBRARY_PATH").unwrap_or_default();
    let mut folders: Vec<PathBuf> = std::env::split_paths(&chosen).collect();
    folders.push(
        format!(
            "/usr/lib/{}-linux-gnu",
            cargo::setting("CARGO_CFG_TARGET_ARCH")
        )
        .into(),
    );
    if cargo::setting("HOST") == cargo::setting("TARGET") {
        let usual = [
            "/usr/lib64",
            "/usr/lib",
            "/usr/lib/wsl/lib",
            "/usr/local/nvidia/lib64",
        ];
        folders.extend(usual.map(PathBuf::from));
    }
    let has_driver = |folder: &Path| folder.is_absolute() && folder.join("libcuda.so.1").is_file();
    folders.into_iter().find(|folder| has_driver(folder))
}
