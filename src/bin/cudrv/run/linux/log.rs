//! Where reports go: stderr, or the files that `--log` names.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use cudrv_sys::__internal::error::printable_path;

use super::system;

pub struct Log {
    /// None for stderr.
    template: Option<PathBuf>,
    files: HashMap<PathBuf, File>,
}

impl Log {
    pub fn open(template: Option<&Path>) -> Result<Self, String> {
        let mut log = Self { template: template.map(Into::into), files: HashMap::new() };
        if let Some(path) = log.path(0) {
            // A log for each process is made when that process has something to say.
            let tried = match log.is_per_process() {
                true => tempfile::tempfile_in(Path::new(".").join(path.parent().unwrap_or(&path))).map(drop),
                false => log.file(path.clone()).map(drop),
            };
            tried.map_err(|why| {
                format!("cannot write {}: {why}", printable_path(template.unwrap_or(&path)))
            })?;
        }
        Ok(log)
    }

    pub fn is_stderr(&self) -> bool {
        self.template.is_none()
    }

    pub fn is_per_process(&self) -> bool {
        self.path(0) != self.path(1)
    }

    fn path(&self, pid: u32) -> Option<PathBuf> {
        let (mut rest, mut path) = (self.template.as_ref()?.as_os_str().as_bytes(), Vec::new());
        while let [first, others @ ..] = rest {
            let (text, after) = match (first, others) {
                (b'%', [b'p', after @ ..]) => (pid.to_string().into(), after),
                (b'%', [b'h', after @ ..]) => (system::host().into(), after),
                (b'%', [b'%', after @ ..]) => (vec![b'%'], after),
                _ => (vec![*first], others),
            };
            path.extend::<Vec<u8>>(text);
            rest = after;
        }
        Some(std::ffi::OsString::from_vec(path).into())
    }

    fn file(&mut self, path: PathBuf) -> io::Result<&File> {
        if !self.files.contains_key(&path) {
            // Opened again, one of the program's streams would have a position of its own, and lines would be lost.
            let identity =
                |metadata: io::Result<std::fs::Metadata>| metadata.ok().map(|it| (it.dev(), it.ino()));
            let streams =
                [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
            let wanted = identity(path.metadata()).filter(|_| path != Path::new("/dev/null"));
            let stream = streams
                .into_iter()
                .flatten()
                .map(File::from)
                .find(|it| wanted.is_some() && identity(it.metadata()) == wanted);
            let file = stream.map_or_else(|| File::options().create(true).append(true).open(&path), Ok)?;
            self.files.insert(path.clone(), file);
        }
        Ok(&self.files[&path])
    }

    /// One write, so that neither the program's output nor another run's can split a line.
    pub fn write(&mut self, pid: u32, text: &[u8]) {
        if let Some(path) = self.path(pid) {
            let Err(why) = self.file(path).and_then(|mut file| file.write_all(text)) else {
                return;
            };
            let _ = writeln!(io::stderr(), "cudrv: cannot write the log, so reports follow here: {why}");
            self.template = None;
        }
        crate::output::print_error(text);
    }
}
