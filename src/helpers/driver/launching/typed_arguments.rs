//! Checking arguments whose sizes and kinds the caller has given.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::pointers;
use super::signature::{self, Count};
use crate::helpers::args::{ArgType, Fingerprint, Kind, Params};
use crate::helpers::driver::registry::{self, Extent, KnownSignature, Queries, accepted};
use crate::helpers::error::Result;
use crate::helpers::signature::Param;
use crate::raw::*;

/// Whether [`check`] would pass these types at once. It cannot fail, panic or be cancelled.
#[inline]
pub fn has_passed(function: CUfunction, fingerprint: Fingerprint) -> bool {
    accepted::contains(function, fingerprint) && pointers::are_known_off(false)
}

/// Refuses arguments that the kernel would misread. A repeated launch makes no driver query.
///
/// The array ends with NULL. If the kernel has more parameters than we know of, the driver reaches
/// that NULL and refuses the launch.
///
/// # Safety
/// `function` and `stream` are alive. `array` points at a value of each of `types`, whose hash is `fingerprint`.
#[inline]
pub unsafe fn check(
    function: CUfunction,
    stream: CUstream,
    fingerprint: Fingerprint,
    (count, types): (usize, &dyn Fn(usize) -> ArgType),
    array: *mut *mut c_void,
) -> Result<()> {
    if has_passed(function, fingerprint) {
        return Ok(());
    }
    // SAFETY: the handles are alive, and `array` points at a value of each of `types`.
    unsafe { check_in_full(function, stream, fingerprint, (count, types), array) }
}

/// # Safety
/// As for [`check`].
#[inline(never)]
unsafe fn check_in_full(
    function: CUfunction,
    stream: CUstream,
    fingerprint: Fingerprint,
    (count, types): (usize, &dyn Fn(usize) -> ArgType),
    array: *mut *mut c_void,
) -> Result<()> {
    let is_new = !accepted::contains(function, fingerprint);
    let mut test = |kernel: &KnownSignature| {
        if kernel.extent != Extent::Unknown {
            kernel.signature.check((0..count).map(types))?;
        }
        if !pointers::enabled(false) {
            return Ok(());
        }
        let is_pointer = |&at: &usize| match types(at) {
            ArgType { size: 8, kind: Kind::Pointer } => true,
            ArgType { size: 8, kind: Kind::Integer | Kind::Unknown } => pointers::is_pointer(kernel, at),
            _ => false,
        };
        // SAFETY: `array` has `count` entries, and each of those read here points at eight bytes.
        let value = |at| (at, unsafe { array.add(at).read().cast::<CUdeviceptr>().read_unaligned() });
        // SAFETY: `function` and the stream are alive.
        unsafe { pointers::check(kernel, function, stream, (0..count).filter(is_pointer).map(value)) }
    };
    // SAFETY: `function` is alive.
    unsafe { signature::judge(function, Count::AtLeast(count), &mut test) }?;
    if is_new {
        accepted::insert(function, fingerprint);
    }
    Ok(())
}

/// Checks a list, and gives it as the array that the driver takes.
///
/// # Safety
/// `function` and `stream` are alive.
pub unsafe fn array_of(
    params: &mut Params,
    function: CUfunction,
    stream: CUstream,
) -> Result<*mut *mut c_void> {
    let (array, fingerprint) = params.array();
    // SAFETY: the array and the types are the same list's, and the handles are alive.
    unsafe { check(function, stream, fingerprint, (params.count(), &|at| params.type_at(at)), array) }?;
    Ok(array)
}

/// Lays a list out by its own alignments, and says whether that layout has passed for this function.
/// It cannot fail, panic or be cancelled.
#[inline(always)]
pub fn pack_as_before(params: &mut Params, function: CUfunction) -> bool {
    params.pack_in_place().is_some_and(|layout| has_passed(function, layout))
}

/// Checks a list, and lays it out as the kernel's parameter buffer.
///
/// # Safety
/// `function` is alive.
pub unsafe fn pack(params: &mut Params, function: CUfunction) -> Result<&[u8]> {
    if pack_as_before(params, function) {
        return Ok(params.packed());
    }
    // SAFETY: `function` is alive, and the stream is the default one.
    unsafe { array_of(params, function, null_mut()) }?;
    let mut layout = Fingerprint::PACKED;
    let mut test = |kernel: &KnownSignature| {
        layout = params.pack((kernel.extent != Extent::Unknown).then_some(&kernel.signature))?;
        Ok(())
    };
    // SAFETY: `function` is alive.
    unsafe {
        // A short buffer gives no error, so here the count must be known.
        let kernel = signature::judge(function, Count::All, &mut test)?;
        if movable(&kernel).next().is_some() {
            if !offsets_hold(&kernel, function) {
                test(&*signature::read(function, Count::All)?)?;
            }
        } else if !accepted::contains(function, layout) {
            accepted::insert(function, layout);
        }
    }
    Ok(params.packed())
}

/// The parameters that could lie elsewhere in another kernel with the same sizes, which the
/// handle may have come to mean.
fn movable(kernel: &KnownSignature) -> impl Iterator<Item = (usize, &Param)> {
    let mut end = 0;
    kernel.signature.params.iter().enumerate().filter(move |(_, param)| {
        let most_alignment = 1 << param.size.trailing_zeros().min(6);
        let is_forced = param.offset == end && most_alignment <= 16 && end % most_alignment == 0;
        end = param.offset + param.size;
        !is_forced
    })
}

/// Whether the driver confirms the offsets of those.
///
/// # Safety
/// `function` is alive.
unsafe fn offsets_hold(kernel: &KnownSignature, function: CUfunction) -> bool {
    let is_library_kernel = registry::with_function(function, |known| known.identity.is_library_kernel);
    // SAFETY: `function` is alive.
    let queries = unsafe { Queries::new(function, is_library_kernel == Some(true)) };
    movable(kernel).all(|(at, param)| queries.place(at) == Ok((param.offset, param.size)))
}
