//! Holds the bindings against a real driver. Part of the GPU bundle.

use cudrv_sys::*;
use object::{Object, ObjectSymbol};
use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};
use std::process::ExitCode;
use std::ptr::{null, null_mut};

type Verdict = Result<String, Box<dyn std::error::Error>>;

/// Why a check cannot run on this driver.
#[derive(Debug)]
struct Skip(&'static str);

impl std::fmt::Display for Skip {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Skip {}

fn main() -> ExitCode {
    let checks = [
        ("every_exported_function_resolves", every_exported_function_resolves as fn() -> Verdict),
        ("first_versions_match_the_driver", first_versions_match_the_driver),
        ("code_names_match_the_driver", code_names_match_the_driver),
        ("per_thread_module_uses_the_per_thread_stream", per_thread_stream),
        ("per_thread_lookup_finds_the_per_thread_variant", per_thread_lookup),
        ("accessors_reach_the_fields_that_the_driver_uses", accessors),
        ("a_missing_function_is_named", newer_function),
    ];
    // SAFETY: `cuInit` takes no pointers.
    let status = unsafe { cuInit(0) };
    let mut exit = ExitCode::SUCCESS;
    for (name, check) in checks {
        match (status == CUDA_SUCCESS).then(check) {
            None => println!("SKIP {name}: cuInit gave {status}"),
            Some(Ok(detail)) => println!("PASS {name}: {detail}"),
            Some(Err(why)) if why.is::<Skip>() => println!("SKIP {name}: {why}"),
            Some(Err(why)) => {
                println!("FAIL {name}: {why}");
                exit = ExitCode::FAILURE;
            }
        }
    }
    exit
}

/// Each symbol of the snapshot, with the first CUDA version that has it.
fn declared() -> impl Iterator<Item = (&'static str, i32)> {
    let rows = include_str!("../../src/raw/snapshot/symbols.txt").lines();
    rows.filter_map(|row| row.split_once(' ')).map(|(name, version)| (name, version.parse().unwrap()))
}

/// A bare name would mean the header's latest version, not the symbol of that name.
fn resolves(symbol: &str) -> bool {
    loader::has_function(&if symbol.contains('_') { symbol.to_owned() } else { format!("{symbol}_v1") })
}

fn verdict(wrong: Vec<impl std::fmt::Debug>, detail: String) -> Verdict {
    if wrong.is_empty() { Ok(detail) } else { Err(format!("{wrong:?}").into()) }
}

fn every_exported_function_resolves() -> Verdict {
    let path = loader::path().ok_or("the driver has no path")?;
    let bytes = std::fs::read(&path)?;
    let library = object::File::parse(&*bytes)?;
    let definitions = library.dynamic_symbols().filter(ObjectSymbol::is_definition);
    let exports: BTreeSet<&str> = definitions.filter_map(|symbol| symbol.name().ok()).collect();

    let wrong = declared().filter(|(name, _)| resolves(name) != exports.contains(name)).collect();
    let found = declared().filter(|(name, _)| resolves(name)).count();
    if found == 0 {
        return Err("nothing resolves".into());
    }
    verdict(wrong, format!("{found} of {} declared symbols are in {}", declared().count(), path.display()))
}

fn first_versions_match_the_driver() -> Verdict {
    let mut driver = 0;
    // SAFETY: the pointer is to a local.
    unsafe { cuDriverGetVersion(&mut driver) }.result()?;
    // Graphics interop depends on the platform too: a desktop driver has no cuEventCreateFromEGLSync.
    let is_core = |name: &str| !["GL", "Egl", "VDPAU"].iter().any(|word| name.contains(word));
    let expected = declared().filter(|(name, version)| is_core(name) && *version <= driver);
    let wrong = expected.filter(|(name, _)| !resolves(name)).collect();
    verdict(wrong, format!("every core symbol of CUDA {driver} or older is there"))
}

fn code_names_match_the_driver() -> Verdict {
    let (mut wrong, mut compared) = (Vec::new(), 0);
    for code in (0..2000).map(CUresult) {
        let mut name = null();
        // SAFETY: on success the driver points `name` at a static string.
        let theirs = unsafe { cuGetErrorName(code, &mut name).result().map(|()| CStr::from_ptr(name)) };
        if let (Ok(theirs), Some(ours)) = (theirs, code.name()) {
            compared += 1;
            wrong.extend((theirs.to_str() != Ok(ours)).then_some((theirs, ours)));
        }
    }
    if compared == 0 {
        return Err("the driver named no code".into());
    }
    verdict(wrong, format!("{compared} names"))
}

/// The driver can capture the per-thread stream, and refuses to capture the legacy one.
fn per_thread_stream() -> Verdict {
    let (mut context, mut graph) = (null_mut(), null_mut());
    // SAFETY: the pointers are to locals, and the handles come from the driver.
    unsafe {
        cuDevicePrimaryCtxRetain(&mut context, 0).result()?;
        cuCtxSetCurrent(context).result()?;
        let legacy = cuStreamBeginCapture(null_mut(), CU_STREAM_CAPTURE_MODE_RELAXED);
        if legacy != CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED {
            return Err(format!("capturing the legacy stream gave {legacy}").into());
        }
        per_thread::cuStreamBeginCapture(null_mut(), CU_STREAM_CAPTURE_MODE_RELAXED).result()?;
        cuStreamEndCapture(CU_STREAM_PER_THREAD, &mut graph).result()?;
        cuGraphDestroy(graph).result()?;
    }
    Ok("a capture begun on its null stream ends on CU_STREAM_PER_THREAD".into())
}

fn per_thread_lookup() -> Verdict {
    let per_thread_flag = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM.0.into();
    let name = c"cuLaunchKernel".as_ptr();
    let [mut legacy, mut asked, mut implied] = [null_mut::<c_void>(); 3];
    // SAFETY: the name ends in NUL and the other pointers are to locals.
    unsafe {
        cuGetProcAddress_v1(name, &mut legacy, 11080, 0).result()?;
        cuGetProcAddress_v1(name, &mut asked, 11080, per_thread_flag).result()?;
        per_thread::cuGetProcAddress_v1(name, &mut implied, 11080, 0).result()?;
    }
    if implied != asked || implied == legacy {
        return Err(format!("got {implied:?}; per-thread is {asked:?} and legacy is {legacy:?}").into());
    }
    Ok("cuLaunchKernel".into())
}

/// The same source for every toolkit, though CUDA 11.8 has none of these fields or functions.
fn accessors() -> Verdict {
    const LIMIT: usize = 64 << 20;
    if !loader::has_function("cuDeviceGetDevResource") {
        return Err(Skip("the driver is older than CUDA 12.4").into());
    }
    let mut properties = CUmemPoolProps {
        allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
        location: CUmemLocation::new(CU_MEM_LOCATION_TYPE_DEVICE, 0),
        ..Default::default()
    };
    properties.set_maxSize(LIMIT);
    let (mut context, mut pool, mut pointer) = (null_mut(), null_mut(), 0);
    let (mut resource, mut driver) = (CUdevResource::default(), 0);
    // SAFETY: the pointers are to locals, the handles come from the driver, and `resource` starts zeroed.
    unsafe {
        cuDevicePrimaryCtxRetain(&mut context, 0).result()?;
        cuCtxSetCurrent(context).result()?;
        cuMemPoolCreate(&mut pool, &properties).result()?;
        let beyond = cuMemAllocFromPoolAsync(&mut pointer, 2 * LIMIT, pool, null_mut());
        cuMemPoolDestroy(pool).result()?;
        properties.location.set_id(9999);
        let elsewhere = cuMemPoolCreate(&mut pool, &properties);

        cuDriverGetVersion(&mut driver).result()?;
        cuDeviceGetDevResource(0, &mut resource, CU_DEV_RESOURCE_TYPE_SM).result()?;
        let partition = resource.sm_minSmPartitionSize();
        let detail = format!(
            "built on {CUDA_VERSION}: beyond maxSize {beyond}, device 9999 {elsewhere}, minSmPartitionSize {partition}"
        );
        let is_right = beyond == CUDA_ERROR_OUT_OF_MEMORY
            && elsewhere != CUDA_SUCCESS
            && (driver < 13000 || partition > 0);
        if is_right { Ok(detail) } else { Err(detail.into()) }
    }
}

fn newer_function() -> Verdict {
    if loader::has_function("cuCoredumpDeregisterCompleteCallback") {
        return Err(Skip("the driver is too new to lack it").into());
    }
    // SAFETY: the driver lacks the function, so nothing reads the argument.
    let error =
        unsafe { cuCoredumpDeregisterCompleteCallback(null_mut()) }.result().err().ok_or("it succeeded")?;
    let text = error.to_string();
    if text.ends_with("cuCoredumpDeregisterCompleteCallback, which came with CUDA 13.2") {
        Ok(text)
    } else {
        Err(text.into())
    }
}
