//! Finding a program's data files where the SDK's tree kept them.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The search of `cutFindFilePath`: `data/`, then the sample's folder as seen from the SDK's `bin/`.
pub fn in_sample_data(file: &OsStr, executable: Option<&Path>) -> Option<PathBuf> {
    let mut folders = vec![PathBuf::from("data")];
    if let Some((executable, sample)) = executable.zip(executable.and_then(sample_name)) {
        let sdk = executable.with_file_name("../../..");
        // SDK 2.2 and older kept the samples in `projects`.
        folders.extend(["src", "projects"].map(|tree| sdk.join(tree).join(sample).join("data")));
    }
    first_holding(file, folders)
}

/// The search of `shrFindFilePath`: up to three levels above the working directory.
pub fn in_sdk_tree(file: &OsStr, executable: Option<&Path>) -> Option<PathBuf> {
    let sample = executable.and_then(sample_name);
    let with_parts = |folder: PathBuf| ["", "data", "src", "inc"].map(|part| folder.join(part));
    let sample_in = |tree: &str| sample.map(|sample| Path::new(tree).join(sample));

    let mut folders = Vec::from([".", "./data", "./src"].map(PathBuf::from));
    folders.extend(sample_in("./src").map(|folder| folder.join("data")));
    folders.push("./inc".into());
    folders.extend(with_parts("..".into()));
    for tree in ["../OpenCL/src", "../C/src", "../DirectCompute/src"] {
        folders.extend(sample_in(tree).into_iter().flat_map(with_parts));
    }
    folders.extend(with_parts("../..".into()));
    folders.push("../../..".into());
    for tree in ["../../../src", "../../../sandbox"] {
        folders.extend(sample_in(tree).into_iter().flat_map(with_parts));
    }
    first_holding(file, folders)
}

/// The search of `cutFindFile` and `cutFindDir`: the whole tree of the nearest folder called `root`
/// at or above the working directory, shallowest first. The result is relative.
pub fn under_ancestor(root: &OsStr, name: &OsStr, accept: fn(&Path) -> bool) -> Option<PathBuf> {
    let here = env::current_dir().ok()?;
    let levels = here.ancestors().position(|folder| folder.file_name() == Some(root))?;
    let top = if levels == 0 { ".".into() } else { vec![".."; levels].join("/") };

    let mut folders = VecDeque::from([PathBuf::from(top)]);
    while let Some(folder) = folders.pop_front() {
        let candidate = inside(&folder, name);
        if accept(&candidate) {
            return Some(candidate);
        }
        // Links are not entered: they can form a cycle.
        let mut children: Vec<_> = (fs::read_dir(folder).into_iter().flatten().flatten())
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
            .collect();
        children.sort();
        folders.extend(children);
    }
    None
}

fn sample_name(executable: &Path) -> Option<&OsStr> {
    if executable.extension().is_some_and(|extension| extension == "exe") {
        executable.file_stem()
    } else {
        executable.file_name()
    }
}

fn first_holding(file: &OsStr, folders: Vec<PathBuf>) -> Option<PathBuf> {
    folders.iter().map(|folder| inside(folder, file)).find(|path| path.exists())
}

/// Unlike `Path::join`, keeps the folder before a name that begins with a slash.
fn inside(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = OsString::from(folder.join(""));
    path.push(name);
    path.into()
}
