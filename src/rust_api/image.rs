//! PTX, cubins and fatbins, read with no driver.

use std::path::Path;

use super::error::attempt;
use super::{Arguments, Kind, Result};
use crate::helpers::args::Signature;
use crate::helpers::error::{self, printable_path};
use crate::helpers::image::{self, Contents, Target};
use crate::helpers::signature::{self, Class};

/// The kernels and globals of PTX, a cubin or a fatbin. It needs no driver, so a build script can use it.
///
/// ```
/// use cudrv_sys::cudrv::Image;
///
/// let ptx = b".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k(.param .f32 x) { ret; }";
/// let image = Image::parse(ptx)?;
/// assert_eq!(image.kernel("k")?.params().map(|param| param.size()).collect::<Vec<_>>(), [4]);
/// assert!(image.runs_on(90, None).is_ok() && image.runs_on(70, None).is_err());
/// # Ok::<(), cudrv_sys::cudrv::Error>(())
/// ```
#[derive(Clone)]
pub struct Image {
    bytes: Vec<u8>,
    label: String,
    contents: Contents,
}

impl Image {
    /// Reads an image. Of a fatbin it reads every entry; of PTX, the declarations and not the instructions.
    ///
    /// # Errors
    ///
    /// For bytes that are truncated, damaged or no image.
    #[track_caller]
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        const LABEL: &str = "the image";
        attempt("cudrv::Image::parse", || Self::read(image::copy_bytes(bytes, LABEL)?, LABEL.into()))
    }

    /// As [`Self::parse`], from a file, which messages then name.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse`], and for a file that cannot be read.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        attempt("cudrv::Image::open", || Self::read(image::read_file(path)?, printable_path(path)))
    }

    fn read(bytes: Vec<u8>, label: String) -> error::Result<Self> {
        let contents = {
            let parsed = image::Image::parse_file(&bytes, &label)?;
            parsed.check(&Target::default())?;
            parsed.contents(None)?
        };
        Ok(Self { bytes, label, contents })
    }

    /// Its kernels, in order of symbol.
    pub fn kernels(&self) -> impl ExactSizeIterator<Item = Kernel<'_>> {
        self.contents.kernels.iter().map(Kernel)
    }

    /// The kernel with this symbol or C++ name.
    ///
    /// # Errors
    ///
    /// For a name that is absent or ambiguous, with the candidates.
    #[track_caller]
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>> {
        attempt("cudrv::Image::kernel", || self.contents.kernel(name, &self.label)).map(Kernel)
    }

    /// Checks the arguments against one of its kernels, as a launch would. Only their types matter.
    ///
    /// # Errors
    ///
    /// As for [`Self::kernel`], and for a wrong count, size or kind.
    #[track_caller]
    pub fn check_arguments(&self, kernel: &str, args: impl Arguments) -> Result<()> {
        attempt("cudrv::Image::check_arguments", || {
            let image::KernelInfo { demangled, params, .. } =
                self.contents.kernel(kernel, &self.label)?.clone();
            let signature =
                Signature { name: demangled, params, made_by_triton: self.contents.made_by_triton };
            args.with_list(|args| signature.check(args.iter().map(|arg| arg.arg_type)))
        })
    }

    /// Its `__device__`, `__constant__` and `__managed__` variables, in order of symbol.
    pub fn globals(&self) -> impl ExactSizeIterator<Item = Global<'_>> {
        self.contents.globals.iter().map(Global)
    }

    /// False if a part that cudrv does not read, such as LTO IR, may hold more kernels and globals.
    pub fn is_complete(&self) -> bool {
        self.contents.complete
    }

    /// Whether it loads on a GPU of this compute capability (90 for `sm_90`) and, if one is given,
    /// a driver of that CUDA version (13000 for 13.0).
    ///
    /// # Errors
    ///
    /// With the reason why not: other GPUs, a newer toolkit, a declaration that ptxas refuses, or a
    /// symbol that needs linking.
    #[track_caller]
    pub fn runs_on(&self, sm: u32, cuda_version: Option<u32>) -> Result<()> {
        attempt("cudrv::Image::runs_on", || {
            let parsed = image::Image::parse_file(&self.bytes, &self.label)?;
            parsed.check(&Target { sm: Some(sm), cuda: cuda_version, device: None })?;
            parsed.check_contents(&parsed.symbols(Some(sm))?, Some(sm))
        })
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.contents.fmt(formatter)
    }
}

/// A kernel of an [`Image`].
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a>(&'a image::KernelInfo);

impl<'a> Kernel<'a> {
    /// Its symbol, as the driver wants it.
    pub fn symbol(self) -> &'a str {
        &self.0.name
    }

    /// Its C++ declaration, or its symbol where that is not mangled.
    #[allow(clippy::misnamed_getters, reason = "the field `name` is the symbol")]
    pub fn name(self) -> &'a str {
        &self.0.demangled
    }

    /// Its parameters, in order.
    pub fn params(self) -> impl ExactSizeIterator<Item = Param<'a>> {
        self.0.params.iter().map(Param)
    }
}

/// A parameter of a [`Kernel`].
#[derive(Clone, Copy, Debug)]
pub struct Param<'a>(&'a signature::Param);

impl<'a> Param<'a> {
    /// Where it starts in the parameter buffer. For an over-aligned struct this depends on the GPU.
    pub fn offset(self) -> usize {
        self.0.offset
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.0.size
    }

    /// What it is. PTX alone does not tell a pointer from a 64-bit integer, so that is `Unknown`.
    pub fn kind(self) -> Kind {
        match self.0.class {
            Class::Integer => Kind::Integer,
            Class::Float => Kind::Float,
            Class::Pointer => Kind::Pointer,
            _ => self.type_name().and_then(Kind::named).unwrap_or(Kind::Unknown),
        }
    }

    /// Its type as the source or the PTX spells it, where either is known.
    pub fn type_name(self) -> Option<&'a str> {
        self.0.type_name.as_deref()
    }
}

/// A variable of an [`Image`].
#[derive(Clone, Copy, Debug)]
pub struct Global<'a>(&'a image::Global);

impl<'a> Global<'a> {
    /// Its symbol, as the driver wants it.
    pub fn symbol(self) -> &'a str {
        &self.0.name
    }

    /// Its C++ name, or its symbol where that is not mangled.
    #[allow(clippy::misnamed_getters, reason = "the field `name` is the symbol")]
    pub fn name(self) -> &'a str {
        &self.0.demangled
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.0.size
    }
}
