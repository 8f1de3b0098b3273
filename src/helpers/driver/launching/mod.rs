//! Checking and making launches, and explaining those that the driver refuses.

pub mod kernel;
pub mod launch;
pub mod legacy;
pub mod limits;
pub mod pointers;
pub mod raw_arguments;
