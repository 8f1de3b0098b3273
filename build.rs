//! Chooses the bindings, says how the driver is reached, and tells dependants where things are.

#[path = "build/cargo.rs"]
mod cargo;
#[cfg(feature = "bindgen")]
#[path = "build/generate/mod.rs"]
mod generate;
#[cfg(any(feature = "capi", feature = "cutil"))]
#[path = "build/headers.rs"]
mod headers;
#[path = "build/link.rs"]
mod link;
#[cfg(feature = "bindgen")]
#[path = "build/toolkit.rs"]
mod toolkit;

use std::path::PathBuf;
use std::process::ExitCode;

/// The Rust files that `src/raw` includes.
struct Bindings {
    folder: PathBuf,
    /// The folder of the cuda.h that they were made from; none for the snapshot.
    cuda_include: Option<PathBuf>,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    cargo::watch("build.rs");
    let bindings = match from_toolkit()? {
        Some(bindings) => bindings,
        None => from_snapshot()?,
    };
    link::configure(bindings.cuda_include.as_deref())?;

    println!("cargo::rustc-env=CUDRV_BINDINGS={}", bindings.folder.display());
    let version = bindings.folder.join("version.txt");
    let version = std::fs::read_to_string(&version)
        .map_err(|error| format!("cannot read {}: {error}", version.display()))?;
    cargo::metadata("cuda_version", version.trim());
    cargo::metadata("include", cargo::package_dir().join("include").display());
    if let Some(folder) = bindings.cuda_include {
        cargo::metadata("cuda_include", folder.display());
    }

    #[cfg(any(feature = "capi", feature = "cutil"))]
    headers::generate(&cargo::out_dir())?;
    Ok(())
}

#[cfg(feature = "bindgen")]
fn from_toolkit() -> Result<Option<Bindings>, String> {
    if cargo::env("DOCS_RS").is_some() {
        return Ok(None);
    }
    let fall_back = |advice: &str| {
        cargo::warn(format_args!("using the snapshot of the bindings, not an installed cuda.h: {advice}"));
        Ok(None)
    };
    let Some(toolkit) = toolkit::find(&cargo::env, &cargo::warn)? else {
        return fall_back(
            "no CUDA toolkit was found. Set CUDA_PATH to one, or to a folder of its headers \
             (`pip install nvidia-cuda-runtime` has them). `default-features = false` asks for \
             the snapshot and silences this warning",
        );
    };
    if let Err(reason) = generate::load_libclang() {
        return fall_back(&format!(
            "libclang is needed to read {}. Install it (libclang-dev, clang-devel or LLVM) and run \
             `cargo clean -p cudrv-sys`, or set LIBCLANG_PATH to its folder ({reason})",
            toolkit.include.join("cuda.h").display(),
        ));
    }
    let folder = cargo::out_dir().join("bindings");
    generate::write(&toolkit.include, &snapshot_dir(), &folder)?;
    Ok(Some(Bindings { folder, cuda_include: Some(toolkit.include) }))
}

#[cfg(not(feature = "bindgen"))]
fn from_toolkit() -> Result<Option<Bindings>, String> {
    Ok(None)
}

fn from_snapshot() -> Result<Bindings, String> {
    if cargo::setting("CARGO_CFG_TARGET_POINTER_WIDTH") != "64" {
        return Err("the snapshot of the bindings is for 64-bit targets, as CUDA 12 and later are; \
                    for this target, enable the `bindgen` feature and set CUDA_PATH"
            .into());
    }
    cargo::watch(snapshot_dir().join("version.txt"));
    Ok(Bindings { folder: snapshot_dir(), cuda_include: None })
}

fn snapshot_dir() -> PathBuf {
    cargo::package_dir().join("src/raw/snapshot")
}
