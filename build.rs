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
#[path = "build/toolkit.rs"]
mod toolkit;
#[cfg(any(feature = "capi", feature = "cutil"))]
#[path = "build/twins.rs"]
mod twins;
#[cfg(feature = "bindgen")]
#[path = "build/watch.rs"]
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use toolkit::Toolkit;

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
    let wants_bindgen = cfg!(feature = "bindgen") && cargo::env("DOCS_RS").is_none();
    let toolkit = match wants_bindgen {
        true => toolkit::find(&cargo::env, &cargo::warn)?,
        // The snapshot needs no toolkit, so a wrong variable is not worth a word.
        false => toolkit::find(&cargo::env, &|_| ()).unwrap_or(None),
    };
    let generated = if wants_bindgen { from_toolkit(toolkit.as_ref())? } else { None };
    let bindings = match generated {
        Some(bindings) => bindings,
        None => from_snapshot()?,
    };
    link::configure(toolkit.as_ref())?;

    println!("cargo::rustc-env=CUDRV_BINDINGS={}", bindings.display());
    let version = bindings.join("version.txt");
    match std::fs::read_to_string(&version) {
        Ok(version) => cargo::metadata("cuda_version", &version.trim_ascii()),
        Err(error) => return Err(format!("cannot read {}: {error}", version.display())),
    }
    cargo::metadata("include", &cargo::package_dir().join("include").display());
    if let Some(toolkit) = &toolkit {
        pass_on(toolkit);
    }

    #[cfg(any(feature = "capi", feature = "cutil"))]
    headers::generate(&cargo::out_dir())?;
    Ok(())
}

fn pass_on(toolkit: &Toolkit) {
    // With the snapshot too, or dependants would still be sent to a toolkit that has been removed.
    cargo::watch(toolkit.include.join("cuda.h"));
    cargo::metadata("cuda_root", &toolkit.root.display());
    cargo::metadata("cuda_include", &toolkit.include.display());
    if let Some(lib) = &toolkit.lib {
        cargo::metadata("cuda_lib", &lib.display());
    }
    if let Some(nvcc) = &toolkit.nvcc {
        cargo::metadata("cuda_nvcc", &nvcc.display());
    }
}

/// Generates the Rust files that `src/raw` includes, and gives their directory.
#[cfg(feature = "bindgen")]
fn from_toolkit(toolkit: Option<&Toolkit>) -> Result<Option<PathBuf>, String> {
    let fall_back = |advice: &str| {
        cargo::warn(format_args!("using the snapshot of the bindings, not an installed cuda.h: {advice}"));
        Ok(None)
    };
    let Some(toolkit) = toolkit else {
        return fall_back(
            "no CUDA toolkit was found. Set CUDA_PATH to one, or to a directory of its headers \
             (`pip install nvidia-cuda-runtime` has them). `default-features = false` asks for \
             the snapshot and silences this warning",
        );
    };
    watch::links(toolkit);
    if let Err(reason) = generate::load_libclang() {
        return fall_back(&format!(
            "libclang is needed to read {}. Install it (libclang-dev, clang-devel or LLVM) and run \
             `cargo clean -p cudrv-sys`, or set LIBCLANG_PATH to its directory ({reason})",
            toolkit.include.join("cuda.h").display(),
        ));
    }
    let bindings = cargo::out_dir().join("bindings");
    generate::write(&toolkit.include, &snapshot_dir(), &bindings)?;
    Ok(Some(bindings))
}

#[cfg(not(feature = "bindgen"))]
fn from_toolkit(_: Option<&Toolkit>) -> Result<Option<PathBuf>, String> {
    Ok(None)
}

fn from_snapshot() -> Result<PathBuf, String> {
    if cargo::setting("CARGO_CFG_TARGET_POINTER_WIDTH") != "64" {
        return Err("the snapshot of the bindings is for 64-bit targets, as CUDA 12 and later are; \
                    for this target, enable the `bindgen` feature and set CUDA_PATH"
            .into());
    }
    cargo::watch(snapshot_dir().join("version.txt"));
    Ok(snapshot_dir())
}

fn snapshot_dir() -> PathBuf {
    cargo::package_dir().join("src/raw/snapshot")
}
