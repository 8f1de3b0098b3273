//! The macros that the generated files call. What a type implements is decided here, so it does
//! not depend on the toolkit.
//!
//! Every function is `#[inline]`: only those that a program uses are compiled to machine code.

use std::fmt;

/// The names that the generated files use unqualified.
#[allow(unused_imports, reason = "the toolkit and the link mode decide which are used")]
pub(super) mod prelude {
    pub(crate) use super::{debug_enum, zero};
    pub(crate) use crate::raw::symbol::Slot;
    pub(crate) use core::ffi::*;
    pub(crate) use core::{fmt, mem};
}

/// Includes the generated file of cuda.h and of each header whose feature is on.
macro_rules! generated_parts {
    ($dir:literal) => {
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "cuda.rs"));
        #[cfg(feature = "gl")]
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "gl.rs"));
        #[cfg(feature = "egl")]
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "egl.rs"));
        #[cfg(feature = "vdpau")]
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "vdpau.rs"));
        #[cfg(feature = "profiler")]
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "profiler.rs"));
        #[cfg(feature = "d3d")]
        include!(concat!(env!("CUDRV_BINDINGS"), "/", $dir, "d3d.rs"));
    };
}

macro_rules! opaque {
    ($($name:ident)*) => {$(
        /// The driver's own; only pointers to it exist.
        #[repr(C)]
        pub struct $name {
            _private: [u8; 0],
        }
    )*};
}

macro_rules! enums {
    ($($(#[$attribute:meta])* $name:ident: $integer:ty { $($constant:ident = $value:expr,)* })*) => {$(
        $(#[$attribute])*
        #[cfg_attr(doc, doc = enum_doc!($($constant)*))]
        #[repr(transparent)]
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub $integer);

        $(#[cfg_attr(doc, doc = constant_doc!($name $constant))] pub const $constant: $name = $name($value);)*

        impl $name {
            $(pub const $constant: Self = $constant;)*
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                debug_enum(f, stringify!($name $($constant $value)*), self.0 as i128)
            }
        }
    )*};
}

/// `Copy`, `Clone`, and a `Default` of all zeros, which is how the driver wants reserved fields.
macro_rules! plain_data {
    ($name:ident) => {
        impl Copy for $name {}

        impl Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                // SAFETY: the fields are numbers, pointers, optional functions and more of these.
                unsafe { mem::zeroed() }
            }
        }
    };
}

macro_rules! structs {
    ($($(#[$attribute:meta])* $name:ident $fields:tt)*) => {$(
        #[repr(C)]
        #[derive(Debug)]
        $(#[$attribute])*
        pub struct $name $fields

        plain_data!($name);
    )*};
}

macro_rules! unions {
    ($($(#[$attribute:meta])* $name:ident $fields:tt)*) => {$(
        #[repr(C)]
        $(#[$attribute])*
        pub union $name $fields

        plain_data!($name);

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!(stringify!($name), " { .. }"))
            }
        }
    )*};
}

/// What an entry point returns when the driver or its symbol is missing. A function that does not
/// return `CUresult` names, after `where`, what turns the loader's code into its result.
#[cfg(not(cudrv_link))]
macro_rules! unavailable {
    (cuGetErrorName_v1 $code:ident [] $error:ident $out:ident) => {{
        let _ = $code;
        $crate::raw::error_text::answer($error.c_name(), $out)
    }};
    (cuGetErrorString_v1 $code:ident [] $error:ident $out:ident) => {{
        let _ = $code;
        $crate::raw::error_text::answer($crate::raw::error_text::meaning($error), $out)
    }};
    ($name:ident $code:ident [$($fallback:path)?] $($argument:ident)*) => {
        $($fallback)?($code)
    };
}

#[cfg(not(cudrv_link))]
macro_rules! entry_points {
    ($(
        $symbol:tt fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $(where $fallback:path)?;
    )*) => {$(
        #[cfg_attr(doc, doc = entry_point_doc!($symbol))]
        #[inline]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> $output {
            static SLOT: Slot = Slot::EMPTY;
            // SAFETY: the header gives this symbol this type, and the caller passes what NVIDIA's
            // manual asks for.
            unsafe {
                match SLOT.address($symbol) {
                    Ok(address) => mem::transmute::<_, unsafe extern "system" fn($($type),*) -> $output>(
                        address,
                    )($($argument),*),
                    Err(code) => unavailable!($name code [$($fallback)?] $($argument)*),
                }
            }
        }
    )*};
}

#[cfg(cudrv_link)]
macro_rules! entry_points {
    ($(
        $symbol:tt fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty $(where $fallback:path)?;
    )*) => {$(
        #[cfg_attr(doc, doc = entry_point_doc!($symbol))]
        #[inline]
        pub unsafe extern "C" fn $name($($argument: $type),*) -> $output {
            unsafe extern "system" {
                #[link_name = $symbol]
                fn linked($($argument: $type),*) -> $output;
            }
            // SAFETY: the caller passes what NVIDIA's manual asks for.
            unsafe { linked($($argument),*) }
        }
    )*};
}

macro_rules! per_thread_lookups {
    ($(fn $name:ident(
        $symbol:ident: $a:ty, $function:ident: $b:ty, $version:ident: $c:ty, $flags:ident: $d:ty
        $(, $argument:ident: $type:ty)*
    );)*) => {$(
        /// Looks up a function; its per-thread variant, unless the flags choose a default stream.
        ///
        /// # Safety
        ///
        /// As for the function of this name at the crate root.
        #[inline]
        pub unsafe extern "C" fn $name(
            $symbol: $a, $function: $b, $version: $c, mut $flags: $d $(, $argument: $type)*
        ) -> CUresult {
            let legacy = <$d>::from(CU_GET_PROC_ADDRESS_LEGACY_STREAM.0);
            if $flags & legacy == 0 {
                $flags |= <$d>::from(CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM.0);
            }
            // SAFETY: the pointers are the caller's, valid as the root's function needs them.
            unsafe { super::$name($symbol, $function, $version, $flags $(, $argument)*) }
        }
    )*};
}

/// The result of an entry point that cannot be called and has no code to say so with.
///
/// # Safety
///
/// All zeros must be a value of `T`, as it is of every C type.
#[allow(dead_code, reason = "every function up to CUDA 13.5 returns CUresult")]
pub(crate) unsafe fn zero<T>(_: super::CUresult) -> T {
    // SAFETY: all zeros is a value of `T`.
    unsafe { core::mem::zeroed() }
}

/// Prints an enum by its first matching name. `table` is the type's name, then names and values.
#[inline]
pub(crate) fn debug_enum(f: &mut fmt::Formatter<'_>, table: &str, value: i128) -> fmt::Result {
    let mut words = table.split_ascii_whitespace();
    let type_name = words.next().unwrap_or_default();
    while let (Some(name), Some(number)) = (words.next(), words.next()) {
        if number.parse() == Ok(value) {
            return f.pad(name);
        }
    }
    write!(f, "{type_name}({value})")
}
