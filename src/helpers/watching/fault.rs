//! Which launch made the GPU fault.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::arguments;
use super::launch::{Launch, Work};
use super::record::{Time, Words};
use super::report::{COMMAND, Report};
use super::suspects::{Judge, Suspect};
use crate::helpers::driver::diagnosis::general;
use crate::helpers::driver::fault::account;
use crate::helpers::error::{Error, counted};
use crate::helpers::signature::Param;
use crate::raw::*;

/// How many kernels are listed from each end of a long list.
const LISTED_AT_EACH_END: usize = 4;
const MOST_ARGUMENT_SETS: usize = 4;
const MOST_SUSPECTS: usize = 3;

/// What a GPU core dump says of the launch that faulted or hung.
pub struct Located {
    /// The code, the cause and the fix.
    pub error: Error,
    /// The kernel's symbol; empty if the dump does not give it.
    pub symbol: String,
    /// Its grid and its block, if the dump gives the launch.
    pub shape: Option<[[u32; 3]; 2]>,
    /// Its arguments, as the kernel got them.
    pub parameters: Vec<u8>,
}

impl Located {
    /// Whether the dump may be of this launch.
    pub(super) fn fits(&self, launch: &Launch) -> bool {
        let has_value = |(param, bytes): (&Param, &[u8])| {
            self.parameters.get(param.offset..param.offset + bytes.len()).is_none_or(|dumped| dumped == bytes)
        };
        launch.kernel.facts.symbol == self.symbol
            && (launch.is_changed
                || (self.shape.is_none_or(|[grid, _]| grid == launch.head.grid)
                    && launch.arguments().all(has_value)))
    }
}

/// The evidence on a fault, at the time that a call returned it.
pub struct Scene<'a> {
    /// The work that no wait has seen the end of, the oldest first.
    pub unfinished: Vec<(Time, &'a Work)>,
    /// Whether there may be more of it.
    pub has_gap: bool,
    pub judge: Judge<'a>,
}

impl Scene<'_> {
    /// Each launch once, however often its graph was launched with no free between.
    fn launches(&self) -> impl Iterator<Item = (Time, &Launch)> {
        let mut last_graph = None;
        let distinct = self.unfinished.iter().filter(move |(time, work)| {
            let Work::Graph(graph, _) = work else { return true };
            let state = (Arc::as_ptr(graph), self.judge.allocations.frees_before(*time));
            last_graph.replace(state) != Some(state)
        });
        distinct.flat_map(|(time, work)| work.launches().iter().map(|launch| (*time, launch)))
    }

    /// The oldest launch of the only kernel that can be guilty.
    fn only_kernel(&self) -> Option<(Time, &Launch)> {
        let is_whole = |(_, work): &(_, &Work)| !matches!(work, Work::Graph(graph, _) if !graph.is_whole);
        let first =
            self.launches().next().filter(|_| !self.has_gap && self.unfinished.iter().all(is_whole))?;
        let symbol = first.1.kernel.symbol()?;
        self.launches().all(|(_, launch)| launch.kernel.facts.symbol == symbol).then_some(first)
    }

    /// Writes the report on a fault from the record alone. `is_own` says that the failing call waited for its launch.
    pub fn explain(&self, report: &mut Report, is_own: bool) {
        let code = CUresult(report.code);
        let only = self.only_kernel();
        // Another thread's kernel may have been running too.
        let is_own = is_own && self.unfinished.len() == 1;
        let heading = match (only, self.unfinished.is_empty()) {
            (_, true) if self.has_gap => "the record of the launches was lost",
            (_, true) => "no launch was seen since the last wait that succeeded",
            _ if is_own => "this launch faulted:",
            (Some(_), _) => {
                "only one kernel has been launched since the last wait that succeeded, so it is this one:"
            }
            (None, _) => "launched since the last wait that succeeded, the oldest first:",
        };
        report.words = Words::new(format!("{heading}{}", list(&self.unfinished)), "");
        if let Some((time, launch)) = only {
            report.kernel = launch.kernel.symbol();
            if self.launches().all(|(_, other)| other.bytes == launch.bytes) {
                arguments::describe(report, launch, self.judge.allocations, time);
            }
            if !is_own && self.unfinished.len() == 1 && launch.head.site != 0 {
                report.add_line("it was launched", " at ", &launch.site);
            }
        }
        let leads = self.leads(code, self.launches(), only.is_some());
        let suspects = leads.iter().map(|lead| lead.words.cause.clone());
        let meaning = if code == CUDA_SUCCESS { String::new() } else { general(code).cause + "\n" };
        report.words.cause = meaning + &account(is_own, &report.words.cause, suspects);

        if only.is_none() {
            report.words.advise(
                "run it again with cudrv run --locate, which names the kernel, its line and its launch",
            );
        }
        let has_cause = leads.first().is_some_and(|lead| lead.is_sure);
        take_lead(report, leads);
        if code == CUDA_ERROR_ASSERT {
            report.words.advise("read the assertion that the kernel printed on standard error");
        } else if let Some((_, launch)) = only {
            report.words.advise(match has_cause {
                true => "if that is not the cause, cudrv run --locate gives the line",
                false => {
                    "check what that kernel does with those arguments; cudrv run --locate gives the line"
                }
            });
            advise_sanitizer(report, &launch.kernel.facts.symbol);
        } else {
            report.words.advise("compute-sanitizer also gives the data address, but is many times slower");
        }
    }

    /// Writes the report on a fault that a dump has located. `launch` is the record's, with the dump's arguments.
    pub fn explain_located(&self, report: &mut Report, located: &Located, time: Time, launch: &Launch) {
        report.words = Words::new(&located.error.cause, "");
        if !launch.bytes.is_empty() {
            report.words.cause += &format!("\nthe launch is {launch}");
        }
        arguments::describe(report, launch, self.judge.allocations, time);
        let leads = self.leads(located.error.code, [(time, launch)].into_iter(), true);
        leads.iter().for_each(|lead| report.words.cause += &format!("\nsuspect: {}", lead.words.cause));
        take_lead(report, leads);
        report.words.advise(&located.error.fix);
        advise_sanitizer(report, &located.symbol);
    }

    /// The surest leads, the earliest launch first. Weak ones count only if there is nothing better.
    fn leads<'a>(
        &self,
        code: CUresult,
        launches: impl Iterator<Item = (Time, &'a Launch)>,
        is_guilty: bool,
    ) -> Vec<Suspect> {
        let (mut sure, mut weak) = (Vec::<Suspect>::new(), Vec::new());
        let lead =
            |is_sure, words: Option<Words>| Some(Suspect { is_sure, words: words?, ..Suspect::default() });
        let allocations = self.judge.allocations;
        for (time, launch) in launches {
            let mut leads = Vec::new();
            if code == CUDA_ERROR_MISALIGNED_ADDRESS {
                leads.extend(lead(true, arguments::misaligned(launch, allocations, time, false)));
                leads.extend(lead(false, arguments::misaligned(launch, allocations, time, is_guilty)));
            } else if matches!(code, CUDA_ERROR_ILLEGAL_ADDRESS | CUDA_ERROR_INVALID_ADDRESS_SPACE) {
                let (signature, given) = (launch.kernel.signature(), launch.head.given as usize);
                let short =
                    signature.check_size(given).err().filter(|_| (1..signature.size()).contains(&given));
                leads.extend(lead(true, short.map(Words::from)));
                leads.extend(self.judge.suspects(launch, time));
                leads.extend(lead(false, arguments::too_large_for_int(launch, allocations, time)));
            }
            for lead in leads {
                let kept = if lead.is_sure { &mut sure } else { &mut weak };
                if kept.len() < MOST_SUSPECTS && kept.iter().all(|old| old.words != lead.words) {
                    kept.push(lead);
                }
            }
        }
        // Among many kernels, some innocent one nearly always has a NULL argument or a leftover in a struct.
        let kernels: HashSet<_> = self.launches().map(|(_, launch)| launch.head.kernel).collect();
        weak.retain(|_| is_guilty || kernels.len() <= LISTED_AT_EACH_END);
        if sure.is_empty() { weak } else { sure }
    }
}

/// Adds the fix of the first lead.
fn take_lead(report: &mut Report, leads: Vec<Suspect>) {
    let Some(Suspect { is_sure, words, freed_at, .. }) = leads.into_iter().next() else { return };
    let Words { driver_fix, runtime_fix, .. } = &mut report.words;
    for (fix, more) in [(driver_fix, words.driver_fix), (runtime_fix, words.runtime_fix)] {
        let start = if is_sure && fix.is_empty() { "" } else { "for the suspect: " };
        *fix += &format!("{}{start}{more}", if fix.is_empty() { "" } else { "\n" });
    }
    report.freed_at = freed_at;
}

/// A dump has no data address, so the sanitizer must watch that one kernel.
fn advise_sanitizer(report: &mut Report, symbol: &str) {
    const LONGEST: usize = 100;
    let is_access = matches!(
        CUresult(report.code),
        CUDA_ERROR_ILLEGAL_ADDRESS | CUDA_ERROR_MISALIGNED_ADDRESS | CUDA_ERROR_INVALID_ADDRESS_SPACE
    );
    // The option takes any part of the symbol.
    let part: String =
        symbol.chars().take_while(|it| it.is_ascii_alphanumeric() || *it == '_').take(LONGEST).collect();
    if is_access && !part.is_empty() {
        report
            .words
            .advise(&format!("for the address: compute-sanitizer --kernel-name kns={part} {COMMAND}"));
    }
}

/// A line for each kernel's distinct launches. Where there are many, the rarest are the likeliest to be wrong.
pub fn list(unfinished: &[(Time, &Work)]) -> String {
    let (mut kernels, mut positions) = (Vec::<Vec<(&Launch, bool, usize)>>::new(), HashMap::new());
    for run in unfinished.chunk_by(|one, next| matches!((one.1, next.1), (Work::Graph(one, _), Work::Graph(next, _)) if Arc::ptr_eq(one, next))) {
        for launch in run[0].1.launches() {
            let position = *positions.entry(Arc::as_ptr(&launch.kernel)).or_insert(kernels.len());
            kernels.resize_with(kernels.len().max(position + 1), Vec::new);
            kernels[position].push((launch, matches!(run[0].1, Work::Graph(..)), run.len()));
        }
    }
    let hidden = LISTED_AT_EACH_END..kernels.len().saturating_sub(LISTED_AT_EACH_END);
    let mut text = String::new();
    for (position, launches) in kernels.iter().enumerate() {
        if !hidden.contains(&position) {
            text += &distinct_lines(launches);
        } else if position == hidden.start {
            text += &format!("\n  ({})", counted(hidden.len(), "other kernel"));
        }
    }
    text
}

fn distinct_lines(launches: &[(&Launch, bool, usize)]) -> String {
    let mut sets = HashMap::new();
    for (position, (launch, is_in_graph, count)) in launches.iter().enumerate() {
        let line = format!("{launch}{}", if *is_in_graph { ", in a graph" } else { "" });
        sets.entry(line).or_insert((0, position)).0 += count;
    }
    let mut sets: Vec<_> = sets.into_iter().collect();
    sets.sort_by_key(|(_, (count, position))| (*count, std::cmp::Reverse(*position)));
    let others = sets.split_off(sets.len().min(MOST_ARGUMENT_SETS)).len();
    sets.sort_by_key(|(_, (_, position))| *position);
    let lines = sets.into_iter().map(|(line, (count, _))| match count {
        1 => format!("\n  {line}"),
        _ => format!("\n  {line}, {count} times"),
    });
    lines
        .chain((others > 0).then(|| format!("\n  (and with {} of arguments)", counted(others, "other set"))))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::launch::tests::launch;
    use super::*;

    fn listed(launches: Vec<Launch>) -> String {
        let work: Vec<_> = launches.into_iter().map(Work::Kernel).collect();
        list(&(0..).zip(&work).collect::<Vec<_>>()).replace(", grid 2 x 3, block 32", "").replace("\n  ", "|")
    }

    #[test]
    fn a_long_list_keeps_both_ends() {
        let mut launches: Vec<_> = (0..10).map(|index| launch(&format!("k{index}"), &[])).collect();
        launches.push(launches[0].clone());
        assert_eq!(listed(launches), "|k0, 2 times|k1|k2|k3|(2 other kernels)|k6|k7|k8|k9");
    }

    #[test]
    fn the_rarest_arguments_are_shown() {
        let first = launch("k", &[(4, 0)]);
        let with = |value: u8| Launch { bytes: vec![value, 0, 0, 0], ..first.clone() };
        let text = listed([1, 1, 1, 2, 2, 9, 3, 3, 4, 4].map(with).into()).replace("k, arguments ", "");
        assert_eq!(text, "|(2), 2 times|(9)|(3), 2 times|(4), 2 times|(and with 1 other set of arguments)");
    }
}
