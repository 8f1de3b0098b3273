//! The command's end of the record: events in the order that they happened, and the calls in progress.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cudrv_sys::__internal::run_ring::{Ring, Unread};
use cudrv_sys::__internal::run_shared::{self as shared, Area, LARGEST_PAGE, Lobby, Mapping};
use cudrv_sys::__internal::watching::record::{Event, InProgress, LaunchHead, Time};
use cudrv_sys::__internal::watching::urgency::symbol_numbered;
use rustix::fs::{FallocateFlags, MemfdFlags, fallocate, memfd_create};

use super::system;

const MOST_AREAS: u64 = 1 << 20;
/// How long a record may stay half written before its writer is taken for dead.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Record {
    file: File,
    lobby: Mapping<Lobby>,
    arrivals: Cursor,
    /// Where reading stopped in each area that no live process is known to use.
    closed: BTreeMap<u64, [u64; 2]>,
}

#[derive(Default)]
struct Cursor {
    position: u64,
    stalled_since: Option<Instant>,
}

impl Cursor {
    /// Shows `visit` each record that starts before `limit`, with its position; or None where some were lost.
    /// It says whether it got that far. With `is_last`, no writer is waited for.
    fn read<const WORDS: usize>(
        &mut self,
        ring: &Ring<WORDS>,
        limit: u64,
        is_last: bool,
        mut visit: impl FnMut(Option<(u64, &[u64])>),
    ) -> bool {
        let mut words = Vec::new();
        while self.position < limit {
            let start = self.position;
            match ring.read(&mut self.position, &mut words) {
                Ok(()) => visit(Some((start, &words))),
                Err(Unread::Overwritten) => visit(None),
                Err(Unread::NotWritten)
                    if is_last
                        || self.stalled_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE =>
                {
                    ring.skip(&mut self.position);
                    // Its writer may only have been stopped, and goes on as if we had read it.
                    (!is_last).then(|| visit(None));
                }
                Err(Unread::NotWritten) => return false,
            }
            self.stalled_since = None;
        }
        true
    }
}

impl Record {
    /// `name` lets the library tell it from another process's file. `options` are of [`shared::option`].
    pub fn create(name: &str, options: u64) -> io::Result<Self> {
        let file = File::from(memfd_create(name, MemfdFlags::CLOEXEC)?);
        // Only the pages that are used take room.
        file.set_len(shared::area_offset(MOST_AREAS).min(system::largest_file()))?;
        let lobby = Mapping::lobby(&file)?;
        lobby.options.store(options, Relaxed);
        Ok(Self { file, lobby, arrivals: Cursor::default(), closed: BTreeMap::new() })
    }

    /// Where another process of this user can open it.
    pub fn path(&self) -> io::Result<PathBuf> {
        Ok(Path::new("/proc/self").canonicalize()?.join(format!("fd/{}", self.file.as_raw_fd())))
    }

    /// The area and the pid of each process that has begun since the last call.
    pub fn arrivals(&mut self, is_last: bool) -> Vec<(u64, u32)> {
        let (ring, mut all) = (&self.lobby.arrivals, Vec::new());
        self.arrivals.read(ring, ring.head(), is_last, |record| {
            if let Some((_, &[index, pid])) = record {
                all.push((index, pid as u32));
            }
        });
        all
    }

    pub fn open(&mut self, index: u64) -> io::Result<Reader> {
        let [trace, notes] = self
            .closed
            .remove(&index)
            .unwrap_or_default()
            .map(|position| Cursor { position, stalled_since: None });
        Ok(Reader {
            area: Mapping::area(&self.file, index, false)?,
            index,
            trace,
            notes,
            early_notes: VecDeque::new(),
        })
    }

    /// Gives back most of an area's memory. The page with each ring's head is kept, for a child that is forked later.
    pub fn close(&mut self, reader: Reader) {
        let [start, end] = [reader.index, reader.index + 1].map(shared::area_offset);
        let notes = start + std::mem::offset_of!(Area, notes) as u64 / LARGEST_PAGE * LARGEST_PAGE;
        for [from, to] in [[start + LARGEST_PAGE, notes], [notes + LARGEST_PAGE, end]] {
            let _ = fallocate(
                &self.file,
                FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
                from,
                to - from,
            );
        }
        self.closed.insert(reader.index, [reader.trace.position, reader.notes.position]);
    }
}

/// What happened, when, and in which process and thread.
pub struct Happening {
    pub time: Time,
    pub pid: u32,
    pub thread: u32,
    pub event: Event,
}

impl Happening {
    fn new(time: Time, who: u64, event: Event) -> Self {
        Self { time, pid: (who >> 32) as u32, thread: who as u32, event }
    }
}

fn decode(words: &[u64]) -> Option<Event> {
    postcard::from_bytes(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()))).ok()
}

/// Reads one area.
pub struct Reader {
    area: Mapping<Area>,
    index: u64,
    trace: Cursor,
    notes: Cursor,
    /// Notes that come after the part of the trace that has been read.
    early_notes: VecDeque<Happening>,
}

impl Reader {
    /// Shows `visit` what is new, in order; or None where events were lost. With `is_last`, no writer is waited for.
    pub fn drain(&mut self, is_last: bool, mut visit: impl FnMut(Option<Happening>)) {
        let Self { area, trace, notes, early_notes, .. } = self;
        // A description is written before any event that refers to it, so the limit is taken first.
        let limit = area.trace.head();
        let has_all_notes = notes.read(&area.notes, area.notes.head(), is_last, |record| {
            if let Some((_, [who, time, encoded @ ..])) = record {
                early_notes.extend(decode(encoded).map(|event| Happening::new(*time, *who, event)));
            }
        });
        if !has_all_notes {
            return;
        }
        let mut notes_until = |time, visit: &mut dyn FnMut(Option<Happening>)| {
            let count = early_notes.iter().take_while(|note| note.time <= time).count();
            early_notes.drain(..count).map(Some).for_each(visit);
        };
        trace.read(&area.trace, limit, is_last, |record| {
            let Some((time, [who, kind, words @ ..])) = record else { return visit(None) };
            notes_until(time, &mut visit);
            let event = match *kind {
                shared::LAUNCH => {
                    LaunchHead::from_words(words).map(|(head, bytes)| Event::Launched(head, bytes))
                }
                _ => decode(words),
            };
            event.into_iter().for_each(|event| visit(Some(Happening::new(time, *who, event))));
        });
        notes_until(if is_last { Time::MAX } else { trace.position }, &mut visit);
    }

    /// The calls that a process's threads are in, or were in when it died.
    pub fn calls(&self, pid: u32) -> Vec<InProgress> {
        let slots = self.area.threads.iter().filter(|slot| slot.owner.load(Relaxed) >> 32 == u64::from(pid));
        let calls = slots.filter_map(|slot| {
            let call = Some(slot.call.load(Relaxed)).filter(|call| *call != 0)?;
            let (thread, number) = (slot.owner.load(Relaxed) as u32, (call >> 32) as u32);
            let (site, detail) = (slot.site.load(Relaxed), slot.detail.load(Relaxed));
            Some(InProgress { thread, symbol: symbol_numbered(call as u32)?, number, site, detail })
        });
        calls.collect()
    }

    /// Frees the slots of a dead process or, once slots run short, those of a live one's dead threads.
    pub fn free_slots(&self, pid: u32, is_dead: bool) {
        let slots = &self.area.threads;
        if !is_dead && slots[slots.len() / 2].owner.load(Relaxed) == 0 {
            return;
        }
        for slot in slots.iter().filter(|slot| slot.owner.load(Relaxed) >> 32 == u64::from(pid)) {
            let is_gone =
                || !Path::new(&format!("/proc/{pid}/task/{}", slot.owner.load(Relaxed) as u32)).exists();
            // A thread that is gone while in a call may be the one that is crashing the process.
            if is_dead || (slot.call.load(Relaxed) == 0 && is_gone()) {
                slot.call.store(0, Relaxed);
                slot.owner.store(0, Relaxed);
            }
        }
    }
}
