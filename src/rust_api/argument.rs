//! The types that a kernel can take.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::helpers::args::{ArgType, Kind, Params};
use crate::helpers::error;

/// A value that a kernel can take, by its bytes.
///
/// Numbers, `bool`, raw pointers and arrays have it; so do `f16` and `bf16`, with the feature `half`.
/// A `CUdeviceptr` is a `u64`, which passes for a pointer. A reference stands for the value that it
/// refers to. Declare a struct with [`argument!`](crate::cudrv::argument), which implements it.
///
/// # Safety
///
/// The type has the layout of the kernel's own type. A struct needs `#[repr(C)]` for that: without it,
/// Rust reorders the fields, and no check can tell.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    note = "declare a struct with `cudrv::argument!`; copy a Vec or a slice to the device, and pass its address"
)]
pub unsafe trait Argument {
    /// What it is, beside its size. Set it for a type that wraps one number or pointer.
    const KIND: Kind = Kind::Unknown;

    /// A reference is followed only when it is the argument itself. Inside one it is a host address.
    #[doc(hidden)]
    const HOLDS_REFERENCE: bool = false;

    /// Whether an array of it, if 8 bytes long, may be meant as an address.
    #[doc(hidden)]
    const MAY_HOLD_ADDRESS: bool = matches!(Self::KIND, Kind::Unknown | Kind::Integer | Kind::Pointer);

    #[doc(hidden)]
    #[inline]
    fn borrowed(&self) -> Arg<'_> {
        const { assert!(!Self::HOLDS_REFERENCE, "a kernel cannot follow a reference inside an array or a struct") };
        Arg::of(self, align_of_val(self), Self::KIND)
    }
}

/// Declares structs that a kernel can take. Each gets `#[repr(C)]` and implements [`Argument`].
///
/// ```
/// use cudrv_sys::{CUdeviceptr, cudrv};
///
/// cudrv::argument! {
///     #[derive(Clone, Copy)]
///     pub struct Span {
///         pub length: u32,
///         pub data: CUdeviceptr,
///     }
///
///     #[repr(align(16))]
///     struct Vector4<T>(T, T, T, T);
/// }
///
/// assert_eq!(std::mem::offset_of!(Span, data), 8);
/// ```
///
/// Every field must be an [`Argument`] too. So a struct that Rust may have reordered does not compile,
/// and neither does a tuple, a `Vec` or a `Box`:
///
/// ```compile_fail,E0277
/// struct Plain(u8, u32);
/// cudrv_sys::cudrv::argument! { struct Outer(Plain); }
/// ```
///
/// A reference is refused where the struct is passed:
///
/// ```compile_fail,E0080
/// cudrv_sys::cudrv::argument! { struct Outer([&'static f32; 1]); }
/// cudrv_sys::cudrv::Arg::new(&Outer([&1.0]));
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __cudrv_argument {
    () => {};
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$($generic:ident),+>)?
        { $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)? }
        $($rest:tt)*
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        $visibility struct $name $(<$($generic),+>)? { $($(#[$field_attribute])* $field_visibility $field: $type),+ }
        $crate::__cudrv_argument!(@implement $name [$($($generic)+)?] $($type),+);
        $crate::__cudrv_argument!($($rest)*);
    };
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$($generic:ident),+>)?
        ($($(#[$field_attribute:meta])* $field_visibility:vis $type:ty),+ $(,)?);
        $($rest:tt)*
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        $visibility struct $name $(<$($generic),+>)? ($($(#[$field_attribute])* $field_visibility $type),+);
        $crate::__cudrv_argument!(@implement $name [$($($generic)+)?] $($type),+);
        $crate::__cudrv_argument!($($rest)*);
    };
    (@implement $name:ident [$($generic:ident)*] $($type:ty),+) => {
        // SAFETY: it is `repr(C)`, and so is each of its fields.
        unsafe impl<$($generic: $crate::cudrv::Argument),*> $crate::cudrv::Argument for $name<$($generic),*> {
            const HOLDS_REFERENCE: bool = $(<$type as $crate::cudrv::Argument>::HOLDS_REFERENCE)||+;
        }
    };
}

macro_rules! arguments_of_kind {
    ($($kind:ident, may_hold_address = $address:literal: $($type:ty),*;)*) => {$($(
        // SAFETY: CUDA C++ has a type of the same layout.
        unsafe impl Argument for $type {
            const KIND: Kind = Kind::$kind;
            const MAY_HOLD_ADDRESS: bool = $address;
        }
    )*)*};
}

arguments_of_kind! {
    Integer, may_hold_address = true: i8, u8, u16, u32, i64, u64, isize, usize;
    Integer, may_hold_address = false: bool, i16, i32, i128, u128;
    Float, may_hold_address = false: f32, f64;
    Unknown, may_hold_address = false: crate::raw::CUtensorMap;
}

#[cfg(feature = "half")]
arguments_of_kind! {
    Half, may_hold_address = false: half::f16;
    BFloat16, may_hold_address = false: half::bf16;
}

// SAFETY: an address has one layout on the host and the device.
unsafe impl<T> Argument for *const T {
    const KIND: Kind = Kind::Pointer;
}

// SAFETY: an address has one layout on the host and the device.
unsafe impl<T> Argument for *mut T {
    const KIND: Kind = Kind::Pointer;
}

// SAFETY: it is laid out as a struct of its elements, such as `float4`.
unsafe impl<T: Argument, const N: usize> Argument for [T; N] {
    const KIND: Kind =
        if T::MAY_HOLD_ADDRESS && size_of::<Self>() == 8 { Kind::Unknown } else { Kind::Array };
    const MAY_HOLD_ADDRESS: bool = T::MAY_HOLD_ADDRESS;
    const HOLDS_REFERENCE: bool = T::HOLDS_REFERENCE;
}

// SAFETY: what is passed is the value, not the reference.
unsafe impl<T: Argument> Argument for &T {
    const HOLDS_REFERENCE: bool = true;

    #[inline]
    fn borrowed(&self) -> Arg<'_> {
        T::borrowed(self)
    }
}

/// One borrowed argument, for a list whose length or types are known only at run time.
#[derive(Clone, Copy, Debug)]
pub struct Arg<'a> {
    pub(super) value: *mut c_void,
    pub(super) arg_type: ArgType,
    alignment: usize,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Arg<'a> {
    /// Borrows a value.
    #[inline]
    pub fn new<T: Argument>(value: &'a T) -> Self {
        value.borrowed()
    }

    /// Borrows a value that is at hand only as bytes. It counts as aligned to its size, up to 8.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8], kind: Kind) -> Self {
        Self::of(bytes, 1 << bytes.len().trailing_zeros().min(3), kind)
    }

    #[inline]
    fn of<T: ?Sized>(value: &'a T, alignment: usize, kind: Kind) -> Self {
        let arg_type = ArgType { size: size_of_val(value), kind };
        Self { value: (&raw const *value).cast_mut().cast(), arg_type, alignment, borrow: PhantomData }
    }

    pub(super) fn push_to(self, params: &mut Params) -> error::Result<()> {
        // SAFETY: the value is borrowed and has this size, and the list only copies its bytes.
        let bytes = unsafe { std::slice::from_raw_parts(self.value.cast(), self.arg_type.size) };
        params.push(bytes, self.alignment, self.arg_type.kind)
    }
}
