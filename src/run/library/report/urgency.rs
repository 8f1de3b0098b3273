//! Which failures a correct program has.

use crate::raw::*;
use crate::run::protocol::Urgency;

/// Calls that do work, by the start of their names. No correct program has them refused.
const WORK: [&str; 16] = [
    "cuLaunch",
    "cuGraphLaunch",
    "cuGraphAddKernelNode",
    "cuGraphKernelNodeSetParams",
    "cuGraphExecKernelNodeSetParams",
    "cuMemcpy",
    "cuMemset",
    "cuMemFree",
    "cuMemUnmap",
    "cuModuleLoad",
    "cuLibraryLoad",
    "cuLinkAdd",
    "cuLinkComplete",
    "cuTensorMapEncode",
    "cuParamSet",
    "cuFuncSetBlockShape",
];

/// Calls whose failure is the answer to a question.
const PROBES: [&str; 9] = [
    "cuGetProcAddress",
    "cuGetExportTable",
    "cuGetError",
    "cuCtxGet",
    "cuPointerGetAttribute",
    "cuMemGetAddressRange",
    "cuMemHostGetFlags",
    "cuFuncGetParamInfo",
    "cuKernelGetParamInfo",
];

/// When to show the failure of this exact symbol.
pub fn of(symbol: &str, code: CUresult) -> Urgency {
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| symbol.starts_with(prefix));
    match code {
        CUDA_ERROR_STUB_LIBRARY | CUDA_ERROR_SYSTEM_DRIVER_MISMATCH => Urgency::Held,
        CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED => Urgency::Routine,
        _ if is_among(&PROBES) => Urgency::Routine,
        // The runtime's own clean-up comes after the driver's, at every exit.
        CUDA_ERROR_DEINITIALIZED if !is_among(&WORK) => Urgency::Routine,
        CUDA_ERROR_DEINITIALIZED => Urgency::Held,
        // A destructor may run in any thread or process, and finds no context there.
        CUDA_ERROR_NOT_INITIALIZED | CUDA_ERROR_INVALID_CONTEXT | CUDA_ERROR_CONTEXT_IS_DESTROYED
            if is_among(&["cuMemFree", "cuMemUnmap"]) =>
        {
            Urgency::Held
        }
        // At start-up the runtime asks this of every library, needed or not.
        _ if is_among(&["cuLibraryGetManaged", "cuLibraryGetModule"]) => Urgency::Held,
        // A library is loaded lazily, so a flaw in its image shows in some later call.
        CUDA_ERROR_INVALID_IMAGE
        | CUDA_ERROR_NO_BINARY_FOR_GPU
        | CUDA_ERROR_INVALID_PTX
        | CUDA_ERROR_UNSUPPORTED_PTX_VERSION => Urgency::Now,
        _ if is_among(&WORK) => Urgency::Now,
        _ => Urgency::Held,
    }
}
