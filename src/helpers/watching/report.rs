//! One diagnosis, with call sites that only the command can turn into names.

use std::sync::Arc;

use super::record::{Id, Site, Words};
use super::urgency::Urgency;

/// Stands in a cause for the next of [`Report::places`]. No text from outside has a control character.
pub const PLACE: char = '\u{1}';
/// Stands in a fix for the program's command line.
pub const COMMAND: char = '\u{2}';

/// What a report is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The driver returned an error.
    Failure,
    /// A kernel faulted.
    Fault,
    /// The call's input looks wrong, but the driver has not refused it.
    Suspect,
    /// The program died inside the call.
    Crash,
    /// The call has not returned.
    Hang,
}

/// One diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Report {
    /// Tells it from the process's other reports.
    pub id: Id,
    /// What happened.
    pub kind: Kind,
    /// When to show it.
    pub urgency: Urgency,
    /// The driver's exact symbol; empty if no call is concerned.
    pub symbol: String,
    /// The driver's code, for a failure or a fault.
    pub code: u32,
    /// The cause and the fix.
    pub words: Words,
    /// The sites that the cause speaks of, in order.
    pub places: Vec<Arc<Site>>,
    /// The symbol of the kernel concerned, if any.
    pub kernel: Option<String>,
    /// Where the call was made.
    pub at: Arc<Site>,
    /// Where the memory that the cause speaks of was freed; else empty.
    pub freed_at: Arc<Site>,
    /// Whether it is no mistake if a math library made the call.
    pub excuses_libraries: bool,
    /// Set where a full GPU may be the cause.
    pub shortage: Option<Shortage>,
}

/// A failure that the other processes on the GPU may explain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shortage {
    /// The GPU, if the process had chosen one.
    pub pci_bus_id: Option<String>,
    /// Whether the driver's code says so itself.
    pub is_sure: bool,
    /// Whether the request would not fit an empty GPU either.
    pub is_beyond_any_room: bool,
}

impl Report {
    /// A report with no site, kernel or code so far.
    pub fn new(kind: Kind, urgency: Urgency, symbol: &str, words: impl Into<Words>) -> Self {
        Self {
            id: 0,
            kind,
            urgency,
            symbol: symbol.into(),
            code: 0,
            words: words.into(),
            places: Vec::new(),
            kernel: None,
            at: Arc::default(),
            freed_at: Arc::default(),
            excuses_libraries: false,
            shortage: None,
        }
    }

    /// Adds a line to the cause, and `at` the site if that is known.
    pub(super) fn add_line(&mut self, line: &str, at: &str, site: &Arc<Site>) {
        self.words.cause += &format!("\n{line}");
        if **site != Site::default() {
            self.words.cause += &format!("{at}{PLACE}");
            self.places.push(site.clone());
        }
    }
}

impl Words {
    /// The same words for every API.
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        let fix = fix.into();
        Self { cause: cause.into(), driver_fix: fix.clone(), runtime_fix: fix }
    }

    /// Adds a line to the fix.
    pub fn advise(&mut self, line: &str) {
        for fix in [&mut self.driver_fix, &mut self.runtime_fix] {
            *fix += &format!("{}{line}", if fix.is_empty() { "" } else { "\n" });
        }
    }
}
