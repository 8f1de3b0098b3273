//! A program outside the checkout that depends on the crate.

use cudrv_sys::{CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, CUDA_SUCCESS};

fn main() {
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    let status = unsafe { cudrv_sys::cuDriverGetVersion(&mut version) };
    if status == CUDA_SUCCESS {
        assert!(version >= 11080);
    } else {
        assert_eq!(status, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED);
    }
    println!("{CUDA_ERROR_ILLEGAL_ADDRESS:?}");
}
