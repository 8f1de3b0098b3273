//! The arguments of a launch that its kernel could not use.

use super::allocations::{Allocation, Allocations, Release, Status};
use super::launch::Launch;
use super::{Finding, Time};
use crate::helpers::driver::memory::address::{self, Unusable};
use crate::helpers::error::{Api, Error, counted};
use crate::helpers::signature::Class;
use crate::raw::CUDA_ERROR_INVALID_VALUE;

/// No allocation is this low, so smaller numbers are not mistaken for addresses.
const LOWEST_ADDRESS: u64 = 1 << 16;
/// Nor this high, which is where most doubles are.
const HIGHEST_ADDRESS: u64 = 1 << 57;

/// These libraries give their kernels the host's pointers to alpha and beta, beside the values that they read.
const SCALARS_BY_POINTER: [&str; 4] = ["cublas", "cusparse", "cusolver", "cudnn"];

/// How far a suspicion can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// The record shows it.
    Sure,
    /// Sure, unless the driver gave this address out in a way that the watcher did not see.
    UnlessMapped(u64),
    /// Correct programs do this too, so it is worth saying only after a fault.
    Hint,
}

/// One doubtful argument.
pub struct Suspect<S> {
    /// How far to trust it.
    pub confidence: Confidence,
    /// The words.
    pub finding: Finding<S>,
}

/// What a launch is judged against.
pub struct Judge<'a, S> {
    /// The program's allocations.
    pub allocations: &'a Allocations<S>,
    /// Whether this GPU reads pageable host memory.
    pub reads_host_memory: bool,
}

/// Eight bytes among the arguments that may be an address.
struct Word {
    argument: usize,
    /// Where it lies, in a struct.
    offset: Option<usize>,
    is_pointer: bool,
    value: u64,
}

impl<S: Clone> Judge<'_, S> {
    /// The doubtful arguments of a launch that was made at `time`.
    pub fn suspects(&self, launch: &Launch, time: Time) -> Vec<Suspect<S>> {
        let mut suspects = Vec::new();
        for word in words(launch) {
            let Some(mut suspect) = self.judge(&word, launch, time) else { continue };
            let inside = word.offset.map(|offset| format!("the pointer at byte {offset} of "));
            let (inside, cause) = (inside.unwrap_or_default(), &mut suspect.finding.error.cause);
            *cause = format!(
                "{inside}argument {} of {}, {:#x}, {cause}",
                word.argument, launch.kernel, word.value
            );
            suspects.push(suspect);
        }
        suspects
    }

    fn judge(&self, word: &Word, launch: &Launch, time: Time) -> Option<Suspect<S>> {
        let ending_here = || match self.allocations.status(word.value.wrapping_sub(1), time) {
            Status::Live(before) => Some(before),
            _ => None,
        };
        match self.allocations.status(word.value, time) {
            Status::Freed(old, release) => {
                // Allocations lie end to end, so it may be the end of a range that another argument starts.
                let is_an_end = ending_here()
                    .is_some_and(|before| words(launch).any(|other| before.range.contains(&other.value)));
                let confidence = if is_an_end { Confidence::Hint } else { Confidence::Sure };
                Some(Suspect { confidence, finding: freed(word.value, old, release) })
            }
            // A struct's padding and unused members may hold any leftover.
            Status::Unknown if word.offset.is_none() && ending_here().is_none() => {
                self.judge_stranger(word, &launch.kernel.symbol)
            }
            _ => None,
        }
    }

    /// An argument that is in no allocation.
    fn judge_stranger(&self, &Word { value, is_pointer, .. }: &Word, symbol: &str) -> Option<Suspect<S>> {
        let suspect = |confidence, error: Error| Some(Suspect { confidence, finding: error.into() });
        let hint = |what: &str| {
            let fix = "check that the pointer was set, and that its allocation succeeded";
            suspect(Confidence::Hint, Error::new(CUDA_ERROR_INVALID_VALUE, what, fix)).filter(|_| is_pointer)
        };
        let is_32_bits = u32::try_from(value).is_ok() || i32::try_from(value as i64).is_ok();
        if value < LOWEST_ADDRESS {
            return hint(if value == 0 { "is NULL" } else { "is a small number, not an address" });
        } else if !is_32_bits && value >= HIGHEST_ADDRESS {
            return hint("is not an address");
        }
        if let Some(whole) = self.allocations.starting_like(value as u32).filter(|_| is_32_bits) {
            let mut error = stranger(Unusable::Cut);
            error.cause += &format!(": the whole address is {:#x}", whole.range.start);
            // An allocation's low bits are often a round number, and so is a size.
            return suspect(if is_pointer { Confidence::Sure } else { Confidence::Hint }, error);
        }
        match address::classify(value) {
            Unusable::Host
                if self.reads_host_memory || SCALARS_BY_POINTER.iter().any(|name| symbol.contains(name)) =>
            {
                None
            }
            Unusable::Dangling => hint("is in no allocation that the program is known to have made"),
            // A program that is not position independent has its data at addresses that could be sizes.
            _ if is_32_bits && !is_pointer => None,
            unusable => suspect(Confidence::UnlessMapped(value), stranger(unusable)),
        }
    }
}

fn words(launch: &Launch) -> impl Iterator<Item = Word> {
    let arguments = launch.arguments().zip(1..).filter(|((param, _), _)| {
        param.offset % 8 == 0 && !matches!(param.class, Class::Integer | Class::Float)
    });
    arguments.flat_map(|((param, bytes), argument)| {
        bytes.chunks_exact(8).zip((0..).step_by(8)).map(move |(word, offset)| Word {
            argument,
            offset: (param.size > 8).then_some(offset),
            is_pointer: param.class == Class::Pointer,
            value: u64::from_ne_bytes(word.try_into().unwrap_or_default()),
        })
    })
}

/// The error for a parameter buffer that ends early, which the driver accepts in silence.
pub fn short_buffer(launch: &Launch) -> Option<Error> {
    launch.is_short().then(|| launch.kernel.signature().check_size(launch.given as usize).err())?
}

/// Its cause completes a sentence whose subject is an address in `old`.
pub fn freed<S: Clone>(address: u64, old: &Allocation, release: &Release<S>) -> Finding<S> {
    let place = match (address - old.range.start) as usize {
        0 => "is".into(),
        offset => format!("is {} into", counted(offset, "byte")),
    };
    let what = format!("{place} an allocation of {}", counted(old.size(), "byte"));
    let error = if release.with_context {
        let cause = format!("{what} that ended with its context");
        Error::new(CUDA_ERROR_INVALID_VALUE, cause, "allocate again after a context is destroyed or reset")
            .with_fix(Api::Runtime, "cudaDeviceReset frees all device memory: allocate again after it")
    } else {
        let fix = "free memory only after the last kernel, copy or graph launch that uses it";
        Error::new(CUDA_ERROR_INVALID_VALUE, format!("{what} that was already freed"), fix)
    };
    Finding { freed_at: Some(release.site.clone()), ..error.into() }
}

fn stranger(unusable: Unusable) -> Error {
    unusable.error(CUDA_ERROR_INVALID_VALUE, format!("is {}", unusable.description()))
}

#[cfg(test)]
mod tests {
    use super::super::allocations::Origin;
    use super::super::launch::tests::launch;
    use super::*;

    const LIVE: u64 = 0x3000_1234_0000;
    const FREED: u64 = LIVE + 0x100;

    fn verdicts(
        symbol: &str,
        arguments: &[(u32, u64)],
        reads_host_memory: bool,
    ) -> Vec<(Confidence, String)> {
        let mut allocations = Allocations::default();
        for start in [LIVE, FREED, LIVE + 0x1000] {
            allocations.add(Allocation {
                range: start..start + 0x100,
                origin: Origin::Device,
                context: 1,
                since: 1,
            });
        }
        allocations.release(FREED..FREED + 1, &Release { time: 2, with_context: false, site: () });
        let suspects =
            Judge { allocations: &allocations, reads_host_memory }.suspects(&launch(symbol, arguments), 3);
        suspects.into_iter().map(|suspect| (suspect.confidence, suspect.finding.error.cause)).collect()
    }

    #[test]
    fn what_a_kernel_can_use_passes() {
        let host = &raw const *Box::leak(Box::new(0)) as u64;
        assert_eq!(verdicts("_Z1kPfS_S_", &[(8, LIVE + 4), (8, LIVE + 0x1100), (8, host)], true), []);
        assert_eq!(verdicts("_ZN8cublasLt6reduceEPKf", &[(8, host)], false), []);
        assert_eq!(verdicts("_Z1kmd", &[(8, FREED), (8, FREED)], false), []);
        assert_eq!(verdicts("untyped", &[(8, 0), (8, 1 << 20), (8, 1.5f64.to_bits())], false), []);
    }

    #[test]
    fn a_freed_neighbour_may_be_the_end_of_a_range() {
        assert_eq!(verdicts("k", &[(8, FREED)], false)[0].0, Confidence::Sure);
        assert_eq!(verdicts("k", &[(8, LIVE), (8, FREED)], false)[0].0, Confidence::Hint);
        assert_eq!(verdicts("k", &[(8, LIVE), (8, FREED + 8)], false)[0].0, Confidence::Sure);
    }

    #[test]
    fn a_struct_is_searched_for_freed_pointers() {
        let cause = &verdicts("k", &[(16, 5), (0, FREED + 8)], false)[0].1;
        assert!(
            cause.starts_with("the pointer at byte 8 of argument 1 of k, 0x300012340108, is 8 bytes into")
        );
    }

    #[test]
    fn a_cut_pointer_is_traced_to_its_allocation() {
        let (confidence, cause) = &verdicts("_Z1kPf", &[(8, LIVE as u32 as u64)], false)[0];
        assert!(*confidence == Confidence::Sure && cause.ends_with("the whole address is 0x300012340000"));
    }
}
