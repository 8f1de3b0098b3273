//! A wait that has not ended.

use std::time::Duration;

use super::fault::list;
use super::launch::{Launch, Work};
use super::record::{InProgress, Time, Words};

/// A call that has lasted this long may be a hang, and is not the one that crashed.
pub const LONG_WAIT: Duration = Duration::from_secs(2);

/// A call, and how long it has been seen in progress.
#[derive(Clone, Copy, Debug)]
pub struct Wait {
    /// The call.
    pub call: InProgress,
    /// How long.
    pub length: Duration,
}

/// With no `wait`, the program ran out of time while no thread was held up in the driver.
pub fn words(wait: Option<&Wait>, unfinished: &[(Time, &Work)], has_dump: bool) -> Words {
    let mut cause = match wait {
        Some(wait) => format!("this call has not returned in {:.0} s", wait.length.as_secs_f64()),
        None => "no thread is held up in a driver call".into(),
    };
    let mut launches = unfinished.iter().flat_map(|(_, work)| work.launches());
    let Some(oldest) = launches.clone().next() else {
        let fix = match wait {
            Some(_) => {
                "look at what else it may wait for: a copy, a host function, an event, a compilation or another process"
            }
            None => "look on the host: a debugger or py-spy shows where each thread is",
        };
        return Words::new(cause + "\nevery kernel that was seen launched has finished", fix);
    };
    if has_dump {
        return Words::new(cause, "");
    }
    cause += &format!("\nlaunched since the last wait that succeeded, the oldest first:{}", list(unfinished));
    let mut words = Words::new(cause, "");
    let [blocks, _] = oldest.blocks_and_threads();
    let is_alone = launches.all(|other| other.head.kernel == oldest.head.kernel);
    match most_resident(oldest).filter(|_| !oldest.is_changed) {
        Some(most) if blocks > most => {
            words.cause += &format!(
                "\n{} has {blocks} blocks, and at most {most} can be resident at once",
                oldest.kernel
            );
            if is_alone {
                words.advise(&format!(
                    "if its blocks wait for one another, the rest never start: launch at most {most}, \
                     with cudaLaunchCooperativeKernel, which checks that"
                ));
            }
        }
        Some(most) if blocks > 1 => {
            words.cause +=
                &format!("\n{} has {blocks} blocks, and up to {most} can be resident at once", oldest.kernel)
        }
        _ => {}
    }
    words.advise("if it is not merely slow, cudrv run --locate --timeout SECONDS gives the lines where its threads are");
    words
}

/// A bound: the hardware rounds each need up, which can only lower it.
fn most_resident(launch: &Launch) -> Option<u64> {
    let room = launch.kernel.facts.room?;
    let threads = launch.blocks_and_threads()[1].checked_next_multiple_of(32)?;
    let needs_and_limits = [
        (1, room.blocks),
        (threads, room.threads),
        (threads.saturating_mul(room.thread_registers.into()), room.registers),
        (u64::from(room.static_shared_bytes) + u64::from(launch.head.shared_bytes), room.shared_bytes),
    ];
    let each =
        needs_and_limits.iter().filter_map(|&(need, limit)| u64::from(limit).checked_div(need)).min()?;
    Some(each * u64::from(room.multiprocessors)).filter(|most| *most > 0)
}
