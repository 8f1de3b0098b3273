//! Tells a stand-in from a real toolkit, by its settings file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const SETTINGS: &str = "cudrv-port.json";

pub fn is_a_stand_in(root: &Path) -> bool {
    root.join(SETTINGS).exists()
}

/// `PATH` without any stand-in, for the real programs. ccache, for one, would find us there again.
pub fn real_search_path() -> OsString {
    let all = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let is_real = |directory: &PathBuf| !directory.parent().is_some_and(is_a_stand_in);
    std::env::join_paths(std::env::split_paths(&all).filter(is_real)).unwrap_or(all)
}
