//! The end of a context, which takes its memory and its modules with it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{kernels, memory};
use crate::helpers::driver::process::stream;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then};
use crate::run::library::process::lock;
use crate::run::library::process::state::{PerProcess, now};

/// Each device's primary context.
static PRIMARY: PerProcess<Mutex<BTreeMap<CUdevice, usize>>> = PerProcess::new();

/// # Safety
/// The arguments are the call's.
pub unsafe fn retain(call: Call<impl Driver>, context: *mut CUcontext, device: CUdevice) -> CUresult {
    // SAFETY: the driver has written the context.
    call.plain().then(|| _ = lock(PRIMARY.get()).insert(device, unsafe { *context }.addr()))
}

/// A release or a reset, of which only some end the context.
pub fn release(call: Call<impl Driver>, device: CUdevice) -> CUresult {
    let began = now();
    call.plain().then(|| {
        let mut is_active = 1;
        // SAFETY: both outputs are live.
        let _ = unsafe { cuDevicePrimaryCtxGetState(device, &mut 0, &mut is_active) };
        let context = lock(PRIMARY.get()).get(&device).copied();
        if let Some(context) = context.filter(|_| is_active == 0) {
            memory::context_ended(context, began);
            kernels::context_ended(context, began);
        }
    })
}

pub fn destroy(call: Call<impl Driver>, context: CUcontext) -> CUresult {
    let began = now();
    call.plain().then(|| {
        memory::context_ended(context.addr(), began);
        kernels::context_ended(context.addr(), began);
    })
}

/// The driver has no query for an event's context.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn create_event(call: Call<impl Driver>, event: *mut CUevent) -> CUresult {
    // SAFETY: the driver has written the event.
    call.plain().then(|| stream::note_event(unsafe { *event }, true))
}

pub fn destroy_event(call: Call<impl Driver>, event: CUevent) -> CUresult {
    stream::note_event(event, false);
    call.plain()
}
