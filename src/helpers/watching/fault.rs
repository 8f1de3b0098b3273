//! Which launch made the GPU fault.

use std::fmt::Write;
use std::sync::Arc;

use super::launch::Launch;
use super::suspects::{Confidence, Judge, Suspect, short_buffer};
use super::{Finding, Time};
use crate::helpers::driver::diagnosis::general;
use crate::helpers::error::{Error, counted};
use crate::raw::{CUDA_ERROR_ILLEGAL_ADDRESS, CUresult};

/// How many kernels are listed from each end of a long list.
const LISTED_AT_EACH_END: usize = 3;
const MOST_SUSPECTS: usize = 3;

/// What one call gave the GPU to do.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a launch must not allocate")]
pub enum Work {
    /// One kernel.
    Kernel(Launch),
    /// The kernels of a graph.
    Graph(Arc<[Launch]>),
}

impl Work {
    /// The symbol of its kernel, unless it is a graph.
    pub fn symbol(&self) -> Option<&'static str> {
        let Self::Kernel(Launch { kernel, .. }) = self else { return None };
        Some(&kernel.symbol)
    }

    /// Makes it a kernel's launch, for the caller to overwrite.
    #[inline(always)]
    pub fn reused_for_kernel(&mut self) -> &mut Launch {
        if let Self::Graph(_) = self {
            *self = Self::Kernel(Launch::blank());
        }
        let Self::Kernel(launch) = self else { unreachable!() };
        launch
    }

    /// Its launches.
    pub fn launches(&self) -> &[Launch] {
        match self {
            Self::Kernel(launch) => std::slice::from_ref(launch),
            Self::Graph(launches) => launches,
        }
    }
}

/// Explains a fault. `unfinished` is the work that no wait has seen the end of, the oldest first.
/// `is_own` says that it is what the reporting call itself launched.
pub fn explain<S: Clone>(
    code: CUresult,
    unfinished: &[(Time, Work)],
    is_own: bool,
    judge: &Judge<S>,
) -> Finding<S> {
    let Error { mut cause, .. } = general(code);
    cause += if is_own { "\nthis launch faulted" } else { "\nan earlier kernel faulted, not this call" };
    cause += &match unfinished {
        [] => "\nno launch was seen since the last wait that succeeded".into(),
        [(_, Work::Kernel(launch))] if is_own => format!("\nthe kernel is {launch}"),
        _ if is_own => format!("\nthe graph's kernels:{}", list(unfinished)),
        _ => format!("\nlaunched since the last wait that succeeded, the oldest first:{}", list(unfinished)),
    };

    let mut suspects =
        if code == CUDA_ERROR_ILLEGAL_ADDRESS { suspects(unfinished, judge) } else { Vec::new() };
    for Suspect { finding, .. } in &suspects {
        let _ = write!(cause, "\nsuspect: {}", finding.error.cause);
    }
    if suspects
        .first()
        .is_some_and(|first| first.confidence != Confidence::Hint || first.finding.freed_at.is_some())
    {
        let finding = suspects.swap_remove(0).finding;
        let mut error = Error { code, cause, ..finding.error };
        for fix in error.other_fixes.iter_mut().map(|(_, fix)| fix).chain([&mut error.fix]) {
            *fix += "\nif that is not the cause, run the program under compute-sanitizer";
        }
        return Finding { error, ..finding };
    }
    let fix = match is_own {
        true => "run the program under compute-sanitizer, which names the line in the kernel",
        false => {
            "run again with cudrv run --sync to find the launch, or under compute-sanitizer to find the line"
        }
    };
    Error::new(code, cause, fix).into()
}

/// The surest suspects, the earliest launch first. Hints count only if there is nothing better.
fn suspects<S: Clone>(unfinished: &[(Time, Work)], judge: &Judge<S>) -> Vec<Suspect<S>> {
    let (mut sure, mut hints) = (Vec::new(), Vec::new());
    let mut last_graph = None;
    for (time, work) in unfinished {
        // A graph may have thousands of kernels and be launched thousands of times in a row.
        if let Work::Graph(launches) = work {
            let state = (Arc::as_ptr(launches), judge.allocations.frees_before(*time));
            if last_graph.replace(state) == Some(state) {
                continue;
            }
        }
        let short = |launch| {
            short_buffer(launch).map(|error| Suspect { confidence: Confidence::Sure, finding: error.into() })
        };
        let of_launch = |launch| short(launch).into_iter().chain(judge.suspects(launch, *time));
        for suspect in work.launches().iter().flat_map(of_launch) {
            let is_hint = suspect.confidence == Confidence::Hint && suspect.finding.freed_at.is_none();
            let kept: &mut Vec<Suspect<S>> = if is_hint { &mut hints } else { &mut sure };
            if kept.len() < MOST_SUSPECTS && kept.iter().all(|old| old.finding.error != suspect.finding.error)
            {
                kept.push(suspect);
            }
        }
    }
    if sure.is_empty() { hints } else { sure }
}

/// A line for each kernel, with the arguments of its first launch.
fn list(unfinished: &[(Time, Work)]) -> String {
    let mut kernels: Vec<(&Launch, bool, usize)> = Vec::new();
    let mut positions = std::collections::BTreeMap::new();
    for (_, work) in unfinished {
        for launch in work.launches() {
            let position = *positions.entry(&raw const *launch.kernel).or_insert(kernels.len());
            if position == kernels.len() {
                kernels.push((launch, matches!(work, Work::Graph(_)), 0));
            }
            kernels[position].2 += 1;
        }
    }
    let hidden = LISTED_AT_EACH_END..kernels.len().saturating_sub(LISTED_AT_EACH_END);
    let mut text = String::new();
    for (position, (launch, is_in_graph, count)) in kernels.into_iter().enumerate() {
        if !hidden.contains(&position) {
            let graph = if is_in_graph { ", in a graph" } else { "" };
            let again =
                if count > 1 { format!(", and {}", counted(count - 1, "more time")) } else { String::new() };
            let _ = write!(text, "\n  {launch}{graph}{again}");
        } else if position == hidden.start {
            let _ = write!(text, "\n  ({})", counted(hidden.len(), "other kernel"));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::super::launch::tests::launch;
    use super::*;

    #[test]
    fn a_long_list_keeps_both_ends() {
        let mut work: Vec<_> =
            (0..8).map(|index| (0, Work::Kernel(launch(&format!("k{index}"), &[])))).collect();
        work.push(work[0].clone());
        let text = list(&work).replace(", grid 2x3, block 32", "").replace("\n  ", "|");
        assert_eq!(text, "|k0, and 1 more time|k1|k2|(2 other kernels)|k5|k6|k7");
    }
}
