//! Wall-clock timers, shared by all threads and named by handles.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::invalid;
use crate::helpers::error::{Error, Result};

/// A stopwatch that adds up its intervals. It is told the time, and reads no clock.
#[derive(Default)]
pub struct Timer {
    started: Option<Instant>,
    running: bool,
    total: Duration,
    stops: u32,
}

impl Timer {
    /// Opens an interval, dropping one that is open.
    pub fn start(&mut self, now: Instant) {
        self.started = Some(now);
        self.running = true;
    }

    /// Adds the time since the last start. As in the original, a second stop adds it again.
    pub fn stop(&mut self, now: Instant) {
        self.total += self.since_start(now);
        self.running = false;
        self.stops = self.stops.saturating_add(1);
    }

    /// Forgets all intervals. A running timer runs on, from zero.
    pub fn reset(&mut self, now: Instant) {
        self.total = Duration::ZERO;
        self.stops = 0;
        if self.running {
            self.started = Some(now);
        }
    }

    /// The milliseconds of all intervals, the open one included.
    pub fn value(&self, now: Instant) -> f32 {
        let open = if self.running { self.since_start(now) } else { Duration::ZERO };
        milliseconds(self.total + open)
    }

    /// The mean milliseconds of the closed intervals, or 0 if there is none.
    pub fn average(&self) -> f32 {
        milliseconds(self.total) / self.stops.max(1) as f32
    }

    fn since_start(&self, now: Instant) -> Duration {
        self.started.map_or(Duration::ZERO, |started| now - started)
    }
}

fn milliseconds(time: Duration) -> f32 {
    (time.as_secs_f64() * 1e3) as f32
}

struct Timers {
    live: BTreeMap<u32, Timer>,
    last_handle: u32,
    laps: [Option<Instant>; 3],
}

fn timers() -> MutexGuard<'static, Timers> {
    static TIMERS: Mutex<Timers> =
        Mutex::new(Timers { live: BTreeMap::new(), last_handle: 0, laps: [None; 3] });
    TIMERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a stopped timer. Handles count up from 1 and are never reused.
pub fn create() -> Result<u32> {
    let mut timers = timers();
    let handle = (timers.last_handle.checked_add(1))
        .ok_or_else(|| invalid("all timer handles are used up", "reuse timers with cutResetTimer"))?;
    timers.last_handle = handle;
    timers.live.insert(handle, Timer::default());
    Ok(handle)
}

/// Frees a timer. Programs that do so twice worked with the original, so that is no error.
pub fn delete(handle: u32) -> Result<()> {
    let mut timers = timers();
    if !(1..=timers.last_handle).contains(&handle) {
        return Err(unknown(handle));
    }
    timers.live.remove(&handle);
    Ok(())
}

/// Calls `action` with a timer and the time.
pub fn with<T>(handle: u32, action: impl FnOnce(&mut Timer, Instant) -> T) -> Result<T> {
    let mut timers = timers();
    let timer = timers.live.get_mut(&handle).ok_or_else(|| unknown(handle))?;
    Ok(action(timer, Instant::now()))
}

/// The seconds since the previous call with this counter (0 to 2), or 0 on the first.
pub fn lap(counter: i32) -> Option<f64> {
    let mut timers = timers();
    let last = timers.laps.get_mut(usize::try_from(counter).ok()?)?;
    let now = Instant::now();
    Some((now - last.replace(now).unwrap_or(now)).as_secs_f64())
}

fn unknown(handle: u32) -> Error {
    invalid(
        format!("timer {handle} was never created, or has been deleted"),
        "pass a handle from cutCreateTimer",
    )
}
