//! The log files behind `shrLog`. Writes are not buffered, so nothing is lost at exit.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::errors::in_file;
use super::file::unwritable;
use super::fork_safe::{ForkSafe, Guard};
use super::memory::headroom;
use crate::helpers::error::Result;

const DEFAULT_NAME: &str = "SdkConsoleLog.txt";
const MASTER_NAME: &str = "SdkMasterLog.csv";

/// Whether a failure was reported. In a read-only directory every message would fail, and the
/// reports would bury the program's own output.
static REPORTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Default)]
struct Files {
    next_name: Option<PathBuf>,
    open: Option<Arc<(PathBuf, File)>>,
    /// Files that hold this run's messages, and so are not emptied when they are opened again.
    begun: Vec<PathBuf>,
}

/// The program's log, locked.
pub struct Log(Guard<'static, Files>);

/// Locks the log, which keeps the messages of different threads whole and in one order.
/// A caller that also needs stdout locks that first.
pub fn lock() -> Log {
    static FILES: ForkSafe<Files> = ForkSafe::new();
    Log(FILES.lock())
}

impl Log {
    /// Names the file to open next. One that is open stays in use until it is closed.
    pub fn set_name(&mut self, name: &Path) -> Result<()> {
        REPORTED.store(false, Relaxed);
        self.0.change(|files| files.next_name = Some(name.into()))
    }

    /// Writes to the log file, first opening it if need be. That empties it, unless `append` is set.
    pub fn write(&mut self, parts: &[&[u8]], append: bool) -> Result<()> {
        let opened = if self.open_file().is_none() { self.open(append) } else { Ok(()) };
        report_once(opened.and_then(|()| match self.open_file() {
            Some((path, file)) => write_all(file, parts).map_err(|error| in_file(path, unwritable(error))),
            None => Ok(()),
        }))
    }

    /// Appends to the master log, which all programs in a directory share.
    pub fn write_master(&mut self, parts: &[&[u8]]) -> Result<()> {
        let path = Path::new(MASTER_NAME);
        report_once(headroom().and_then(|()| {
            let written = open(path, true).and_then(|file| write_all(&file, parts));
            written.map_err(|error| in_file(path, unwritable(error)))
        }))
    }

    /// Closes the log file.
    pub fn close(&mut self) -> Result<()> {
        report_once(self.0.change(|files| files.open = None))
    }

    fn open_file(&self) -> Option<&(PathBuf, File)> {
        self.0.get()?.open.as_deref()
    }

    fn open(&mut self, append: bool) -> Result<()> {
        headroom()?;
        let files = self.0.get();
        let path = files.and_then(|files| files.next_name.clone()).unwrap_or_else(|| DEFAULT_NAME.into());
        let begun = files.is_some_and(|files| files.begun.contains(&path));
        let file = open(&path, append || begun).map_err(|error| in_file(&path, unwritable(error)))?;
        self.0.change(|files| {
            files.begun.extend((!begun).then(|| path.clone()));
            files.open = Some(Arc::new((path, file)));
        })
    }
}

fn report_once(result: Result<()>) -> Result<()> {
    if result.is_err() && REPORTED.swap(true, Relaxed) { Ok(()) } else { result }
}

fn open(path: &Path, append: bool) -> io::Result<File> {
    if append { OpenOptions::new().append(true).create(true).open(path) } else { File::create(path) }
}

fn write_all(mut file: &File, parts: &[&[u8]]) -> io::Result<()> {
    parts.iter().try_for_each(|part| file.write_all(part))
}
