//! A second view of the toolkit in the stand-in, through which no write can reach the toolkit.
//!
//! The stand-in links to the toolkit's files, and a write follows a link. That is right where the build means the
//! toolkit. Where we only guess that it does, as with an unset `CUDA_HOME`, it gets this view instead.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::files::{directory, is_a_program, link, script_for, user};
use crate::port::process::file_name;
use crate::port::settings::Settings;

/// What a toolkit has, of all that the stand-in has.
const PARTS: &str = "bin extras include lib lib64 nvvm samples sdk targets version.json version.txt";
/// The toolkit's libraries take gigabytes, so a larger file is not copied.
const LARGEST_COPY: u64 = 4 << 20;

/// Makes the view, or puts right what a build did to it. Gives the files that had been overwritten.
pub fn restore(settings: &Settings) -> io::Result<Vec<PathBuf>> {
    let (view, mut overwritten) = (settings.detached(), Vec::new());
    directory(&view.with_file_name(""))?;
    directory(&view)?;
    link(Path::new("../..").join(super::SETTINGS), &view.join(super::SETTINGS))?;
    let user = user();
    for part in PARTS.split(' ') {
        restore_entry(&settings.root.join(part), &view.join(part), user, &mut overwritten)?;
    }
    Ok(overwritten.iter().filter_map(|file| Some(file.strip_prefix(&view).ok()?.to_owned())).collect())
}

fn restore_entry(from: &Path, to: &Path, user: u32, overwritten: &mut Vec<PathBuf>) -> io::Result<()> {
    let Ok(original) = from.metadata() else { return Ok(()) };
    let target = from.read_link().ok();
    if original.is_dir() && target.is_none() {
        directory(to)?;
        return fs::read_dir(from)?.flatten().try_for_each(|entry| {
            restore_entry(&entry.path(), &to.join(entry.file_name()), user, overwritten)
        });
    }
    let is_out_of_reach = user != 0 && original.uid() != user && original.mode() & 0o022 == 0;
    let stays_in_the_view = original.is_dir() || original.len() <= LARGEST_COPY;
    let kept_link = target.filter(|target| is_out_of_reach || target.is_relative() && stays_in_the_view);
    if let Ok(present) = to.symlink_metadata() {
        let is_the_copy = present.is_file() && present.modified()? == original.modified()?;
        if to.read_link().ok() == kept_link && (kept_link.is_some() || is_the_copy) {
            return Ok(());
        }
        overwritten.push(to.to_owned());
        if present.is_dir() { fs::remove_dir_all(to) } else { fs::remove_file(to) }?;
    }
    match kept_link {
        Some(target) => link(target, to),
        None => copy(&from.canonicalize()?, &original, to),
    }
}

/// Copies a file with its time, or else writes a script that works in its place.
fn copy(source: &Path, original: &Metadata, to: &Path) -> io::Result<()> {
    let name = file_name(to);
    let content = if original.len() <= LARGEST_COPY || name.ends_with(".h") {
        fs::read(source)?
    } else if name.ends_with(".so") || name.ends_with(".a") {
        [b"INPUT(\"", source.as_os_str().as_encoded_bytes(), b"\")\n"].concat()
    } else if is_a_program(source) && !name.contains(".so.") {
        script_for(source)
    } else {
        // The loader would stop at a script. It finds the real library by the program's run path.
        return Ok(());
    };
    let mut draft = tempfile::NamedTempFile::new_in(to.with_file_name("."))?;
    draft.write_all(&content)?;
    let file = draft.as_file();
    file.set_permissions(fs::Permissions::from_mode(original.mode() & 0o755 | 0o200))?;
    file.set_modified(original.modified()?)?;
    Ok(draft.into_temp_path().persist(to)?)
}
