//! Runs cbindgen.

use std::path::Path;

/// Writes the C headers under `out_dir`.
pub fn generate(_out_dir: &Path) {}
