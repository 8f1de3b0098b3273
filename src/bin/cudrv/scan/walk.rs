//! From the paths given to the files in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct FoundPath {
    pub path: PathBuf,
    /// Whether it was on the command line itself.
    pub was_named: bool,
    /// Why a directory could not be listed.
    pub trouble: Option<io::Error>,
}

#[derive(Default)]
struct Walk {
    found: Vec<FoundPath>,
    /// The real paths of all that was taken, so that nothing is read twice.
    seen: HashSet<PathBuf>,
    links: Vec<PathBuf>,
}

/// Each file once, in order of name within each path. Inside a directory, links to files are
/// followed and links to directories are not.
pub fn files(paths: &[PathBuf]) -> Vec<FoundPath> {
    let mut walk = Walk::default();
    // A file that is named is taken first, so that it counts as named.
    let (directories, others): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    others.into_iter().for_each(|path| walk.file(path.clone(), real(path), true));
    directories.into_iter().for_each(|path| walk.directory(path));
    for link in std::mem::take(&mut walk.links).into_iter().filter(|link| link.is_file()) {
        let target = real(&link);
        walk.file(link, target, false);
    }
    walk.found
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Walk {
    fn file(&mut self, path: PathBuf, real: PathBuf, was_named: bool) {
        if self.seen.insert(real) {
            self.found.push(FoundPath { path, was_named, trouble: None });
        }
    }

    fn directory(&mut self, root: &Path) {
        let mut pending = vec![(root.to_owned(), real(root))];
        while let Some((path, real)) = pending.pop() {
            if !self.seen.insert(real.clone()) {
                continue;
            }
            let mut entries = match fs::read_dir(&path).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
                Ok(entries) => entries,
                Err(why) => {
                    self.found.push(FoundPath { was_named: path == root, path, trouble: Some(why) });
                    continue;
                }
            };
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            let first_inner = pending.len();
            for entry in entries {
                let (path, real) = (entry.path(), real.join(entry.file_name()));
                match entry.file_type() {
                    Ok(kind) if kind.is_dir() => pending.push((path, real)),
                    Ok(kind) if kind.is_symlink() => self.links.push(path),
                    Ok(kind) if !kind.is_file() => {}
                    _ => self.file(path, real, false),
                }
            }
            pending[first_inner..].reverse();
        }
    }
}
