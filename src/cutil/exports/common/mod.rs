//! What the `cut` and `shr` exports share. A `function` is the export's name, for messages.

pub mod attempt;
pub mod compare;
pub mod console;
pub mod data;
pub mod images;
pub mod log;
mod malloc_array;
pub mod options;
pub mod pointers;
pub mod search;
