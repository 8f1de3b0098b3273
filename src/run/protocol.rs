//! What the command and its library share: a directory, a table of counters, and reports.
//!
//! The command puts the directory first in `LD_LIBRARY_PATH`. The library finds it from its own path.
//! For each new report it connects to [`SOCKET`], writes a message, and reads back the index of a counter.

use std::str::FromStr;

/// A link to the real driver. The library is linked against this name.
pub const DRIVER: &str = "libcudrv-driver.so";
/// Where the command listens.
pub const SOCKET: &str = "socket";
/// A file of 64-bit words that every process maps: see [`word`].
pub const TABLE: &str = "table";

/// How many different reports are counted.
pub const COUNTERS: usize = 4096;

/// The index of each word in [`TABLE`].
pub mod word {
    /// Not 0 under `--sync`.
    pub const SYNC: usize = 0;
    /// Not 0 under `--strict`.
    pub const STRICT: usize = 1;
    /// Not 0 under `--verbose`.
    pub const VERBOSE: usize = 2;
    /// Not 0 once a process has loaded the library.
    pub const REACHED: usize = 3;
    /// How many failures there have been.
    pub const CLOCK: usize = 4;
    /// The length of the table.
    pub const END: usize = count(super::COUNTERS);

    /// How often a report's failure has happened.
    pub const fn count(counter: usize) -> usize {
        CLOCK + 1 + 2 * counter
    }

    /// [`CLOCK`] when it last happened, or 0 if the program then repeated the call with success.
    pub const fn time(counter: usize) -> usize {
        count(counter) + 1
    }
}

/// When a report is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Urgency {
    /// At once: a correct program never does this.
    Now,
    /// If the program then fails.
    Held,
    /// Only under `--verbose`: correct programs do this all the time.
    Routine,
}

/// What a report is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The driver returned an error.
    Failure,
    /// The call's input looks wrong, but the driver has not refused it.
    Suspect,
    /// The program crashed inside the call.
    Crash,
}

impl Event {
    /// The name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Suspect => "suspect",
            Self::Crash => "crash",
        }
    }
}

/// Where in the program a call was made. Both lists start with the innermost frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// Each frame's executable or library, and the address of the call within that file.
    pub native: Vec<(String, u64)>,
    /// Each Python frame's function, file and line.
    pub python: Vec<(String, String, u64)>,
}

/// One diagnosis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Report {
    /// When to show it.
    pub urgency: Urgency,
    /// What happened.
    pub event: Event,
    /// The driver's exact symbol.
    pub symbol: String,
    /// The driver's code, for [`Event::Failure`].
    pub code: u32,
    /// What went wrong.
    pub cause: String,
    /// The fix for a caller of the driver API.
    pub fix: String,
    /// The fix for a caller of the runtime API.
    pub runtime_fix: String,
    /// The symbol of the kernel concerned, if any.
    pub kernel: Option<String>,
    /// Where the call was made.
    pub at: Site,
    /// Where the memory that `cause` speaks of was freed; else empty.
    pub freed_at: Site,
}

const URGENCIES: [Urgency; 3] = [Urgency::Now, Urgency::Held, Urgency::Routine];
const EVENTS: [Event; 3] = [Event::Failure, Event::Suspect, Event::Crash];

impl Report {
    /// The message that carries this report from process `pid`: its fields, each ending in a NUL.
    pub fn encode(&self, pid: u32) -> String {
        let mut fields = vec![pid.to_string()];
        fields.extend([self.urgency as u32, self.event as u32, self.code].map(|number| number.to_string()));
        fields.extend([&self.symbol, &self.cause, &self.fix, &self.runtime_fix].map(String::clone));
        fields.push(self.kernel.clone().unwrap_or_default());
        for Site { native, python } in [&self.at, &self.freed_at] {
            fields.push(native.len().to_string());
            fields.extend(native.iter().flat_map(|(path, address)| [path.clone(), address.to_string()]));
            fields.push(python.len().to_string());
            fields.extend(
                python.iter().flat_map(|(name, file, line)| [name.clone(), file.clone(), line.to_string()]),
            );
        }
        fields.iter().map(|field| field.replace('\0', "") + "\0").collect()
    }

    /// The report in a message, and its process. None if the message is not whole.
    pub fn decode(message: &[u8]) -> Option<(Self, u32)> {
        let mut fields = Fields(str::from_utf8(message).ok()?);
        let pid = fields.next()?;
        let report = Self {
            urgency: *URGENCIES.get(fields.next::<usize>()?)?,
            event: *EVENTS.get(fields.next::<usize>()?)?,
            code: fields.next()?,
            symbol: fields.next()?,
            cause: fields.next()?,
            fix: fields.next()?,
            runtime_fix: fields.next()?,
            kernel: Some(fields.next::<String>()?).filter(|symbol| !symbol.is_empty()),
            at: fields.site()?,
            freed_at: fields.site()?,
        };
        Some((report, pid))
    }
}

/// The unread part of a message.
struct Fields<'a>(&'a str);

impl Fields<'_> {
    fn next<T: FromStr>(&mut self) -> Option<T> {
        let field;
        (field, self.0) = self.0.split_once('\0')?;
        field.parse().ok()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.next::<usize>()?).map(|_| item(self)).collect()
    }

    fn site(&mut self) -> Option<Site> {
        Some(Site {
            native: self.list(|fields| Some((fields.next()?, fields.next()?)))?,
            python: self.list(|fields| Some((fields.next()?, fields.next()?, fields.next()?)))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_arrives_whole_or_not_at_all() {
        let site =
            Site { native: vec![("/a b".into(), u64::MAX)], python: vec![("f".into(), "é".into(), 3)] };
        for (urgency, event) in URGENCIES.into_iter().zip(EVENTS) {
            let report = Report {
                urgency,
                event,
                symbol: "cuInit".into(),
                code: 700,
                cause: "one\n\"two\"".into(),
                fix: "driver".into(),
                runtime_fix: "runtime".into(),
                kernel: Some("k".into()),
                at: Site::default(),
                freed_at: site.clone(),
            };
            let message = report.encode(7).into_bytes();
            assert_eq!(Report::decode(&message), Some((report, 7)));
            assert!((0..message.len()).all(|length| Report::decode(&message[..length]).is_none()));
        }
    }
}
