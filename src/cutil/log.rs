//! The log files behind `shrLog`.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::file::{unwritable, within};
use crate::helpers::error::Result;

const DEFAULT_NAME: &str = "SdkConsoleLog.txt";
const MASTER_NAME: &str = "SdkMasterLog.csv";

/// The program's log file. Writes are not buffered, so nothing is lost at exit.
pub struct Log {
    name: Option<PathBuf>,
    open: Option<(PathBuf, File)>,
    /// Files that hold this run's messages, and so are not emptied when they are opened again.
    begun: Vec<PathBuf>,
    failed: bool,
}

/// Locks the log, which keeps the messages of different threads whole and in one order.
pub fn lock() -> MutexGuard<'static, Log> {
    static LOG: Mutex<Log> = Mutex::new(Log { name: None, open: None, begun: Vec::new(), failed: false });
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Log {
    /// Names the file to open next. One that is open stays in use until it is closed.
    pub fn set_name(&mut self, name: &Path) {
        self.name = Some(name.into());
        self.failed = false;
    }

    /// Writes to the log file, first opening it if need be. That empties it, unless `append` is set.
    pub fn write(&mut self, text: &[u8], append: bool) -> Result<()> {
        let (path, mut file) = match self.open.take() {
            Some(open) => open,
            None => {
                let path = self.name.clone().unwrap_or_else(|| DEFAULT_NAME.into());
                let begun = self.begun.contains(&path);
                let file = match open(&path, append || begun) {
                    Ok(file) => file,
                    Err(error) => return self.report_once(&path, Err(error)),
                };
                self.begun.extend((!begun).then(|| path.clone()));
                (path, file)
            }
        };
        let written = self.report_once(&path, file.write_all(text));
        self.open = Some((path, file));
        written
    }

    /// Appends to the master log, which all programs in a folder share.
    pub fn write_master(&mut self, text: &[u8]) -> Result<()> {
        let path = Path::new(MASTER_NAME);
        self.report_once(path, open(path, true).and_then(|mut file| file.write_all(text)))
    }

    /// Closes the log file.
    pub fn close(&mut self) {
        self.open = None;
    }

    /// In a read-only folder every message would fail, and bury the program's own output.
    fn report_once(&mut self, path: &Path, written: io::Result<()>) -> Result<()> {
        match written {
            Err(error) if !self.failed => {
                self.failed = true;
                Err(within(path, unwritable(error)))
            }
            _ => Ok(()),
        }
    }
}

fn open(path: &Path, append: bool) -> io::Result<File> {
    if append { OpenOptions::new().append(true).create(true).open(path) } else { File::create(path) }
}
