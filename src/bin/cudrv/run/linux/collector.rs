//! Receives reports from every watched process, and decides which to show and when.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use cudrv_sys::__internal::run_protocol::{self as protocol, COUNTERS, Report, Urgency, word};

use super::directory::Directory;
use super::output::Output;

/// How many held failures are shown when the program fails.
const LAST_FEW: usize = 3;
/// A process that is stopped halfway through a message must not hold up the others.
const PATIENCE: Duration = Duration::from_secs(5);

/// The reports so far. A report's counter is its index.
pub struct Findings {
    pub output: Output,
    verbose: bool,
    found_mistake: bool,
    reports: Vec<(Report, u32)>,
    counters: HashMap<Report, usize>,
}

impl Findings {
    /// Shows a report if it is new and urgent, and gives its counter.
    fn add(&mut self, report: Report, pid: u32) -> usize {
        if let Some(&counter) = self.counters.get(&report) {
            return counter;
        }
        self.found_mistake |= report.urgency == Urgency::Now;
        if self.is_shown_at_once(&report) {
            self.output.report(&report, pid, None);
        }
        // When the counters run out, the last one serves the newest report.
        if self.reports.len() == COUNTERS {
            self.reports.pop().map(|(newest, _)| self.counters.remove(&newest));
        }
        self.counters.insert(report.clone(), self.reports.len());
        self.reports.push((report, pid));
        self.reports.len() - 1
    }

    fn is_shown_at_once(&self, report: &Report) -> bool {
        self.verbose || report.urgency == Urgency::Now
    }

    /// Whether a correct program could not have caused all the reports.
    pub fn found_mistake(&self) -> bool {
        self.found_mistake
    }

    /// Gives the count of each repeated report, and the last held ones if the program failed.
    pub fn conclude(&mut self, table: &[u64], program_failed: bool) {
        let read = |index: usize| table.get(index).copied().unwrap_or(1);
        let mut held = Vec::new();
        for (counter, (report, pid)) in self.reports.iter().enumerate() {
            let (count, time) = (read(word::count(counter)), read(word::time(counter)));
            if self.is_shown_at_once(report) {
                if count > 1 {
                    self.output.repeats(report, *pid, count);
                }
            } else if program_failed && report.urgency == Urgency::Held && time != 0 {
                held.push((time, report, *pid, count));
            }
        }
        held.sort_by_key(|(time, ..)| *time);
        let last = &held[held.len().saturating_sub(LAST_FEW)..];
        if !last.is_empty() {
            self.output.introduce_held(last.len(), held.len());
        }
        for (_, report, pid, count) in last {
            self.output.report(report, *pid, Some(*count));
        }
    }
}

/// The thread that listens.
pub struct Collector {
    findings: Arc<Mutex<Findings>>,
    is_finishing: Arc<AtomicBool>,
    drained: mpsc::Receiver<()>,
}

impl Collector {
    pub fn start(directory: &Directory, output: Output, verbose: bool) -> io::Result<Self> {
        let listener = UnixListener::bind(directory.file(protocol::SOCKET))?;
        let findings =
            Findings { output, verbose, found_mistake: false, reports: Vec::new(), counters: HashMap::new() };
        let (alive, drained) = mpsc::channel();
        let collector = Self { findings: Arc::new(findings.into()), is_finishing: Arc::default(), drained };
        let (findings, is_finishing) = (collector.findings.clone(), collector.is_finishing.clone());
        thread::Builder::new().spawn(move || {
            let _alive = alive;
            for mut stream in listener.incoming().flatten() {
                let mut message = Vec::new();
                let _ = stream.set_read_timeout(Some(PATIENCE));
                let _ = stream.read_to_end(&mut message);
                if let Some((report, pid)) = Report::decode(&message) {
                    // The sender waits for this, so a report comes before the program's next output.
                    let counter = lock(&findings).add(report, pid);
                    let _ = stream.write_all(&counter.to_ne_bytes());
                } else if is_finishing.load(SeqCst) {
                    break;
                }
            }
        })?;
        Ok(collector)
    }

    /// Waits for the reports that have been sent already.
    pub fn finish(&self, directory: &Directory) -> MutexGuard<'_, Findings> {
        self.is_finishing.store(true, SeqCst);
        // An empty message ends the thread. There is no socket if the program has emptied /tmp.
        if UnixStream::connect(directory.file(protocol::SOCKET)).is_ok() {
            let _ = self.drained.recv();
        }
        lock(&self.findings)
    }
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().unwrap_or_else(PoisonError::into_inner)
}
