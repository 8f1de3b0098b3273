//! Checking and making launches, and explaining those that the driver refuses.

/// Calls a driver function so that a `pthread_cancel` may unwind through it, as through the plain call.
/// A caller that owns nothing then need not hold cancellation off, which costs 1% of a launch.
macro_rules! cancellable {
    ($name:ident($($argument:ident: $type:ty),*)) => {{
        type Call = unsafe extern "system-unwind" fn($($type),*) -> CUresult;
        static SLOT: crate::raw::symbol::Slot = crate::raw::symbol::Slot::EMPTY;
        match SLOT.address(stringify!($name)) {
            Ok(address) => std::mem::transmute::<*mut c_void, Call>(address.as_ptr())($($argument),*),
            Err(code) => code,
        }
    }};
}

mod config;
mod handle_kind;
pub mod launch;
pub mod legacy;
pub mod legacy_setting;
mod limits;
pub mod pointers;
pub mod raw_arguments;
pub mod refusal;
pub mod signature;
pub mod typed_arguments;

pub use config::Config;
