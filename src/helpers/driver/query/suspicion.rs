//! Judging a pointer: by what the driver says of it, and by its history where a record gives one.

use super::address::{Unusable, Verdict};
use crate::helpers::error::{Api, Error, counted};
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUdeviceptr};

/// What a record of the program's allocations says of an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum History {
    /// Nothing, or there is no record.
    Unknown,
    /// It was in an allocation that has ended.
    Freed(Freed),
    /// It is the low half of this live allocation's address.
    LowHalfOf(CUdeviceptr),
}

/// An address in an allocation that has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Freed {
    /// How far into the allocation the address lies.
    pub offset: usize,
    /// The size of the allocation.
    pub size: usize,
    /// Whether its whole context ended.
    pub with_context: bool,
    /// Whether the address may mean the end of a range that starts in a live neighbour.
    pub may_be_an_end: bool,
    /// Whether the heap behind a kernel's `malloc` may have been made since.
    pub heap_may_be_newer: bool,
}

/// A pointer that a kernel may be unable to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Suspicion {
    /// Whether it surely cannot.
    pub is_sure: bool,
    verdict: Verdict,
    history: History,
}

impl Suspicion {
    /// None for a usable pointer. The history adds to the driver's verdict, and never overrules it.
    pub fn of(verdict: Verdict, history: History) -> Option<Self> {
        let is_sure = match (verdict, history) {
            (Verdict::Usable, _) => return None,
            (Verdict::Unusable(_), _) | (Verdict::Reserved, History::Freed(_)) => true,
            (Verdict::Reserved, _) => return None,
            (Verdict::JustPastEnd, History::Freed(freed)) => !freed.may_be_an_end,
            (Verdict::MaybeKernelHeap, History::Freed(freed)) => !freed.heap_may_be_newer,
            (Verdict::JustPastEnd | Verdict::MaybeKernelHeap, _) => false,
        };
        Some(Self { is_sure, verdict, history })
    }

    /// The cause and the fix. `subject` names the pointer, as in `argument 1 of blur`.
    pub fn error(self, subject: &str, address: CUdeviceptr) -> Error {
        let cause = |what: &str| format!("{subject}, {address:#x}, is {what}");
        let error = |unusable: Unusable, what: &str| unusable.error(CUDA_ERROR_INVALID_VALUE, cause(what));
        match (self.verdict, self.history) {
            (Verdict::Unusable(Unusable::Host), History::Freed(_)) => {
                error(Unusable::Host, "a pageable host pointer, at an address where device memory was freed")
            }
            (_, History::Freed(freed)) => freed.error(&cause(""), self.is_sure),
            (Verdict::Unusable(Unusable::Cut), History::LowHalfOf(whole)) => {
                let what = format!("a pointer cut to 32 bits: the whole address is {whole:#x}");
                error(Unusable::Cut, &what)
            }
            (Verdict::Unusable(unusable), _) => error(unusable, unusable.description()),
            (Verdict::JustPastEnd, _) => {
                error(Unusable::Dangling, "freed memory, or the end of the allocation before it")
            }
            _ => error(Unusable::Dangling, "freed memory, unless it came from a kernel's malloc"),
        }
    }
}

impl Freed {
    fn error(self, start_of_cause: &str, is_sure: bool) -> Error {
        let place = if self.offset == 0 { String::new() } else { counted(self.offset, "byte") + " into " };
        let what = format!("{start_of_cause}{place}an allocation of {}", counted(self.size, "byte"));
        let error = |how: &str, fix: &str| Error::new(CUDA_ERROR_INVALID_VALUE, format!("{what} {how}"), fix);
        let fix = "free memory only after the last kernel, copy or graph launch that uses it";
        if self.with_context {
            error("that ended with its context", "allocate again after a context is destroyed or reset")
                .with_fix(Api::Runtime, "cudaDeviceReset frees all device memory: allocate again after it")
        } else if is_sure {
            error("that was already freed", fix)
        } else {
            error("that was freed, though the address may have another meaning now", fix)
        }
    }
}
