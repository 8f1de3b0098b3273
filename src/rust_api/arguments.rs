//! Kernel arguments. Each is borrowed for the whole launch, so none can dangle.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::helpers::args::{ArgType, Fingerprint, Kind};

/// A value that a kernel can take, by its bytes.
///
/// Numbers, `bool`, arrays of those, and raw pointers have it. A `CUdeviceptr` is a `u64`, which
/// passes for a pointer. A reference stands for the value that it refers to.
///
/// ```
/// use cudrv_sys::cudrv;
///
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Range {
///     start: u32,
///     length: u32,
/// }
///
/// // SAFETY: it is `repr(C)`, and holds no host pointer.
/// unsafe impl cudrv::Argument for Range {}
/// ```
///
/// # Safety
///
/// The type has the layout of the kernel's own type, which takes `#[repr(C)]` for a struct.
pub unsafe trait Argument {
    /// What it is, beside its size. Set it for a type that wraps one number or pointer.
    const KIND: Kind = Kind::Unknown;

    #[doc(hidden)]
    #[inline(always)]
    fn borrowed(&self) -> Arg<'_> {
        let arg_type = ArgType { size: size_of_val(self), kind: Self::KIND };
        Arg { value: (&raw const *self).cast_mut().cast(), arg_type, borrow: PhantomData }
    }
}

macro_rules! arguments_of_kind {
    ($($kind:ident: $($type:ty),*;)*) => {$($(
        // SAFETY: CUDA C++ has a built-in type of the same layout.
        unsafe impl Argument for $type {
            const KIND: Kind = Kind::$kind;
        }

        // SAFETY: it is laid out as a struct of its elements, such as `float4`.
        unsafe impl<const N: usize> Argument for [$type; N] {}
    )*)*};
}

arguments_of_kind! {
    Integer: bool, i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize;
    Float: f32, f64;
}

// SAFETY: an address has one layout on the host and the device.
unsafe impl<T> Argument for *const T {
    const KIND: Kind = Kind::Pointer;
}

// SAFETY: an address has one layout on the host and the device.
unsafe impl<T> Argument for *mut T {
    const KIND: Kind = Kind::Pointer;
}

// SAFETY: the driver makes it for a kernel to take by value.
unsafe impl Argument for crate::raw::CUtensorMap {}

// SAFETY: what is passed is the value, not the reference.
unsafe impl<T: Argument> Argument for &T {
    #[inline(always)]
    fn borrowed(&self) -> Arg<'_> {
        T::borrowed(self)
    }
}

/// One borrowed argument, for a list whose length or types are known only at run time.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a> {
    value: *mut c_void,
    arg_type: ArgType,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Arg<'a> {
    /// Borrows a value.
    #[inline(always)]
    pub fn new<T: Argument>(value: &'a T) -> Self {
        value.borrowed()
    }

    /// Borrows a value that is at hand only as bytes.
    #[inline(always)]
    pub fn from_bytes(bytes: &'a [u8], kind: Kind) -> Self {
        let arg_type = ArgType { size: bytes.len(), kind };
        Self { value: bytes.as_ptr().cast_mut().cast(), arg_type, borrow: PhantomData }
    }
}

/// A launch's arguments: a tuple of up to 32 [`Argument`]s, or a slice, array or `Vec` of [`Arg`]s,
/// or a reference to one of those. One argument is written `(value,)`.
pub trait Arguments: private::Sealed {}

impl<T: private::Sealed + ?Sized> Arguments for T {}

pub(super) mod private {
    use super::Arg;

    pub trait Sealed {
        fn with_list<R>(&self, visit: impl FnOnce(&[Arg]) -> R) -> R;
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> private::Sealed for $type {
            #[inline(always)]
            fn with_list<R>(&self, visit: impl FnOnce(&[Arg]) -> R) -> R {
                visit(self)
            }
        }
    )*};
}

lists! {
    [] [Arg<'_>];
    [] Vec<Arg<'_>>;
    [const N: usize] [Arg<'_>; N];
}

impl<T: private::Sealed + ?Sized> private::Sealed for &T {
    #[inline(always)]
    fn with_list<R>(&self, visit: impl FnOnce(&[Arg]) -> R) -> R {
        T::with_list(self, visit)
    }
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Argument),*> private::Sealed for ($($name,)*) {
            #[inline(always)]
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn with_list<R>(&self, visit: impl FnOnce(&[Arg]) -> R) -> R {
                let ($($name,)*) = self;
                visit(&[$(<$name as Argument>::borrowed($name)),*])
            }
        }
        tuples!(@shorter $($name)*);
    };
    (@shorter $($first:ident $($rest:ident)*)?) => { $(tuples!($($rest)*);)? };
}

tuples!(A1 A2 A3 A4 A5 A6 A7 A8 A9 A10 A11 A12 A13 A14 A15 A16 A17 A18 A19 A20 A21 A22 A23 A24 A25 A26 A27 A28 A29 A30 A31 A32);

/// Arguments as the driver and the checks take them.
pub(super) struct Prepared<'a> {
    pub array: *mut *mut c_void,
    pub fingerprint: Fingerprint,
    pub args: &'a [Arg<'a>],
}

impl Prepared<'_> {
    pub fn type_at(&self, index: usize) -> ArgType {
        self.args[index].arg_type
    }
}

/// Builds the array of pointers, with its NULL. Only more than 511 arguments take the heap.
#[inline(always)]
pub(super) fn prepare<R>(args: &[Arg], visit: impl FnOnce(&Prepared) -> R) -> R {
    const ON_STACK: usize = 512;
    let (mut on_stack, mut on_heap) = ([const { MaybeUninit::uninit() }; ON_STACK], Vec::new());
    let array: &mut [MaybeUninit<*mut c_void>] = if args.len() < ON_STACK {
        &mut on_stack
    } else {
        on_heap.reserve_exact(args.len() + 1);
        on_heap.spare_capacity_mut()
    };
    let mut fingerprint = Fingerprint::default();
    for (at, arg) in args.iter().enumerate() {
        fingerprint = fingerprint.with(at, arg.arg_type);
        array[at].write(arg.value);
    }
    array[args.len()].write(null_mut());
    visit(&Prepared { array: array.as_mut_ptr().cast(), fingerprint, args })
}
