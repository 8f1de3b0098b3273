//! An export for each function of the bindings, made from the same generated files.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Once;

use super::entry::{self, Entry, Forward};
use super::site::unwind::{self, Registers};
use super::{driver, recorder, shelter, thread};
use crate::raw::loader;

/// Rows whose result is not a `CUresult` are left to the driver's own export.
macro_rules! entry_points {
    ($($symbol:literal fn $name:ident $arguments:tt -> $output:ty $(where $fallback:path)?;)*) => {
        $(export!($symbol $name $arguments $($fallback)?);)*
        pub static ENTRIES: &[&Entry] = &[$(&$name::ENTRY),*];
    };
}

// Cancelling a thread unwinds it, through us if it is in the driver.
macro_rules! export {
    ($symbol:literal $name:ident ($($argument:ident: $type:ty),*)) => {
        pub mod $name {
            use super::*;

            pub static ENTRY: Entry = Entry::new($symbol, export as *mut _, behind as *mut _);

            #[unsafe(export_name = concat!("cudrv_run_", $symbol))]
            unsafe extern "C-unwind" fn export($($argument: $type),*) -> CUresult {
                // SAFETY: the arguments are the program's own.
                unsafe { watched($($argument,)* &ENTRY.export) }
            }

            unsafe extern "C-unwind" fn behind($($argument: $type),*) -> CUresult {
                // SAFETY: the arguments are the program's own.
                unsafe { watched($($argument,)* &ENTRY.behind) }
            }

            #[inline(never)]
            unsafe fn watched($($argument: $type,)* forward: &Forward) -> CUresult {
                let Some(address) = forward.target().or_else(|| late(forward)) else {
                    return CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;
                };
                let mut null_handle = None;
                $(if let Some(noun) = const { handle_noun(stringify!($type)) } {
                    null_handle = null_handle.or(is_null(&$argument).then_some(noun));
                })*
                // SAFETY: the header gives this symbol this type, and the arguments are the program's own.
                unsafe {
                    let driver: unsafe extern "C-unwind" fn($($type),*) -> CUresult = transmute(address);
                    let call = Call::new(&ENTRY, null_handle, move || driver($($argument),*));
                    route!($name (call $($argument)*))
                }
            }
        }
    };
    ($symbol:literal $name:ident $arguments:tt $fallback:path) => {
        pub mod $name {
            pub static ENTRY: super::Entry = super::Entry::new($symbol, std::ptr::null_mut(), std::ptr::null_mut());
        }
    };
}

// The types are the crate's own, so their declarations are skipped here.
macro_rules! skipped {
    ($($ignored:tt)*) => {};
}
use {skipped as opaque, skipped as enums, skipped as structs, skipped as unions};

macro_rules! per_thread_lookups {
    ($(fn $name:ident $arguments:tt;)*) => { $(pub use crate::raw::$name;)* };
}

macro_rules! parts {
    ($($module:ident $file:literal,)*) => {
        $(
            #[allow(nonstandard_style, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
            mod $module {
                use std::{ffi::*, mem::transmute};

                use super::{Entry, Forward, enums, handle_noun, is_null, late, opaque, structs, unions};
                pub use crate::raw::*;
                use crate::run::library::{call::Call, watch::*};

                include!(concat!(env!("CUDRV_BINDINGS"), "/", $file));
            }
        )*

        /// Every function that we know.
        fn entries() -> impl Iterator<Item = &'static Entry> {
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

require_each_route_in!(cuda);

/// What a handle of this type is, for the types that are never NULL. A NULL stream or context has a meaning.
const fn handle_noun(type_name: &str) -> Option<&'static str> {
    Some(match type_name.as_bytes() {
        b"CUevent" => "event",
        b"CUmodule" => "module",
        b"CUlibrary" => "library",
        b"CUfunction" => "function",
        b"CUkernel" => "kernel",
        b"CUlinkState" => "link",
        b"CUgraph" => "graph",
        b"CUgraphExec" => "executable graph",
        b"CUgraphNode" => "node",
        b"CUarray" | b"CUmipmappedArray" => "array",
        b"CUmemoryPool" => "pool",
        b"CUgraphicsResource" => "resource",
        _ => return None,
    })
}

fn is_null<T>(handle: &T) -> bool {
    // SAFETY: only pointers have a `handle_noun`, and the size is checked.
    size_of::<T>() == size_of::<usize>() && unsafe { std::mem::transmute_copy::<T, usize>(handle) } == 0
}

/// Connects to the driver and to the command. The loader calls it when it loads us.
#[unsafe(export_name = "cudrv_run_start")]
#[inline(never)]
extern "C" fn start() {
    static STARTED: Once = Once::new();
    // The driver's own constructor may call us back.
    thread_local!(static IS_STARTING: Cell<bool> = const { Cell::new(false) });
    if IS_STARTING.replace(true) {
        return;
    }
    let registers = Registers::here();
    STARTED.call_once(|| {
        shelter::start();
        shelter::sheltered(|| {
            thread::start();
            recorder::start();
            recorder::announce();
            let mut callers = Vec::new();
            unwind::walk(&registers, crate::helpers::stack::extent(), |address| callers.push(address));
            let [expected, driver] = driver::find(&callers)?;
            entry::connect(entries(), [expected, driver]);
            // SAFETY: the handle is the driver's and is never closed, and each entry has what dlsym gave.
            unsafe { loader::adopt(driver, entry::in_driver) };
            Some(())
        });
    });
}

/// Another library's constructor may call us before the loader has run ours.
#[cold]
fn late(forward: &Forward) -> Option<NonNull<c_void>> {
    start();
    forward.target()
}
