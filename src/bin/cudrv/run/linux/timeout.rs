//! `--timeout`: reports, lets any dumps be written, and then ends the program and all that it started.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cudrv_sys::__internal::watching::LONG_WAIT;

use super::system;
use super::watcher::Watcher;

/// A full GPU takes up to 10 s to dump, and each process must wait its turn.
const TIME_TO_DUMP: Duration = Duration::from_secs(60);
const TIME_TO_END: Duration = Duration::from_secs(3);

pub struct Timeout {
    limit: Duration,
    stage: Stage,
    /// When the stage began.
    since: Instant,
    /// The processes that the stage waits for.
    awaited: BTreeSet<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Running,
    Dumping,
    Terminated,
    Killed,
}

impl Timeout {
    pub fn new(limit: Option<Duration>) -> Self {
        Self {
            limit: limit.unwrap_or(Duration::MAX),
            stage: Stage::Running,
            since: Instant::now(),
            awaited: BTreeSet::new(),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.stage != Stage::Running
    }

    /// Whether it has begun to end the processes, and has not finished.
    pub fn is_busy(&self) -> bool {
        matches!(self.stage, Stage::Dumping | Stage::Terminated)
    }

    /// `program` is the program's pid, while it has not been reaped.
    pub fn step(&mut self, mut watcher: Option<&mut Watcher>, program: Option<u32>) {
        self.awaited.retain(|pid| system::is_alive(*pid));
        let is_done = |patience| self.awaited.is_empty() || self.since.elapsed() >= patience;
        let (stage, signal) = match self.stage {
            Stage::Running if self.since.elapsed() >= self.limit => {
                let least = LONG_WAIT.min(self.limit / 4);
                self.awaited =
                    watcher.as_mut().map(|watcher| watcher.report_hangs(least, true)).unwrap_or_default();
                (Stage::Dumping, None)
            }
            Stage::Dumping if is_done(TIME_TO_DUMP) => (Stage::Terminated, Some(libc::SIGTERM)),
            Stage::Terminated if is_done(TIME_TO_END) => (Stage::Killed, Some(libc::SIGKILL)),
            _ => return,
        };
        if let Some(signal) = signal {
            let watched = watcher.iter().flat_map(|watcher| watcher.live_pids());
            self.awaited = system::with_descendants(
                watched.chain(program).chain(self.awaited.iter().copied()).collect(),
            );
            self.awaited.iter().for_each(|pid| system::send(*pid as i32, signal));
        }
        (self.stage, self.since) = (stage, Instant::now());
    }
}
