//! cudarc's launch and ours from Rust, for the benchmark to time beside the others.

use std::sync::{Arc, LazyLock};

use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use cudrv_sys::{CUfunction, cudrv};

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

/// The same through `cudrv::launch`, on cudarc's stream and buffers.
#[unsafe(no_mangle)]
pub extern "C" fn rust_launches(count: i32) {
    // SAFETY: the file is nvcc's, the module is never unloaded, and the benchmark has one thread.
    static FUNCTION: LazyLock<usize> = LazyLock::new(|| unsafe {
        cudrv::function(cudrv::load("kernels/bench.fatbin").unwrap(), "four").unwrap() as usize
    });
    let Peer { stream, buffers, .. } = &*PEER;
    let (function, [a, b, c]) =
        (*FUNCTION as CUfunction, buffers.each_ref().map(|it| it.device_ptr(stream).0));
    let config = cudrv::Config::new(1, 1).stream(stream.cu_stream().cast());
    for i in 0..count {
        // SAFETY: the kernel touches none of its arguments.
        unsafe { cudrv::launch(function, &config, (a, b, c, i)) }.unwrap();
    }
}
