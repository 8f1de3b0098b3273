//! Kernel launches. This is the path whose cost matters, so it takes no lock and no heap.

use super::kernels::{self, Described};
use super::request::{Arguments, Request};
use super::{options, streams};
use crate::helpers::args::Signature;
use crate::helpers::driver::explain::{self, Config};
use crate::helpers::driver::fault::{is_fault, launches_wait};
use crate::helpers::driver::query::address;
use crate::helpers::error::Error;
use crate::helpers::watching::record::{Event, Facts, Id};
use crate::raw::*;
use crate::run::library::call::{Call, Driver};
use crate::run::library::entry::Entry;
use crate::run::library::failure::{self, Evidence};
use crate::run::library::shelter::sheltered;
use crate::run::library::table::hash;
use crate::run::library::{faults, recorder, site, thread};
use crate::run::shared::option;

/// Any launch but a graph's. `config` reads the configuration, unless that is NULL.
///
/// # Safety
/// The request and `config` are the call's arguments.
pub unsafe fn launch(
    call: Call<impl Driver>,
    request: Request,
    config: impl Fn() -> Option<Config>,
) -> CUresult {
    let site = options::before_launch();
    // SAFETY: the request and the configuration are the call's.
    unsafe {
        // After a crash or a fault it would be too late to ask.
        let (kernel, site) = match kernels::cached(request.function) {
            Some(kernel) => (kernel, site),
            None => (request.first_sight(call.entry), site::here()),
        };
        let code = call.marked(site, kernel.id).forward();
        match config() {
            Some(config) if code == CUDA_SUCCESS => accepted(call.entry, request, kernel, &config, site),
            config => refused(call.entry, code, request, kernel, config),
        }
        code
    }
}

/// # Safety
/// The driver has just accepted this launch.
unsafe fn accepted(entry: &'static Entry, request: Request, kernel: &Described, config: &Config, site: Id) {
    let (mut arguments, who) = (Arguments::NONE, thread::current().who());
    // SAFETY: the driver has accepted the request and its stream.
    unsafe {
        request.copy_into(&mut arguments, kernel);
        let head = arguments.head(kernel, config, streams::queue(entry, config.stream), site);
        if streams::is_capturing(entry, config.stream) {
            if recorder::has(option::SITES) {
                sheltered(|| recorder::trace_large(who, &Event::Captured(head, arguments.bytes())));
            }
            return;
        }
        recorder::trace_launch(who, head, arguments.words());
        if (1..kernel.size).contains(&arguments.given) {
            doubt_layout(entry, kernel, arguments.given.into(), &|it| {
                it.check_size(arguments.given as usize).err()
            });
        }
        if options::are_any() {
            if options::need_verdicts() && !arguments.pointers(kernel).all(address::is_mapped) {
                options::judge(entry, site, &|| arguments.pointers(kernel).collect());
            }
            options::after_launch(entry, config.stream);
        }
    }
}

/// # Safety
/// The request and `config` are the arguments of the call that returned `code`.
#[cold]
#[inline(never)]
unsafe fn refused(
    entry: &'static Entry,
    code: CUresult,
    request: Request,
    kernel: &Described,
    config: Option<Config>,
) {
    // A launch that waits for its kernel returns that kernel's own fault, and all before it have finished.
    let Some(config) = config.filter(|_| is_fault(code) && sheltered(launches_wait) == Some(true)) else {
        // SAFETY: the arguments are the call's.
        return unsafe { request.refused(entry, code, kernel, config) };
    };
    let (mut arguments, queue) = (Arguments::NONE, streams::queue(entry, config.stream));
    let awaited = streams::whole(std::ptr::null_mut())();
    thread::trace(&Event::Finished { awaited, began: recorder::now() });
    // SAFETY: the kernel ran, so the driver accepted the request.
    unsafe { request.copy_into(&mut arguments, kernel) };
    recorder::trace_launch(
        thread::current().who(),
        arguments.head(kernel, &config, queue, site::here()),
        arguments.words(),
    );
    faults::note(entry, code, true);
}

/// Records a flaw in how a launch's arguments were laid out. The kernel may not read the ones concerned.
#[cold]
pub fn doubt_layout(
    entry: &'static Entry,
    kernel: &Described,
    details: u64,
    flaw: &dyn Fn(&Signature) -> Option<Error>,
) {
    if let Some(flaw) = sheltered(|| flaw(&kernel.known.as_ref()?.signature)).flatten() {
        let evidence = || Evidence { facts: Facts::Layout, kernel: kernel.id, ..flaw.clone().into() };
        failure::doubted(entry, hash([kernel.id, details]), &evidence);
    }
}

/// `cuFuncSetAttribute` and `cuKernelSetAttribute`.
pub fn set_attribute(
    call: Call<impl Driver>,
    function: CUfunction,
    attribute: CUfunction_attribute,
    value: i32,
) -> CUresult {
    call.explained(
        || hash([function as u64, value as u64]),
        |code| {
            let symbol = call.entry.symbol;
            kernels::refused_late(code, symbol, function).or_else(|| {
                let bytes = u32::try_from(value)
                    .ok()
                    .filter(|_| attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
                // SAFETY: the closure runs only for a function that is alive.
                Some(kernels::with_kernel(code, symbol, function, || unsafe {
                    explain::shared_memory_limit(code, symbol, function, bytes)
                }))
            })
        },
    )
}
