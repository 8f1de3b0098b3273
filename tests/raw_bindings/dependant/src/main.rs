#![allow(nonstandard_style)]

use cudrv_sys::*;

include!(concat!(env!("OUT_DIR"), "/second.rs"));

fn main() {
    let copy = CUDA_MEMCPY2D::default();
    let job = second_job { stream: CU_STREAM_LEGACY, buffer: 0, copy, status: CUDA_ERROR_NOT_READY };
    assert_eq!(size_of_val(&job), SECOND_JOB_SIZE as usize);
    assert_eq!(SECOND_CUDA_VERSION, CUDA_VERSION);
    println!("{}", job.status);
    println!("{}\n{}\n{}", env!("SEEN_CUDA_INCLUDE"), env!("SEEN_CUDA_VERSION"), env!("SEEN_INCLUDE"));
    println!("{}\n{}", env!("SEEN_CUDA_ROOT"), env!("SEEN_CUDA_LIB"));
}
