//! Follows each watched process through the record, and passes what it concludes to the reporter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use cudrv_sys::__internal::watching::process::{Finding, Process, Tally};
use cudrv_sys::__internal::watching::record::InProgress;
use cudrv_sys::__internal::watching::report::{Kind, Report};
use cudrv_sys::__internal::watching::urgency::Urgency;
use cudrv_sys::__internal::watching::{LONG_WAIT, Wait};

use super::locate::Dumps;
use super::output::Source;
use super::record::{Reader, Record};
use super::reporter::{Message, Reporter};
use super::system;

/// How often the processes and their threads are looked at.
const SURVEY: Duration = Duration::from_millis(100);

struct Watched {
    process: Process,
    /// The calls in progress, and when each was first seen.
    calls: Vec<(InProgress, Instant)>,
    /// When it was last seen before it began to die. A core dump or a busy GPU can make a death take seconds.
    last_running: Instant,
    /// Under `--locate`, the report on a fault, until the dump has been read.
    fault: Option<Report>,
    /// Set once a dump has been asked for, with the wait that it should explain.
    hang: Option<Option<Wait>>,
}

impl Watched {
    fn waits(&self, until: Instant) -> impl Iterator<Item = Wait> {
        self.calls.iter().map(move |&(call, since)| Wait { call, length: until - since })
    }

    fn longest_wait(&self, until: Instant) -> Option<Wait> {
        self.waits(until).max_by_key(|wait| wait.length)
    }
}

pub struct Watcher<'a> {
    record: Record,
    reporter: &'a Reporter,
    dumps: Option<Dumps>,
    is_strict: bool,
    /// Each area in use, and its live processes.
    areas: BTreeMap<u64, (Reader, BTreeMap<u32, Watched>)>,
    /// The first two processes that were seen.
    pids: BTreeSet<u32>,
    surveyed: Instant,
}

impl<'a> Watcher<'a> {
    pub fn new(record: Record, reporter: &'a Reporter, dumps: Option<Dumps>, is_strict: bool) -> Self {
        Self {
            record,
            reporter,
            dumps,
            is_strict,
            areas: BTreeMap::new(),
            pids: BTreeSet::new(),
            surveyed: Instant::now(),
        }
    }

    /// Whether any process has loaded our library.
    pub fn was_reached(&self) -> bool {
        !self.pids.is_empty()
    }

    pub fn live_pids(&self) -> BTreeSet<u32> {
        self.areas.values().flat_map(|(_, processes)| processes.keys().copied()).collect()
    }

    /// Takes in what has happened since the last call.
    pub fn step(&mut self) {
        match self.surveyed.elapsed() >= SURVEY {
            true => self.survey(false),
            false => self.drain(|_| false),
        }
    }

    /// Takes in all that is left. A process that goes on in the background is left to itself.
    pub fn finish(&mut self) {
        self.survey(true);
        for pid in self.live_pids() {
            self.end(pid, false);
        }
    }

    fn admit(&mut self, is_last: bool) {
        for (index, pid) in self.record.arrivals(is_last) {
            if !self.areas.contains_key(&index) {
                let Ok(reader) = self.record.open(index) else { continue };
                self.areas.insert(index, (reader, BTreeMap::new()));
            }
            self.areas.entry(index).and_modify(|(_, processes)| _ = watched(processes, pid, self.is_strict));
            self.pids.extend(Some(pid).filter(|_| self.pids.len() < 2));
        }
    }

    /// `is_over` says of a process that it will write no more.
    fn drain(&mut self, is_over: impl Fn(u32) -> bool) {
        self.admit(false);
        let (is_one_of_many, is_strict, locates) =
            (self.pids.len() > 1, self.is_strict, self.dumps.is_some());
        for (reader, processes) in self.areas.values_mut() {
            reader.drain(processes.keys().any(|pid| is_over(*pid)), |happening| {
                let Some(happening) = happening else {
                    return processes.values_mut().for_each(|it| it.process.lose_track());
                };
                let watched = watched(processes, happening.pid, is_strict);
                for finding in watched.process.apply(happening.time, happening.thread, happening.event) {
                    if locates && finding.0.kind == Kind::Fault {
                        watched.fault.get_or_insert(finding.0);
                    } else {
                        self.reporter.tell(found(happening.pid, watched, is_one_of_many, finding));
                    }
                }
            });
        }
    }

    fn survey(&mut self, is_last: bool) {
        self.surveyed = Instant::now();
        self.admit(is_last);
        let dead: BTreeSet<_> = self.live_pids().into_iter().filter(|pid| !system::is_alive(*pid)).collect();
        self.drain(|pid| is_last || dead.contains(&pid));
        for (reader, processes) in self.areas.values_mut() {
            for (pid, watched) in processes {
                let since = |call| {
                    watched
                        .calls
                        .iter()
                        .find(|(old, _)| *old == call)
                        .map_or(self.surveyed, |(_, since)| *since)
                };
                watched.calls = reader.calls(*pid).into_iter().map(|call| (call, since(call))).collect();
                if !system::is_dying(*pid) {
                    watched.last_running = self.surveyed;
                }
                reader.free_slots(*pid, false);
                let may_be_dumping =
                    watched.fault.is_some() || watched.hang.is_some() || !watched.calls.is_empty();
                self.dumps.iter_mut().for_each(|dumps| dumps.show_progress(*pid, may_be_dumping));
            }
        }
        dead.into_iter().for_each(|pid| self.end(pid, true));
    }

    /// Concludes on a process, and forgets it.
    fn end(&mut self, pid: u32, is_dead: bool) {
        let indices = Vec::from_iter(
            self.areas.iter().filter(|(_, area)| area.1.contains_key(&pid)).map(|(index, _)| *index),
        );
        // A process has an area for each program that it has been, and the last is the one that ended.
        for (age, index) in indices.into_iter().rev().enumerate() {
            let Some((reader, mut processes)) = self.areas.remove(&index) else { continue };
            if let Some(watched) = processes.remove(&pid) {
                for report in self.last_words(pid, &watched, is_dead && age == 0) {
                    self.reporter.tell(found(pid, &watched, self.pids.len() > 1, (report, Tally::single())));
                }
            }
            reader.free_slots(pid, is_dead);
            match processes.is_empty() && is_dead {
                true => self.record.close(reader),
                false => _ = self.areas.insert(index, (reader, processes)),
            }
        }
        is_dead.then(|| self.reporter.tell(Message::Died(pid)));
    }

    fn last_words(&mut self, pid: u32, watched: &Watched, has_died: bool) -> Vec<Report> {
        let Watched { process, fault, hang, last_running, .. } = watched;
        let longest = watched.longest_wait(*last_running);
        let calls = Vec::from_iter(watched.calls.iter().map(|(call, _)| *call));
        let dump = self.dumps.as_mut().filter(|_| has_died).map(|dumps| dumps.take(pid));
        match (dump, fault.clone(), hang) {
            (Some(Ok(dump)), ..) if dump.is_of_a_fault => vec![process.located(&dump.located, &calls)],
            (Some(Ok(dump)), None, hang) => {
                vec![process.hang(hang.flatten().or(longest).as_ref(), Some(&dump.located))]
            }
            (Some(Err(missing)), Some(fault), _) => vec![missing.added_to(fault)],
            (Some(Err(missing)), None, Some(wait)) => {
                vec![missing.added_to(process.hang(wait.as_ref(), None))]
            }
            // The driver aborts the process before any call returns the fault.
            (Some(Err(missing)), None, None) if missing.was_begun => {
                vec![missing.added_to(process.unreported_fault(&calls))]
            }
            (_, Some(fault), _) => vec![fault],
            (_, None, Some(wait)) => vec![process.hang(wait.as_ref(), None)],
            _ if has_died => {
                let mut reports = process.crashes(&Vec::from_iter(watched.waits(*last_running)));
                // It is shown only if the program turns out to have been interrupted.
                let wait = longest.filter(|wait| wait.length >= LONG_WAIT);
                reports.extend(wait.map(|wait| Report {
                    urgency: Urgency::IfInterrupted,
                    ..process.hang(Some(&wait), None)
                }));
                reports
            }
            _ => Vec::new(),
        }
    }

    /// Reports each process that has been waiting for `least`. At a timeout, it always reports something,
    /// by a dump where there can be one; it gives the processes whose dumps are to come.
    pub fn report_hangs(&mut self, least: Duration, is_timeout: bool) -> BTreeSet<u32> {
        let wait_of =
            |watched: &Watched| watched.longest_wait(Instant::now()).filter(|wait| wait.length >= least);
        self.drain(|_| false);
        let is_one_of_many = self.pids.len() > 1;
        let mut all: Vec<_> = self.areas.values_mut().flat_map(|(_, processes)| processes).collect();
        // A process that polls has no long wait.
        let urgency = |watched: &Watched| {
            (wait_of(watched).is_some(), is_timeout && watched.process.has_unfinished_work())
        };
        let is_anyone_stuck = all.iter().any(|(_, watched)| urgency(watched) != (false, false));
        all.retain(|(_, watched)| urgency(watched) != (false, false) || (is_timeout && !is_anyone_stuck));
        all.truncate(if is_anyone_stuck { usize::MAX } else { 1 });
        if all.is_empty() && is_timeout {
            let report = (Process::default().hang(None, None), Tally::single());
            self.reporter
                .tell(Message::Found(Source { pid: std::process::id(), ..Source::default() }, report));
        }
        let mut dumping = BTreeSet::new();
        for (pid, watched) in all.into_iter().filter(|(_, watched)| watched.fault.is_none()) {
            let has_work = is_timeout && watched.process.has_unfinished_work();
            if self.dumps.as_ref().is_some_and(|dumps| has_work && dumps.ask_for(*pid)) {
                watched.hang = Some(wait_of(watched));
                dumping.insert(*pid);
            } else {
                let report = watched.process.hang(wait_of(watched).as_ref(), None);
                self.reporter.tell(found(*pid, watched, is_one_of_many, (report, Tally::single())));
            }
        }
        dumping
    }
}

fn watched(processes: &mut BTreeMap<u32, Watched>, pid: u32, is_strict: bool) -> &mut Watched {
    processes.entry(pid).or_insert_with(|| Watched {
        process: Process::new(is_strict),
        calls: Vec::new(),
        last_running: Instant::now(),
        fault: None,
        hang: None,
    })
}

fn found(pid: u32, watched: &Watched, is_one_of_many: bool, finding: Finding) -> Message {
    Message::Found(
        Source { pid, rank: watched.process.rank.as_deref().map(Arc::from), is_one_of_many },
        finding,
    )
}
