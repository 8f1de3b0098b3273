//! Uses what future.h adds, against a driver that has only `cuInit_v2`.

use cudrv_sys::*;

fn main() {
    assert_eq!(CUDA_ERROR_FUTURE.to_string(), "CUDA_ERROR_FUTURE (4321)");
    // The toolkit is 11.8 underneath, which lacks this code.
    assert_eq!(CUresult(226).name(), Some("CUDA_ERROR_CONTAINED"));

    assert_eq!(CU_FUTURE_HANDLE as usize, usize::MAX);
    assert_eq!(CU_FUTURE_KIND, CU_MEMORYTYPE_DEVICE);
    assert_eq!((CU_FUTURE_MASK, CU_FUTURE_WIDE, CU_FUTURE_SUM), (u64::MAX, u64::MAX << 8, 65));
    assert_eq!((CU_FUTURE_NAME, CU_FUTURE_SCALE), (c"a , b", 0.5));
    assert_eq!((CU_FUTURE_ANONYMOUS.0, CU_FUTURE_HIGH.0), (3, 1 << 32));
    assert_eq!(size_of::<CUfutureList>(), 8);

    let mut bits = CUfutureBits::default();
    bits.set_high(9);
    unsafe {
        assert_eq!([cuInit(0, &bits).0, cuFutureStart(0, &bits).0], [9 << 3; 2]);
        assert_eq!(cuFutureName(0), std::ptr::null());
        cuFutureReset();
    }
}
