//! What an address points at, as far as the driver and the system can tell.

use std::ffi::c_uint;
use std::ops::Range;

use crate::helpers::driver::process::device;
use crate::raw::*;

/// Where the driver puts the heap behind a kernel's `malloc`, of which it answers no questions.
const DEVICE_HEAPS: Range<CUdeviceptr> = 1 << 33..1 << 40;

/// An allocation, from some address within it.
pub struct Extent {
    /// Its whole size.
    pub size: usize,
    /// How far into it the address lies.
    pub offset: usize,
}

/// Why a GPU cannot use an address.
#[derive(Clone, Copy, PartialEq, Eq)]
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
            Self::Cut => "a pointer cut to 32 bits",
            Self::Dangling => "in no live allocation: it was freed, or never allocated",
        }
    }

    /// What to do about it.
    pub fn fix(self) -> &'static str {
        match self {
            Self::Host => "use memory from cuMemAlloc, cuMemAllocManaged or cuMemAllocHost",
            Self::Cut => {
                "keep device addresses in a CUdeviceptr, never in an int, and set them with cuParamSetv"
            }
            Self::Dangling => "free device memory only after its last use, and check the allocation's result",
        }
    }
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
    if host_can_read(address) == Some(true) {
        Unusable::Host
    } else if u32::try_from(address).is_ok() || i32::try_from(address as i64).is_ok() {
        Unusable::Cut
    } else {
        Unusable::Dangling
    }
}

/// Why a kernel in `stream` could not use an address that is not [`is_mapped`], if that is sure.
#[cold]
pub fn unusable_in(stream: CUstream, address: CUdeviceptr) -> Option<Unusable> {
    let one_past_the_end = is_mapped(address.wrapping_sub(1));
    if one_past_the_end
        || DEVICE_HEAPS.contains(&address)
        || extent(address).is_some()
        || is_capturing(stream)
    {
        return None;
    }
    let reads_host_memory = device::current_handle()
        .and_then(|device| device::attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS));
    let may_be_host =
        || [address, address.wrapping_sub(1)].iter().any(|&at| host_can_read(at) != Some(false));
    (reads_host_memory? == 0 || !may_be_host()).then(|| classify(address))
}

/// A graph's own allocations get their memory only when the graph runs.
fn is_capturing(stream: CUstream) -> bool {
    let mut status = CU_STREAM_CAPTURE_STATUS_NONE;
    // SAFETY: the output is a live local; the stream is the one about to be launched in.
    let code = unsafe { cuStreamIsCapturing(stream, &mut status) };
    code != CUDA_SUCCESS || status != CU_STREAM_CAPTURE_STATUS_NONE
}

/// Has the kernel copy one byte, which fails where a read of our own would crash.
#[cfg(target_os = "linux")]
fn host_can_read(address: CUdeviceptr) -> Option<bool> {
    let mut byte = 0u8;
    let to = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    let from = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: 1 };
    // SAFETY: the one byte written is a live local, and the kernel checks the source.
    match unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) } {
        1 => Some(true),
        _ => (std::io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT)).then_some(false),
    }
}

#[cfg(not(target_os = "linux"))]
fn host_can_read(_: CUdeviceptr) -> Option<bool> {
    None
}
