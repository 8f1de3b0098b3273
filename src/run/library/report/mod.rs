//! From a failed call to a report, sent once however often it happens.

pub mod channel;
mod urgency;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Mutex;

use super::entry::Entry;
use super::process::stack::Stack;
use super::process::state::PerProcess;
use super::process::{lock, sheltered, thread};
use crate::helpers::error::Api;
use crate::helpers::{driver, watching};
use crate::raw::{CUDA_SUCCESS, CUresult};
use crate::run::protocol::{COUNTERS, Event, Report, Urgency, word};

/// A diagnosis, with call sites as this library keeps them.
pub type Finding = watching::Finding<Stack>;

/// After this many different reports from one site, its failures count as repeats of the last.
const MOST_VARIANTS: usize = 16;
/// After this many failures of a kind that may be routine, their sites are no longer looked at.
const MOST_WALKS: u32 = 256;

/// What has been sent from one site.
#[derive(Default)]
struct Sent {
    /// Hashes of details or of whole reports, and the counter of each.
    counters: Vec<(u64, usize)>,
    variants: usize,
    walks: u32,
    last: Option<usize>,
}

/// Keyed by the hash of a function and a code, with or without a stack.
static SENT: PerProcess<Mutex<BTreeMap<u64, Sent>>> = PerProcess::new();

/// A hash that tells a failure's arguments from another's.
pub fn hash(details: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(details)
}

/// Reports that the driver returned `code`. `explain` looks into the call's arguments.
pub fn failure(
    entry: &'static Entry,
    code: CUresult,
    details: Option<u64>,
    explain: &dyn Fn(CUresult) -> Option<Finding>,
) {
    let finding = || explain(code).unwrap_or_else(|| driver::diagnose(code, entry.symbol).into());
    let news = News { entry, event: Event::Failure, code, urgency: urgency::of(entry.symbol, code) };
    if let Some(counter) = news.tell(details, &finding) {
        thread::note_failure(entry, counter);
    }
}

/// Reports a kernel's fault.
pub fn fault(entry: &'static Entry, code: CUresult, finding: &dyn Fn() -> Finding) {
    News { entry, event: Event::Failure, code, urgency: Urgency::Now }.tell(None, finding);
}

/// Reports input that the driver has not refused.
pub fn suspect(entry: &'static Entry, urgency: Urgency, details: u64, finding: &dyn Fn() -> Finding) {
    sheltered(|| {
        News { entry, event: Event::Suspect, code: CUDA_SUCCESS, urgency }.tell(Some(details), finding)
    });
}

/// Holds the report of a question that found nothing, unless the program goes on to one that does.
pub fn probe(entry: &'static Entry, details: u64, finding: &dyn Fn() -> Finding) {
    let news = News { entry, event: Event::Suspect, code: CUDA_SUCCESS, urgency: Urgency::Held };
    if let Some(counter) = sheltered(|| news.tell(Some(details), finding)).flatten() {
        thread::note_failure(entry, counter);
    }
}

/// The report of a crash. It takes none of our locks.
pub fn crash(entry: &'static Entry, urgency: Urgency, finding: Finding) -> Report {
    News { entry, event: Event::Crash, code: CUDA_SUCCESS, urgency }.report(finding, Stack::deep())
}

#[derive(Clone, Copy)]
struct News {
    entry: &'static Entry,
    event: Event,
    code: CUresult,
    urgency: Urgency,
}

impl News {
    /// Sends or counts it, and gives its counter.
    fn tell(self, details: Option<u64>, finding: &dyn Fn() -> Finding) -> Option<usize> {
        if self.urgency == Urgency::Routine && !channel::has(word::VERBOSE) {
            return None;
        }
        let kind = hash((self.entry.symbol, self.code.0));
        // A library may poll a million times, and a walk of the stack costs more than the call.
        let skipped = with_sent(kind, |sent| {
            sent.walks = sent.walks.saturating_add(1);
            sent.last.filter(|_| self.urgency != Urgency::Now && sent.walks > MOST_WALKS && details.is_none())
        });
        let counter = skipped.or_else(|| self.tell_from_here(kind, details, finding))?;
        with_sent(kind, |sent| sent.last = Some(counter));
        channel::count(counter);
        Some(counter)
    }

    fn tell_from_here(self, kind: u64, details: Option<u64>, finding: &dyn Fn() -> Finding) -> Option<usize> {
        let stack = Stack::deep();
        let site = hash((kind, &stack.addresses));
        let known = |key: Option<u64>| {
            with_sent(site, |sent| {
                let found =
                    sent.counters.iter().find(|(old, _)| Some(*old) == key).map(|(_, counter)| *counter);
                found.or(sent.last.filter(|_| sent.variants >= MOST_VARIANTS))
            })
        };
        if let Some(counter) = known(details) {
            return Some(counter);
        }
        let report = self.report(finding(), stack);
        let text = hash(&report);
        let old_counter = known(Some(text));
        let counter = old_counter.or_else(|| channel::send(&report))?;
        with_sent(site, |sent| {
            // Every Python line has the same native stack, so the details count only at their second sight.
            let key = if old_counter.is_some() { details } else { Some(text) };
            sent.counters
                .extend(key.filter(|_| sent.counters.len() < 4 * MOST_VARIANTS).map(|key| (key, counter)));
            sent.variants += usize::from(old_counter.is_none());
            sent.last = Some(counter);
        });
        Some(counter)
    }

    fn report(self, Finding { error, freed_at, kernel }: Finding, at: Stack) -> Report {
        Report {
            urgency: self.urgency,
            event: self.event,
            symbol: self.entry.symbol.into(),
            code: self.code.0,
            cause: error.cause.clone(),
            runtime_fix: watching::code::runtime_fix(&error),
            fix: error.addressed_to(Api::Driver).fix,
            kernel: kernel.map(Into::into),
            at: at.with_python().site(),
            freed_at: freed_at.as_ref().map(Stack::site).unwrap_or_default(),
        }
    }
}

fn with_sent<T>(key: u64, work: impl FnOnce(&mut Sent) -> T) -> T {
    let mut all = lock(SENT.get());
    // The command still knows the repeats.
    if all.len() > COUNTERS {
        all.clear();
    }
    work(all.entry(key).or_default())
}
