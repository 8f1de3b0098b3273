//! Module images, read with no driver.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::sync::{Mutex, PoisonError};

use super::image_info::{Arena, cudrv_image_contents, cudrv_image_info, cudrv_kernel_info};
use super::params::cudrv_params;
use super::{export, free};
use crate::boundary::{self, bytes, input, output, text};
use crate::helpers::args::Signature;
use crate::helpers::driver::loading::IN_MEMORY;
use crate::helpers::error::{Result, printable_path};
use crate::helpers::image::names::Index;
use crate::helpers::image::{self, Contents, Image, Target};
use crate::raw::CUresult;

/// A PTX, cubin or fatbin image, for asking about with no driver and no GPU. What its calls point
/// at lives until it is freed. Threads may share one.
pub struct cudrv_image {
    bytes: Vec<u8>,
    label: String,
    lent: Mutex<Lent>,
}

/// What has been worked out so far, and may be pointed at from C.
#[derive(Default)]
struct Lent {
    arena: Arena,
    info: Option<*const cudrv_image_info>,
    listings: Vec<Listing>,
}

struct Listing {
    sm: Option<u32>,
    contents: Contents,
    kernels: Index,
    for_c: *const cudrv_image_contents,
}

impl Listing {
    fn find(&self, name: &CStr, label: &str) -> Result<usize> {
        self.contents.kernel_in(&self.kernels, &name.to_string_lossy(), label)
    }
}

fn given(number: c_uint) -> Option<u32> {
    (number != 0).then_some(number)
}

impl cudrv_image {
    fn boxed(bytes: Vec<u8>, label: String) -> *mut Self {
        Box::into_raw(Box::new(Self { bytes, label, lent: Mutex::default() }))
    }

    fn parsed(&self) -> Result<Image<'_>> {
        Image::parse(&self.bytes, &self.label)
    }

    fn with_listing<T>(&self, sm: c_uint, read: impl FnOnce(&Listing) -> Result<T>) -> Result<T> {
        let sm = given(sm);
        let mut lent = self.lent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = lent.listings.iter().find(|listing| listing.sm == sm) {
            return read(listing);
        }
        let contents = self.parsed()?.contents(sm)?;
        let listing = Listing {
            sm,
            kernels: contents.index_kernels(),
            for_c: lent.arena.contents(&contents),
            contents,
        };
        let answer = read(&listing);
        lent.listings.push(listing);
        answer
    }
}

/// Reads a file. One that is known to be no image, or is truncated, is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_open(image: *mut *mut cudrv_image, path: *const c_char) -> CUresult {
    export(|| {
        // SAFETY: the output is NULL or writable, and the path NULL or a C string.
        let (image, path) = unsafe { (output(image, "image")?, boundary::path(path, "path")?) };
        let (bytes, label) = (image::read_file(&path)?, printable_path(&path));
        Image::parse_file(&bytes, &label)?;
        image.write(cudrv_image::boxed(bytes, label));
        Ok(())
    })
}

/// As `cudrv_image_open`, from a copy of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_new(
    image: *mut *mut cudrv_image,
    data: *const c_void,
    size: usize,
) -> CUresult {
    export(|| {
        // SAFETY: the output is NULL or writable, and `data` is NULL or has `size` bytes.
        let (image, data) = unsafe { (output(image, "image")?, bytes(data, size, "data")?) };
        let copy = image::copy_bytes(data, IN_MEMORY)?;
        Image::parse(&copy, IN_MEMORY)?;
        image.write(cudrv_image::boxed(copy, IN_MEMORY.into()));
        Ok(())
    })
}

/// Frees the image. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_free(image: *mut cudrv_image) {
    // SAFETY: the image is NULL, or live and not used again.
    unsafe { free(image) }
}

/// Gives its format and what it was compiled for. Nothing is decompressed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_get_info(
    image: *const cudrv_image,
    info: *mut *const cudrv_image_info,
) -> CUresult {
    export(|| {
        // SAFETY: the image is NULL or live, and the output NULL or writable.
        let (image, info) = unsafe { (input(image, "image")?, output(info, "info")?) };
        let parsed = image.parsed()?;
        let lent = &mut *image.lent.lock().unwrap_or_else(PoisonError::into_inner);
        info.write(*lent.info.get_or_insert_with(|| lent.arena.info(&parsed)));
        Ok(())
    })
}

/// Gives the symbols that a GPU would see; `sm` is 90 for compute capability 9.0. With 0, or a GPU
/// that a fatbin has no code for, it reads every entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_get_contents(
    image: *const cudrv_image,
    sm: c_uint,
    contents: *mut *const cudrv_image_contents,
) -> CUresult {
    export(|| {
        // SAFETY: the image is NULL or live, and the output NULL or writable.
        let (image, contents) = unsafe { (input(image, "image")?, output(contents, "contents")?) };
        contents.write(image.with_listing(sm, |listing| Ok(listing.for_c))?);
        Ok(())
    })
}

/// Finds one of those kernels by its symbol or its C++ name, such as `blur` or `ns::scale<float>`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_get_kernel(
    image: *const cudrv_image,
    sm: c_uint,
    name: *const c_char,
    kernel: *mut *const cudrv_kernel_info,
) -> CUresult {
    export(|| {
        // SAFETY: the image is NULL or live, the name NULL or a C string, and the output NULL or writable.
        let (image, name, kernel) =
            unsafe { (input(image, "image")?, text(name, "name")?, output(kernel, "kernel")?) };
        kernel.write(image.with_listing(sm, |listing| {
            let index = listing.find(name, &image.label)?;
            // SAFETY: the arena holds the array, which is in the order of `contents`.
            Ok(unsafe { *(*listing.for_c).kernels.add(index) })
        })?);
        Ok(())
    })
}

/// Fails, as the driver would, if the image is unsound, needs linking, or does not suit that GPU and
/// that driver (13000 for CUDA 13.0). Either may be 0, and is then not checked. PTX instructions
/// are not checked, and an image of kind `CUDRV_IMAGE_UNKNOWN` fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_image_check(
    image: *const cudrv_image,
    sm: c_uint,
    cuda_version: c_uint,
) -> CUresult {
    export(|| {
        // SAFETY: the image is NULL or live.
        let image = unsafe { input(image, "image") }?;
        let parsed = image.parsed()?;
        parsed.check(&Target { sm: given(sm), cuda: given(cuda_version), device: None })?;
        image.with_listing(sm, |listing| parsed.check_contents(&listing.contents, listing.sm))
    })
}

/// Checks the arguments against a kernel of `image`, as a launch would, with no driver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cudrv_params_check(
    params: *const cudrv_params,
    image: *const cudrv_image,
    kernel: *const c_char,
) -> CUresult {
    export(|| {
        // SAFETY: the list and the image are NULL or live, and the name NULL or a C string.
        let (params, image, name) =
            unsafe { (input(params, "params")?, input(image, "image")?, text(kernel, "kernel")?) };
        image.with_listing(0, |listing| {
            let kernel = &listing.contents.kernels[listing.find(name, &image.label)?];
            let signature = Signature::new(kernel.demangled.clone(), kernel.params.clone());
            Signature { made_by_triton: listing.contents.made_by_triton, ..signature }.check(params.0.types())
        })
    })
}
