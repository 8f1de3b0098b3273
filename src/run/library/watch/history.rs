//! The latest launches, and the waits that have seen them finish.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::helpers::driver::process::stream::current_context;
use crate::helpers::watching::Time;
use crate::helpers::watching::fault::Work;
use crate::helpers::watching::launch::Launch;
use crate::raw::*;
use crate::run::library::call::{Call, Driver, Then};
use crate::run::library::process::state::{PerProcess, now};
use crate::run::library::process::{lock, thread};

/// The host gets about a thousand launches ahead of the GPU, so a fault can be that old.
const MOST_LAUNCHES: usize = 2048;
const MOST_WAITS: usize = 256;

/// A context, and one of its streams or [`WHOLE_CONTEXT`].
type Queue = (usize, usize);
const WHOLE_CONTEXT: usize = 0;

#[repr(C)]
struct Record {
    time: Time,
    queue: Queue,
    work: Work,
}

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    /// A ring, in which `oldest` is the next to be overwritten.
    records: Vec<Record>,
    oldest: usize,
    /// When the latest wait for each queue began.
    waits: BTreeMap<Queue, Time>,
}

static HISTORY: PerProcess<[Mutex<Shard>; thread::SHARDS]> = PerProcess::new();

#[inline]
fn own_shard() -> MutexGuard<'static, Shard> {
    lock(&HISTORY.get()[thread::shard()])
}

#[inline]
fn queue(stream: CUstream) -> Queue {
    (
        current_context().addr(),
        if stream == CU_STREAM_PER_THREAD { thread::identity() } else { stream.addr() },
    )
}

/// Notes work that the driver accepted. `fill` gets an old record to overwrite.
#[inline]
pub fn note(stream: CUstream, fill: impl FnOnce(&mut Work)) {
    let (queue, time) = (queue(stream), now());
    let shard = &mut *own_shard();
    if shard.oldest == shard.records.len() {
        shard.records.push(Record { time, queue, work: Work::Kernel(Launch::blank()) });
    }
    let record = &mut shard.records[shard.oldest];
    shard.oldest = (shard.oldest + 1) % MOST_LAUNCHES;
    (record.time, record.queue) = (time, queue);
    fill(&mut record.work);
}

/// Notes that what a stream, or else a context, was given before `began` has finished well.
/// A NULL context is the current one.
pub fn finished(stream: Option<CUstream>, context: CUcontext, began: Time) {
    let mut queue = queue(stream.unwrap_or(std::ptr::without_provenance_mut(WHOLE_CONTEXT)));
    if !context.is_null() {
        queue.0 = context.addr();
    }
    let mut shard = own_shard();
    if shard.waits.len() == MOST_WAITS {
        shard.waits.pop_last();
    }
    shard.waits.insert(queue, began);
}

/// Drops what is known of a graph's kernels. Its launches stay on record.
pub fn forget_graph(launches: &Arc<[Launch]>) {
    for shard in HISTORY.get() {
        for record in &mut lock(shard).records {
            if matches!(&record.work, Work::Graph(own) if Arc::ptr_eq(own, launches)) {
                record.work = Work::Graph(Arc::default());
            }
        }
    }
}

pub fn wait_for_context(call: Call<impl Driver>, context: CUcontext) -> CUresult {
    let began = now();
    call.plain().then(|| finished(None, context, began))
}

pub fn wait_for_stream(call: Call<impl Driver>, stream: CUstream) -> CUresult {
    let began = now();
    call.plain().then(|| finished(Some(call.entry.stream(stream)), std::ptr::null_mut(), began))
}

/// What every thread has launched and no wait has seen finish, the oldest first.
/// If any of it is in the current context, the rest is left out.
pub fn unfinished() -> Vec<(Time, Work)> {
    let mut waits = BTreeMap::<Queue, Time>::new();
    for shard in HISTORY.get() {
        for (queue, time) in &lock(shard).waits {
            waits.entry(*queue).and_modify(|latest| *latest = (*latest).max(*time)).or_insert(*time);
        }
    }
    let is_finished = |Record { time, queue, .. }: &Record| {
        [*queue, (queue.0, WHOLE_CONTEXT)]
            .iter()
            .any(|queue| waits.get(queue).is_some_and(|began| began > time))
    };
    let mut all = Vec::new();
    for shard in HISTORY.get() {
        let shard = lock(shard);
        let records = shard.records.iter().filter(|record| !is_finished(record));
        all.extend(records.map(|record| (record.queue.0, record.time, record.work.clone())));
    }
    let current = current_context().addr();
    if all.iter().any(|(context, ..)| *context == current) {
        all.retain(|(context, ..)| *context == current);
    }
    all.sort_by_key(|(_, time, _)| *time);
    all.into_iter().map(|(_, time, work)| (time, work)).collect()
}
