//! Loading and linking, and finding kernels and globals by their names in the source.

use std::ffi::CString;
use std::path::Path;

use super::{Error, Function, Result};
use crate::helpers::driver::loading::jit::Jit;
use crate::helpers::driver::loading::{self, IN_MEMORY, library, lookup, module};
use crate::helpers::driver::memory::{self, copy};
use crate::helpers::driver::registry::Owner;
use crate::helpers::error::{self, printable};
use crate::helpers::image::Image;
use crate::raw::*;

/// A `CUmodule` or a `CUlibrary`.
pub trait Code: Copy + private::Sealed {
    /// What its kernels are: `CUfunction` or `CUkernel`.
    type Function: Function;

    #[doc(hidden)]
    fn from_function(function: CUfunction) -> Self::Function;
}

mod private {
    pub trait Sealed {
        fn owner(self) -> super::Owner;
    }
}

impl Code for CUmodule {
    type Function = CUfunction;

    fn from_function(function: CUfunction) -> CUfunction {
        function
    }
}

impl Code for CUlibrary {
    type Function = CUkernel;

    fn from_function(function: CUfunction) -> CUkernel {
        function.cast()
    }
}

impl private::Sealed for CUmodule {
    fn owner(self) -> Owner {
        Owner::module(self)
    }
}

impl private::Sealed for CUlibrary {
    fn owner(self) -> Owner {
        Owner::library(self)
    }
}

/// Loads a PTX, cubin or fatbin file into this thread's context.
///
/// # Errors
///
/// For a file that cannot be read, is no sound image, or does not suit the GPU or the driver.
///
/// # Safety
///
/// The driver trusts the inside of an image, so it must be a compiler's output.
pub unsafe fn load(path: impl AsRef<Path>) -> Result<CUmodule> {
    // SAFETY: no option is set.
    unsafe { module::load_file(path.as_ref(), &mut Jit::default()) }.map_err(Error::new)
}

/// As [`load`], from memory. PTX need not end in a NUL.
///
/// # Errors
///
/// As for [`load`].
///
/// # Safety
///
/// As for [`load`].
pub unsafe fn load_data(image: impl AsRef<[u8]>) -> Result<CUmodule> {
    let image = Image::parse(image.as_ref(), IN_MEMORY).map_err(Error::new)?;
    // SAFETY: no option is set, and the caller's contract covers the image.
    unsafe { module::load(&image, &mut Jit::default()) }.map_err(Error::new)
}

/// As [`load`], for a library, whose kernels serve every context. It needs a driver of CUDA 12.
///
/// # Errors
///
/// As for [`load`]. The driver may not read the code until [`function`] is called.
///
/// # Safety
///
/// As for [`load`].
pub unsafe fn load_library(path: impl AsRef<Path>) -> Result<CUlibrary> {
    library::load_file(path.as_ref()).map(Owner::handle).map_err(Error::new)
}

/// As [`load_library`], from memory.
///
/// # Errors
///
/// As for [`load_library`].
///
/// # Safety
///
/// As for [`load`].
pub unsafe fn load_library_data(image: impl AsRef<[u8]>) -> Result<CUlibrary> {
    let image = Image::parse(image.as_ref(), IN_MEMORY).map_err(Error::new)?;
    // SAFETY: the caller's contract.
    unsafe { library::load(&image) }.map(Owner::handle).map_err(Error::new)
}

/// PTX, a relocatable cubin, a fatbin, or an object or archive from nvcc.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum LinkInput<'a> {
    /// A file.
    File(&'a Path),
    /// Its name in messages, and its bytes.
    Data(&'a str, &'a [u8]),
}

/// Links the inputs, and loads the result into this thread's context.
///
/// # Errors
///
/// As for [`load`]. A symbol that is undefined or defined twice is named, with the inputs.
///
/// # Safety
///
/// As for [`load`].
pub unsafe fn link(inputs: &[LinkInput]) -> Result<CUmodule> {
    let read = |input: &LinkInput<'_>| match *input {
        LinkInput::File(path) => loading::link::Input::read(path),
        LinkInput::Data(name, bytes) => loading::link::Input::new(name, bytes),
    };
    let inputs = inputs.iter().map(read).collect::<error::Result<Vec<_>>>().map_err(Error::new)?;
    // SAFETY: no option is set.
    unsafe { loading::link::load(&inputs, &mut Jit::default()) }.map_err(Error::new)
}

/// Unloads a module or a library, and frees what cudrv keeps about it.
///
/// # Errors
///
/// When the driver refuses.
///
/// # Safety
///
/// It is loaded, and neither it nor its kernels and globals are used again.
pub unsafe fn unload(code: impl Code) -> Result<()> {
    let owner = not_null(code)?;
    // SAFETY: the caller's contract.
    unsafe { if owner.is_library { library::unload(owner) } else { module::unload(owner.handle()) } }
        .map_err(Error::new)
}

/// Finds a kernel by its symbol or its C++ name: `blur`, `ns::blur`, `scale<float>`, `blur(float*)`.
///
/// # Errors
///
/// For a name that is absent or ambiguous, with the candidates.
///
/// # Safety
///
/// The module or library is loaded. It may have been loaded by any means.
pub unsafe fn function<C: Code>(code: C, name: &str) -> Result<C::Function> {
    // SAFETY: the caller's contract.
    unsafe { lookup::function(not_null(code)?, &c_name(name)?) }.map(C::from_function).map_err(Error::new)
}

/// Finds a variable by its symbol or its C++ name, and gives its address and its size in bytes.
///
/// # Errors
///
/// As for [`function`]. A C++ name is found only in code that was loaded through this module.
///
/// # Safety
///
/// The module or library is loaded.
pub unsafe fn global(code: impl Code, name: &str) -> Result<(CUdeviceptr, usize)> {
    // SAFETY: the caller's contract.
    unsafe { lookup::global(not_null(code)?, &c_name(name)?) }.map_err(Error::new)
}

/// Copies `value`, which may be a slice, to the start of a variable.
///
/// # Errors
///
/// As for [`global`], and for more bytes than the variable holds.
///
/// # Safety
///
/// The module or library is loaded, and the kernels can take these bytes there.
pub unsafe fn write_global<T: ?Sized>(code: impl Code, name: &str, value: &T) -> Result<()> {
    let (owner, name, size) = (not_null(code)?, c_name(name)?, size_of_val(value));
    // SAFETY: `value` has `size` bytes, and the caller's contract covers the rest.
    unsafe {
        memory::global::with_room(owner, &name, size)
            .and_then(|at| copy::to_device(at, (&raw const *value).cast(), size))
    }
    .map_err(Error::new)
}

/// Fills `value`, which may be a slice, from the start of a variable.
///
/// # Errors
///
/// As for [`write_global`].
///
/// # Safety
///
/// The module or library is loaded, and the variable's bytes are a valid `T`.
pub unsafe fn read_global<T: ?Sized>(code: impl Code, name: &str, value: &mut T) -> Result<()> {
    let (owner, name, size) = (not_null(code)?, c_name(name)?, size_of_val(value));
    // SAFETY: `value` has `size` bytes, and the caller's contract covers the rest.
    unsafe {
        memory::global::with_room(owner, &name, size)
            .and_then(|at| copy::to_host((&raw mut *value).cast(), at, size))
    }
    .map_err(Error::new)
}

fn not_null(code: impl Code) -> Result<Owner> {
    let owner = code.owner();
    let error = || {
        error::Error::new(
            CUDA_ERROR_INVALID_VALUE,
            "the module or library is null",
            "check the result of its load",
        )
    };
    if owner.handle::<()>().is_null() { Err(Error::new(error())) } else { Ok(owner) }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| {
        let cause = format!("the name {} holds a NUL", printable(name));
        Error::new(error::Error::new(
            CUDA_ERROR_NOT_FOUND,
            cause,
            "give the name as a plain &str, with no NUL at its end",
        ))
    })
}
