//! Squares some numbers on the GPU, through the raw bindings alone.

use cudrv_sys::*;
use std::error::Error;
use std::ffi::CStr;
use std::ptr::null_mut;

const PTX: &CStr = c"
.version 7.0
.target sm_52
.address_size 64

.visible .entry square(.param .u64 values)
{
    .reg .u32 %index, %value;
    .reg .u64 %address;

    ld.param.u64 %address, [values];
    mov.u32 %index, %tid.x;
    mad.wide.u32 %address, %index, 4, %address;
    ld.u32 %value, [%address];
    mul.lo.u32 %value, %value, %value;
    st.u32 [%address], %value;
    ret;
}";

fn main() -> Result<(), Box<dyn Error>> {
    // SAFETY: `cuInit` takes no pointers.
    let status = unsafe { cuInit(0) };
    if let Err(why) = loader::load() {
        println!("SKIP launch: this example needs a GPU; {why}");
    } else if matches!(status, CUDA_ERROR_NO_DEVICE | CUDA_ERROR_STUB_LIBRARY) {
        println!("SKIP launch: this example needs a GPU; cuInit gave {status}");
    } else {
        status.result()?;
        let mut values = [1, 2, 3, 4, 5];
        square(&mut values)?;
        assert_eq!(values, [1, 4, 9, 16, 25]);
        println!("PASS launch: the GPU computed {values:?}");
    }
    Ok(())
}

fn square(values: &mut [u32]) -> Result<(), DriverError> {
    let (threads, bytes) = (values.len() as u32, size_of_val(values));
    let (mut device, mut buffer) = (0, 0);
    let (mut context, mut module, mut kernel) = (null_mut(), null_mut(), null_mut());

    // SAFETY: each pointer is to a live local, the copies are of the buffer's size, and the
    // kernel takes one pointer and touches one element in each thread.
    unsafe {
        cuDeviceGet(&mut device, 0).result()?;
        cuDevicePrimaryCtxRetain(&mut context, device).result()?;
        cuCtxSetCurrent(context).result()?;
        cuModuleLoadData(&mut module, PTX.as_ptr().cast()).result()?;
        cuModuleGetFunction(&mut kernel, module, c"square".as_ptr()).result()?;

        cuMemAlloc(&mut buffer, bytes).result()?;
        cuMemcpyHtoD(buffer, values.as_ptr().cast(), bytes).result()?;
        let mut arguments = [(&raw mut buffer).cast()];
        let (stream, extra) = (CU_STREAM_LEGACY, null_mut());
        cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, stream, arguments.as_mut_ptr(), extra).result()?;
        cuMemcpyDtoH(values.as_mut_ptr().cast(), buffer, bytes).result()?;

        cuMemFree(buffer).result()?;
        cuModuleUnload(module).result()?;
        cuDevicePrimaryCtxRelease(device).result()
    }
}
