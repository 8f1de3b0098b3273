//! The arguments of a launch that its kernel could not use.

use std::collections::HashMap;
use std::sync::Arc;

use super::allocations::{Allocation, Allocations, Release, Status};
use super::arguments::{Word, words};
use super::launch::Launch;
use super::record::{LOWEST_UNTYPED, Origin, Site, Time, Words};
use crate::helpers::driver::query::address::{Unusable, Verdict};
use crate::helpers::driver::query::suspicion::{Freed, History, Suspicion};
use crate::helpers::error::Error;
use crate::helpers::signature::Class;
use crate::raw::CUDA_ERROR_INVALID_VALUE;

/// Whether a binary or a function of this name is part of NVIDIA's math libraries or their kin.
/// They give their kernels pointers that are never read: the host's to alpha and beta, and stale ones.
pub fn is_math_library(name: &str) -> bool {
    const NAMES: [&str; 8] =
        ["cublas", "cusparse", "cusolver", "cudnn", "cutensor", "cudss", "cufft", "magma"];
    NAMES.iter().any(|library| name.trim_start_matches("lib").starts_with(library))
}

/// A reason to think that a launch is wrong.
#[derive(Default)]
pub struct Suspect {
    /// Unless it is, correct programs do this too, and it is worth saying only after a fault.
    pub is_sure: bool,
    /// Counted from 1; 0 if no one argument is meant.
    pub argument: usize,
    pub words: Words,
    pub freed_at: Arc<Site>,
}

/// What a launch is judged against.
pub struct Judge<'a> {
    pub allocations: &'a Allocations,
    /// The driver's word on the addresses that it has no memory at.
    pub verdicts: &'a HashMap<u64, Verdict>,
    /// When the two newest kernels were first launched. A first launch may make the heap of `malloc`.
    pub newest_kernels: [Time; 2],
}

impl Judge<'_> {
    /// The doubtful arguments of a launch that was made at `time`.
    pub fn suspects(&self, launch: &Launch, time: Time) -> Vec<Suspect> {
        words(launch).filter_map(|word| self.judge(&word, launch, time)).collect()
    }

    fn judge(&self, word: &Word, launch: &Launch, time: Time) -> Option<Suspect> {
        let subject = || format!("{} of {}", word.name(), launch.kernel);
        let is_typed = word.param.class == Class::Pointer;
        // A struct's padding and unused members may hold any leftover, and so may an empty lambda.
        let is_plain = is_typed || (word.offset.is_none() && !launch.kernel.facts.symbol.contains("_Z"));
        let suspect = |error: Error, freed_at| Suspect {
            is_sure: false,
            argument: word.argument,
            words: error.into(),
            freed_at,
        };
        if word.value == 0 {
            let fix = "check that the pointer was set, and that its allocation succeeded";
            let error = || Error::new(CUDA_ERROR_INVALID_VALUE, format!("{} is NULL", subject()), fix);
            return is_typed.then(|| suspect(error(), Arc::default()));
        }
        let verdict = *self.verdicts.get(&word.value)?;
        let (history, freed_at) = match self.allocations.status(word.value, time) {
            Status::Freed(old, release) => {
                // Allocations lie end to end, so it may be the end of a range that another argument starts.
                let may_be_an_end = matches!(self.allocations.status(word.value - 1, time), Status::Live(before)
                    if words(launch).any(|other| before.range.contains(&other.value)));
                let is_newer = |&since: &Time| since > release.time && since != launch.kernel.since;
                // A pool keeps its addresses to itself.
                let is_pooled = matches!(old.origin, Origin::Pool | Origin::Graph);
                let heap_may_be_newer = !is_pooled && self.newest_kernels.iter().any(is_newer);
                let freed = Freed { may_be_an_end, heap_may_be_newer, ..freed(word.value, old, release) };
                (History::Freed(freed), release.site.clone())
            }
            Status::Unknown if is_plain => (self.cut_from(word.value, verdict), Arc::default()),
            _ => return None,
        };
        let is_host_pointer = verdict == Verdict::Unusable(Unusable::Host);
        let is_explained = is_host_pointer || history != History::Unknown;
        // An allocation's low bits are often a round number, and so is a size.
        let may_be_a_size = !is_typed && u32::try_from(word.value).is_ok();
        let is_worth_saying = match history {
            History::Unknown => {
                matches!(verdict, Verdict::Unusable(_))
                    && (is_typed || (is_host_pointer && word.value >= LOWEST_UNTYPED))
            }
            _ => true,
        };
        if !is_worth_saying || (is_host_pointer && is_by_math_library(launch.likely_site())) {
            return None;
        }
        let suspicion = Suspicion::of(verdict, history)?;
        let is_sure = suspicion.is_sure && is_plain && is_explained && !may_be_a_size;
        let mut error = suspicion.error(&subject(), word.value);
        if verdict == Verdict::Unusable(Unusable::Cut) && history == History::Unknown {
            error.cause = format!("{}, {:#x}, is a number, not an address", subject(), word.value);
        }
        Some(Suspect { is_sure, ..suspect(error, freed_at) })
    }

    fn cut_from(&self, value: u64, verdict: Verdict) -> History {
        let whole = (verdict == Verdict::Unusable(Unusable::Cut))
            .then(|| self.allocations.starting_like(value as u32));
        whole.flatten().map_or(History::Unknown, |whole| History::LowHalfOf(whole.range.start))
    }
}

fn is_by_math_library(site: &Site) -> bool {
    site.native.iter().any(|(path, _)| is_math_library(path.rsplit('/').next().unwrap_or_default()))
}

/// The history of an address in `old`, where nothing else can be meant by it.
pub fn freed(address: u64, old: &Allocation, release: &Release) -> Freed {
    let (offset, size) = ((address - old.range.start) as usize, old.size());
    Freed { offset, size, with_context: release.with_context, may_be_an_end: false, heap_may_be_newer: false }
}

#[cfg(test)]
mod tests {
    use super::super::launch::tests::launch;
    use super::*;

    const LIVE: u64 = 0x3000_1234_0000;
    const FREED: u64 = LIVE + 0x100;
    const HOST: u64 = 0x5000_0000_0000;

    /// Whether each suspect is sure, and its cause. The driver gives `verdict` on the last argument.
    fn judged(launch: &Launch, verdict: Verdict) -> Vec<(bool, String)> {
        let mut allocations = Allocations::default();
        for start in [LIVE, FREED] {
            let (range, site) = (start..start + 0x100, Arc::default());
            allocations.add(Allocation { range, origin: Origin::Device, context: 1, since: 1, site });
        }
        allocations
            .release(FREED..FREED + 1, &Release { time: 2, with_context: false, site: Arc::default() });
        let last = u64::from_le_bytes(*launch.bytes.last_chunk().unwrap());
        let judge =
            Judge { allocations: &allocations, verdicts: &[(last, verdict)].into(), newest_kernels: [0; 2] };
        judge.suspects(launch, 3).into_iter().map(|suspect| (suspect.is_sure, suspect.words.cause)).collect()
    }

    #[test]
    fn the_record_never_overrules_the_driver() {
        let launch = launch("k", &[(8, FREED + 8)]);
        assert_eq!(judged(&launch, Verdict::Usable), []);
        let cause = "argument 1 of k, 0x300012340108, is 8 bytes into an allocation of 256 bytes that was already freed";
        assert_eq!(judged(&launch, Verdict::Unusable(Unusable::Dangling)), [(true, cause.into())]);
    }

    #[test]
    fn a_freed_neighbour_may_be_the_end_of_a_range() {
        assert!(judged(&launch("k", &[(8, FREED)]), Verdict::JustPastEnd)[0].0);
        assert!(!judged(&launch("k", &[(8, LIVE), (8, FREED)]), Verdict::JustPastEnd)[0].0);
    }

    #[test]
    fn leftovers_in_a_struct_are_never_sure() {
        let (is_sure, cause) =
            &judged(&launch("k", &[(16, 5), (0, FREED + 8)]), Verdict::Unusable(Unusable::Dangling))[0];
        assert!(!is_sure && cause.starts_with("the pointer at byte 8 of argument 1 of k"));
        assert_eq!(judged(&launch("_Z1k5Empty", &[(8, HOST)]), Verdict::Unusable(Unusable::Host)), []);
    }

    #[test]
    fn a_host_pointer_is_judged_by_who_passed_it() {
        let mut launch = launch("_Z4gemmPKf", &[(8, HOST)]);
        assert!(judged(&launch, Verdict::Unusable(Unusable::Host))[0].0);
        launch.site = Site { native: vec![("/lib/libcublas.so.13".into(), 0)], python: Vec::new() }.into();
        assert_eq!(judged(&launch, Verdict::Unusable(Unusable::Host)), []);
    }

    #[test]
    fn a_cut_pointer_is_traced_to_its_allocation() {
        let (is_sure, cause) =
            &judged(&launch("_Z1kPf", &[(8, LIVE as u32 as u64)]), Verdict::Unusable(Unusable::Cut))[0];
        assert!(*is_sure && cause.ends_with("the whole address is 0x300012340000"));
    }
}
