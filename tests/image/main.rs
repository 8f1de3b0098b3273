//! The image readers and the `cudrv` command, on files that NVIDIA's tools make at test time.

#[macro_use]
mod tools;

mod command;
mod hostile;
mod invariants;
mod names;
mod oracle;
mod ptx;
mod refusals;
