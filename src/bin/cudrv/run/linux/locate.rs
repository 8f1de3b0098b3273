//! `--locate`: has the driver dump the GPU at a fault or a hang, and finds the file afterwards.

use std::collections::HashMap;
use std::env;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use cudrv_sys::__internal::error::printable;
use cudrv_sys::__internal::watching::Located;
use cudrv_sys::__internal::watching::report::Report;

use super::system::{self, Task};
use crate::core_dump;

const ENABLE: &str = "CUDA_ENABLE_COREDUMP_ON_EXCEPTION";
const FILE: &str = "CUDA_COREDUMP_FILE";
const FLAGS: &str = "CUDA_COREDUMP_GENERATION_FLAGS";
const ENABLE_TRIGGER: &str = "CUDA_ENABLE_USER_TRIGGERED_COREDUMP";
const PIPE: &str = "CUDA_COREDUMP_PIPE";

/// Never `skip_abort`: with it, the driver loses the fault.
const LIGHT: &str = "skip_nonrelocated_elf_images,skip_global_memory,skip_shared_memory,skip_local_memory,skip_constbank_memory";
/// The driver's own names, where the user has turned a feature on and named nothing.
const DEFAULT_FILE: &str = "core_%t_%h_%p.nvcudmp";
const DEFAULT_PIPE: &str = "corepipe_%h_%p";
/// What the dump of a full GPU takes.
const ROOM: u64 = 150 << 20;

pub struct Dumps {
    /// The driver's templates.
    file: String,
    pipe: String,
    /// Whether the files are ours to delete.
    is_ours: bool,
    /// Why the user's own settings leave no dump to read, if they do.
    pub obstacle: Option<String>,
    began: SystemTime,
    /// Since when each process has seemed to be writing one.
    writing: HashMap<u32, Instant>,
    has_shown_progress: bool,
}

/// A dump that was read.
pub struct Found {
    pub located: Located,
    pub is_of_a_fault: bool,
}

/// Why there is none.
pub struct Missing {
    /// Whether the driver began one, which shows that there was a fault.
    pub was_begun: bool,
    why: String,
}

impl Missing {
    /// The report that stands in for the dump's. It must not advise what has just failed.
    pub fn added_to(self, mut report: Report) -> Report {
        report.words.cause += &format!("\nthe line is unknown, as {}", self.why);
        for fix in [&mut report.words.driver_fix, &mut report.words.runtime_fix] {
            let kept = fix.lines().filter_map(|line| match line.contains("--locate") {
                true => line.split("; ").find(|part| !part.contains("--locate")),
                false => Some(line),
            });
            *fix = Vec::from_iter(kept).join("\n");
        }
        report
            .words
            .advise("cudrv run --sync finds the launch, and compute-sanitizer the line, with no dump");
        report
    }
}

impl Dumps {
    /// Whether the user has turned dumps on.
    pub fn are_on() -> bool {
        env::var(ENABLE).is_ok_and(|value| !["", "0"].contains(&&*value))
    }

    /// Sets what the user has not. Our own files go in `directory`.
    pub fn turn_on(command: &mut Command, directory: &Path, can_be_asked: bool) -> Self {
        let users = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let mut setting =
            |name, ours: &str| users(name).unwrap_or_else(|| (command.env(name, ours), ours.into()).1);
        let ours = |name: &str| directory.join(name).to_string_lossy().into_owned();
        let was_on = Self::are_on();
        let is_on = setting(ENABLE, "1") != "0";
        let (file, flags) = match was_on {
            true => (users(FILE).unwrap_or(DEFAULT_FILE.into()), users(FLAGS).unwrap_or_default()),
            false => (setting(FILE, &ours("core.%p")), setting(FLAGS, LIGHT)),
        };
        let pipe = match users(ENABLE_TRIGGER) {
            None if can_be_asked && is_on => {
                (setting(ENABLE_TRIGGER, "1"), setting(PIPE, &ours("pipe.%p"))).1
            }
            _ => users(PIPE).unwrap_or(DEFAULT_PIPE.into()),
        };
        let obstacle = match () {
            () if !is_on => Some(format!("{ENABLE} is 0")),
            () if file.starts_with('|') => Some(format!("{FILE} sends the dump to a program")),
            () if flags.contains("skip_abort") => {
                Some(format!("{FLAGS} has skip_abort, with which the driver can lose a fault"))
            }
            () => None,
        };
        let is_ours = !was_on && users(FILE).is_none();
        // A file's time comes from a coarser clock.
        let began = SystemTime::now() - Duration::from_millis(50);
        Self { file, pipe, is_ours, obstacle, began, writing: HashMap::new(), has_shown_progress: false }
    }

    /// The file of this run that the driver would make from a template, for this process.
    fn find(&self, template: &str, pid: u32) -> Option<(PathBuf, fs::Metadata)> {
        let path = PathBuf::from(template.replace("%p", &pid.to_string()).replace("%h", &system::host()));
        let is_new = |path: PathBuf| {
            Some((
                path.clone(),
                path.metadata().ok().filter(|it| it.modified().is_ok_and(|time| time >= self.began))?,
            ))
        };
        let Some((start, end)) = path.file_name()?.to_str()?.split_once("%t") else { return is_new(path) };
        let entries = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?.flatten();
        let fits = |name: &str| name.starts_with(start) && name.ends_with(end);
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(fits))
            .find_map(|entry| is_new(entry.path()))
    }

    /// Asks the driver to dump a process's running kernels and abort it. False if it does not listen.
    pub fn ask_for(&self, pid: u32) -> bool {
        let pipe = self.find(&self.pipe, pid).filter(|(_, it)| it.file_type().is_fifo());
        let open = |(path, _)| File::options().write(true).custom_flags(libc::O_NONBLOCK).open(path).ok();
        pipe.and_then(open).is_some_and(|mut pipe| pipe.write(&[0; 1 << 12]).is_ok())
    }

    /// At a terminal, says that a dump is under way. `is_held_up` says that the process may be waiting for one.
    pub fn show_progress(&mut self, pid: u32, is_held_up: bool) {
        // Most of the time passes before the file exists, while one of the driver's threads reads the GPU.
        let is_reading = || {
            let mut threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
            threads.any(|thread| {
                Task::read(thread.path()).is_some_and(|it| it.state == 'R' && it.name == "cuda-EvtHandlr")
            })
        };
        let size = self.find(&self.file, pid).map(|(_, it)| it.len());
        if size.is_none() && !(is_held_up && is_reading()) {
            self.writing.remove(&pid);
            return;
        }
        let length = self.writing.entry(pid).or_insert_with(Instant::now).elapsed();
        if length >= Duration::from_millis(if size.is_some() { 500 } else { 2000 })
            && io::stderr().is_terminal()
        {
            let written = size.map(|size| format!(", {} MB", size / 1_000_000)).unwrap_or_default();
            let _ = write!(
                io::stderr(),
                "\r\x1b[Kcudrv: the driver is writing the GPU's dump: {} s{written}",
                length.as_secs()
            );
            self.has_shown_progress = true;
        }
    }

    /// Reads the dump of a process that has ended, and deletes it if it is ours.
    pub fn take(&mut self, pid: u32) -> Result<Found, Missing> {
        self.writing.remove(&pid);
        if std::mem::take(&mut self.has_shown_progress) {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
        let directory = Path::new(".").join(Path::new(&self.file).parent().unwrap_or(Path::new("")));
        let free = system::free_bytes(&directory).filter(|free| *free < ROOM);
        let cramped = free.map(|free| {
            format!("; {} has only {} MB free, so set TMPDIR", printable(&self.file), free / 1_000_000)
        });
        let missing = |was_begun, why: &str| Missing {
            was_begun,
            why: format!("{why}{}", cramped.clone().unwrap_or_default()),
        };
        let Some((path, metadata)) = self.find(&self.file, pid).filter(|(_, it)| it.is_file()) else {
            return Err(missing(
                false,
                self.obstacle
                    .as_deref()
                    .unwrap_or("the driver wrote no dump: it may be too old, or have found no room"),
            ));
        };
        let dump = core_dump::read(&path);
        if self.is_ours {
            let _ = fs::remove_file(&path);
        } else if !self.file.contains("%p") {
            // The next process to end must not take it for its own.
            self.began = metadata.modified().map_or(self.began, |time| time + Duration::from_nanos(1));
        }
        let dump = dump.map_err(|error| match metadata.len() {
            0 => missing(true, "the dump is empty: its disk may have had no room"),
            _ => missing(true, &format!("the dump cannot be read: {}", error.cause)),
        })?;
        let launch = dump.launch();
        let faulting =
            dump.fault.as_ref().and_then(|fault| fault.frames.last()).map(|frame| frame.symbol.clone());
        let located = Located {
            error: dump.diagnosis(),
            symbol: launch.map(|launch| launch.kernel.name.clone()).or(faulting).unwrap_or_default(),
            shape: launch.map(|launch| [launch.grid, launch.block]),
            parameters: launch.map(|launch| launch.parameters.clone()).unwrap_or_default(),
        };
        Ok(Found { located, is_of_a_fault: dump.fault.is_some() })
    }
}
