//! An export for each function of the bindings, made from the same generated files.

use super::entry::Entry;

/// Rows whose result is not a `CUresult` are left to the driver's own export.
macro_rules! entry_points {
    ($($symbol:literal fn $name:ident $arguments:tt -> $output:ty $(where $fallback:path)?;)*) => {
        $(export!($symbol $name $arguments $($fallback)?);)*
        pub static ENTRIES: &[&Entry] = &[$(&$name::ENTRY),*];
    };
}

macro_rules! export {
    ($symbol:literal $name:ident ($($argument:ident: $type:ty),*)) => {
        pub mod $name {
            pub static ENTRY: super::Entry = super::Entry::new($symbol, super::$name as *mut _);
        }

        // Cancelling a thread unwinds it, through us if it is in the driver.
        #[unsafe(export_name = concat!("cudrv_run_", $symbol))]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) -> CUresult {
            let Some(address) = $name::ENTRY.driver().or_else(|| late(&$name::ENTRY)) else {
                return CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
            };
            // SAFETY: the header gives this symbol this type, and the arguments are the program's own.
            unsafe {
                let driver: unsafe extern "C-unwind" fn($($type),*) -> CUresult = transmute(address);
                route!($name, Call::new(&$name::ENTRY, move || driver($($argument),*)), $($argument)*)
            }
        }
    };
    ($symbol:literal $name:ident $arguments:tt $fallback:path) => {
        pub mod $name {
            pub static ENTRY: super::Entry = super::Entry::new($symbol, std::ptr::null_mut());
        }
    };
}

// The types are the crate's own, so their declarations are skipped here.
macro_rules! opaque {
    ($($ignored:tt)*) => {};
}
macro_rules! enums {
    ($($ignored:tt)*) => {};
}
macro_rules! structs {
    ($($ignored:tt)*) => {};
}
macro_rules! unions {
    ($($ignored:tt)*) => {};
}
macro_rules! per_thread_lookups {
    ($(fn $name:ident $arguments:tt;)*) => { $(pub use crate::raw::$name;)* };
}

macro_rules! parts {
    ($($module:ident $file:literal,)*) => {
        $(
            #[allow(nonstandard_style, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
            mod $module {
                use std::{ffi::*, mem::transmute};

                use super::{Entry, late};
                pub use crate::raw::*;
                use crate::run::library::{call::{Call, Then}, watch::*};

                include!(concat!(env!("CUDRV_BINDINGS"), "/", $file));
            }
        )*

        /// Every function that we know.
        pub fn entries() -> impl Iterator<Item = &'static Entry> {
            [$($module::ENTRIES),*].into_iter().flatten().copied()
        }
    };
}

parts! {
    cuda "cuda.rs",
    cuda_per_thread "per_thread/cuda.rs",
    gl "gl.rs",
    gl_per_thread "per_thread/gl.rs",
    egl "egl.rs",
    vdpau "vdpau.rs",
    profiler "profiler.rs",
}

/// Another library's constructor may call us before the loader has run ours.
#[cold]
fn late(entry: &Entry) -> Option<std::ptr::NonNull<std::ffi::c_void>> {
    super::start();
    entry.driver()
}
