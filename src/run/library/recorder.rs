//! The library's end of the record. Where it cannot be reached, events go nowhere.

use std::fs::{self, File};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::objects;
use super::table::{Table, mix};
use crate::helpers::watching::record::{Event, LaunchHead, Time};
use crate::run::shared::{self, Area, Lobby, Mapping};

pub struct Recorder {
    lobby: Mapping<Lobby>,
    pub area: Mapping<Area>,
    index: u64,
}

static RECORDER: OnceLock<Recorder> = OnceLock::new();
static OPTIONS: AtomicU64 = AtomicU64::new(0);
/// This process's pid as the command sees it, once it has been announced; else 0.
static PID: AtomicU32 = AtomicU32::new(0);
/// What this process has described already.
static KNOWN: Table<{ 1 << 14 }> = Table::new();

/// Maps the record, while the descriptor that the loader used for us is still free.
pub fn start() -> Option<()> {
    let directory = objects::own()?.path.parent()?;
    let descriptor = fs::read_link(directory.join(shared::RECORD)).ok()?;
    // If the command was killed, its pid may be another process's now.
    let name = fs::read_link(&descriptor).ok()?;
    name.to_str()?.contains(directory.file_name()?.to_str()?).then_some(())?;
    let record = File::options().read(true).write(true).open(descriptor).ok()?;
    let lobby = Mapping::lobby(&record).ok()?;
    let index = lobby.areas.fetch_add(1, Relaxed);
    let area = Mapping::area(&record, index, true).ok()?;
    OPTIONS.store(lobby.options.load(Relaxed), Relaxed);
    RECORDER.set(Recorder { lobby, area, index }).ok()
}

pub fn get() -> Option<&'static Recorder> {
    RECORDER.get()
}

/// Whether the user gave any of these [options](shared::option).
pub fn has(options: u64) -> bool {
    OPTIONS.load(Relaxed) & options != 0
}

/// This process's pid. The first call tells the command of the process.
pub fn announce() -> u32 {
    const RANKS: [&str; 5] = ["RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"];
    if PID.load(Relaxed) == 0 {
        // In a PID namespace of its own, getpid would name another process.
        let seen = fs::read_link("/proc/self").ok().and_then(|pid| pid.to_str()?.parse().ok());
        let pid = seen.unwrap_or_else(std::process::id);
        if let (0, Some(recorder)) = (PID.swap(pid, Relaxed), get()) {
            recorder.lobby.arrivals.write(2, [recorder.index, pid.into()].into_iter());
            let rank = RANKS.iter().find_map(|name| std::env::var(name).ok());
            note(shared::who(pid, 0), &Event::Started { rank });
        }
    }
    PID.load(Relaxed)
}

/// Makes this a process that the command has not heard of. It is async-signal-safe.
pub fn forked() {
    PID.store(0, Relaxed);
}

/// What [`remember`] was given for this key, in this process.
pub fn recall(key: u64) -> Option<u64> {
    KNOWN.get(mix(key, PID.load(Relaxed).into()))
}

pub fn remember(key: u64, value: u64) {
    KNOWN.insert(mix(key, PID.load(Relaxed).into()), value);
}

/// A time that every later event is at or after.
pub fn now() -> Time {
    get().map_or(0, |recorder| recorder.area.trace.head())
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let last = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
    bytes.chunks(8).map(move |chunk| chunk.try_into().map_or_else(|_| last(chunk), u64::from_le_bytes))
}

/// Records a small event. It takes no lock and no heap.
pub fn trace(who: u64, event: &Event) {
    if let Ok(bytes) = postcard::to_slice(event, &mut [0; 80]) {
        trace_encoded(who, bytes);
    }
}

/// Records an event of any size. Call it in shelter.
pub fn trace_large(who: u64, event: &Event) {
    trace_encoded(who, &postcard::to_allocvec(event).unwrap_or_default());
}

fn trace_encoded(who: u64, bytes: &[u8]) {
    if let Some(recorder) = get() {
        recorder
            .area
            .trace
            .write(2 + bytes.len().div_ceil(8), [who, shared::EVENT].into_iter().chain(words(bytes)));
    }
}

#[inline(always)]
pub fn trace_launch(who: u64, head: LaunchHead, arguments: &[u64]) {
    if let Some(recorder) = get() {
        let words = [who, shared::LAUNCH].into_iter().chain(head.to_words()).chain(arguments.iter().copied());
        recorder.area.trace.write(2 + LaunchHead::WORDS + arguments.len(), words);
    }
}

/// Records a description or a failure. Call it in shelter.
pub fn note(who: u64, event: &Event) {
    if let (Some(recorder), Ok(bytes)) = (get(), postcard::to_allocvec(event)) {
        recorder.area.notes.write(2 + bytes.len().div_ceil(8), [who, now()].into_iter().chain(words(&bytes)));
    }
}
