//! The Rust API with no driver.

use cudrv_sys::cudrv::{self, Image, Kind};
use cudrv_sys::*;

const PTX: &str = ".version 8.0\n.target sm_80\n.address_size 64\n\
                   .visible .global .align 4 .b8 _ZN2ns5tableE[16];\n\
                   .visible .entry _Z4blurPff(.param .u64 a, .param .f32 b) { ret; }\n\
                   .visible .entry plain(.param .u32 n) { ret; }\n";

#[test]
fn an_image_gives_its_kernels_parameters_and_globals() {
    let image = Image::parse(PTX.as_bytes()).unwrap();
    let names: Vec<_> = image.kernels().map(|kernel| (kernel.symbol(), kernel.name())).collect();
    assert_eq!(names, [("_Z4blurPff", "blur(float*, float)"), ("plain", "plain")]);
    let params = image.kernel("blur").unwrap().params();
    let params: Vec<_> = params.map(|it| (it.offset(), it.size(), it.kind(), it.type_name())).collect();
    assert_eq!(params, [(0, 8, Kind::Pointer, Some("float*")), (8, 4, Kind::Float, Some("float"))]);
    let globals: Vec<_> = image.globals().map(|global| (global.name(), global.size())).collect();
    assert_eq!(globals, [("ns::table", 16)]);
    assert!(image.is_complete());
    assert!(image.kernel("blurr").unwrap_err().cause().contains("blur(float*, float)"));
}

#[test]
fn an_image_says_where_it_does_not_run() {
    let image = Image::parse(PTX.as_bytes()).unwrap();
    assert_eq!(image.runs_on(90, Some(13000)), Ok(()));
    assert!(image.runs_on(75, None).unwrap_err().cause().contains("sm_80"));
    assert_eq!(image.runs_on(90, Some(11080)).unwrap_err().code(), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
}

#[test]
fn bytes_that_are_no_image_are_refused() {
    for bytes in [
        &b""[..],
        b"__global__ void k() {}",
        b"\x50\xed\x55\xba\x01\0\x10\0\xff\0\0\0\0\0\0\0",
        b"\x01\x02\x03",
    ] {
        assert_eq!(Image::parse(bytes).unwrap_err().code(), CUDA_ERROR_INVALID_IMAGE, "{bytes:?}");
    }
}

#[test]
fn an_error_crosses_threads_and_prints_its_cause_and_fix() {
    // SAFETY: there is no such file, so the driver is never reached.
    let error = unsafe { cudrv::load("never_written.ptx") }.unwrap_err();
    assert_eq!(error.code(), CUDA_ERROR_FILE_NOT_FOUND);
    let expected =
        format!("CUDA_ERROR_FILE_NOT_FOUND (301)\n  cause: {}\n  fix:   {}", error.cause(), error.fix());
    assert!(error.cause().contains("never_written.ptx"));
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!((boxed.to_string(), format!("{boxed:?}")), (expected.clone(), expected));
}

#[test]
fn no_advice_names_a_function_of_the_c_api() {
    for code in (1..1000).map(CUresult) {
        let error = cudrv::check(code, "").unwrap_err();
        assert!(!error.fix().contains("cudrv_") && !error.fix().contains("CUDRV_SYMBOL"), "{error}");
    }
}
