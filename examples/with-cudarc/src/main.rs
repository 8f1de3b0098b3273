//! cudrv's checks on handles that cudarc made. The program keeps cudarc for all the rest.

use std::error::Error;

use cudarc::driver::{CudaContext, DevicePtr, DevicePtrMut};
use cudarc::nvrtc::Ptx;
use cudrv_sys::{CUfunction, cudrv};

fn main() -> Result<(), Box<dyn Error>> {
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let numbers = stream.clone_htod(&[1.0f32, 2.0, 3.0])?;
    let mut sums = stream.alloc_zeros::<f32>(3)?;
    let module = context.load_module(Ptx::from_file("kernels/vector_add.ptx"))?;
    let function = module.load_function("_Z10vector_addPKfS0_Pfi")?;
    let add: CUfunction = function.cu_function().cast();

    {
        let (input, _reading) = numbers.device_ptr(&stream);
        let (output, _writing) = sums.device_ptr_mut(&stream);
        let config = cudrv::Config::new(1, 32).stream(stream.cu_stream().cast());
        // SAFETY: the function and the stream are alive, and each buffer holds three floats.
        unsafe {
            let mistake = cudrv::launch(add, &config, (input, input, output, 3.0f32)).unwrap_err();
            assert!(mistake.cause().contains("argument 4"));
            println!("PASS a float for an int is refused\n{mistake}");
            cudrv::launch(add, &config, (input, input, output, 3i32))?;
        }
    }

    let sums = stream.clone_dtoh(&sums)?;
    assert_eq!(sums, [2.0, 4.0, 6.0]);
    println!("PASS the GPU computed {sums:?}");
    Ok(())
}
