//! Making a launch whose arguments have been checked.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{Config, refusal};
use crate::helpers::driver::fault;
use crate::helpers::error::Result;
use crate::raw::*;

/// Calls `cuLaunchKernel`, and explains a refusal. The cluster and the cooperative flag are not looked at.
///
/// # Safety
/// As for that call.
#[inline]
pub unsafe fn plain(
    function: CUfunction,
    config: &Config,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> Result<()> {
    // SAFETY: the handles are alive, and `array` and `extra` are what `cuLaunchKernel` takes.
    unsafe { finish(submit(function, config, array, extra), "cuLaunchKernel", function, config, array) }
}

/// Calls `cuLaunchKernel` and no more. A `pthread_cancel` may unwind through this.
///
/// # Safety
/// As for that call.
#[inline]
pub unsafe fn submit(
    function: CUfunction,
    config: &Config,
    array: *mut *mut c_void,
    extra: *mut *mut c_void,
) -> CUresult {
    let Config { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes, stream, .. } = *config;
    // SAFETY: these are the call's types, the handles are alive, and `array` and `extra` suit the kernel.
    unsafe {
        cancellable!(cuLaunchKernel(
            function: CUfunction, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared_bytes: u32,
            stream: CUstream, array: *mut *mut c_void, extra: *mut *mut c_void
        ))
    }
}

/// Calls `cuLaunchKernelEx` with the cluster and the cooperative flag of `config`, and then `others`.
///
/// # Safety
/// As for that call.
pub unsafe fn with_attributes(
    function: CUfunction,
    config: &Config,
    others: &[CUlaunchAttribute],
    array: *mut *mut c_void,
) -> Result<()> {
    const ON_STACK: usize = 8;
    let (mut on_stack, mut on_heap) = ([const { std::mem::MaybeUninit::uninit() }; ON_STACK], Vec::new());
    let places = if others.len() + 2 <= ON_STACK {
        &mut on_stack[..]
    } else {
        on_heap.reserve(others.len() + 2);
        on_heap.spare_capacity_mut()
    };
    let attribute = |id| CUlaunchAttribute { id, ..Default::default() };
    let cluster = config.cluster.map(|[x, y, z]| {
        let mut cluster = attribute(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
        (cluster.value.clusterDim.x, cluster.value.clusterDim.y, cluster.value.clusterDim.z) = (x, y, z);
        cluster
    });
    let cooperative = config.cooperative.then(|| {
        let mut cooperative = attribute(CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
        cooperative.value.cooperative = 1;
        cooperative
    });
    let all = cluster.iter().chain(&cooperative).chain(others);
    let count = places.iter_mut().zip(all).map(|(place, attribute)| place.write(*attribute)).count();
    let (attrs, plain) = (places.as_mut_ptr().cast(), config.without_attributes());
    let given = CUlaunchConfig { attrs, numAttrs: count as u32, ..plain };
    // SAFETY: `count` attributes have been written, the handles are alive, and the arguments suit the kernel.
    unsafe {
        let code = cuLaunchKernelEx_v1(&given, function, array, null_mut());
        finish(code, "cuLaunchKernelEx", function, &Config::from_driver(&given), array)
    }
}

/// Finishes any kind of launch: notes the kernel, or explains the refusal.
///
/// # Safety
/// `function` and the stream are alive, and `array` is NULL or what the driver was given.
#[inline]
pub unsafe fn finish(
    code: CUresult,
    call: &str,
    function: CUfunction,
    config: &Config,
    array: *mut *mut c_void,
) -> Result<()> {
    // SAFETY: `function` and the stream are alive, and `array` is NULL or what the driver was given.
    unsafe {
        if code != CUDA_SUCCESS {
            fault::note_failure(code, function);
            return Err(refusal::explain(code, call, function, config, array));
        }
        fault::note(function, config.stream);
    }
    Ok(())
}

/// As [`finish`], for a kernel that only went into a graph.
///
/// # Safety
/// As for [`finish`].
pub unsafe fn finish_node(
    code: CUresult,
    function: CUfunction,
    config: &Config,
    array: *mut *mut c_void,
) -> Result<()> {
    if code != CUDA_SUCCESS {
        // SAFETY: `function` and the stream are alive, and `array` is NULL or what the driver was given.
        return Err(unsafe { refusal::explain(code, "", function, config, array) });
    }
    fault::note_graph();
    Ok(())
}
