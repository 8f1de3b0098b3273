//! Why the program crashed inside a driver call. Nothing here calls the driver, which may hold a lock.

use std::ffi::c_void;

use super::launch::Kernel;
use crate::helpers::args::Signature;
use crate::helpers::driver::launching::raw_arguments::short_array;
use crate::helpers::driver::memory::address::{self, Unusable};
use crate::helpers::driver::registry::{self, Extent};
use crate::helpers::error::{Error, counted};
use crate::raw::CUDA_ERROR_INVALID_VALUE;

/// A memory access that the system refused.
#[derive(Clone, Copy)]
pub struct Crash {
    /// The signal's name.
    pub signal: &'static str,
    /// The address, or 0 if the processor gave none.
    pub address: u64,
}

impl Crash {
    fn error(self, detail: &str, fix: &str) -> Error {
        Error::new(
            CUDA_ERROR_INVALID_VALUE,
            format!("{} at address {:#x}{detail}", self.signal, self.address),
            fix,
        )
    }

    /// For a call of which nothing more is known.
    pub fn in_any_call(self) -> Error {
        self.error("", "check that each pointer and handle in the call is initialised and still alive")
    }

    /// For a launch of `kernel`.
    ///
    /// # Safety
    /// `array` is NULL or the launch's array of arguments, and nothing writes to it meanwhile.
    pub unsafe fn in_launch(self, kernel: &Kernel, made_by_triton: bool, array: *mut *mut c_void) -> Error {
        let signature = Signature { made_by_triton, ..kernel.signature().clone() };
        let known = registry::Kernel {
            signature,
            extent: Extent::Whole,
            rests_on_image: false,
            required_block: None,
        };
        // SAFETY: the caller's contract.
        if let Some(short) = (!array.is_null()).then(|| unsafe { short_array(&known, array) }).flatten() {
            let cause = self.error(&format!("\n{}", short.cause), "").cause;
            return Error { cause, ..short };
        }
        let takes =
            kernel.layout.as_ref().map(|all| format!(", which takes {}", counted(all.len(), "parameter")));
        let fix =
            "check the number of arguments, and that the function's module and the stream are still alive";
        self.error(&format!("\nthe launch is of {kernel}{}", takes.unwrap_or_default()), fix)
    }

    /// For a copy of `size` bytes, whose host memory may be at any of `sides`.
    pub fn in_copy(self, sides: &[(&str, u64)], size: usize) -> Error {
        let offset = |start: u64| self.address.wrapping_sub(start);
        let holders = sides.iter().filter(|(_, start)| offset(*start) < size as u64);
        let Some(&(side, start)) = holders.min_by_key(|(_, start)| offset(*start)) else {
            return self.in_any_call();
        };
        let (size, offset) = (counted(size, "byte"), counted(offset(start) as usize, "byte"));
        self.error(
            &format!("\nthe copy is {size}, but the host cannot use its {side}, {start:#x}, {offset} in"),
            "check the size, that the host side is live host memory, and that the destination comes first",
        )
    }

    /// For a load of the image at `start`.
    pub fn in_load(self, start: u64) -> Error {
        const LARGEST_IMAGE: u64 = 1 << 32;
        match self.address.checked_sub(start) {
            Some(length @ 1..LARGEST_IMAGE) if address::classify(self.address - 1) == Unusable::Host => self
                .error(
                    &format!("\nthe driver read past the image, whose memory ends after {length} bytes"),
                    "if it is PTX, its final NUL is missing: add one; a cubin or fatbin must be whole",
                ),
            _ => self.in_any_call(),
        }
    }
}
