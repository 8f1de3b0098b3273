//! Which limit a refused launch ran into.

use crate::helpers::args::Signature;
use crate::helpers::driver::process::device;
use crate::helpers::error::Error;
use crate::raw::*;

/// How much of the GPU a launch asks for.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Blocks along each axis.
    pub grid: [u32; 3],
    /// Threads of a block along each axis.
    pub block: [u32; 3],
    /// Dynamic shared memory of a block.
    pub shared_bytes: u32,
}

const AXES: [&str; 3] = ["x", "y", "z"];
const GRID_LIMITS: [CUdevice_attribute; 3] = [
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
];
const BLOCK_LIMITS: [CUdevice_attribute; 3] = [
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
];

/// A cause and its fix.
type Finding = Option<(String, String)>;

/// The limit that `shape` breaks, if any. The driver has refused it with `code`.
///
/// # Safety
/// `function` is alive.
pub unsafe fn broken(
    code: CUresult,
    function: CUfunction,
    kernel: &Signature,
    shape: &Shape,
) -> Option<Error> {
    if !matches!(code, CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) {
        return None;
    }
    let gpu = device::current_handle()?;
    let of_device = |attribute| device::attribute(gpu, attribute).map(u64::from);
    let of_kernel = |attribute| {
        let mut value = 0;
        // SAFETY: the output is a live local, and the caller's contract covers the function.
        let code = unsafe { cuFuncGetAttribute(&mut value, attribute, function) };
        (code == CUDA_SUCCESS).then_some(value as u64)
    };
    let grid_fix = "put the long axis in x, or let each block loop over several tiles";
    let block_fix = "use smaller blocks and more of them";
    let (cause, fix) = dimensions("grid", shape.grid, GRID_LIMITS.map(of_device), grid_fix)
        .or_else(|| dimensions("block", shape.block, BLOCK_LIMITS.map(of_device), block_fix))
        .or_else(|| threads(code, shape.block, &of_device, &of_kernel))
        .or_else(|| shared_memory(shape.shared_bytes.into(), &of_device, &of_kernel))?;
    Some(Error::new(code, format!("{kernel} cannot be launched: {cause}"), fix))
}

fn dimensions(what: &str, sizes: [u32; 3], limits: [Option<u64>; 3], fix: &str) -> Finding {
    (0..3).find_map(|at| {
        let (axis, size, limit) = (AXES[at], u64::from(sizes[at]), limits[at]?);
        let cause = format!("the {what}'s {axis} is {size}, and must be from 1 to {limit}");
        let zero_fix =
            "give unused axes as 1, round a division up, and skip the launch when there is no work";
        (size == 0 || size > limit).then(|| (cause, if size == 0 { zero_fix } else { fix }.into()))
    })
}

fn threads(
    code: CUresult,
    block: [u32; 3],
    of_device: &dyn Fn(CUdevice_attribute) -> Option<u64>,
    of_kernel: &dyn Fn(CUfunction_attribute) -> Option<u64>,
) -> Finding {
    let threads = block.iter().fold(1u64, |product, &size| product.saturating_mul(size.into()));
    let device_limit = of_device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
    let limit = of_kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK).unwrap_or(device_limit);
    let (reason, other_way) = if threads <= limit {
        return None;
    } else if threads > device_limit {
        (format!("the GPU allows {device_limit}"), "and more blocks")
    } else if code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES {
        let each = of_kernel(CU_FUNC_ATTRIBUTE_NUM_REGS)?;
        let all = of_device(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?;
        (
            format!("at {each} registers a thread, the {all} registers of a block are enough for {limit}"),
            "or cap the registers with __launch_bounds__ or -maxrregcount",
        )
    } else {
        (format!("its __launch_bounds__ allow {limit}"), "or raise the bound")
    };
    Some((
        format!("the block has {threads} threads, but {reason}"),
        format!("use at most {limit} threads in a block, {other_way}"),
    ))
}

fn shared_memory(
    dynamic: u64,
    of_device: &dyn Fn(CUdevice_attribute) -> Option<u64>,
    of_kernel: &dyn Fn(CUfunction_attribute) -> Option<u64>,
) -> Finding {
    let allowed = of_kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
    if dynamic <= allowed {
        return None;
    }
    let fixed = of_kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
    let most = of_device(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
    let total = fixed + dynamic;
    let asked = format!("it asks for {total} bytes of shared memory ({dynamic} dynamic, {fixed} static)");
    Some(if total <= most {
        (
            format!("{asked}, and its limit is {}", allowed + fixed),
            format!(
                "opt in with cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, \
                 {dynamic}); this GPU allows {most} in all"
            ),
        )
    } else {
        (
            format!("{asked}, and this GPU's limit is {most}, even after opting in"),
            "use smaller tiles, or keep some of the data in global memory".into(),
        )
    })
}
