//! The state around a call: the installed driver, its log, the devices, contexts and faults.

pub mod context;
pub mod device;
pub mod fault;
pub mod installation;
pub mod log;
pub mod stream;
pub mod symbol;
