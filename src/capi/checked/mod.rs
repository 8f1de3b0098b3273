//! What `CUDRV_CHECKED` routes the driver's calls to. Programs do not call these themselves.

mod observers;
mod replacements;
