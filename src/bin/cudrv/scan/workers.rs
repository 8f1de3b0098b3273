//! Work spread over all the cores.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, OnceLock};
use std::thread;

/// glibc gives each thread a heap of its own, and each heap keeps the largest buffer that it has held.
#[allow(unsafe_code, reason = "the standard library has no settings for the allocator")]
pub fn share_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if std::env::var_os("MALLOC_ARENA_MAX").is_none() {
        const MOST_HEAPS: i32 = 4;
        // SAFETY: it takes two numbers, and only changes which heap a new thread is given.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, MOST_HEAPS) };
    }
}

/// Runs `work` on this thread and on one more for each other core, up to `most` in all.
fn on_each_core(most: usize, work: &(dyn Fn() + Sync)) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 1..cores.min(most) {
            // Where no thread can be had, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}

/// `convert` of each item, in their order. A thread is started for each `batch` of items at most.
pub fn map<'a, T: Sync, U: Send + Sync>(
    items: &'a [T],
    batch: usize,
    convert: impl Fn(&'a T) -> U + Sync,
) -> Vec<U> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    on_each_core(items.len() / batch, &|| {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for at in places.take_while(|&at| at < items.len()) {
            results[at].get_or_init(|| convert(&items[at]));
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

struct Queue<T> {
    /// Each job and the memory that it takes, the largest first.
    waiting: VecDeque<(u64, T)>,
    in_use: u64,
}

/// Gives a job's memory back, also if the job panics, so that no other thread waits for ever.
struct Loan<'a, T>(u64, &'a Mutex<Queue<T>>, &'a Condvar);

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        self.1.lock().unwrap().in_use -= self.0;
        self.2.notify_all();
    }
}

/// Runs each job, while those in progress take at most `budget` bytes. A larger one runs alone.
pub fn within_memory<T: Send>(budget: u64, mut jobs: Vec<(u64, T)>, work: impl Fn(T) + Sync) {
    // The longest start first, so that none is left to run alone at the end.
    jobs.sort_by_key(|(memory, _)| std::cmp::Reverse(*memory));
    let count = jobs.len();
    let waiting = jobs.into_iter().map(|(memory, job)| (memory.min(budget), job)).collect();
    let (queue, freed) = (Mutex::new(Queue { waiting, in_use: 0 }), Condvar::new());
    let take = || {
        let mut queue = queue.lock().unwrap();
        while !queue.waiting.is_empty() {
            let room = budget - queue.in_use;
            let first_that_fits = queue.waiting.partition_point(|(memory, _)| *memory > room);
            if let Some((memory, job)) = queue.waiting.remove(first_that_fits) {
                queue.in_use += memory;
                return Some((memory, job));
            }
            queue = freed.wait(queue).unwrap();
        }
        None
    };
    on_each_core(count, &|| {
        while let Some((memory, job)) = take() {
            let _loan = Loan(memory, &queue, &freed);
            work(job);
        }
    });
}
