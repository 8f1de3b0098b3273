//! cudarc's `launch_builder`, for the C benchmark to time beside the others.

use std::sync::{Arc, LazyLock};

use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

struct Peer {
    stream: Arc<CudaStream>,
    function: CudaFunction,
    buffers: [CudaSlice<f32>; 3],
}

static PEER: LazyLock<Peer> = LazyLock::new(|| {
    let context = CudaContext::new(0).unwrap();
    // SAFETY: there is one stream. This is cudarc at its fastest.
    unsafe { context.disable_event_tracking() };
    let stream = context.default_stream();
    let module = context.load_module(Ptx::from_file("kernels/bench.fatbin")).unwrap();
    let buffers = [(); 3].map(|()| stream.alloc_zeros(1).unwrap());
    Peer { function: module.load_function("_Z4fourPfS_S_i").unwrap(), stream, buffers }
});

/// Launches the benchmark's kernel `count` times.
#[unsafe(no_mangle)]
pub extern "C" fn cudarc_launches(count: i32) {
    let Peer { stream, function, buffers: [a, b, c] } = &*PEER;
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    for i in 0..count {
        // SAFETY: these are the kernel's arguments, and it touches none of them.
        unsafe { stream.launch_builder(function).arg(a).arg(b).arg(c).arg(&i).launch(config) }.unwrap();
    }
}
