//! The Rust API with no driver.

use std::ptr::null_mut;

use cudrv_sys::cudrv::{Image, Kind};
// It has all that the crate root has.
use cudrv_sys::per_thread::*;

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
fn ptx_that_ptxas_refuses_runs_nowhere() {
    let twice = ".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n.entry k() { ret; }";
    let error = Image::parse(twice.as_bytes()).unwrap().runs_on(90, None).unwrap_err();
    assert_eq!(error.code(), CUDA_ERROR_INVALID_PTX);
    assert!(error.cause().contains("defined twice, at line 5"), "{error}");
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
    let (error, line) = (unsafe { cudrv::load("never_written.ptx") }.unwrap_err(), line!());
    assert_eq!(error.code(), CUDA_ERROR_FILE_NOT_FOUND);
    let expected = format!(
        "{}:{line}: cudrv::load: CUDA_ERROR_FILE_NOT_FOUND (301)\n  cause: {}\n  fix:   {}",
        file!(),
        error.cause(),
        error.fix()
    );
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

#[test]
fn a_refused_raw_copy_points_to_the_copies_that_say_more() {
    let fix = |call| cudrv::check(CUDA_ERROR_INVALID_VALUE, call).unwrap_err().fix().to_owned();
    assert!(fix("cuMemcpyHtoD").contains("cudrv::memcpy_htod") && !fix("cuMemFree").contains("memcpy"));
}

#[test]
fn an_error_has_the_callers_file_and_line() {
    let question_mark = || -> cudrv::Result<()> { Ok(CUDA_ERROR_NOT_READY.result()?) };
    let converted = (question_mark(), line!() - 1, "");
    let (module, function): (CUmodule, CUfunction) = (null_mut(), null_mut());
    let (image, config) = (Image::parse(PTX.as_bytes()).unwrap(), cudrv::Config::new(1, 1));
    // SAFETY: a null handle and an empty image are refused before the driver sees them.
    let outcomes = unsafe {
        [
            converted,
            (cudrv::check(CUDA_ERROR_NOT_READY, "cuStreamQuery"), line!(), "cuStreamQuery"),
            (cudrv::open_context(-1).map(drop), line!(), "cudrv::open_context"),
            (cudrv::load_data("").map(drop), line!(), "cudrv::load_data"),
            (cudrv::function(module, "k").map(drop), line!(), "cudrv::function"),
            (cudrv::read_global(module, "x", &mut 0), line!(), "cudrv::read_global"),
            (cudrv::launch(function, &config, ()), line!(), "cudrv::launch"),
            (cudrv::pack(function, ()).map(drop), line!(), "cudrv::pack"),
            (image.runs_on(50, None), line!(), "cudrv::Image::runs_on"),
            (Image::open("absent").map(drop), line!(), "cudrv::Image::open"),
        ]
    };
    for (outcome, line, call) in outcomes {
        let error = outcome.unwrap_err();
        assert_eq!((error.location().file(), error.location().line(), error.call()), (file!(), line, call));
    }
    assert_eq!(question_mark(), cudrv::check(CUDA_ERROR_NOT_READY, ""));
}

/// An image whose one kernel, `k`, has this mangled parameter list and these PTX parameters.
fn kernel_taking(mangled: &str, params: &str) -> Image {
    let ptx = format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry _Z1k{mangled}({params}) {{ ret; }}"
    );
    Image::parse(ptx.as_bytes()).unwrap()
}

#[test]
fn arguments_are_checked_against_an_image() {
    let image = Image::parse(PTX.as_bytes()).unwrap();
    assert_eq!(image.check_arguments("blur", (0u64, 1f32)), Ok(()));
    assert!(image.check_arguments("blur", (0u64, 1)).unwrap_err().fix().contains("f32"));
    assert!(image.check_arguments("blur", (0u64,)).unwrap_err().cause().contains("2 parameters"));
    assert_eq!(image.check_arguments("absent", ()).unwrap_err().code(), CUDA_ERROR_NOT_FOUND);
}

#[test]
fn an_array_is_no_pointer_unless_it_may_hold_an_address() {
    let image = kernel_taking("PKf", ".param .u64 p");
    for outcome in [
        image.check_arguments("k", (&[1f32, 2.0],)),
        image.check_arguments("k", ([1i32, 2],)),
        image.check_arguments("k", ([1f64],)),
        image.check_arguments("k", ([[1i16; 2]; 2],)),
        image.check_arguments("k", (&[1u8; 100],)),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.cause().contains("is an array") && error.fix().contains("device memory"), "{error}");
    }
    assert_eq!(image.check_arguments("k", (0u64.to_ne_bytes(),)), Ok(()));
    assert_eq!(image.check_arguments("k", ([0u64],)), Ok(()));
    assert_eq!(image.check_arguments("k", ([0u32; 2],)), Ok(()));
    for (mangled, param) in [("6float2", ".align 8 .b8 v[8]"), ("m", ".u64 n"), ("d", ".f64 x")] {
        assert_eq!(
            kernel_taking(mangled, &format!(".param {param}")).check_arguments("k", ([1f32, 2.0],)),
            Ok(())
        );
    }
}

cudrv::argument! {
    /// Rust would put `wide` first.
    struct Mixed { narrow: u8, wide: u64, last: u16 }
    #[repr(align(16))]
    struct Pair<T>(T, T);
}

#[test]
fn a_declared_struct_has_the_layout_of_c() {
    use std::mem::offset_of;
    assert_eq!([offset_of!(Mixed, narrow), offset_of!(Mixed, wide), offset_of!(Mixed, last)], [0, 8, 16]);
    assert_eq!(align_of::<Pair<u8>>(), 16);
    let (image, mixed) =
        (kernel_taking("1S", ".param .align 16 .b8 s[48]"), || Mixed { narrow: 0, wide: 0, last: 0 });
    assert_eq!(image.check_arguments("k", (Pair(mixed(), mixed()),)), Ok(()));
    assert_eq!(image.check_arguments("k", ([mixed(), mixed()],)), Ok(()));
    assert_eq!(image.check_arguments("k", ([[0f32; 4]; 3],)), Ok(()));
    assert!(image.check_arguments("k", (mixed(),)).unwrap_err().cause().contains("24 bytes"));
}

#[test]
fn the_two_half_types_are_told_apart() {
    let image = kernel_taking("6__half7__half2", ".param .align 2 .b8 a[2], .param .align 4 .b8 b[4]");
    let pair = [half::f16::ONE; 2];
    assert_eq!(image.check_arguments("k", (half::f16::ONE, pair)), Ok(()));
    assert!(
        image.check_arguments("k", (half::bf16::ONE, pair)).unwrap_err().cause().contains("__nv_bfloat16")
    );
}
