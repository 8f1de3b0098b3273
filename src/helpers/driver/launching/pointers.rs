//! The optional check that a launch's pointer arguments point at something.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::helpers::args::{Args, Signature};
use crate::helpers::driver::memory::address;
use crate::helpers::error::{Error, Result};
use crate::helpers::signature::Class;
use crate::raw::{CUDA_ERROR_INVALID_VALUE, CUdeviceptr, CUstream};

const OFF: u8 = 0;
const ON: u8 = 1;
const NO_CHOICE: u8 = 2;
const UNREAD: u8 = 3;
static CHOICE: AtomicU8 = AtomicU8::new(UNREAD);

/// Turns the check on or off for every thread.
pub fn enable(on: bool) {
    CHOICE.store(if on { ON } else { OFF }, Relaxed);
}

/// The program's choice, else that of `CUDRV_CHECK_POINTERS`, else `default`.
#[inline]
pub fn enabled(default: bool) -> bool {
    let choice = match CHOICE.load(Relaxed) {
        UNREAD => from_environment(),
        choice => choice,
    };
    choice == ON || (default && choice == NO_CHOICE)
}

#[cold]
fn from_environment() -> u8 {
    let value = std::env::var_os("CUDRV_CHECK_POINTERS").filter(|value| !value.is_empty());
    let choice = value.map_or(NO_CHOICE, |value| if value == "0" { OFF } else { ON });
    let _ = CHOICE.compare_exchange(UNREAD, choice, Relaxed, Relaxed);
    CHOICE.load(Relaxed)
}

/// As [`check`], for calls that `CUDRV_CHECKED` has routed here: on unless turned off.
pub fn check_routed<'a>(kernel: &Signature, args: impl Args<'a>, stream: CUstream) -> Result<()> {
    if enabled(true) { check(kernel, args, stream) } else { Ok(()) }
}

/// Refuses the first pointer that a kernel in `stream` could not use.
#[inline(never)]
pub fn check<'a>(kernel: &Signature, args: impl Args<'a>, stream: CUstream) -> Result<()> {
    for (index, arg) in args.enumerate() {
        let wanted = kernel.params.get(index).map(|param| param.class);
        let Ok(bytes) = arg.bytes.try_into() else { continue };
        let address = CUdeviceptr::from_ne_bytes(bytes);
        let is_pointer = arg.class == Class::Pointer || wanted == Some(Class::Pointer);
        if is_pointer && address != 0 && !address::is_mapped(address) {
            refuse_if_sure(kernel, index, address, stream)?;
        }
    }
    Ok(())
}

#[cold]
fn refuse_if_sure(kernel: &Signature, index: usize, address: CUdeviceptr, stream: CUstream) -> Result<()> {
    // The driver keeps no record of the addresses of device functions.
    let type_name = kernel.params.get(index).and_then(|param| param.type_name.as_deref());
    let is_code = type_name.is_some_and(|name| name.contains("(*)("));
    let Some(unusable) = address::unusable_in(stream, address).filter(|_| !is_code) else {
        return Ok(());
    };
    let what = unusable.description();
    let cause =
        format!("argument {} of {kernel}, {address:#x}, is {what}; the GPU cannot read it", index + 1);
    Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, unusable.fix()))
}
