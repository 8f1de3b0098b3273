//! Runs the scenario that its argument names, against c-tests/raw/driver.c or no driver.

use cudrv_sys::*;
use std::ptr::{null_mut, without_provenance_mut as pointer};

fn main() {
    match &*std::env::args().nth(1).unwrap() {
        "calls" => calls(),
        "questions" => questions(),
        #[cfg(not(linked))]
        "missing" => missing(),
        #[cfg(not(linked))]
        "no-driver" => no_driver(),
        #[cfg(not(linked))]
        "late-driver" => late_driver(),
        "threads" => threads(),
        "fork" => fork(),
        "outside-main" => println!("main"),
        other => panic!("{other}"),
    }
}

fn calls() {
    unsafe {
        assert_eq!(cuInit(1234), CUresult(1234));
        assert_eq!(cuMemFree(9 << 40), CUresult(9));
        assert_eq!(cuMemAlloc_v1(null_mut(), 0), CUresult(1));
        let sum =
            per_thread::cuLaunchKernel(pointer(1), 2, 3, 4, 5, 6, 7, 8, pointer(9), pointer(10), pointer(11));
        assert_eq!(sum.0, (1..=11).map(|n| n * n).sum::<u32>());

        let name = c"cuInit".as_ptr();
        assert_eq!(cuGetProcAddress_v1(name, null_mut(), 0, 0).0, 0);
        assert_eq!(
            [0, 1, 2].map(|flags| per_thread::cuGetProcAddress_v1(name, null_mut(), 0, flags).0),
            [2, 1, 2]
        );
    }
}

fn questions() {
    assert_eq!(loader::load(), Ok(()));
    for name in ["cuInit", "cuInit_v1", "cuMemAlloc_v1", "cuMemFree", "cuMemFree_v2", "cuLaunchKernel_ptsz"] {
        assert!(loader::has_function(name), "{name}");
    }
    for name in ["cuMemAlloc", "cuMemFree_v1", "cuLaunchKernel", "", "cuInit\0", "cuInit_v1_v1", "malloc"] {
        assert!(!loader::has_function(name), "{name}");
    }
    println!("{}", loader::path().unwrap().display());
}

#[cfg(not(linked))]
fn missing() {
    for _ in 0..2 {
        unsafe {
            assert_eq!(cuEventCreate(null_mut(), 0), CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND);
            // The first version is there, and must not stand in for the second.
            assert_eq!(cuMemAlloc(null_mut(), 0), CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND);
            assert!(libc::dlerror().is_null());
            assert_eq!(cuInit(0), CUDA_SUCCESS);
        }
    }
    let error = unsafe { cuEventElapsedTime(null_mut(), null_mut(), null_mut()) }.result().unwrap_err();
    let missing = loader::last_missing().unwrap();
    assert_eq!((missing.symbol(), missing.required_version()), ("cuEventElapsedTime_v2", Some(12080)));
    for text in [format!("{error}"), format!("{error:?}")] {
        assert!(text.ends_with("no cuEventElapsedTime_v2, which came with CUDA 12.8"), "{text}");
    }
    assert_eq!(CUresult(1).result().unwrap_err().to_string(), "CUDA_ERROR_INVALID_VALUE (1)");
    assert!(std::thread::spawn(loader::last_missing).join().unwrap().is_none());
}

#[cfg(not(linked))]
fn no_driver() {
    use std::ffi::{CStr, c_char};

    for _ in 0..2 {
        assert_eq!(unsafe { cuInit(0) }, CUDA_ERROR_SHARED_OBJECT_INIT_FAILED);
    }
    assert!(!loader::has_function("cuInit") && loader::path().is_none());
    assert!(loader::last_missing().is_none());
    println!("{}", loader::load().unwrap_err());

    let text = |get: unsafe extern "C" fn(CUresult, *mut *const c_char) -> CUresult, code| unsafe {
        assert_eq!(get(code, null_mut()), CUDA_ERROR_INVALID_VALUE);
        let mut text = c"stale".as_ptr();
        (get(code, &mut text), (!text.is_null()).then(|| CStr::from_ptr(text).to_str().unwrap()))
    };
    assert_eq!(text(cuGetErrorName, CUresult(100)), (CUDA_SUCCESS, Some("CUDA_ERROR_NO_DEVICE")));
    assert!(
        matches!(text(cuGetErrorString, CUresult(2)), (CUDA_SUCCESS, Some(text)) if text.contains("memory"))
    );
    for get in [cuGetErrorName, cuGetErrorString] {
        assert_eq!(text(get, CUresult(1234)), (CUDA_ERROR_INVALID_VALUE, None));
    }
}

#[cfg(not(linked))]
fn late_driver() {
    no_driver();
    assert!(!unsafe { libc::dlopen(c"./libcuda.so.1".as_ptr(), libc::RTLD_NOW) }.is_null());
    calls();
}

fn threads() {
    let start = std::sync::Barrier::new(16);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                start.wait();
                calls();
            });
        }
    });
}

/// The child resolves symbols that its parent never used.
fn fork() {
    unsafe {
        assert_eq!(cuInit(0), CUDA_SUCCESS);
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            return calls();
        }
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn before() {
        if std::env::var_os("OUTSIDE_MAIN").is_some() {
            println!("before {}", unsafe { cuInit(7) }.0);
        }
    }
    before
};

#[used]
#[unsafe(link_section = ".fini_array")]
static AFTER_MAIN: extern "C" fn() = {
    extern "C" fn after() {
        if std::env::var_os("OUTSIDE_MAIN").is_some() {
            println!("after {}", unsafe { cuMemFree(8 << 40) }.0);
            #[cfg(not(linked))]
            missing();
        }
    }
    after
};
