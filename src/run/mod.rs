//! `cudrv run`: the library that stands in front of the driver, and what it tells the command.

#[cfg(all(feature = "run", target_env = "gnu"))]
mod library;
pub mod protocol;
