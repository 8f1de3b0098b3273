//! Captures, and the kernels that each executable graph holds.

use std::collections::{BTreeMap, VecDeque};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::launches::Request;
use super::{Config, faults, history, kernels};
use crate::helpers::driver::process::stream;
use crate::helpers::watching::fault::Work;
use crate::helpers::watching::launch::Launch;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then};
use crate::run::library::process::lock;
use crate::run::library::process::state::PerProcess;

const MOST_KERNELS: usize = 4096;
/// A graph may be destroyed while it runs, so the kernels of the last few are kept for a fault.
const MOST_RETIRED: usize = 4;

/// At least the number of captures in progress. While it is 0, no stream need be asked.
static CAPTURES: AtomicUsize = AtomicUsize::new(0);
static EXECUTABLES: PerProcess<Mutex<BTreeMap<usize, Arc<[Launch]>>>> = PerProcess::new();

/// # Safety
/// `stream` is alive.
#[inline]
pub unsafe fn is_capturing(stream: CUstream) -> bool {
    // SAFETY: the caller's contract.
    CAPTURES.load(Relaxed) != 0 && unsafe { stream::is_capturing(stream) }
}

pub fn begin_capture(call: Call<impl Driver>) -> CUresult {
    call.plain().then(|| _ = CAPTURES.fetch_add(1, Relaxed))
}

pub fn end_capture(call: Call<impl Driver>) -> CUresult {
    call.plain().then(|| _ = CAPTURES.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)))
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn instantiate(call: Call<impl Driver>, executable: *mut CUgraphExec, graph: CUgraph) -> CUresult {
    // SAFETY: the graph is alive, and the driver has written the handle.
    call.plain().then(|| unsafe {
        let mut launches = Vec::new();
        collect(graph, &mut launches);
        lock(EXECUTABLES.get()).insert((*executable).addr(), launches.into());
    })
}

/// Notes that an executable graph may have been given other arguments, which are then unknown.
pub fn changed(executable: CUgraphExec) {
    if let Some(launches) = lock(EXECUTABLES.get()).get_mut(&executable.addr()) {
        if launches.first().is_some_and(|first| !first.is_changed) {
            let unknown =
                launches.iter().map(|launch| Launch { given: 0, is_changed: true, ..launch.clone() });
            let unknown = unknown.collect();
            retire(std::mem::replace(launches, unknown));
        }
    }
}

pub fn destroy(call: Call<impl Driver>, executable: CUgraphExec) -> CUresult {
    if let Some(launches) = lock(EXECUTABLES.get()).remove(&executable.addr()) {
        retire(launches);
    }
    call.plain()
}

/// Keeps the history from holding on to the kernels of every graph that it has seen launched.
fn retire(launches: Arc<[Launch]>) {
    static RETIRED: PerProcess<Mutex<VecDeque<Arc<[Launch]>>>> = PerProcess::new();
    let mut retired = lock(RETIRED.get());
    retired.push_front(launches);
    if let Some(oldest) = retired.remove(MOST_RETIRED).filter(|oldest| Arc::strong_count(oldest) > 1) {
        history::forget_graph(&oldest);
    }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn launch(call: Call<impl Driver>, executable: CUgraphExec, stream: CUstream) -> CUresult {
    call.plain().then(|| {
        let stream = call.entry.stream(stream);
        let launches = lock(EXECUTABLES.get()).get(&executable.addr()).cloned().unwrap_or_default();
        // SAFETY: the driver has accepted the stream.
        unsafe {
            if is_capturing(stream) {
                return;
            }
            let examined = faults::is_asked_to_examine().then(|| Work::Graph(launches.clone()));
            history::note(stream, |work| *work = Work::Graph(launches));
            examined.inspect(|work| faults::examine(call.entry, work, stream));
        }
    })
}

/// # Safety
/// `node` is NULL or a kernel node's parameters, in the later version if `is_later_version`.
pub unsafe fn read_node(
    node: *const CUDA_KERNEL_NODE_PARAMS_st,
    is_later_version: bool,
) -> Option<(Request, Config)> {
    // SAFETY: the caller's contract; each version starts with the fields of the first.
    let (first, later) =
        unsafe { (node.as_ref()?, is_later_version.then(|| &*node.cast::<CUDA_KERNEL_NODE_PARAMS_v2_st>())) };
    let function = later.filter(|_| first.func.is_null()).map_or(first.func, |later| later.kern.cast());
    let (grid, block) = (
        [first.gridDimX, first.gridDimY, first.gridDimZ],
        [first.blockDimX, first.blockDimY, first.blockDimZ],
    );
    Some((
        Request { function, array: first.kernelParams, extra: first.extra },
        Config::new(grid, block, first.sharedMemBytes),
    ))
}

/// Adds the kernels of a graph and of its children.
///
/// # Safety
/// `graph` is alive.
unsafe fn collect(graph: CUgraph, launches: &mut Vec<Launch>) -> Option<()> {
    // SAFETY: each output is a live local, the array has `count` places, and a node's arguments live as long as it.
    unsafe {
        let mut count = 0;
        cuGraphGetNodes(graph, null_mut(), &mut count).result().ok().filter(|()| count > 0)?;
        let mut nodes = vec![null_mut(); count];
        cuGraphGetNodes(graph, nodes.as_mut_ptr(), &mut count).result().ok()?;
        for node in nodes {
            let (mut kind, mut child, mut params) =
                (CU_GRAPH_NODE_TYPE_EMPTY, null_mut(), Default::default());
            cuGraphNodeGetType(node, &mut kind).result().ok().filter(|()| launches.len() < MOST_KERNELS)?;
            if kind == CU_GRAPH_NODE_TYPE_GRAPH
                && cuGraphChildGraphNodeGetGraph(node, &mut child) == CUDA_SUCCESS
            {
                collect(child, launches);
            } else if kind == CU_GRAPH_NODE_TYPE_KERNEL
                && cuGraphKernelNodeGetParams_v2(node, &mut params) == CUDA_SUCCESS
            {
                let (request, config) = read_node((&raw const params).cast(), true)?;
                // The node has both handles, and the program may have seen only one.
                let handle = if params.kern.is_null()
                    || kernels::known().handles.contains_key(&request.function.addr())
                {
                    request.function
                } else {
                    params.kern.cast()
                };
                launches.push(request.record(kernels::describe(handle), &config));
            }
        }
    }
    Some(())
}
