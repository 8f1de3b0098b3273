//! A kernel and its arguments, as the driver takes them: copying them, and explaining their refusal.

use std::ffi::c_void;

use super::{images, kernels};
use crate::helpers::driver::explain::{self, Config};
use crate::helpers::driver::launching::raw_arguments::{buffer_in, short_array};
use crate::helpers::driver::launching::signature;
use crate::helpers::watching::record::{Id, KEPT_BYTES, LOWEST_UNTYPED, LaunchHead, Queue};
use crate::raw::*;
use crate::run::library::call::failed;
use crate::run::library::entry::Entry;
use crate::run::library::failure::{self, Evidence};
use crate::run::library::recorder;
use crate::run::library::shelter::sheltered;
use crate::run::library::table::hash;
use crate::run::shared::option;
use kernels::Described;

#[derive(Clone, Copy)]
pub struct Request {
    pub function: CUfunction,
    pub array: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

/// The first of a launch's arguments, each at its offset.
pub struct Arguments {
    words: [u64; KEPT_BYTES / 8],
    /// How many bytes the program gave.
    pub given: u32,
}

impl Arguments {
    pub const NONE: Self = Self { words: [0; KEPT_BYTES / 8], given: 0 };

    pub fn words(&self) -> &[u64] {
        &self.words[..KEPT_BYTES.min(self.given as usize).div_ceil(8)]
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.words().iter().flat_map(|word| word.to_ne_bytes()).take(self.given as usize).collect()
    }

    /// The values of the parameters that are worth the driver's verdict before any fault.
    pub fn pointers(&self, kernel: &Described) -> impl Iterator<Item = u64> {
        // `--strict` never accuses what may be a size.
        let lowest_untyped = if recorder::has(option::STRICT) { 1 << 32 } else { LOWEST_UNTYPED };
        kernel.pointers.iter().filter_map(move |&(offset, is_typed)| {
            let lowest = if is_typed { 1 << 16 } else { lowest_untyped };
            self.words().get(offset as usize / 8).copied().filter(|value| *value >= lowest)
        })
    }

    pub fn head(&self, kernel: &Described, config: &Config, queue: Queue, site: Id) -> LaunchHead {
        let Config { grid, block, shared_bytes, .. } = *config;
        LaunchHead { kernel: kernel.id, site, queue, grid, block, shared_bytes, given: self.given }
    }
}

impl Request {
    /// # Safety
    /// The driver has accepted the request, and `kernel` describes its function.
    #[inline(always)]
    pub unsafe fn copy_into(self, arguments: &mut Arguments, kernel: &Described) {
        let start = arguments.words.as_mut_ptr().cast::<u8>();
        // SAFETY: the driver has just read the same bytes, by the same layout; no copy passes `KEPT_BYTES`.
        unsafe {
            if self.array.is_null() {
                let buffer = buffer_in(self.extra).unwrap_or_default();
                arguments.given = buffer.len() as u32;
                return start.copy_from_nonoverlapping(buffer.as_ptr(), buffer.len().min(KEPT_BYTES));
            }
            arguments.given = kernel.size;
            for (index, &(offset, size)) in kernel.layout.iter().enumerate() {
                let Some(room) = KEPT_BYTES.checked_sub(offset as usize) else { break };
                let (from, to) = (self.array.add(index).read().cast::<u8>(), start.add(offset as usize));
                match room.min(size as usize) {
                    _ if from.is_null() => {}
                    8 => to.copy_from_nonoverlapping(from, 8),
                    4 => to.copy_from_nonoverlapping(from, 4),
                    kept => to.copy_from_nonoverlapping(from, kept),
                }
            }
        }
    }

    /// Describes a kernel at its first launch, which is also where a short array crashes the driver.
    ///
    /// # Safety
    /// The request is that of the call that is about to be made.
    #[cold]
    #[inline(never)]
    pub unsafe fn first_sight(self, entry: &'static Entry) -> &'static Described {
        let described = kernels::describe(self.function);
        // SAFETY: the array is this thread's own argument, and a described function is alive.
        let short = || unsafe {
            short_array(described.known.as_ref().filter(|_| !self.array.is_null())?, self.array)?;
            // Only the image says that Triton made it.
            let owner = kernels::identity(self.function)?.owner?;
            short_array(
                &*images::with_image_of(owner, || signature::confirmed(self.function)).ok()?,
                self.array,
            )
        };
        if let Some(error) = sheltered(short).flatten() {
            failure::may_crash(entry, described.id, &error);
        }
        described
    }

    /// # Safety
    /// The request and `config` are the arguments of the call that returned `code`.
    #[cold]
    pub unsafe fn refused(
        self,
        entry: &'static Entry,
        code: CUresult,
        kernel: &Described,
        config: Option<Config>,
    ) {
        let Some(config) = config else { return failed(entry, code, None, 0, &|_| Evidence::default()) };
        let sizes = [config.grid, config.block, config.cluster.unwrap_or_default(), [config.shared_bytes; 3]];
        let details = hash(sizes.into_iter().flatten().map(u64::from).chain([self.function as u64]));
        failed(entry, code, self.function.is_null().then_some("function"), details, &|code| {
            let (function, symbol) = (self.function, entry.symbol);
            // SAFETY: the driver has read the list.
            let buffer = unsafe { buffer_in(self.extra) }.zip(kernel.known.as_ref());
            let misfit = buffer.and_then(|(buffer, known)| known.signature.check_size(buffer.len()).err());
            let too_long =
                misfit.filter(|error| error.code == code && code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
            // SAFETY: the arguments are the call's, and the closure runs only for a function that is alive.
            let explain = || unsafe { explain::launch(code, symbol, function, &config, self.array) };
            let error = too_long.or_else(|| kernels::refused_late(code, symbol, function));
            Evidence {
                kernel: kernel.id,
                ..error.unwrap_or_else(|| kernels::with_kernel(code, symbol, function, explain)).into()
            }
        });
    }
}
