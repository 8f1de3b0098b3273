//! Kernel launches. This is the path whose cost matters, so it takes one lock and allocates nothing.

use std::ffi::c_void;

use super::{Config, explain, faults, graphs, history, kernels};
use crate::helpers::driver::launching::raw_arguments::buffer_in;
use crate::helpers::driver::process::fault::is_fault;
use crate::helpers::watching::fault::Work;
use crate::helpers::watching::launch::{KEPT_BYTES, Kernel, Launch};
use crate::helpers::watching::suspects;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then, failed};
use crate::run::library::entry::Entry;
use crate::run::library::process::sheltered;
use crate::run::library::report::{self, Finding};

/// A kernel and its arguments, as the driver takes them.
#[derive(Clone, Copy)]
pub struct Request {
    pub function: CUfunction,
    pub array: *mut *mut c_void,
    pub extra: *mut *mut c_void,
}

impl Request {
    /// Makes `launch` a record of this request.
    ///
    /// # Safety
    /// The driver has accepted the request, and `kernel` describes its function.
    #[inline(always)]
    pub unsafe fn copy_into(self, launch: &mut Launch, kernel: &'static Kernel, config: &Config) {
        launch.set(kernel, config);
        // SAFETY: the driver has just read the same bytes, by the same layout.
        unsafe {
            if self.array.is_null() {
                return launch.set_buffer(buffer_in(self.extra).unwrap_or_default());
            }
            for (index, &(offset, size)) in kernel.layout.iter().flatten().enumerate() {
                launch.given = offset + size;
                let Some(room) = KEPT_BYTES.checked_sub(offset as usize) else { continue };
                let (from, to) = (
                    self.array.add(index).read().cast::<u8>(),
                    launch.bytes.as_mut_ptr().add(offset as usize),
                );
                match room.min(size as usize) {
                    _ if from.is_null() => {}
                    8 => to.copy_from_nonoverlapping(from, 8),
                    4 => to.copy_from_nonoverlapping(from, 4),
                    kept => to.copy_from_nonoverlapping(from, kept),
                }
            }
        }
    }

    /// # Safety
    /// As for [`Self::copy_into`].
    pub unsafe fn record(self, kernel: &'static Kernel, config: &Config) -> Launch {
        let mut launch = Launch::blank();
        // SAFETY: the caller's contract.
        unsafe { self.copy_into(&mut launch, kernel, config) };
        launch
    }

    /// Forwards a call that takes this request, and reports a refusal or a crash.
    ///
    /// # Safety
    /// The request and `config` are the call's arguments.
    #[inline(always)]
    pub unsafe fn submit(
        self,
        call: Call<impl Driver>,
        kernel: &'static Kernel,
        config: impl Fn() -> Option<Config>,
    ) -> CUresult {
        let code = call.forward(&|crash| {
            // SAFETY: the array is the program's, whose thread is stopped in the driver.
            let error = unsafe { crash.in_launch(kernel, kernels::is_tritons(self.function), self.array) };
            Finding { kernel: Some(&kernel.symbol), ..error.into() }
        });
        if code != CUDA_SUCCESS {
            // SAFETY: the caller's contract.
            unsafe { self.refused(call.entry, code, kernel, config()) };
        }
        code
    }

    /// # Safety
    /// The request and `config` are the arguments of the call that returned `code`.
    #[cold]
    unsafe fn refused(
        self,
        entry: &'static Entry,
        code: CUresult,
        kernel: &'static Kernel,
        config: Option<Config>,
    ) {
        let Some(config) = config else { return failed(entry, code, None, &|_| None) };
        // A launch that waits for its kernel returns that kernel's own fault.
        if is_fault(code) && std::env::var_os("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1") {
            // SAFETY: the kernel ran, so the driver accepted the request.
            let own = Work::Kernel(unsafe { self.record(kernel, &config) });
            sheltered(|| faults::report(entry, code, Some(&own)));
            return;
        }
        let details =
            report::hash((self.function, config.grid, config.block, config.shared_bytes, config.cluster));
        failed(entry, code, Some(details), &|code| {
            let (function, symbol) = (self.function, entry.symbol);
            // SAFETY: the caller's contract.
            let buffer = unsafe { buffer_in(self.extra) }.filter(|_| kernel.layout.is_some());
            let misfit = buffer.and_then(|buffer| kernel.signature().check_size(buffer.len()).err());
            let too_long =
                misfit.filter(|error| error.code == code && code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
            let error = too_long
                .or_else(|| kernels::refused_late_for(code, symbol, function.addr()))
                .unwrap_or_else(|| {
                    // SAFETY: the caller's contract; the closure runs only for a function that is alive.
                    let explain = || unsafe { explain::launch(code, symbol, function, &config, self.array) };
                    kernels::with_kernel(code, symbol, function, explain)
                });
            Some(Finding { kernel: Some(&kernel.symbol), ..error.into() })
        });
    }
}

/// Any launch but a graph's and the oldest. `config` reads the configuration, unless that is NULL.
///
/// # Safety
/// The request and `config` are the call's arguments.
#[inline(always)]
pub unsafe fn launch(
    call: Call<impl Driver>,
    request: Request,
    config: impl Fn() -> Option<Config>,
) -> CUresult {
    // After a crash or a fault it would be too late to ask.
    let kernel = kernels::describe(request.function);
    // SAFETY: the caller's contract.
    unsafe {
        request.submit(call, kernel, &config).then(|| {
            if let Some(config) = config() {
                accepted(call.entry, request, kernel, &config);
            }
        })
    }
}

/// # Safety
/// The driver has just accepted this launch.
pub unsafe fn accepted(entry: &'static Entry, request: Request, kernel: &'static Kernel, config: &Config) {
    let stream = entry.stream(config.stream);
    // SAFETY: the caller's contract.
    unsafe {
        if graphs::is_capturing(stream) {
            return;
        }
        let mut is_short = false;
        history::note(stream, |work| {
            let launch = work.reused_for_kernel();
            request.copy_into(launch, kernel, config);
            is_short = launch.is_short();
        });
        if faults::is_asked_to_examine() {
            faults::examine(entry, &Work::Kernel(request.record(kernel, config)), stream);
        }
        if is_short {
            let launch = request.record(kernel, config);
            faults::doubt(
                entry,
                kernel,
                report::hash((request.function, launch.given)),
                suspects::short_buffer(&launch),
            );
        }
    }
}

/// A call that puts a kernel in a graph.
///
/// # Safety
/// As for [`graphs::read_node`].
pub unsafe fn set_node(
    call: Call<impl Driver>,
    node: *const CUDA_KERNEL_NODE_PARAMS_st,
    is_later_version: bool,
) -> CUresult {
    // SAFETY: the caller's contract.
    unsafe {
        let Some((request, config)) = graphs::read_node(node, is_later_version) else { return call.plain() };
        request.submit(call, kernels::describe(request.function), || Some(config))
    }
}

/// A call that puts a node of any kind in a graph.
///
/// # Safety
/// `node` is the call's argument.
pub unsafe fn set_any_node(call: Call<impl Driver>, node: *const CUgraphNodeParams) -> CUresult {
    // SAFETY: the caller's contract; the type says which member is set.
    unsafe {
        match node.as_ref().filter(|node| node.type_ == CU_GRAPH_NODE_TYPE_KERNEL) {
            Some(node) => set_node(call, (&raw const node.__bindgen_anon_1.kernel).cast(), true),
            None => call.plain(),
        }
    }
}

/// `cuFuncSetAttribute` and `cuKernelSetAttribute`.
pub fn set_attribute(
    call: Call<impl Driver>,
    function: CUfunction,
    attribute: CUfunction_attribute,
    value: i32,
) -> CUresult {
    call.explained(|code| {
        let symbol = call.entry.symbol;
        let error = kernels::refused_late_for(code, symbol, function.addr()).or_else(|| {
            let bytes = u32::try_from(value)
                .ok()
                .filter(|_| attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
            // SAFETY: the closure runs only for a function that is alive.
            Some(kernels::with_kernel(code, symbol, function, || unsafe {
                explain::shared_memory_limit(code, symbol, function, bytes)
            }))
        });
        error.map(Into::into)
    })
}
