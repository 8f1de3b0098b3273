//! One watched process: its events go in, and reports come out.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::allocations::{Allocation, Allocations, Release, Status};
use super::fault::{Located, Scene};
use super::hang::{self, Wait};
use super::launch::{Graph, Launch, RecordedKernel, Work};
use super::queues::Queues;
use super::record::*;
use super::report::{Kind, Report, Shortage};
use super::suspects::Judge;
use super::urgency::{self, Urgency};
use super::{crash, misuse};
use crate::helpers::driver::query::address::Verdict;
use crate::raw::*;

const MOST_CAPTURED: usize = 8192;
const MOST_VERDICTS: usize = 1 << 16;

/// What has followed a report. Whoever holds the report sees it change.
#[derive(Default)]
pub struct Tally {
    /// How often it has happened.
    pub count: AtomicU64,
    /// Orders it among the reports of all processes, by its last time.
    pub order: AtomicU64,
    /// Whether the program has since got past it.
    pub is_recovered: AtomicBool,
}

impl Tally {
    /// That of a report which can happen only once.
    pub fn single() -> Arc<Self> {
        let tally = Self::default();
        tally.add_one();
        tally.into()
    }

    fn add_one(&self) {
        static CLOCK: AtomicU64 = AtomicU64::new(0);
        self.count.fetch_add(1, Relaxed);
        self.order.store(CLOCK.fetch_add(1, Relaxed), Relaxed);
        self.is_recovered.store(false, Relaxed);
    }
}

/// A report, and what has followed it.
pub type Finding = (Report, Arc<Tally>);

/// All that the record has said of a process.
#[derive(Default)]
pub struct Process {
    /// Its rank, if a launcher gave it one.
    pub rank: Option<String>,
    is_strict: bool,
    sites: HashMap<Id, Arc<Site>>,
    no_site: Arc<Site>,
    kernels: HashMap<Id, Arc<RecordedKernel>>,
    newest_kernels: [Time; 2],
    allocations: Allocations,
    queues: Queues,
    graphs: HashMap<u64, Arc<Graph>>,
    /// The launches that went into graphs, for their sites.
    captured: VecDeque<Launch>,
    /// Each thread's last work, under `--strict`.
    latest: HashMap<u32, (Time, Work)>,
    /// Each report's tally, family and urgency.
    tallies: HashMap<Id, (Arc<Tally>, u32, Urgency)>,
    /// The failures that each thread has not got past.
    open: HashMap<u32, HashMap<Id, u32>>,
    /// The loads that have failed since the last launch, in any thread.
    failed_loads: HashMap<Id, Arc<Tally>>,
    /// The report for each thread's call of this number, should the process die in it.
    if_crashed: HashMap<u32, (u32, Report)>,
    /// The driver's latest word on the addresses that it has had no memory at.
    verdicts: HashMap<u64, Verdict>,
    has_faulted: bool,
}

impl Process {
    /// `is_strict` is the option `--strict`.
    pub fn new(is_strict: bool) -> Self {
        Self { is_strict, ..Self::default() }
    }

    fn site(&self, id: Id) -> Arc<Site> {
        self.sites.get(&id).unwrap_or(&self.no_site).clone()
    }

    fn launch(&self, head: LaunchHead, bytes: Vec<u8>) -> Launch {
        let (kernel, site) =
            (self.kernels.get(&head.kernel).cloned().unwrap_or_default(), self.site(head.site));
        if head.site != 0 {
            kernel.first_site.get_or_init(|| site.clone());
        }
        Launch { kernel, head, site, bytes, is_changed: false }
    }

    /// Takes in the next event, and gives the reports that it calls for.
    pub fn apply(&mut self, time: Time, thread: u32, event: Event) -> Vec<Finding> {
        let release = |began, site, with_context| Release { time: began, with_context, site };
        match event {
            Event::Failed(failure) => return self.failed(thread, *failure).into_iter().collect(),
            Event::Unmapped { symbol, site, verdicts } => {
                (self.verdicts.len() > MOST_VERDICTS).then(|| self.verdicts.clear());
                self.verdicts.extend(verdicts.iter().copied());
                return self.suspects(thread, &symbol, site, verdicts);
            }
            Event::FailedAgain(id) => self.count(thread, id),
            Event::Recovered(family) => self.open.entry(thread).or_default().retain(|id, own| {
                let tally = self.tallies.get(id).filter(|_| *own == family);
                tally.inspect(|(tally, ..)| tally.is_recovered.store(true, Relaxed)).is_none()
            }),
            Event::Started { rank } => self.rank = rank,
            Event::Site(id, site) => _ = self.sites.entry(id).or_insert_with(|| site.into()),
            Event::Kernel(id, facts) => {
                self.kernels.entry(id).or_insert_with(|| {
                    self.newest_kernels = [self.newest_kernels[1], time];
                    RecordedKernel::new(facts, time).into()
                });
            }

            Event::Inside { context, outer } => self.queues.inside(context, outer),
            Event::ContextEnded { context, began, site } => {
                self.allocations.release_context(context, &release(began, self.site(site), true));
                self.queues.finished(Awaited::Context(context), thread, began);
            }
            Event::StreamMade { stream, context, is_blocking } => {
                self.queues.stream_made(stream, context, is_blocking, time)
            }
            Event::EventRecorded { event, queue } => self.queues.event_recorded(event, queue, thread, time),
            Event::StreamAwaits { event, queue } => self.queues.stream_awaits(event, queue, thread, time),
            Event::Finished { awaited: Awaited::Copy { unified: Some([to, from]), .. }, .. }
                if self.is_on_device(to) || !self.is_on_device(from) => {}
            Event::Finished { awaited, began } => self.queues.finished(awaited, thread, began),

            Event::Allocated { start, size, origin, context, site } => {
                let (range, site) = (start..start.saturating_add(size), self.site(site));
                self.allocations.add(Allocation { range, origin, context, since: time, site });
            }
            Event::Freed { start, size, began, site } => {
                self.allocations
                    .release(start..start.saturating_add(size), &release(began, self.site(site), false));
            }
            Event::Closed { start } => self.allocations.forget(start),

            Event::Launched(head, bytes) => {
                self.launched(head.queue, thread, time, Work::Kernel(self.launch(head, bytes)))
            }
            Event::Captured(head, bytes) => {
                self.captured.truncate(MOST_CAPTURED - 1);
                self.captured.push_front(self.launch(head, bytes));
            }
            Event::Instantiated { executable, launches, is_whole } => {
                let launches = launches.into_iter().map(|(head, bytes)| self.launch(head, bytes)).collect();
                self.graphs.insert(executable, Graph { launches, is_whole }.into());
            }
            Event::GraphChanged { executable, is_destroyed } => {
                if let Some(graph) = self.graphs.remove(&executable).filter(|_| !is_destroyed) {
                    self.graphs.insert(executable, Graph::changed(graph));
                }
            }
            Event::GraphLaunched { executable, queue, site } => {
                self.allocations.revive_graphs(time.saturating_sub(1));
                let graph = self.graphs.get(&executable).cloned().unwrap_or_default();
                self.launched(queue, thread, time, Work::Graph(graph, self.site(site)));
            }
        }
        Vec::new()
    }

    /// Notes that events were lost. What they may have changed is forgotten, so that nothing false is said.
    pub fn lose_track(&mut self) {
        (self.allocations, self.graphs, self.latest) = Default::default();
        self.queues.lose_track();
        let open = self.open.drain().flat_map(|(_, failures)| failures.into_keys());
        for (tally, _, urgency) in open.filter_map(|id| self.tallies.get(&id)) {
            tally.is_recovered.fetch_or(*urgency == Urgency::UnlessRecovered, Relaxed);
        }
    }

    fn is_on_device(&self, address: u64) -> bool {
        matches!(self.allocations.status(address, Time::MAX), Status::Live(live)
            if !matches!(live.origin, Origin::Pinned | Origin::Registered))
    }

    fn launched(&mut self, queue: Queue, thread: u32, time: Time, work: Work) {
        if !self.failed_loads.is_empty() {
            self.failed_loads.drain().for_each(|(_, tally)| tally.is_recovered.store(true, Relaxed));
        }
        if self.is_strict {
            self.latest.insert(thread, (time, work.clone()));
        }
        self.queues.launched(queue, thread, time, work);
    }

    fn count(&mut self, thread: u32, id: Id) {
        if let Some((tally, family, urgency)) = self.tallies.get(&id) {
            tally.add_one();
            if *family == urgency::LOAD_FAMILY && *urgency == Urgency::UnlessRecovered {
                self.failed_loads.insert(id, tally.clone());
            }
            self.open.entry(thread).or_default().insert(id, *family);
        }
    }

    fn tallied(&mut self, thread: u32, family: u32, report: Report) -> Finding {
        let entry = self.tallies.entry(report.id).or_insert_with(|| (Arc::default(), family, report.urgency));
        let tally = entry.0.clone();
        self.count(thread, report.id);
        (report, tally)
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            unfinished: self.queues.unfinished(),
            has_gap: self.queues.has_gap,
            judge: self.judge(&self.verdicts),
        }
    }

    fn judge<'a>(&'a self, verdicts: &'a HashMap<u64, Verdict>) -> Judge<'a> {
        Judge { allocations: &self.allocations, verdicts, newest_kernels: self.newest_kernels }
    }

    fn failed(&mut self, thread: u32, failure: Failure) -> Option<Finding> {
        let Failure { id, symbol, code, site, kernel, words, facts } = failure;
        let (kind, urgency, family) = match CUresult(code) {
            CUDA_SUCCESS if matches!(facts, Facts::Denied) => {
                (Kind::Suspect, Urgency::Held, urgency::ANY_FAMILY)
            }
            CUDA_SUCCESS => (Kind::Suspect, Urgency::Held, 0),
            code => (Kind::Failure, urgency::of(&symbol, code), urgency::family(&symbol)),
        };
        let kernel = self.kernels.get(&kernel).and_then(|kernel| kernel.symbol());
        let mut report =
            Report { id, code, kernel, at: self.site(site), ..Report::new(kind, urgency, &symbol, words) };
        let (allocations, follows_fault) = (&self.allocations, self.has_faulted);
        match facts {
            Facts::None | Facts::Denied | Facts::HostMemory => {}
            Facts::Free { address, verdict, accepted } => {
                misuse::bad_free(&mut report, allocations, address, verdict, &accepted)
            }
            Facts::Copy(sides) => {
                let mut sides = ["the destination", "the source"].into_iter().zip(sides);
                sides.any(|(side, (address, verdict))| {
                    misuse::use_after_free(&mut report, allocations, side, address, verdict)
                });
            }
            Facts::Memory { asked, free_of_total, pci_bus_id } => {
                let is_sure = code == CUDA_ERROR_OUT_OF_MEMORY.0;
                let is_beyond_any_room = free_of_total.is_some_and(|(_, total)| asked > Some(total));
                report.shortage = Some(Shortage { pci_bus_id, is_sure, is_beyond_any_room });
                if is_sure {
                    misuse::no_memory(&mut report, allocations, asked, free_of_total);
                }
            }
            Facts::Fault { is_own, verdicts } => {
                (report.kind, report.urgency) = (Kind::Fault, Urgency::Now);
                (self.verdicts, self.has_faulted) = (verdicts.into_iter().collect(), true);
                self.scene().explain(&mut report, is_own);
            }
            Facts::Forked => report.urgency = report.urgency.min(Urgency::Held),
            Facts::WillHang => report.urgency = Urgency::Now,
            Facts::Layout if self.is_strict => report.urgency = Urgency::Now,
            Facts::Layout => {}
            Facts::MayCrash(number) => {
                self.if_crashed
                    .insert(thread, (number, Report { kind: Kind::Crash, urgency: Urgency::Now, ..report }));
                return None;
            }
        }
        if follows_fault {
            report.urgency = Urgency::Routine;
        } else if code == CUDA_ERROR_INVALID_HANDLE.0
            && (urgency == Urgency::Now || family == urgency::LOOK_UP_FAMILY)
        {
            // The handle is likely that of a load which failed, so the loads that followed were no fall-back.
            self.failed_loads.clear();
            let loads = self.tallies.values().filter(|(_, _, urgency)| *urgency == Urgency::UnlessRecovered);
            loads.for_each(|(tally, ..)| tally.is_recovered.store(false, Relaxed));
        }
        Some(self.tallied(thread, family, report))
    }

    /// Under `--strict`: the sure suspects among the arguments of this thread's last launch.
    fn suspects(
        &mut self,
        thread: u32,
        symbol: &str,
        site: Id,
        verdicts: Vec<(u64, Verdict)>,
    ) -> Vec<Finding> {
        let (verdicts, mut reports) = (verdicts.into_iter().collect(), Vec::new());
        let judge = self.judge(&verdicts);
        if let Some((time, work)) = self.latest.get(&thread) {
            for launch in work.launches() {
                for suspect in judge.suspects(launch, *time).into_iter().filter(|suspect| suspect.is_sure) {
                    let subject = (site, launch.head.kernel, suspect.argument, &suspect.words.driver_fix);
                    reports.push(Report {
                        id: BuildHasherDefault::<DefaultHasher>::default().hash_one(subject),
                        kernel: launch.kernel.symbol(),
                        at: self.site(site),
                        freed_at: suspect.freed_at,
                        excuses_libraries: true,
                        ..Report::new(Kind::Suspect, Urgency::Now, symbol, suspect.words)
                    });
                }
            }
        }
        let findings = reports.into_iter().map(|report| self.tallied(thread, 0, report));
        findings.filter(|(_, tally)| tally.count.load(Relaxed) == 1).collect()
    }

    /// The reports on the calls that were in progress when the process died, and may have crashed it.
    pub fn crashes(&self, waits: &[Wait]) -> Vec<Report> {
        let report = |Wait { call, length }: &Wait| match self.if_crashed.get(&call.thread) {
            Some((number, report)) if *number == call.number => Some(report.clone()),
            _ if *length >= hang::LONG_WAIT || call.symbol.contains("Synchronize") => None,
            _ => {
                let kernel = self.kernels.get(&call.detail).map(|kernel| &**kernel);
                let report =
                    Report::new(Kind::Crash, Urgency::IfCrashed, call.symbol, crash::words(call, kernel));
                Some(Report {
                    kernel: kernel.and_then(RecordedKernel::symbol),
                    at: self.site(call.site),
                    ..report
                })
            }
        };
        waits.iter().filter_map(report).collect()
    }

    /// Whether it has launched work that no wait has seen the end of.
    pub fn has_unfinished_work(&self) -> bool {
        !self.queues.unfinished().is_empty()
    }

    /// The report on a wait that has not ended, with what a dump says of it if one was taken.
    pub fn hang(&self, wait: Option<&Wait>, dump: Option<&Located>) -> Report {
        let unfinished = self.queues.unfinished();
        let words = hang::words(wait, &unfinished, dump.is_some());
        let call = wait.map(|wait| wait.call).unwrap_or_default();
        let mut report = Report::new(Kind::Hang, Urgency::Now, call.symbol, words);
        let mut launches = unfinished.iter().flat_map(|(_, work)| work.launches());
        let launch = launches.find(|launch| dump.is_none_or(|dump| dump.fits(launch)));
        if let Some(Located { error, .. }) = dump {
            report.words.cause += &format!("\n{}", error.cause);
            report.words.advise(&error.fix);
        }
        if let Some(launch) = launch.filter(|launch| launch.head.site != 0) {
            report.add_line(&format!("{} was launched", launch.kernel), " at ", &launch.site);
        }
        Report {
            kernel: launch.and_then(|launch| launch.kernel.symbol()),
            at: self.site(call.site),
            ..report
        }
    }

    /// The report on a fault that no call returned, since the driver aborted the process during `calls`.
    pub fn unreported_fault(&self, calls: &[InProgress]) -> Report {
        let call = calls.first().copied().unwrap_or_default();
        let mut report = Report {
            at: self.site(call.site),
            ..Report::new(Kind::Fault, Urgency::Now, call.symbol, Words::default())
        };
        self.scene().explain(&mut report, false);
        report
    }

    /// The report on a fault that a dump has located. `calls` were in progress when the process ended.
    pub fn located(&self, dump: &Located, calls: &[InProgress]) -> Report {
        let scene = self.scene();
        let fitting = scene.unfinished.iter().filter_map(|&(time, work)| {
            Some((time, work, work.launches().iter().find(|launch| dump.fits(launch))?))
        });
        let fitting: Vec<_> = fitting.collect();
        let mut sites = Vec::new();
        for &(_, work, _) in &fitting {
            let captured =
                self.captured.iter().find(|launch| matches!(work, Work::Graph(..)) && dump.fits(launch));
            sites.push(captured.map_or(work.site(), |launch| &launch.site).clone());
        }
        // A launch that the abort cut short is in no record but that of its call.
        let is_its = |call: &&InProgress| {
            self.kernels.get(&call.detail).is_some_and(|it| it.facts.symbol == dump.symbol)
        };
        sites.extend(
            calls.iter().filter(is_its).map(|call| self.site(call.site)).filter(|_| fitting.is_empty()),
        );

        let kernel = fitting.first().map(|(.., launch)| &launch.kernel);
        let kernel =
            kernel.or_else(|| self.kernels.values().find(|kernel| kernel.facts.symbol == dump.symbol));
        // With the warp gone, the dump may give only the function.
        let is_certain = dump.shape.is_some() || fitting.iter().all(|it| it.2.bytes == fitting[0].2.bytes);
        let recorded =
            fitting.first().map(|(.., launch)| *launch).filter(|_| is_certain).cloned().unwrap_or_default();
        let [grid, block] = dump.shape.unwrap_or([recorded.head.grid, recorded.head.block]);
        let launch = Launch {
            kernel: kernel.cloned().unwrap_or_default(),
            head: LaunchHead { grid, block, ..recorded.head },
            site: sites.first().cloned().unwrap_or_default(),
            bytes: if dump.parameters.is_empty() || kernel.is_none() {
                recorded.bytes
            } else {
                dump.parameters.clone()
            },
            is_changed: false,
        };
        let mut report = Report::new(Kind::Fault, Urgency::Now, "", Words::default());
        (report.code, report.at) = (dump.error.code.0, launch.site.clone());
        report.kernel = Some(dump.symbol.clone()).filter(|symbol| !symbol.is_empty());
        scene.explain_located(
            &mut report,
            dump,
            fitting.first().map_or(Time::MAX, |(time, ..)| *time),
            &launch,
        );

        if let Some((_, Work::Graph(_, site), _)) = fitting.first() {
            report.add_line("it ran in a graph", ", which was launched at ", site);
        }
        if let Some(other) = sites.iter().find(|site| !Arc::ptr_eq(site, &launch.site)) {
            report.add_line("the dump also fits a later launch of that kernel", ", at ", other);
        }
        report
    }
}
