//! Timers, on a clock that the tests move.

use std::collections::BTreeSet;
use std::thread;

use cudrv_sys::__internal::cutil::timer::{self, Timer};

use crate::assert_fails;

#[test]
fn intervals_add_up_until_a_reset() {
    let at = |milliseconds: u64| milliseconds * 1_000_000;
    let timer = Timer::stopped();
    assert_eq!((timer.value(at(5)), timer.average()), (0.0, 0.0));
    timer.start(at(10));
    timer.stop(at(14));
    timer.start(at(20));
    assert_eq!((timer.value(at(21)), timer.average()), (5.0, 4.0));
    timer.stop(at(22));
    assert_eq!((timer.value(at(99)), timer.average()), (6.0, 3.0));
    timer.stop(at(23));
    assert_eq!((timer.value(at(99)), timer.average()), (9.0, 3.0));
    timer.start(at(30));
    timer.reset(at(40));
    assert_eq!((timer.value(at(47)), timer.average()), (7.0, 0.0));
}

#[test]
fn racing_threads_get_handles_of_their_own() {
    let work = || {
        let handles: Vec<u32> = (0..500).map(|_| timer::create().unwrap()).collect();
        for &handle in &handles {
            timer::with(handle, Timer::start).unwrap();
            timer::delete(handle).unwrap();
        }
        handles
    };
    let threads: Vec<_> = (0..8).map(|_| thread::spawn(work)).collect();
    let handles: BTreeSet<u32> = threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
    assert!(handles.into_iter().eq(1..=4_000));

    assert_fails(timer::with(7, Timer::start), &["timer 7", "deleted"]);
    assert_eq!(timer::delete(7), Ok(()));
    assert_fails(timer::delete(0), &["timer 0"]);
    assert_fails(timer::with(0, Timer::start), &["timer 0"]);

    // New timers take the places of the deleted ones, which were running.
    let handles: Vec<u32> = (0..5_000).map(|_| timer::create().unwrap()).collect();
    let run_for = |handle: u32| {
        timer::with(handle, |timer, now| {
            assert_eq!(timer.value(now), 0.0);
            timer.start(0);
            timer.stop(u64::from(handle) * 1_000_000);
        })
    };
    handles.iter().try_for_each(|&handle| run_for(handle)).unwrap();
    assert!(handles.iter().all(|&handle| timer::with(handle, Timer::value) == Ok(handle as f32)));
}
