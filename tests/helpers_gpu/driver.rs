//! The Rust API against a driver, real or mock. make runs it where the test kernels are.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cudrv_sys::cudrv::{Arg, Config, Kind, LinkInput};
use cudrv_sys::*;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static FAILURES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: it only counts, and leaves the rest to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the layout is the caller's, which `alloc` requires to be valid.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` above, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// More aligned than the kernel's parameter, which shifts it in a buffer that the host lays out.
#[repr(C, align(64))]
struct Vector([i32; 16]);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Int4(i32, i32, i32, i32);

// SAFETY: both are `repr(C)`, and hold only numbers.
unsafe impl cudrv::Argument for Vector {}
// SAFETY: as above.
unsafe impl cudrv::Argument for Int4 {}

fn report(name: &str, passed: bool, why: impl std::fmt::Debug) {
    FAILURES.fetch_add(usize::from(!passed), Relaxed);
    if passed { println!("PASS {name}") } else { println!("FAIL {name}: {why:?}") }
}

fn refused<T: std::fmt::Debug>(name: &str, outcome: cudrv::Result<T>, facts: &[&str]) {
    let text = outcome.as_ref().err().map(ToString::to_string).unwrap_or_default();
    report(name, facts.iter().all(|fact| text.contains(fact)) && !text.contains("cudrv_"), &outcome);
}

/// Checks that a launch succeeded and, on a GPU, what it stored at `out`.
fn stored(name: &str, launch: cudrv::Result<()>, out: CUdeviceptr, expected: i32) {
    let mut value = 0;
    // SAFETY: the copy fills one live `i32`.
    let outcome = launch
        .and_then(|()| Ok(unsafe { cuMemcpyDtoH(std::ptr::from_mut(&mut value).cast(), out, 4) }.result()?));
    report(name, outcome.is_ok(), outcome);
    match std::env::var("CUDRV_SETTING").as_deref() {
        Ok("mock") => println!("SKIP {name}, its result: the mock driver runs no kernel"),
        _ => report(&format!("{name}, its result"), value == expected, value),
    }
}

/// # Safety
/// `module` is the test kernels', and `out` has room for an `i32`.
unsafe fn launches(module: CUmodule, out: CUdeviceptr) -> cudrv::Result<()> {
    let one = Config::new(1, 1);
    // SAFETY: each kernel writes one `i32` at its first argument.
    unsafe {
        let (five, blur) = (cudrv::function(module, "five")?, cudrv::function(module, "blur")?);
        stored("a tuple", cudrv::launch(five, &one, (out, 10usize, 2.0f32, 3, 100.0)), out, 123);
        stored("references", cudrv::launch(five, &one, (&out, &10usize, &2.0f32, &4, &100.0)), out, 124);
        let bias = 200.0f64.to_ne_bytes();
        let list = [
            Arg::new(&out),
            Arg::new(&10usize),
            Arg::new(&2.0f32),
            Arg::new(&3),
            Arg::from_bytes(&bias, Kind::Float),
        ];
        stored("a slice", cudrv::launch(five, &one, &list[..]), out, 223);
        stored(
            "a struct",
            cudrv::launch(cudrv::function(module, "with_vector")?, &one, (out, Int4(1, 0, 0, 8))),
            out,
            9,
        );
        let aligned = cudrv::function(module, "with_aligned")?;
        stored("an over-aligned struct", cudrv::launch(aligned, &one, (out, &Vector([50; 16]), 5)), out, 55);
        stored("a cooperative launch", cudrv::launch(blur, &one.cooperative(), (out,)), out, 1);

        refused(
            "too few arguments",
            cudrv::launch(five, &one, (out, 10usize)),
            &["5 parameters", "2 arguments"],
        );
        refused(
            "a wrong size",
            cudrv::launch(five, &one, (out, 10, 2.0f32, 3, 100.0)),
            &["argument 2", "i64 or u64"],
        );
        refused(
            "a wrong kind",
            cudrv::launch(five, &one, (out, 10usize, 2, 3, 100.0)),
            &["argument 3", "f32"],
        );
        refused("a limit", cudrv::launch(blur, &Config::new(1, (64, 32)), (out,)), &["2048 threads", "1024"]);
        refused("a cluster", cudrv::launch(blur, &Config::new(3, 1).cluster(2), (out,)), &["cluster"]);
        refused("a null function", cudrv::launch(null_mut() as CUfunction, &one, ()), &["null"]);

        let raw = |array| cuLaunchKernel(blur, 1, 1, 1, 1, 1, 1, 100_000, null_mut(), array, null_mut());
        let code = cudrv::with_arguments(blur, null_mut(), (out,), raw)?;
        refused(
            "a raw launch",
            cudrv::check_launch(code, blur, &one.shared_bytes(100_000)),
            &["100000 bytes", "49152"],
        );

        let before = ALLOCATIONS.load(Relaxed);
        for count in 0..100usize {
            cudrv::launch(five, &one, (out, count, 2.0f32, 3, 100.0))?;
            cudrv::launch(blur, &one.cooperative(), [Arg::new(&out)])?;
        }
        let made = ALLOCATIONS.load(Relaxed) - before;
        report("a launch allocates nothing", made == 0, made);

        cudrv::set_pointer_checks(true);
        refused("a cut pointer", cudrv::launch(blur, &one, (0x1000u64,)), &["argument 1", "32 bits"]);
        cudrv::set_pointer_checks(false);
    }
    Ok(())
}

/// # Safety
/// As for [`launches`].
unsafe fn code_and_globals(module: CUmodule, out: CUdeviceptr) -> cudrv::Result<()> {
    const HEADER: &str = ".version 7.0\n.target sm_75\n.address_size 64\n";
    let caller =
        format!("{HEADER}.extern .func helper();\n.visible .entry k()\n{{\ncall helper;\nret;\n}}\n");
    let helper = format!("{HEADER}.visible .func helper()\n{{\nret;\n}}\n");
    let inputs =
        [LinkInput::Data("caller.ptx", caller.as_bytes()), LinkInput::Data("helper.ptx", helper.as_bytes())];
    let mut table = [0; 4];
    // SAFETY: the images are sound, `table` is four `int`s, and nothing is used after its unload.
    unsafe {
        cudrv::write_global(module, "table", &[1, 2, 3, 4][..])?;
        cudrv::read_global(module, "table", &mut table)?;
        report("a global is written and read", table == [1, 2, 3, 4], table);
        let size = cudrv::global(module, "settings::gain")?.1;
        report("a global by its source name", size == 4, size);
        refused(
            "too much for a global",
            cudrv::write_global(module, "cursor", &[0; 8]),
            &["8 bytes", "32 bytes"],
        );
        refused("an absent kernel", cudrv::function(module, "blurr"), &["blur(int*)"]);
        refused(
            "a raw call",
            cudrv::check(cuMemFree(out + 1), "cuMemFree"),
            &["CUDA_ERROR_INVALID_VALUE", "fix:"],
        );

        let linked = cudrv::link(&inputs)?;
        let outcome = cudrv::launch(cudrv::function(linked, "k")?, &Config::new(1, 1), ());
        report("a link", outcome.is_ok(), outcome);
        cuCtxSynchronize().result()?;
        cudrv::unload(linked)?;
        refused("an undefined symbol", cudrv::link(&inputs[..1]), &["helper is undefined", "caller.ptx"]);
        refused("a misspelling", cudrv::load_data(helper.replace("ret;", "addd;")), &["6 | addd"]);

        let library = cudrv::load_library("kernels/api.fatbin")?;
        let launch =
            cudrv::launch(cudrv::function(library, "scale<double>")?, &Config::new(1, 1), (out, 1.0));
        stored("a library's kernel", launch, out, 8);
        cudrv::unload(library)
    }
}

fn main() -> cudrv::Result<ExitCode> {
    let (mut context, mut out) = (null_mut(), 0);
    // SAFETY: the outputs are live locals, and the file is nvcc's.
    unsafe {
        cuInit(0).result()?;
        cuDevicePrimaryCtxRetain(&mut context, 0).result()?;
        cuCtxSetCurrent(context).result()?;
        cuMemAlloc(&mut out, 4).result()?;
        let module = cudrv::load("kernels/api.fatbin")?;
        launches(module, out)?;
        code_and_globals(module, out)?;
    }
    Ok(ExitCode::from(u8::from(FAILURES.load(Relaxed) > 0)))
}
