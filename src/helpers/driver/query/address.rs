//! What an address points at, as far as the driver and the system can tell.

use std::ffi::c_uint;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::device;
use super::host;
use crate::helpers::error::{Api, Error};
use crate::raw::*;

/// The driver takes device memory in blocks of this size, and shares one among small allocations.
const BLOCK: u64 = 2 << 20;
const ALLOCATION_ALIGNMENT: usize = 512;

/// An allocation, from some address within it.
pub struct Extent {
    /// Its whole size.
    pub size: usize,
    /// How far into it the address lies.
    pub offset: usize,
}

/// Why a GPU cannot use an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(any(feature = "run", feature = "cli"), derive(serde::Serialize, serde::Deserialize))]
pub enum Unusable {
    /// It is ordinary host memory.
    Host,
    /// It fits in 32 bits, signed or not, as no device address does.
    Cut,
    /// Nothing is there.
    Dangling,
}

impl Unusable {
    /// What the address is, for a message.
    pub fn description(self) -> &'static str {
        match self {
            Self::Host => "a pageable host pointer",
            Self::Cut => "a number, or a pointer cut to 32 bits",
            Self::Dangling => "in no live allocation: it was freed, or never allocated",
        }
    }

    /// The error with this cause, and what to do about it.
    pub fn error(self, code: CUresult, cause: String) -> Error {
        let (fix, runtime_fix) = match self {
            Self::Host => (
                "use memory from cuMemAlloc, cuMemAllocManaged or cuMemAllocHost",
                "use memory from cudaMalloc, cudaMallocManaged or cudaMallocHost",
            ),
            Self::Cut => (
                "keep device addresses in a CUdeviceptr, never in an int, and set them with cuParamSetv",
                "keep device addresses in a pointer, never in an int",
            ),
            Self::Dangling => {
                let fix = "free device memory only after its last use, and check the allocation's result";
                (fix, fix)
            }
        };
        Error::new(code, cause, fix).with_fix(Api::Runtime, runtime_fix)
    }
}

/// What the driver says of an address that a kernel is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(any(feature = "run", feature = "cli"), derive(serde::Serialize, serde::Deserialize))]
pub enum Verdict {
    /// The kernel may use it.
    Usable,
    /// It is reserved, and has no memory so far.
    Reserved,
    /// It has no memory, but an allocation ends there.
    JustPastEnd,
    /// It is in no allocation, but may be in the heap behind a kernel's `malloc`.
    MaybeKernelHeap,
    /// The kernel surely cannot use it.
    Unusable(Unusable),
}

/// Asks for one attribute. Unlike the other pointer queries, this one does not fail on an
/// unknown address, which would be slow and would fill the driver's log.
#[inline]
fn query<T: Default>(mut attribute: CUpointer_attribute, address: CUdeviceptr) -> Option<T> {
    let mut value = T::default();
    let mut place = (&raw mut value).cast();
    // SAFETY: each caller pairs the attribute with its type.
    let code = unsafe { cuPointerGetAttributes(1, &mut attribute, &mut place, address) };
    (code == CUDA_SUCCESS).then_some(value)
}

/// Whether the driver has memory at this address. Where it cannot say, it has.
#[inline]
pub fn is_mapped(address: CUdeviceptr) -> bool {
    query::<c_uint>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != Some(0)
}

/// Whether this is memory on a device, or managed memory.
pub fn is_on_device(address: CUdeviceptr) -> bool {
    query(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) == Some(CU_MEMORYTYPE_DEVICE.0)
}

/// The allocation or reserved range that holds this address.
pub fn extent(address: CUdeviceptr) -> Option<Extent> {
    let size = query(CU_POINTER_ATTRIBUTE_RANGE_SIZE, address).filter(|&size: &usize| size > 0)?;
    let start: CUdeviceptr = query(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address)?;
    Some(Extent { size, offset: address.checked_sub(start)? as usize })
}

/// What an address that the driver does not know is instead.
pub fn classify(address: CUdeviceptr) -> Unusable {
    if host::can_read(address as usize) == Some(true) {
        Unusable::Host
    } else if u32::try_from(address).is_ok() || i32::try_from(address as i64).is_ok() {
        Unusable::Cut
    } else {
        Unusable::Dangling
    }
}

/// Asks the driver about an address. It still answers after a fault.
pub fn verdict(address: CUdeviceptr) -> Verdict {
    if is_mapped(address) {
        return Verdict::Usable;
    }
    if extent(address).is_some() {
        return Verdict::Reserved;
    }
    if is_mapped(address.wrapping_sub(1)) {
        return Verdict::JustPastEnd;
    }
    let Some(gpu) = device::current_handle() else { return Verdict::Usable };
    let has = |attribute| device::attribute(gpu, attribute) != Some(0);
    let may_be_host = |at: CUdeviceptr| host::can_read(at as usize) != Some(false);
    if has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
        && (may_be_host(address) || may_be_host(address.wrapping_sub(1)))
    {
        return Verdict::Usable;
    }
    // A GPU with memory of its own reserves each of its addresses in the process too.
    let is_vacant = || !has(CU_DEVICE_ATTRIBUTE_INTEGRATED) && host::is_vacant(address as usize);
    match classify(address) {
        Unusable::Dangling if !is_vacant() && may_be_in_kernel_heap(address) => Verdict::MaybeKernelHeap,
        unusable => Verdict::Unusable(unusable),
    }
}

/// The driver answers no query about the heap behind a kernel's `malloc`. But that heap has whole
/// blocks to itself, in one run, so it is not among allocations that leave it no room.
fn may_be_in_kernel_heap(address: CUdeviceptr) -> bool {
    /// The search takes over 4,000 queries, and each launch would repeat it. So it notes the blocks in doubt.
    static IN_DOUBT: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];
    const MOST_STEPS: u64 = 1024;
    let block = address - address % BLOCK;
    let noted = &IN_DOUBT[(block / BLOCK) as usize % IN_DOUBT.len()];
    if is_mapped(block) {
        return false;
    }
    if noted.load(Relaxed) == block {
        return true;
    }
    let mut heap_size = 0;
    // SAFETY: the output is a live local.
    let _ = unsafe { cuCtxGetLimit(&mut heap_size, CU_LIMIT_MALLOC_HEAP_SIZE) };
    let heap_blocks = (heap_size as u64 / BLOCK).min(MOST_STEPS);
    let distance =
        |step: u64| (1..=heap_blocks).find(|blocks| is_mapped(block.wrapping_add(blocks.wrapping_mul(step))));
    let has_room = match (distance(BLOCK), distance(BLOCK.wrapping_neg())) {
        (Some(above), Some(below)) => above + below > heap_blocks,
        _ => true,
    };
    let may_be =
        has_room && !(block..block.saturating_add(BLOCK)).step_by(ALLOCATION_ALIGNMENT).any(is_mapped);
    if may_be {
        noted.store(block, Relaxed);
    }
    may_be
}
