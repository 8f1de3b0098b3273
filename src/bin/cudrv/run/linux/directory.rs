//! The temporary directory that puts our library in front of the driver.

use std::ffi::OsString;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use cudrv_sys::__internal::run_protocol::{self as protocol, word};
use tempfile::TempDir;

use super::{Options, installation};

/// Leaves room for our own names in the 108 bytes of a socket's address.
const LONGEST_PARENT: usize = 80;

/// Removed when dropped.
pub struct Directory(TempDir);

impl Directory {
    /// With no driver the library is left out, so that the program finds none, as it would without us.
    pub fn create(options: &Options, library: &Path, driver: Option<&Path>) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("cudrv-run-").permissions(fs::Permissions::from_mode(0o700));
        let parent = Some(env::temp_dir()).filter(|parent| is_usable(parent));
        let chosen = parent.and_then(|parent| builder.tempdir_in(parent).ok());
        let directory = Self(chosen.map_or_else(|| builder.tempdir_in("/tmp"), Ok)?);

        let mut table = vec![0_u64; word::END];
        table[word::SYNC] = options.sync.into();
        table[word::STRICT] = options.strict.into();
        table[word::VERBOSE] = options.verbose.into();
        let bytes: Vec<u8> = table.into_iter().flat_map(u64::to_ne_bytes).collect();
        fs::write(directory.file(protocol::TABLE), bytes)?;

        if let Some(driver) = driver {
            symlink(driver, directory.file(protocol::DRIVER))?;
            symlink(library, directory.file("libcuda.so.1"))?;
            if installation::has_unversioned_name(driver) {
                symlink(library, directory.file("libcuda.so"))?;
            }
        }
        Ok(directory)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program's `LD_LIBRARY_PATH`.
    pub fn library_path(&self) -> OsString {
        let mut list = OsString::from(self.0.path());
        // An empty entry would mean the working directory.
        if let Some(rest) = env::var_os("LD_LIBRARY_PATH").filter(|rest| !rest.is_empty()) {
            list.push(":");
            list.push(rest);
        }
        list
    }

    /// The words of the table; none if the program has removed it.
    pub fn read_table(&self) -> Vec<u64> {
        let bytes = fs::read(self.file(protocol::TABLE)).unwrap_or_default();
        bytes.chunks_exact(8).filter_map(|word| word.try_into().ok()).map(u64::from_ne_bytes).collect()
    }
}

/// Whether any process loaded our library.
pub fn was_reached(table: &[u64]) -> bool {
    table.get(word::REACHED) != Some(&0)
}

/// The loader splits `LD_LIBRARY_PATH` at `:` and `;`, and expands `$`.
fn is_usable(parent: &Path) -> bool {
    let bytes = parent.as_os_str().as_encoded_bytes();
    parent.is_absolute() && bytes.len() <= LONGEST_PARENT && !bytes.iter().any(|byte| b":;$".contains(byte))
}
