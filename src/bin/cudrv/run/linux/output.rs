//! Reports as text and as JSON.

use std::fs::File;
use std::io::{self, Write};

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, printable, printable_path};
use cudrv_sys::__internal::run_protocol::{Event, Report, Urgency};
use cudrv_sys::CUresult;
use serde_json::{Value, json};

use super::Options;
use super::call_site::CallSite;

pub struct Output {
    /// None for stderr.
    log: Option<File>,
    json: bool,
}

impl Output {
    pub fn open(options: &Options) -> Result<Self, String> {
        let log = options.log.as_deref().map(|path| {
            File::create(path).map_err(|why| format!("cannot write {}: {why}", printable_path(path)))
        });
        Ok(Self { log: log.transpose()?, json: options.json })
    }

    /// A whole report. Only one that was held has a count.
    pub fn report(&mut self, report: &Report, pid: u32, count: Option<u64>) {
        let at = CallSite::new(&report.at, report.kernel.as_deref());
        let freed_at = CallSite::new(&report.freed_at, None);
        let fix = if at.uses_runtime { &report.runtime_fix } else { &report.fix };

        let times = count.filter(|count| *count > 1).map(|count| format!(", {count} times"));
        let mut text = format!("cudrv: {}{}\n", headline(report), times.unwrap_or_default());
        text += &Error::new(CUresult(report.code), &report.cause, fix).explanation();
        text += &at.lines("at:");
        text += &freed_at.lines("freed:");

        let mut object = summary(report, pid, &at);
        object["cause"] = json!(report.cause);
        object["fix"] = json!(fix);
        object["freed_at"] = freed_at.to_json();
        object["count"] = json!(count.unwrap_or(1));
        self.write(&text, &object);
    }

    /// The final count of a report that has been shown.
    pub fn repeats(&mut self, report: &Report, pid: u32, count: u64) {
        let at = CallSite::new(&report.at, report.kernel.as_deref());
        let place = at.frames.first().map(|frame| format!(" at {frame}")).unwrap_or_default();
        let mut object = summary(report, pid, &at);
        object["event"] = json!("repeats");
        object["count"] = json!(count);
        self.write(&format!("cudrv: {}{place} happened {count} times\n", headline(report)), &object);
    }

    pub fn introduce_held(&mut self, shown: usize, all: usize) {
        let rest =
            if shown < all { format!(" ({shown} of {all}; --verbose shows all)") } else { String::new() };
        if !self.json {
            self.write(&format!("cudrv: the program failed; this came last{rest}:\n"), &Value::Null);
        }
    }

    /// Says that nothing was watched.
    pub fn unreached(&mut self, program: &str, no_driver: Option<String>) {
        let (cause, fix) = match no_driver {
            Some(reason) => (printable(reason), "install the NVIDIA driver; cudrv doctor checks it"),
            None => (
                "it did not use CUDA, or it loaded the driver by a full path, by an RPATH, \
                 or after changing LD_LIBRARY_PATH"
                    .into(),
                "if a script sets LD_LIBRARY_PATH, put cudrv run inside the script, after that line",
            ),
        };
        let explanation = Error::new(CUresult(0), &cause, fix).explanation();
        let text = format!("cudrv: {program} never loaded cudrv's library, so nothing was watched\n");
        self.write(&(text + &explanation), &json!({"event": "unwatched", "cause": cause, "fix": fix}));
    }

    /// One write, so that the program's own output cannot split a line.
    fn write(&mut self, text: &str, object: &Value) {
        let text = if self.json { &format!("{object}\n") } else { text };
        if let Some(log) = &mut self.log {
            let Err(why) = log.write_all(text.as_bytes()) else { return };
            let _ = writeln!(io::stderr(), "cudrv: cannot write the log, so reports follow here: {why}");
            self.log = None;
        }
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

/// The name in source code: `cuMemcpyHtoD` for `cuMemcpyHtoD_v2_ptds`.
fn call(report: &Report) -> &str {
    report.symbol.split('_').next().unwrap_or_default()
}

fn code_name(report: &Report) -> String {
    printable(driver::describe(CUresult(report.code)).name.to_bytes())
}

fn headline(report: &Report) -> String {
    match report.event {
        Event::Failure => format!("{}: {} ({})", call(report), code_name(report), report.code),
        Event::Suspect => format!("{}: suspect argument", call(report)),
        Event::Crash => format!("{}: the program crashed inside this call", call(report)),
    }
}

fn summary(report: &Report, pid: u32, at: &CallSite) -> Value {
    let is_failure = report.event == Event::Failure;
    json!({
        "event": report.event.name(),
        "mistake": report.urgency == Urgency::Now,
        "pid": pid,
        "call": call(report),
        "runtime_call": at.runtime_call,
        "code": is_failure.then_some(report.code),
        "name": is_failure.then(|| code_name(report)),
        "kernel": report.kernel,
        "at": at.to_json(),
    })
}
