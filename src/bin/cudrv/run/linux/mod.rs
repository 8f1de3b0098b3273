//! Starts the program behind our library, concludes from what the library records, and ends as the program did.

mod call_site;
mod directory;
#[allow(unsafe_code, reason = "it looks before Rust's runtime has started")]
mod inherited;
mod installation;
#[allow(unsafe_code, reason = "the standard library has no job control")]
mod job;
mod locate;
mod log;
mod output;
mod record;
mod reporter;
#[allow(unsafe_code, reason = "the standard library has no signals")]
mod signals;
mod stripped;
mod symbols;
#[allow(unsafe_code, reason = "it holds the system calls that the standard library lacks")]
mod system;
mod timeout;
mod watcher;

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use cudrv_sys::__internal::error::printable;
use cudrv_sys::__internal::run_shared::option;
use cudrv_sys::__internal::watching::LONG_WAIT;

use super::options::{OWN_FAILURE, Options, Refusal};
use directory::Directory;
use job::Job;
use locate::Dumps;
use log::Log;
use output::{INNER_REPORTS, Output};
use record::Record;
use reporter::{Ending, Message, Reporter};
use signals::Signals;
use timeout::Timeout;
use watcher::Watcher;

/// The status at `--timeout`, as for `timeout`.
const TIMED_OUT: u8 = 124;
/// How often the record is read. It holds a quarter of a second of the fastest launches.
const TICK: Duration = Duration::from_millis(10);

pub fn run(options: &Options) -> Result<u8, Refusal> {
    if options.signal_companion {
        signals::be_companion();
        return Ok(0);
    }
    let library = installation::library()?;
    let words = Vec::from_iter(options.command.iter().map(|word| printable(word.as_encoded_bytes())));
    let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    let mut output = Output::new(
        Log::open(options.log.as_deref())?,
        options.json,
        line,
        installation::outer_run().as_deref(),
    );
    let own_failure = |why: io::Error| format!("cannot start: {why}");
    let mut signals = Signals::block(&options.command).map_err(own_failure)?;

    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    let (directory, watching) = match prepare(options, &library, &mut command) {
        Ok((directory, record, dumps)) => (Ok(directory), Some((record, dumps))),
        Err(why) => (Err(why), None),
    };
    if let Some(obstacle) =
        watching.as_ref().filter(|_| options.locate).and_then(|(_, dumps)| dumps.as_ref()?.obstacle.as_ref())
    {
        output.unwatched("--locate may not find a fault", obstacle, "change or unset that variable");
    }
    let reporter = Reporter::start(output, options.verbose).map_err(own_failure)?;
    let mut watcher = watching.map(|(record, dumps)| Watcher::new(record, &reporter, dumps, options.strict));
    let mut inner = InnerRuns {
        directory: directory.as_ref().ok().map(Directory::path),
        reports: None,
        line: String::new(),
    };

    let mut job = Job::start(command, &signals).map_err(|why| Refusal {
        status: if why.kind() == ErrorKind::NotFound { 127 } else { 126 },
        message: format!("cannot run {}: {why}", words[0]),
    })?;
    let (mut timeout, mut ended) = (Timeout::new(options.timeout), None);
    let status = loop {
        if let Some(signal) = signals.next(TICK) {
            if let Some(watcher) =
                watcher.as_mut().filter(|_| matches!(signal.number, libc::SIGINT | libc::SIGTERM))
            {
                watcher.report_hangs(LONG_WAIT, false);
            }
            ended.is_none().then(|| job.relay(&signal));
        }
        if ended.is_none() {
            ended = job.reap().map_err(|why| format!("cannot wait for {}: {why}", words[0]))?;
        }
        match ended {
            Some(status) if !timeout.is_busy() => break status,
            _ => timeout.step(watcher.as_mut(), Some(job.pid).filter(|_| ended.is_none())),
        }
        watcher.iter_mut().for_each(Watcher::step);
        inner.pass_on(&reporter);
    };

    watcher.iter_mut().for_each(Watcher::finish);
    inner.pass_on(&reporter);
    let was_reached = watcher.is_some_and(|watcher| watcher.was_reached()) || inner.reports.is_some();
    let mut output = reporter.conclude(ending(status));
    if let Some(output) = output.as_mut().filter(|_| !was_reached) {
        let (cause, fix) =
            directory.as_ref().err().map_or((WENT_AROUND, PUT_INSIDE), |(cause, fix)| (cause, fix));
        output.unwatched(
            &format!("{} never loaded cudrv's library, so nothing was watched", words[0]),
            cause,
            fix,
        );
    }
    let has_mistake = output.is_some_and(|output| output.has_shown_mistake);
    drop((directory, signals));

    if timeout.has_passed() {
        return Ok(TIMED_OUT);
    } else if let Some(signal) = status.signal() {
        signals::die_of(signal);
        return Ok(128 + signal as u8);
    }
    let own = status.code().map_or(OWN_FAILURE, |code| code as u8);
    Ok(options.error_exitcode.filter(|_| own == 0 && has_mistake).unwrap_or(own))
}

const WENT_AROUND: &str = "it did not use CUDA; or it loaded the driver by a full path or an RPATH, \
                           after replacing LD_LIBRARY_PATH, as another user, or in a sandbox with its own users or /proc";
const PUT_INSIDE: &str =
    "if a script sets LD_LIBRARY_PATH or changes the user, put cudrv run inside the script, after that";

/// Puts our library before the driver. Where it cannot, it changes nothing, and gives the cause and the fix.
fn prepare(
    options: &Options,
    library: &Path,
    command: &mut Command,
) -> Result<(Directory, Record, Option<Dumps>), (String, &'static str)> {
    let driver = installation::driver()
        .map_err(|why| (printable(why), "install the NVIDIA driver; cudrv doctor checks it"))?;
    let asked = [
        (options.sync, option::SYNC | option::SITES),
        (options.strict, option::STRICT),
        (options.verbose, option::VERBOSE),
        (options.locate, option::LOCATE | option::SITES),
        (options.timeout.is_some(), option::SITES),
    ];
    let bits = asked.iter().filter(|(is_asked, _)| *is_asked).fold(0, |all, (_, bits)| all | bits);
    let made = Directory::create().and_then(|directory| {
        let record =
            Record::create(&directory.path().file_name().unwrap_or_default().to_string_lossy(), bits)?;
        directory.fill(library, &driver, &record.path()?).map(|()| (directory, record))
    });
    let fix = "set TMPDIR to a directory with room that is not mounted noexec; check that /proc is mounted, and ulimit -f";
    let (directory, record) =
        made.map_err(|why| (format!("cudrv could not set up its files: {why}"), fix))?;
    command.env("LD_LIBRARY_PATH", directory.library_path());
    // The user's own dump ends the program too, so it is read with or without the option.
    let can_be_asked = options.locate && options.timeout.is_some();
    let dumps =
        (options.locate || Dumps::are_on()).then(|| Dumps::turn_on(command, directory.path(), can_be_asked));
    Ok((directory, record, dumps))
}

fn ending(status: ExitStatus) -> Ending {
    // A shell passes on a signal as 128 more than its number.
    match status.signal().or(status.code().map(|code| code - 128)) {
        _ if status.success() => Ending::Success,
        Some(libc::SIGSEGV | libc::SIGBUS) => Ending::Crash,
        Some(libc::SIGINT | libc::SIGTERM) => Ending::Interruption,
        _ => Ending::Failure,
    }
}

/// The runs inside this one. Each watches its own program, and leaves its reports in our directory.
struct InnerRuns<'a> {
    directory: Option<&'a Path>,
    reports: Option<BufReader<File>>,
    line: String,
}

impl InnerRuns<'_> {
    fn pass_on(&mut self, reporter: &Reporter) -> Option<()> {
        if self.reports.is_none() {
            self.reports = File::open(self.directory?.join(INNER_REPORTS)).ok().map(BufReader::new);
        }
        while self.reports.as_mut()?.read_line(&mut self.line).is_ok() && self.line.ends_with('\n') {
            serde_json::from_str(&std::mem::take(&mut self.line))
                .into_iter()
                .for_each(|shown| reporter.tell(Message::Inner(shown)));
        }
        Some(())
    }
}
