//! Finding a program's data files where the SDK's tree kept them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf, is_separator};
use std::{env, fs};

use super::memory::reserve;
use super::system;
use crate::helpers::error::Result;

/// The search of `cutFindFilePath`: `data/`, then the sample's directory as seen from the SDK's `bin/`.
pub fn in_sample_data(file: &OsStr, executable: Option<&Path>) -> Option<PathBuf> {
    let mut directories = vec![PathBuf::from("data")];
    if let Some((executable, sample)) = executable.zip(executable.and_then(sample_name)) {
        let sdk = inside(executable.parent().unwrap_or(executable), "../../..");
        // SDK 2.2 and older kept the samples in `projects`.
        directories
            .extend(["src", "projects"].map(|tree| inside(&inside(&inside(&sdk, tree), sample), "data")));
    }
    first_holding(file, directories)
}

/// The search of `shrFindFilePath`: up to three levels above the working directory.
pub fn in_sdk_tree(file: &OsStr, executable: Option<&Path>) -> Option<PathBuf> {
    let sample = executable.and_then(sample_name);
    let with_parts = |directory: PathBuf| ["", "data", "src", "inc"].map(|part| inside(&directory, part));
    let sample_in = |tree: &str| sample.map(|sample| inside(tree.as_ref(), sample));

    let mut directories = Vec::from([".", "./data", "./src"].map(PathBuf::from));
    directories.extend(sample_in("./src").map(|directory| inside(&directory, "data")));
    directories.push("./inc".into());
    directories.extend(with_parts("..".into()));
    for tree in ["../OpenCL/src", "../C/src", "../DirectCompute/src"] {
        directories.extend(sample_in(tree).into_iter().flat_map(with_parts));
    }
    directories.extend(with_parts("../..".into()));
    directories.push("../../..".into());
    for tree in ["../../../src", "../../../sandbox"] {
        directories.extend(sample_in(tree).into_iter().flat_map(with_parts));
    }
    first_holding(file, directories)
}

/// The search of `cutFindFile` and `cutFindDir`: the whole tree of the nearest directory called `root`
/// at or above the working directory, shallowest first. The result is relative.
pub fn under_ancestor(root: &OsStr, name: &OsStr, accept: fn(&Path) -> bool) -> Result<Option<PathBuf>> {
    let here = env::current_dir().unwrap_or_default();
    let is_root = |directory: &Path| directory.file_name().is_some_and(|name| system::same_name(name, root));
    let Some(levels) = here.ancestors().position(is_root) else {
        return Ok(None);
    };
    let top = if levels == 0 { ".".into() } else { vec![".."; levels].join("/") };

    let mut level = vec![PathBuf::from(top)];
    while !level.is_empty() {
        if let Some(found) = level.iter().map(|directory| inside(directory, name)).find(|path| accept(path)) {
            return Ok(Some(found));
        }
        let mut below = Vec::new();
        for directory in level {
            let start = below.len();
            // Links are not entered: they can form a cycle.
            let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
                reserve(&mut below, 1)?;
                below.push(inside(&directory, entry.file_name()));
            }
            below[start..].sort_unstable();
        }
        level = below;
    }
    Ok(None)
}

fn sample_name(executable: &Path) -> Option<&OsStr> {
    if executable.extension().is_some_and(|extension| system::same_name(extension, "exe".as_ref())) {
        executable.file_stem()
    } else {
        executable.file_name()
    }
}

fn first_holding(file: &OsStr, directories: Vec<PathBuf>) -> Option<PathBuf> {
    directories.iter().map(|directory| inside(directory, file)).find(|path| path.exists())
}

/// Unlike `Path::join`, keeps the directory before a name that begins with a slash. As in the
/// original, the separator is a slash on Windows too.
fn inside(directory: &Path, name: impl AsRef<OsStr>) -> PathBuf {
    let mut path = OsString::from(directory);
    if path.as_encoded_bytes().last().is_some_and(|&last| !is_separator(last.into())) {
        path.push("/");
    }
    path.push(name);
    path.into()
}
