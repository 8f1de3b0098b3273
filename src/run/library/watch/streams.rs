//! Streams, events, captures and waits: what tells which launches have finished.

use std::ffi::c_uint;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::helpers::driver::explain;
use crate::helpers::driver::query::stream::{self, current_context};
use crate::helpers::watching::record::{Awaited, Event, Queue};
use crate::raw::*;
use crate::run::library::call::{Call, Driver, on_success};
use crate::run::library::entry::Entry;
use crate::run::library::shelter::sheltered;
use crate::run::library::{recorder, site, thread};

/// At least the number of captures in progress. While it is 0, no stream need be asked.
static CAPTURES: AtomicUsize = AtomicUsize::new(0);

/// The stream that `entry` means by `stream`.
pub fn queue(entry: &Entry, stream: CUstream) -> Queue {
    let context = if stream::is_default(stream) { current_context() as u64 } else { 0 };
    Queue { stream: entry.stream(stream) as u64, context }
}

/// # Safety
/// `stream` is alive.
pub unsafe fn is_capturing(entry: &Entry, stream: CUstream) -> bool {
    // SAFETY: the stream is alive.
    CAPTURES.load(Relaxed) != 0 && unsafe { stream::is_capturing(entry.stream(stream)) }
}

pub fn begin_capture(call: Call<impl Driver>) -> CUresult {
    on_success(call.plain(), || CAPTURES.fetch_add(1, Relaxed))
}

pub fn end_capture(call: Call<impl Driver>) -> CUresult {
    on_success(call.plain(), || CAPTURES.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)))
}

/// With no `context`, the stream is the current one's.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn create(
    call: Call<impl Driver>,
    stream: *mut CUstream,
    flags: c_uint,
    context: Option<u64>,
) -> CUresult {
    on_success(call.plain(), || {
        let (context, is_blocking) =
            (context.unwrap_or_else(|| current_context() as u64), flags & CU_STREAM_NON_BLOCKING.0 == 0);
        // SAFETY: the driver has written the stream.
        thread::trace(&Event::StreamMade { stream: unsafe { *stream } as u64, context, is_blocking });
    })
}

/// The driver has no query for an event's context.
///
/// # Safety
/// The arguments are the call's.
pub unsafe fn create_event(call: Call<impl Driver>, event: *mut CUevent) -> CUresult {
    on_success(call.plain(), || {
        // SAFETY: the driver has written the event.
        let event = unsafe { *event };
        thread::trace(&Event::EventRecorded { event: event as u64, queue: None });
        sheltered(|| stream::note_event(event, true))
    })
}

pub fn destroy_event(call: Call<impl Driver>, event: CUevent) -> CUresult {
    sheltered(|| stream::note_event(event, false));
    call.plain()
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn record_event(call: Call<impl Driver>, event: CUevent, stream: CUstream) -> CUresult {
    // SAFETY: the stream is the call's, which requires it to be alive.
    unsafe {
        let code = call
            .explained(|| event as u64, |code| explain::event_record(code, call.entry.symbol, event, stream));
        on_success(code, || {
            let queue = (!is_capturing(call.entry, stream)).then(|| queue(call.entry, stream));
            thread::trace(&Event::EventRecorded { event: event as u64, queue });
        })
    }
}

/// # Safety
/// The arguments are the call's.
pub unsafe fn await_event(call: Call<impl Driver>, event: CUevent, stream: CUstream) -> CUresult {
    on_success(call.plain(), || {
        // SAFETY: the driver has just accepted the stream.
        if !unsafe { is_capturing(call.entry, stream) } {
            thread::trace(&Event::StreamAwaits { event: event as u64, queue: queue(call.entry, stream) });
        }
    })
}

/// A whole context; NULL is the current one.
pub fn whole(context: CUcontext) -> impl FnOnce() -> Awaited {
    move || Awaited::Context(if context.is_null() { current_context() } else { context } as u64)
}

/// A call that returns when what it `awaits` has finished.
pub fn wait(call: Call<impl Driver>, awaits: impl FnOnce() -> Awaited) -> CUresult {
    poll(call.marked(site::cheaply(), 0), awaits)
}

/// A call that succeeds if what it `awaits` has finished.
pub fn poll(call: Call<impl Driver>, awaits: impl FnOnce() -> Awaited) -> CUresult {
    let began = recorder::now();
    on_success(call.plain(), || thread::trace(&Event::Finished { awaited: awaits(), began }))
}
