//! The cost of a loaded call, beside a direct function pointer and cudarc, on a real driver.

use cudrv_sys::{CUcontext, CUresult, DriverError};
use std::ptr::null_mut;
use std::time::Instant;

const CALLS: u32 = 20_000;
const ROUNDS: usize = 1001;

type GetCurrent = unsafe extern "C" fn(*mut CUcontext) -> CUresult;

/// Nanoseconds for one call. Each contender gets its own copy of the loop, with its call inlined.
#[inline(never)]
fn time(expected: CUcontext, call: impl Fn(*mut CUcontext) -> u32) -> f64 {
    let (mut context, mut codes) = (null_mut(), 0);
    let start = Instant::now();
    for _ in 0..CALLS {
        codes |= call(&mut context);
    }
    let elapsed = start.elapsed();
    assert_eq!((codes, context), (0, expected));
    elapsed.as_secs_f64() * 1e9 / f64::from(CALLS)
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn current_context() -> Result<CUcontext, DriverError> {
    let mut context = null_mut();
    // SAFETY: the pointer is to a local, and the context comes from the driver.
    unsafe {
        cudrv_sys::cuInit(0).result()?;
        cudrv_sys::cuDevicePrimaryCtxRetain(&mut context, 0).result()?;
        cudrv_sys::cuCtxSetCurrent(context).result()?;
    }
    Ok(context)
}

fn main() {
    let context = match current_context() {
        Ok(context) => context,
        Err(why) => return println!("SKIP loaded call: {why}"),
    };
    // SAFETY: the driver is loaded by now, and cuda.h gives the symbol this type.
    let direct: GetCurrent = unsafe {
        let driver = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_NOW);
        std::mem::transmute(libc::dlsym(driver, c"cuCtxGetCurrent".as_ptr()))
    };

    // SAFETY: `time` passes a pointer to a local.
    let contenders: [&dyn Fn() -> f64; 3] = unsafe {
        [
            &|| time(context, move |out| direct(out).0),
            &|| time(context, |out| cudrv_sys::cuCtxGetCurrent(out).0),
            &|| time(context, |out| cudarc::driver::sys::cuCtxGetCurrent(out.cast()) as u32),
        ]
    };
    // The order rotates, and ratios are taken within a round, so that drift cancels.
    let mut rounds = vec![[0.0; 3]; ROUNDS];
    for (round, times) in rounds.iter_mut().enumerate() {
        for contender in (round..round + 3).map(|turn| turn % 3) {
            times[contender] = contenders[contender]();
        }
    }

    let [direct, cudrv, cudarc] = [0, 1, 2].map(|which| median(rounds.iter().map(|times| times[which])));
    println!("cuCtxGetCurrent: direct {direct:.2} ns, cudrv {cudrv:.2} ns, cudarc {cudarc:.2} ns");
    for (name, which, target) in [("a direct pointer", 0, 1.05), ("cudarc", 2, 1.0)] {
        let ratio = median(rounds.iter().map(|times| times[1] / times[which]));
        let verdict = if ratio <= target { "PASS" } else { "FAIL" };
        println!("{verdict} loaded call: {ratio:.3}x {name} (target: at most {target:.2}x)");
    }
}
