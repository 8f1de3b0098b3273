//! Why the driver refused an image.

use std::ptr::null_mut;

use super::jit::Jit;
use crate::helpers::driver::devices;
use crate::helpers::driver::diagnosis::general;
use crate::helpers::driver::query::stream;
use crate::helpers::driver::registry::{self, Owner};
use crate::helpers::error::Error;
use crate::helpers::image::{Image, Kind, is_about_the_image};
use crate::raw::*;

/// Explains a refusal whose JIT log is at hand.
pub fn with_log(code: CUresult, image: &Image, log: &str) -> Error {
    image.explain_refusal(code, &devices::target(), log, general(code))
}

/// Explains a refusal that came with no JIT log, by loading the image again to get one.
pub fn without_log(code: CUresult, image: &Image) -> Error {
    let mut jit = Jit::default();
    let cleaned_loads = code == CUDA_ERROR_INVALID_PTX && loads(image, &mut jit);
    if cleaned_loads || (code == CUDA_ERROR_INVALID_IMAGE && image.kind() == Kind::Ptx) {
        let cause = format!(
            "{} is PTX that the driver does not read as it is: it has a byte-order mark, UTF-16 or a \
             character outside ASCII, or the load's options do not suit it",
            image.label()
        );
        return Error::new(
            code,
            cause,
            "save it as plain ASCII, in its comments too, and check the JIT options",
        );
    }
    with_log(code, image, &jit.log().to_string_lossy())
}

/// Whether `image` loads as a module in this thread's context. `jit` gets the log.
pub fn loads(image: &Image, jit: &mut Jit) -> bool {
    let Some(bytes) = image.driver_bytes().ok().filter(|_| !stream::current_context().is_null()) else {
        return false;
    };
    let mut module = null_mut();
    // SAFETY: parsing showed the image to be whole, and nobody else sees the module.
    unsafe {
        jit.load(&mut module, bytes.as_ptr().cast()) == CUDA_SUCCESS && cuModuleUnload(module) == CUDA_SUCCESS
    }
}

/// The driver reads a library's code on first use, so its refusal comes from a look-up or a launch.
pub fn of_library(code: CUresult, library: Owner) -> Option<Error> {
    let source =
        registry::owner(library).source.filter(|_| library.is_library && is_about_the_image(code))?;
    source.with_image(|image| without_log(code, image))
}
