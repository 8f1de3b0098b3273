//! What the build script reads from Cargo and says to it.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Reads one of the user's variables, logs it, and has a change to it rerun the build.
/// An empty variable counts as unset.
pub fn env(name: &str) -> Option<OsString> {
    // PATH differs between a shell and an editor, and each change would rebuild every dependant.
    if name != "PATH" {
        println!("cargo::rerun-if-env-changed={name}");
    }
    let value = std::env::var_os(name).filter(|value| !value.is_empty());
    println!("{name} = {value:?}");
    value
}

/// Reads a variable that Cargo sets itself; empty if it set none.
pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

pub fn package_dir() -> PathBuf {
    setting("CARGO_MANIFEST_DIR").into()
}

#[cfg(any(feature = "bindgen", feature = "capi", feature = "cutil"))]
pub fn out_dir() -> PathBuf {
    setting("OUT_DIR").into()
}

/// Has a change to `path` rerun the build. It must exist, or Cargo reruns the build every time.
pub fn watch(path: impl AsRef<Path>) {
    println!("cargo::rerun-if-changed={}", path.as_ref().display());
}

pub fn warn(message: std::fmt::Arguments) {
    println!("cargo::warning={}", message.to_string().replace('\n', " "));
}

/// Gives dependants' build scripts the variable `DEP_CUDRV_<KEY>`.
pub fn metadata(key: &str, value: &dyn Display) {
    println!("cargo::metadata={key}={value}");
}
