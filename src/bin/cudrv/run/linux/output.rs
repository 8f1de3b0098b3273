//! Reports as text and as JSON.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, printable};
use cudrv_sys::__internal::watching::report::{COMMAND, Kind, PLACE, Report};
use cudrv_sys::CUresult;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call_site::CallSite;
use super::log::Log;
use super::system;
use crate::json::AsAscii;

/// In a run's directory: what the runs inside it have shown, a [`Shown`] on each line.
pub const INNER_REPORTS: &str = "inner";

/// The process that a report is from.
#[derive(Clone, Default)]
pub struct Source {
    pub pid: u32,
    pub rank: Option<Arc<str>>,
    pub is_one_of_many: bool,
}

/// A report in both its forms. One that only introduces others has no object.
#[derive(Serialize, Deserialize)]
pub struct Shown {
    pid: u32,
    text: String,
    object: Value,
    is_on_stderr: bool,
}

pub struct Output {
    pub log: Log,
    is_json: bool,
    /// The program and its arguments, as a shell would take them.
    command: String,
    outer_run: Option<File>,
    pub has_shown_mistake: bool,
}

impl Output {
    pub fn new(log: Log, is_json: bool, command: String, outer_run: Option<&Path>) -> Self {
        let outer_run = outer_run
            .and_then(|it| File::options().create(true).append(true).open(it.join(INNER_REPORTS)).ok());
        Self { log, is_json, command, outer_run, has_shown_mistake: false }
    }

    /// A whole report. Only one that was held back has a count above 1.
    pub fn report(&mut self, report: &Report, from: &Source, is_mistake: bool, count: u64) {
        let at = CallSite::new(&report.at, report.kernel.as_deref());
        let freed_at = CallSite::new(&report.freed_at, None);
        let fix = if at.uses_runtime { &report.words.runtime_fix } else { &report.words.driver_fix };
        let fix = fix.replace(COMMAND, &self.command);
        let places =
            report.places.iter().map(|site| CallSite::new(site, report.kernel.as_deref()).headline());
        let parts = report.words.cause.split(PLACE).zip(places.chain([String::new()]));
        let cause: String = parts.flat_map(|(text, place)| [text.into(), place]).collect();

        let times = if count > 1 { format!(", {count} times") } else { String::new() };
        let mut text = format!("cudrv: {}{times}\n", headline(report));
        text += &Error::new(CUresult(report.code), &cause, &fix).explanation();
        text += &at.lines("at:");
        text += &freed_at.lines("freed:");
        match &from.rank {
            Some(rank) => {
                text += &format!(
                    "  from:  rank {}, process {} on {}\n",
                    printable(&**rank),
                    from.pid,
                    system::host()
                )
            }
            None if from.is_one_of_many => text += &format!("  from:  process {}\n", from.pid),
            None => {}
        }

        let mut object = summary(report, from, is_mistake, &at, count);
        object["cause"] = json!(cause);
        object["fix"] = json!(fix);
        object["freed_at"] = freed_at.to_json();
        self.write(from.pid, text, object);
    }

    /// The final count of a report that has been shown.
    pub fn repeats(&mut self, report: &Report, from: &Source, is_mistake: bool, count: u64) {
        let at = CallSite::new(&report.at, report.kernel.as_deref());
        let place = at.frames.first().map(|frame| format!(" at {frame}")).unwrap_or_default();
        let mut object = summary(report, from, is_mistake, &at, count);
        object["event"] = json!("repeats");
        self.write(from.pid, format!("cudrv: {}{place} happened {count} times\n", headline(report)), object);
    }

    pub fn introduce_held(&mut self, pid: u32, shown: usize, all: usize) {
        let rest =
            if shown < all { format!(" ({shown} of {all}; --verbose shows all)") } else { String::new() };
        self.write(pid, format!("cudrv: the program failed; this came last{rest}:\n"), Value::Null);
    }

    /// Says that something was not watched, or not as the user asked.
    pub fn unwatched(&mut self, headline: &str, cause: &str, fix: &str) {
        let text = format!("cudrv: {headline}\n{}", Error::new(CUresult(0), cause, fix).explanation());
        self.write(std::process::id(), text, json!({"event": "unwatched", "cause": cause, "fix": fix}));
    }

    fn write(&mut self, pid: u32, text: String, object: Value) {
        self.show(Shown { pid, text, object, is_on_stderr: false });
    }

    /// Writes a report of this run or of one inside it, and passes it on to a run around it.
    pub fn show(&mut self, mut shown: Shown) {
        self.has_shown_mistake |= shown.object["mistake"] == true;
        let mut json = Vec::new();
        let _ = writeln!(AsAscii(&mut json), "{}", shown.object);
        let line = if self.is_json { &json } else { shown.text.as_bytes() };
        if !(self.is_json && shown.object.is_null() || shown.is_on_stderr && self.log.is_stderr()) {
            self.log.write(shown.pid, line);
        }
        shown.is_on_stderr |= self.log.is_stderr();
        if let Some(outer) = &mut self.outer_run {
            let _ = outer.write_all(format!("{}\n", json!(shown)).as_bytes());
        }
    }
}

/// The name in source code: `cuMemcpyHtoD` for `cuMemcpyHtoD_v2_ptds`.
fn call(report: &Report) -> Option<&str> {
    report.symbol.split('_').next().filter(|name| !name.is_empty())
}

fn code_name(report: &Report) -> String {
    printable(driver::describe(CUresult(report.code)).name.to_bytes())
}

fn headline(report: &Report) -> String {
    let what = match report.kind {
        Kind::Fault if report.code == 0 => "a kernel faulted, and the driver ended the program".into(),
        Kind::Failure | Kind::Fault => format!("{} ({})", code_name(report), report.code),
        Kind::Suspect => "suspect argument".into(),
        Kind::Crash => "the program crashed inside this call".into(),
        Kind::Hang if call(report).is_some() => "the program is still waiting in this call".into(),
        Kind::Hang => "the program has not ended in time".into(),
    };
    call(report).map_or(what.clone(), |call| format!("{call}: {what}"))
}

fn summary(report: &Report, from: &Source, is_mistake: bool, at: &CallSite, count: u64) -> Value {
    let event = match report.kind {
        Kind::Failure | Kind::Fault => "failure",
        Kind::Suspect => "suspect",
        Kind::Crash => "crash",
        Kind::Hang => "hang",
    };
    json!({
        "event": event,
        "mistake": is_mistake,
        "pid": from.pid,
        "rank": from.rank.as_deref(),
        "host": system::host(),
        "call": call(report),
        "runtime_call": at.runtime_call,
        "code": (report.code != 0).then_some(report.code),
        "name": (report.code != 0).then(|| code_name(report)),
        "kernel": report.kernel,
        "at": at.to_json(),
        "count": count,
    })
}
