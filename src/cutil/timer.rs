//! Wall-clock timers, shared by all threads and named by handles.
//!
//! Nothing here takes a lock, so neither `fork` nor a destroyed thread can leave one held.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};
use std::{ptr, slice};

use super::errors::{invalid, out_of_memory};
use super::system;
use crate::helpers::error::{Error, Result};

/// A time on a clock that never goes back, or a length of time.
pub type Nanoseconds = u64;

/// Later than every time, so that no time has passed since.
const NEVER: Nanoseconds = Nanoseconds::MAX;

/// A stopwatch that adds up its intervals. It is told the time, and reads no clock.
pub struct Timer {
    started: AtomicU64,
    total: AtomicU64,
    stops: AtomicU64,
    running: AtomicBool,
}

impl Timer {
    /// A timer that was never started.
    pub const fn stopped() -> Self {
        Self {
            started: AtomicU64::new(NEVER),
            total: AtomicU64::new(0),
            stops: AtomicU64::new(0),
            running: AtomicBool::new(false),
        }
    }

    /// Opens an interval, dropping one that is open.
    pub fn start(&self, now: Nanoseconds) {
        self.started.store(now, Relaxed);
        self.running.store(true, Relaxed);
    }

    /// Adds the time since the last start. As in the original, a second stop adds it again.
    pub fn stop(&self, now: Nanoseconds) {
        self.running.store(false, Relaxed);
        self.total.fetch_add(self.since_start(now), Relaxed);
        self.stops.fetch_add(1, Relaxed);
    }

    /// Forgets all intervals. A running timer runs on, from zero.
    pub fn reset(&self, now: Nanoseconds) {
        self.total.store(0, Relaxed);
        self.stops.store(0, Relaxed);
        if self.running.load(Relaxed) {
            self.started.store(now, Relaxed);
        }
    }

    /// The milliseconds of all intervals, the open one included.
    pub fn value(&self, now: Nanoseconds) -> f32 {
        let closed = self.total.load(Relaxed);
        let open = if self.running.load(Relaxed) { self.since_start(now) } else { 0 };
        milliseconds(closed.saturating_add(open))
    }

    /// The mean milliseconds of the closed intervals, or 0 if there is none.
    pub fn average(&self) -> f32 {
        milliseconds(self.total.load(Relaxed)) / self.stops.load(Relaxed).max(1) as f32
    }

    fn since_start(&self, now: Nanoseconds) -> Nanoseconds {
        now.saturating_sub(self.started.load(Relaxed))
    }

    fn make_new(&self) {
        self.running.store(false, Relaxed);
        self.started.store(NEVER, Relaxed);
        self.reset(NEVER);
    }
}

fn milliseconds(time: Nanoseconds) -> f32 {
    (time as f64 / 1e6) as f32
}

/// The place of one timer. It is free while its handle is 0.
struct Slot {
    handle: AtomicU32,
    timer: Timer,
}

impl Slot {
    const fn free() -> Self {
        Self { handle: AtomicU32::new(0), timer: Timer::stopped() }
    }

    fn pass(&self, from: u32, to: u32) -> bool {
        self.handle.compare_exchange(from, to, AcqRel, Relaxed).is_ok()
    }
}

// A handle has one possible slot in each table, and takes the first that is free.
// Each table is twice as long as the one before, and the last has a slot for every handle.
const FIRST_LEN: usize = 64;
const TABLE_COUNT: usize = (u32::BITS - FIRST_LEN.ilog2()) as usize + 1;
static FIRST_TABLE: [Slot; FIRST_LEN] = [const { Slot::free() }; FIRST_LEN];
/// Each is NULL, or points at `FIRST_LEN << index` slots that are never freed.
static TABLES: [AtomicPtr<Slot>; TABLE_COUNT] = {
    let mut tables = [const { AtomicPtr::new(ptr::null_mut()) }; TABLE_COUNT];
    tables[0] = AtomicPtr::new(FIRST_TABLE.as_ptr().cast_mut());
    tables
};
static LAST_HANDLE: AtomicU32 = AtomicU32::new(0);

/// The slot that `handle` would have in a table, if that table exists.
fn slot(table: usize, handle: u32) -> Option<&'static Slot> {
    let start = TABLES.get(table)?.load(Acquire);
    // SAFETY: an entry that is not NULL points at this many slots, for good.
    let slots = (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, FIRST_LEN << table) })?;
    slots.get(handle as usize & (slots.len() - 1))
}

fn add_table(table: usize) -> Result<()> {
    let mut slots = Vec::new();
    slots.try_reserve_exact(FIRST_LEN << table).map_err(|_| out_of_memory())?;
    slots.resize_with(FIRST_LEN << table, Slot::free);
    if TABLES[table].compare_exchange(ptr::null_mut(), slots.as_mut_ptr(), AcqRel, Relaxed).is_ok() {
        std::mem::forget(slots);
    }
    Ok(())
}

fn find(handle: u32) -> Option<&'static Slot> {
    let mut slots = (0..TABLE_COUNT).map_while(|table| slot(table, handle));
    slots.find(|slot| handle != 0 && slot.handle.load(Acquire) == handle)
}

/// Makes a stopped timer. Handles count up from 1 and are never reused.
pub fn create() -> Result<u32> {
    let handle = 1
        + (LAST_HANDLE.fetch_update(Relaxed, Relaxed, |last| last.checked_add(1)))
            .map_err(|_| invalid("all timer handles are used up", "reuse timers with cutResetTimer"))?;
    let mut table = 0;
    loop {
        match slot(table, handle) {
            None => add_table(table)?,
            Some(slot) if slot.pass(0, handle) => {
                slot.timer.make_new();
                return Ok(handle);
            }
            Some(_) => table += 1,
        }
    }
}

/// Frees a timer. Programs that do so twice worked with the original, so that is no error.
pub fn delete(handle: u32) -> Result<()> {
    if !(1..=LAST_HANDLE.load(Relaxed)).contains(&handle) {
        return Err(unknown(handle));
    }
    if let Some(slot) = find(handle) {
        slot.pass(handle, 0);
    }
    Ok(())
}

/// Calls `action` with a timer and the time.
pub fn with<T>(handle: u32, action: impl FnOnce(&Timer, Nanoseconds) -> T) -> Result<T> {
    let slot = find(handle).ok_or_else(|| unknown(handle))?;
    Ok(action(&slot.timer, system::nanoseconds()))
}

/// The seconds since the previous call with this counter (0 to 2), or 0 on the first.
pub fn lap(counter: i32) -> Option<f64> {
    static LAPS: [AtomicU64; 3] = [const { AtomicU64::new(NEVER) }; 3];
    let last = LAPS.get(usize::try_from(counter).ok()?)?;
    let now = system::nanoseconds();
    Some(now.saturating_sub(last.swap(now, Relaxed)) as f64 / 1e9)
}

fn unknown(handle: u32) -> Error {
    invalid(
        format!("timer {handle} was never created, or has been deleted"),
        "pass a handle from cutCreateTimer",
    )
}
