//! The calls that led here, as one number. The record describes each site once.

pub mod python;
pub mod unwind;

use super::shelter::sheltered;
use super::table::mix;
use super::thread::{self, Thread};
use super::{objects, recorder};
use crate::helpers::watching::record::{Event, Id, Site};
use crate::run::shared::option;
use unwind::Registers;

/// For a call that is frequent and quick. Python's frames are left out where they are slow to read.
pub fn cheaply() -> Id {
    take(false)
}

/// For any other call.
pub fn here() -> Id {
    take(true)
}

/// Call it outside a shelter, whose stack leads nowhere.
#[inline(never)]
fn take(at_any_cost: bool) -> Id {
    let (registers, thread, mut id) = (Registers::here(), thread::current(), 0);
    let has_python = at_any_cost || thread.is_main.get() || recorder::has(option::SITES);
    unwind::walk(&registers, thread.stack.get(), |address| id = mix(id, address as u64));
    if has_python {
        python::walk(thread.is_main.get(), |frame| id = mix(id, frame.hash()));
    }
    if recorder::recall(id).is_none() {
        sheltered(|| describe(id, &registers, thread, has_python));
    }
    id
}

fn describe(id: Id, registers: &Registers, thread: &Thread, has_python: bool) {
    let mut site = Site::default();
    // A return address is just after its call, and may be on the next line.
    unwind::walk(registers, thread.stack.get(), |address| {
        let place = objects::place(address - 1);
        site.native
            .extend(place.map(|it| (it.path.to_string_lossy().into(), (address - 1 - it.bias) as u64)));
    });
    if has_python {
        python::walk(thread.is_main.get(), |frame| site.python.extend(frame.describe()));
    }
    recorder::note(thread.who(), &Event::Site(id, site));
    recorder::remember(id, 0);
}
