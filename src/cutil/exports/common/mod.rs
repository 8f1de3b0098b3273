//! What the `cut` and `shr` exports share. Each `unsafe fn` has the contract of the parent module,
//! and takes the export's name for its messages.

mod block;
pub mod call;
pub mod compare;
pub mod data;
pub mod images;
pub mod log;
pub mod memory;
pub mod options;
pub mod search;
