//! Decides which reports to show and when. It has a thread, since reading a program's symbols takes seconds.

use std::collections::HashMap;
use std::ffi::CString;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cudrv_sys::__internal::watching::process::{Finding, Tally};
use cudrv_sys::__internal::watching::record::{Id, Words};
use cudrv_sys::__internal::watching::report::{Kind, Report};
use cudrv_sys::__internal::watching::urgency::{self, Urgency};
use cudrv_sys::{CUDA_ERROR_ASSERT, CUDA_ERROR_OUT_OF_MEMORY};

use super::call_site::CallSite;
use super::output::{Output, Shown, Source};
use crate::core_dump::diagnosis::assert_fix;
use crate::gpu_memory::GpuMemory;

/// How many held failures are shown when the program fails.
const LAST_FEW: usize = 3;
/// How many different reports are kept. Past that, only mistakes are.
const MOST_ENTRIES: usize = 4096;

pub enum Message {
    Found(Source, Finding),
    Died(u32),
    /// A report of a run inside this one.
    Inner(Shown),
}

/// How the program ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Success,
    Failure,
    /// By a bad memory access.
    Crash,
    /// By Ctrl-C or SIGTERM.
    Interruption,
}

pub struct Reporter {
    sender: mpsc::Sender<Message>,
    thread: JoinHandle<Ledger>,
}

impl Reporter {
    pub fn start(output: Output, is_verbose: bool) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let mut ledger = Ledger {
            output,
            is_verbose,
            entries: Vec::new(),
            by_content: HashMap::new(),
            by_id: HashMap::new(),
            gpus: HashMap::new(),
        };
        let thread = thread::Builder::new().stack_size(8 << 20).spawn(move || {
            receiver.into_iter().for_each(|message| ledger.take(message));
            ledger
        })?;
        Ok(Self { sender, thread })
    }

    pub fn tell(&self, message: Message) {
        let _ = self.sender.send(message);
    }

    /// Shows what was waiting for the program's end. None if a bug of ours has stopped the reports.
    pub fn conclude(self, ending: Ending) -> Option<Output> {
        drop(self.sender);
        let mut ledger = self.thread.join().ok()?;
        ledger.conclude(ending);
        Some(ledger.output)
    }
}

/// One report, however many processes made it.
struct Entry {
    report: Report,
    from: Source,
    tallies: Vec<(u32, Arc<Tally>)>,
    /// The count that was shown with it, once it has been shown.
    shown: Option<u64>,
}

impl Entry {
    fn count(&self) -> u64 {
        self.tallies.iter().map(|(_, tally)| tally.count.load(Relaxed)).sum()
    }

    /// When it last happened, unless every process has got past it.
    fn open_since(&self) -> Option<u64> {
        let open = self.tallies.iter().filter(|(_, tally)| !tally.is_recovered.load(Relaxed));
        open.map(|(_, tally)| tally.order.load(Relaxed)).max()
    }

    fn is_mistake(&self) -> bool {
        self.report.urgency == Urgency::Now && self.report.kind != Kind::Hang
    }

    fn show(&mut self, output: &mut Output, count: u64) {
        output.report(&self.report, &self.from, self.is_mistake(), count);
        self.shown = Some(count);
    }
}

struct Ledger {
    output: Output,
    is_verbose: bool,
    entries: Vec<Entry>,
    by_content: HashMap<(Report, Option<Arc<str>>, u32), usize>,
    by_id: HashMap<(u32, Id), usize>,
    /// What NVML last said of each GPU, and when.
    gpus: HashMap<Option<String>, (Instant, Option<GpuMemory>)>,
}

impl Ledger {
    fn take(&mut self, message: Message) {
        match message {
            Message::Found(from, (report, tally)) => self.add(report, from, tally),
            Message::Died(pid) => self.show_unrecovered(pid),
            Message::Inner(shown) => self.output.show(shown),
        }
    }

    fn add(&mut self, mut report: Report, from: Source, tally: Arc<Tally>) {
        if report.excuses_libraries && CallSite::new(&report.at, report.kernel.as_deref()).is_by_math_library
        {
            return;
        }
        if report.urgency == Urgency::UnlessRecovered {
            report.urgency =
                urgency::given_caller(report.urgency, CallSite::runtime_call_of(&report.at).as_deref());
        }
        if let Some(kernel) =
            report.kernel.as_ref().filter(|_| report.code == CUDA_ERROR_ASSERT.0 && !report.symbol.is_empty())
        {
            report.words = Words::new(&report.words.cause, assert_fix(kernel));
        }
        self.say_who_holds_memory(&mut report, from.pid);

        let id = (from.pid, std::mem::take(&mut report.id));
        if let Some(entry) = self.by_id.get(&id).filter(|_| id.1 != 0).map(|index| &mut self.entries[*index])
        {
            // The same failure, with newer figures.
            (entry.report.words, entry.report.places) = (report.words, report.places);
            return;
        }
        let content =
            (report.clone(), from.rank.clone(), if self.output.log.is_per_process() { from.pid } else { 0 });
        let is_new = !self.by_content.contains_key(&content);
        if is_new && self.entries.len() >= MOST_ENTRIES && report.urgency != Urgency::Now {
            return;
        }
        let index = *self.by_content.entry(content).or_insert(self.entries.len());
        self.by_id.insert(id, index);
        if !is_new {
            return self.entries[index].tallies.push((from.pid, tally));
        }
        let mut entry = Entry { report, tallies: vec![(from.pid, tally)], from, shown: None };
        if entry.report.urgency == Urgency::Now {
            // What failed to load may be the cause of this.
            self.show_unrecovered(entry.from.pid);
        }
        if entry.report.urgency == Urgency::Now
            || (self.is_verbose && !matches!(entry.report.kind, Kind::Crash | Kind::Hang))
        {
            entry.show(&mut self.output, 1);
        }
        self.entries.push(entry);
    }

    /// Shows the loads that failed in this process, and that nothing made up for.
    fn show_unrecovered(&mut self, pid: u32) {
        let is_open = |(own, tally): &(u32, Arc<Tally>)| *own == pid && !tally.is_recovered.load(Relaxed);
        for entry in self
            .entries
            .iter_mut()
            .filter(|it| it.report.urgency == Urgency::UnlessRecovered && it.tallies.iter().any(is_open))
        {
            entry.report.urgency = Urgency::Now;
            self.output.has_shown_mistake = true;
            if entry.shown.is_none() {
                entry.show(&mut self.output, 1);
            }
        }
    }

    /// NVML is asked at once, while the other processes still hold what they held.
    fn say_who_holds_memory(&mut self, report: &mut Report, pid: u32) -> Option<()> {
        let shortage = report.shortage.take()?;
        if self
            .gpus
            .get(&shortage.pci_bus_id)
            .is_none_or(|(asked, _)| asked.elapsed() > Duration::from_secs(1))
        {
            let memory =
                GpuMemory::of(shortage.pci_bus_id.clone().and_then(|id| CString::new(id).ok()).as_deref());
            self.gpus.insert(shortage.pci_bus_id.clone(), (Instant::now(), memory));
        }
        let memory = self.gpus.get(&shortage.pci_bus_id)?.1.as_ref()?;
        let own: u64 = memory.holders.iter().filter(|it| it.pid == pid).filter_map(|it| it.bytes).sum();
        let others = memory.total.saturating_sub(memory.free).saturating_sub(own);
        let has_neighbours = memory.holders.iter().any(|it| it.pid != pid);
        (if shortage.is_sure { has_neighbours } else { memory.is_full() }).then_some(())?;
        let start =
            if shortage.is_sure { "on the whole GPU" } else { "the GPU is full, which is the likely cause" };
        report.words.cause += &format!("\n{start}: {}", memory.who_holds_it(Some(pid)));
        if has_neighbours && others > memory.total / 2 && !shortage.is_beyond_any_room {
            let fix = "end or shrink the other processes, or choose another GPU with CUDA_VISIBLE_DEVICES\n\
                       JAX takes most of a GPU unless XLA_PYTHON_CLIENT_PREALLOCATE=false, and TensorFlow unless TF_FORCE_GPU_ALLOW_GROWTH=true";
            report.words = Words::new(&report.words.cause, fix);
        } else if !shortage.is_sure {
            report.words = Words::new(&report.words.cause, "free some of the GPU's memory first");
        }
        Some(())
    }

    fn conclude(&mut self, ending: Ending) {
        let Self { output, entries, .. } = self;
        for entry in entries.iter().filter(|entry| entry.shown.is_some_and(|shown| entry.count() > shown)) {
            output.repeats(&entry.report, &entry.from, entry.is_mistake(), entry.count());
        }
        let has_shown = |entries: &[Entry], kind| {
            entries.iter().any(|entry| entry.shown.is_some() && entry.report.kind == kind)
        };
        let last_word = match ending {
            Ending::Crash if !has_shown(entries, Kind::Crash) => Some(Urgency::IfCrashed),
            Ending::Interruption if !has_shown(entries, Kind::Hang) => Some(Urgency::IfInterrupted),
            _ => None,
        };
        // After a fault or in a hang, other failures are its effects or beside the point.
        let has_cause = has_shown(entries, Kind::Fault) || has_shown(entries, Kind::Hang);
        // It may have done without the code, or failed for want of it.
        for entry in entries.iter_mut().filter(|entry| entry.report.urgency == Urgency::UnlessRecovered) {
            entry.report.words.cause += "\nthe program went on to other code, so it may have expected this";
        }
        let is_held = |entry: &&mut Entry| {
            let is_open = entry.report.urgency == Urgency::Held && entry.open_since().is_some();
            let is_load = entry.report.urgency == Urgency::UnlessRecovered && ending == Ending::Failure;
            entry.shown.is_none() && (is_open || is_load)
        };
        let mut held = Vec::from_iter(
            entries.iter_mut().filter(is_held).filter(|_| ending != Ending::Success && !has_cause),
        );
        held.sort_by_key(|entry| entry.open_since());
        // A library that tries again does so from several places, and one report says it all.
        held.dedup_by(|one, other| {
            one.report.code == CUDA_ERROR_OUT_OF_MEMORY.0 && one.report.words == other.report.words
        });
        let all = held.len();
        let last = &mut held[all.saturating_sub(LAST_FEW)..];
        if let Some(first) = last.first() {
            output.introduce_held(first.from.pid, last.len(), all);
        }
        last.iter_mut().for_each(|entry| entry.show(output, entry.count()));
        entries
            .iter_mut()
            .filter(|entry| Some(entry.report.urgency) == last_word)
            .take(LAST_FEW)
            .for_each(|entry| entry.show(output, 1));
    }
}
