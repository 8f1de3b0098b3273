//! Another Rust static library, with its own copy of the standard library and of unwinding.

/// Returns 1 if its own panic was caught.
#[no_mangle]
pub extern "C" fn neighbour_catches_its_panic() -> i32 {
    let unwind = || std::panic::resume_unwind(Box::new(()));
    std::panic::catch_unwind(unwind).is_err().into()
}
