//! Asking the driver itself whether an image loads.

use super::jit::Jit;
use super::{Device, context, module};
use crate::error::Result;
use crate::image::Image;

/// Loads an image on `device` and unloads it. `None` means that no context could be had there,
/// as when the GPU is full or held by another process.
///
/// `image` comes from [`Image::parse_file`], so holds no pointer for the driver to follow.
pub fn try_loading(image: &Image, device: &Device) -> Option<Result<()>> {
    let context = context::open(device.ordinal).ok()?;
    // SAFETY: no option is set, and the module that is unloaded was just loaded.
    let outcome =
        unsafe { module::load(image, &mut Jit::default()).and_then(|loaded| module::unload(loaded)) };
    let _ = context::close(context);
    Some(outcome)
}
