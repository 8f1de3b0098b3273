//! Lists of kernel arguments. Each is borrowed for the whole launch, so none can dangle.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::argument::{Arg, Argument};
use crate::helpers::args::{ArgType, Fingerprint};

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
            #[inline]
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
    #[inline]
    fn with_list<R>(&self, visit: impl FnOnce(&[Arg]) -> R) -> R {
        T::with_list(self, visit)
    }
}

macro_rules! tuples {
    ($($name:ident)*) => {
        impl<$($name: Argument),*> private::Sealed for ($($name,)*) {
            #[inline]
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
#[inline]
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
