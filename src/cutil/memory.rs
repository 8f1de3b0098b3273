//! Allocating without the abort with which Rust answers a refusal.

use std::hint::black_box;

use super::errors::out_of_memory;
use crate::helpers::error::Result;

/// Makes room for `more` values, and leaves [`headroom`].
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values.try_reserve(more).map_err(|_| out_of_memory())?;
    headroom()
}

/// Fails unless there is memory for a few paths and messages, whose allocation cannot report a refusal.
pub fn headroom() -> Result<()> {
    const BYTES: usize = 32 << 10;
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(BYTES).map_err(|_| out_of_memory())?;
    black_box(probe);
    Ok(())
}
