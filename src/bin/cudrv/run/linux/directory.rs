//! The temporary directory that puts our library in front of the driver.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use cudrv_sys::__internal::run_shared as shared;
use rustix::fs::{StatVfsMountFlags, statvfs};
use tempfile::TempDir;

use super::installation::Driver;
use super::system;

/// Removed when dropped.
pub struct Directory(TempDir);

impl Directory {
    pub fn create() -> io::Result<Self> {
        let named = |variable| env::var_os(variable).map(PathBuf::from);
        let cache = named("HOME").map(|home| home.join(".cache"));
        let places = [
            Some(env::temp_dir()),
            Some("/tmp".into()),
            named("XDG_RUNTIME_DIR"),
            Some("/var/tmp".into()),
            cache,
        ];
        let mut builder = tempfile::Builder::new();
        builder.prefix("run-").rand_bytes(10);
        let mut made =
            places.iter().flatten().filter_map(|place| builder.tempdir_in(private_parent(place)?).ok());
        made.next()
            .map(Self)
            .ok_or_else(|| io::Error::other("no temporary directory can be written and can hold a library"))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Puts `library` here under the driver's names, with a link to the `record`.
    pub fn fill(&self, library: &Path, driver: &Driver, record: &Path) -> io::Result<()> {
        let file = |name: &str| self.path().join(name);
        symlink(record, file(shared::RECORD))?;
        symlink(&driver.versioned, file(shared::DRIVER))?;
        // A whole copy names its own dependency. So a worker that starts as we end gets all of it or none.
        let copy_for = |driver: &Path, name: &str| {
            let (mut bytes, path) =
                (fs::read(library)?, [driver.as_os_str().as_encoded_bytes(), &[0]].concat());
            let place = memchr::memmem::find(&bytes, format!("{}0000", shared::PLACEHOLDER).as_bytes());
            let room =
                place.and_then(|at| bytes[at..].split_mut(|byte| *byte == 0).next()?.get_mut(..path.len()));
            room.ok_or_else(|| io::Error::other("the library of cudrv run is not this release's"))?
                .copy_from_slice(&path);
            fs::write(file(name), bytes)
        };
        copy_for(&driver.versioned, "libcuda.so.1")?;
        match &driver.unversioned {
            Some(other) if other.canonicalize().ok() != driver.versioned.canonicalize().ok() => {
                copy_for(other, "libcuda.so")
            }
            Some(_) => symlink("libcuda.so.1", file("libcuda.so")),
            None => Ok(()),
        }
    }

    /// The program's `LD_LIBRARY_PATH`.
    pub fn library_path(&self) -> OsString {
        let mut list = OsString::from(self.path());
        // An empty entry would mean the working directory.
        if let Some(rest) = env::var_os("LD_LIBRARY_PATH").filter(|rest| !rest.is_empty()) {
            list.push(":");
            list.push(rest);
        }
        list
    }
}

/// A directory in `place` that only this user can write, and that is never removed.
/// Workers that outlive the command still search our directory, so no other user may be able to make it again.
fn private_parent(place: &Path) -> Option<PathBuf> {
    // The loader splits `LD_LIBRARY_PATH` at `:` and `;`, and expands `$`.
    let is_plain =
        place.is_absolute() && !place.as_os_str().as_encoded_bytes().iter().any(|byte| b":;$".contains(byte));
    let can_hold_code = !statvfs(place).ok()?.f_flag.contains(StatVfsMountFlags::NOEXEC);
    system::free_bytes(place).filter(|free| is_plain && can_hold_code && *free > 64 << 20)?;
    let user = system::user();
    let parent = place.join(format!("cudrv-{user}"));
    let _ = DirBuilder::new().mode(0o700).create(&parent);
    let found = parent.symlink_metadata().ok()?;
    (found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0).then_some(parent)
}
