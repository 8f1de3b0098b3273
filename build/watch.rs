//! Has the build rerun when a symbolic link such as /usr/local/cuda is pointed at another toolkit.
//!
//! Cargo compares a watched file's time with the last build's. The other toolkit's cuda.h is old too,
//! so watching the headers is not enough.

use crate::cargo;
use crate::toolkit::{Toolkit, newest_first};
use std::path::{Path, PathBuf};

/// Stops a loop of links.
const LONGEST_CHAIN: usize = 40;

pub fn links(toolkit: &Toolkit) {
    // A full toolkit has a file with its exact release in the name, such as libcudart.so.12.4.127.
    // Cargo reruns the build when a watched file is gone, whichever link took it away.
    let mut runtimes = toolkit.lib.iter().flat_map(|lib| newest_first(lib, "libcudart.so."));
    let has_release =
        |file: &Path| file.file_name().is_some_and(|name| name.to_string_lossy().split('.').count() > 3);
    if let Some(runtime) = runtimes.find(|file| has_release(file) && file.exists()) {
        return cargo::watch(runtime);
    }
    // Cargo sees a link's own time only when it scans a directory, so this way is for small toolkits.
    // It would also rerun the build for any change in a directory that holds more than a toolkit.
    let header = toolkit.include.join("cuda.h");
    let is_shared = |dir: &Path| dir.join("conda-meta").exists() || dir.join("stdio.h").exists();
    let can_scan = |dir: &Path| !is_shared(dir) && !resolved(&cargo::out_dir()).starts_with(resolved(dir));
    if header.is_symlink() && can_scan(&toolkit.include) {
        cargo::watch(&toolkit.include);
    }
    for dir in toolkit.include.ancestors().filter(|dir| dir.starts_with(&toolkit.root) && can_scan(dir)) {
        let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let chain = std::iter::successors(Some(dir.to_owned()), target).take(LONGEST_CHAIN);
        chain.filter(|path| path.is_symlink()).for_each(cargo::watch);
    }
}

fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
