//! A line on the terminal that says how far a long scan has got.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// A scan that ends sooner shows nothing.
const EVERY: Duration = Duration::from_millis(200);

pub struct Progress {
    doing: &'static str,
    total: u64,
    /// `None` where standard error is no terminal.
    state: Option<Mutex<State>>,
}

struct State {
    done: u64,
    shown_at: Instant,
    width: usize,
}

impl Progress {
    pub fn new(doing: &'static str, total: u64) -> Self {
        let state = || Mutex::new(State { done: 0, shown_at: Instant::now(), width: 0 });
        Self { doing, total: total.max(1), state: io::stderr().is_terminal().then(state) }
    }

    pub fn advance(&self, amount: u64) {
        let Some(Ok(mut state)) = self.state.as_ref().map(Mutex::lock) else { return };
        state.done = state.done.saturating_add(amount);
        if state.shown_at.elapsed() >= EVERY {
            let line = format!("{}: {}%", self.doing, u128::from(state.done) * 100 / u128::from(self.total));
            let _ = write!(io::stderr(), "\r{line}");
            (state.shown_at, state.width) = (Instant::now(), line.len());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Ok(State { width: width @ 1.., .. })) = self.state.take().map(Mutex::into_inner) {
            let _ = write!(io::stderr(), "\r{:width$}\r", "");
        }
    }
}
