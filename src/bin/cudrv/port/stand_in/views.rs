//! The two views of the toolkit that builds are given: the stand-in's root, and `detached`.
//!
//! A write follows a link, and `cp -r` copies one. So no build sees the links that `layout` makes. Both views are
//! made from them, as copies. They differ in the files that are too large to copy: see `Content`.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::files::{directory, is_a_program, link, replace_file, script_for};
use super::marker::SETTINGS;
use crate::port::process::file_name;
use crate::port::settings::Settings;

/// The toolkit's libraries take gigabytes.
const LARGEST_COPY: u64 = 4 << 20;
const LINKER_SCRIPT: &str =
    "/* From cudrv port. To get the library itself, set CUDA_HOME to the toolkit. */\nINPUT(\"";
/// Where the files that a build added to `detached` are moved, so that no other project finds them.
const DISPLACED: &str = "displaced";
/// The loader tries these two below each directory of a run path, the first up to glibc 2.36. So it finds the large
/// libraries, where no build would write them.
const LINKS_TO_THE_ROOT: [(&str, &str); 3] =
    [("lib64/tls", "lib64"), ("lib64/glibc-hwcaps/x86-64-v2", "lib64"), (SETTINGS, SETTINGS)];

/// What a view has in place of a file.
enum Content {
    Copy,
    /// Within the view; or to a large file that the user cannot write; or, in the root, to any large library. That
    /// last is relative, so that a copy of the link leads nowhere.
    Link(PathBuf),
    /// For a large program; and in `detached`, for a large library that is read only by the linker.
    Script(Vec<u8>),
    /// In `detached`, for any other large file. The loader would stop at a script, but passes over a missing file.
    Nothing,
}

struct Views<'a> {
    settings: &'a Settings,
    /// Of the view that is being restored.
    top: PathBuf,
    /// When they were last restored. A file that has changed since then is the build's.
    restored: Option<(i64, i64)>,
    /// The files that were replaced in the root, which counts as a change to their twins in `detached`.
    replaced: BTreeSet<PathBuf>,
    displaced: BTreeSet<PathBuf>,
}

/// Makes the views, or puts right what a build did to them. Gives the files that it had written, where they now are.
pub fn restore(settings: &Settings) -> io::Result<BTreeSet<PathBuf>> {
    let (detached, mark) = (settings.detached(), settings.root.join("restored"));
    let mut views = Views {
        settings,
        top: settings.root.to_path_buf(),
        restored: mark.metadata().ok().as_ref().map(change_time),
        replaced: BTreeSet::new(),
        displaced: BTreeSet::new(),
    };
    views.restore_directory(Path::new(""))?;
    directory(&detached.with_file_name(""))?;
    views.top = detached;
    views.restore_directory(Path::new(""))?;
    directory(&views.top.join("lib64/glibc-hwcaps"))?;
    for (name, target) in LINKS_TO_THE_ROOT {
        link(Path::new(&"../".repeat(name.matches('/').count() + 2)).join(target), &views.top.join(name))?;
    }
    replace_file(&mark, b"")?;
    Ok(views.displaced)
}

fn change_time(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

impl Views<'_> {
    fn is_detached(&self) -> bool {
        self.top != *self.settings.root
    }

    fn restore_directory(&mut self, part: &Path) -> io::Result<()> {
        let (from, to) = (self.settings.links().join(part), self.top.join(part));
        directory(&to)?;
        for entry in fs::read_dir(&from)?.flatten() {
            let part = part.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                self.restore_directory(&part)
            } else {
                self.restore_file(&part)
            }?;
        }
        // Projects shared the SDK's directories, and built into them.
        if !self.is_detached() || part.starts_with("sdk") {
            return Ok(());
        }
        for name in fs::read_dir(&to)?.flatten().map(|entry| entry.file_name()) {
            let is_ours =
                LINKS_TO_THE_ROOT.iter().any(|(link, _)| Path::new(link).starts_with(part.join(&name)));
            if !is_ours && from.join(&name).symlink_metadata().is_err() {
                self.displace(&part.join(name))?;
            }
        }
        Ok(())
    }

    fn restore_file(&mut self, part: &Path) -> io::Result<()> {
        let (from, to) = (self.settings.links().join(part), self.top.join(part));
        let Ok(original) = from.metadata() else { return Ok(()) };
        let content = self.content(part, &from, &original)?;
        if let Ok(present) = to.symlink_metadata() {
            let is_current = match &content {
                Content::Link(target) => to.read_link().is_ok_and(|it| it == *target),
                Content::Nothing => false,
                Content::Copy if present.len() != original.len() => false,
                _ => present.is_file() && present.modified()? == original.modified()?,
            };
            if is_current {
                return Ok(());
            }
            let is_first = self.replaced.insert(part.to_owned());
            if is_first && self.restored.is_some_and(|time| change_time(&present) >= time) {
                self.displace(part)?;
            } else if matches!(content, Content::Link(_) | Content::Nothing) {
                fs::remove_file(&to)?;
            }
        }
        match content {
            Content::Link(target) => link(target, &to),
            // One copy serves both views.
            Content::Copy
                if self.is_detached() && fs::hard_link(self.settings.root.join(part), &to).is_ok() =>
            {
                Ok(())
            }
            // A file that we cannot read is of no use to the build either.
            Content::Copy => fs::read(from).map_or(Ok(()), |copy| write_like(&original, &to, &copy)),
            Content::Script(script) => write_like(&original, &to, &script),
            Content::Nothing => Ok(()),
        }
    }

    fn content(&self, part: &Path, from: &Path, original: &Metadata) -> io::Result<Content> {
        let is_small =
            original.len() <= LARGEST_COPY || part.starts_with("include") || part.starts_with("sdk");
        let user = rustix::process::geteuid();
        let is_out_of_reach =
            !user.is_root() && original.uid() != user.as_raw() && original.mode() & 0o022 == 0;
        let name = file_name(part);
        Ok(match from.read_link() {
            Ok(target) if target.is_relative() && is_small => Content::Link(target),
            _ if is_small => Content::Copy,
            Ok(target) if is_out_of_reach => Content::Link(target),
            _ if is_a_program(from) && !name.contains(".so") => {
                Content::Script(script_for([from.canonicalize()?.as_os_str()]))
            }
            _ if !self.is_detached() => {
                let up = "../".repeat(part.components().count());
                Content::Link(Path::new(&up).join(file_name(self.settings.links())).join(part))
            }
            _ if name.ends_with(".so") || name.ends_with(".a") => Content::Script(
                [LINKER_SCRIPT.as_bytes(), from.canonicalize()?.as_os_str().as_encoded_bytes(), b"\")\n"]
                    .concat(),
            ),
            _ => Content::Nothing,
        })
    }

    /// Moves a file of the build's out of the view. Only the latest of that name is kept.
    fn displace(&mut self, part: &Path) -> io::Result<()> {
        let kept = self.settings.root.join(DISPLACED).join(part);
        let _ = fs::remove_dir_all(&kept).or_else(|_| fs::remove_file(&kept));
        fs::create_dir_all(kept.with_file_name(""))?;
        fs::rename(self.top.join(part), &kept)?;
        self.displaced.insert(kept);
        Ok(())
    }
}

/// With the time of the original, by which a later change is seen, and which keeps make from rebuilding.
fn write_like(original: &Metadata, file: &Path, content: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.with_file_name("."))?;
    draft.write_all(content)?;
    draft.as_file().set_permissions(fs::Permissions::from_mode(original.mode() & 0o755 | 0o200))?;
    draft.as_file().set_modified(original.modified()?)?;
    Ok(draft.into_temp_path().persist(file)?)
}
