//! Which limit a refused launch ran into.

use super::Config;
use crate::helpers::driver::query::device;
use crate::helpers::driver::registry::Queries;
use crate::helpers::error::{Api, Error};
use crate::raw::*;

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
const REQUIRED_CLUSTER: [CUfunction_attribute; 3] = [
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
];
/// The most blocks that a cluster may have without opting in.
const PORTABLE_CLUSTER: u64 = 8;

/// The limits of one kernel on one GPU.
pub struct Limits {
    /// The GPU.
    pub gpu: CUdevice,
    /// The kernel.
    pub queries: Queries,
    /// Its `.reqntid`, for which the driver has no query.
    pub required_block: Option<[u32; 3]>,
}

impl Limits {
    fn of_device(&self, attribute: CUdevice_attribute) -> Option<u64> {
        device::attribute(self.gpu, attribute).map(u64::from)
    }

    fn of_kernel(&self, attribute: CUfunction_attribute) -> Option<u64> {
        self.queries.attribute(attribute, self.gpu).ok().map(u64::from)
    }
}

/// The limit that `config` breaks, if any. The driver has refused it with `code`.
pub fn broken(code: CUresult, limits: &Limits, config: &Config) -> Option<Error> {
    let is_about_limits = matches!(
        code,
        CUDA_ERROR_INVALID_VALUE
            | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
            | CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
            | CUDA_ERROR_INVALID_CLUSTER_SIZE
            | CUDA_ERROR_NOT_SUPPORTED
    );
    if !is_about_limits {
        return None;
    }
    let of_device = |attribute| limits.of_device(attribute);
    let grid_fix = "put the long axis in x, or let each block loop over several tiles";
    let block_fix = "use smaller blocks and more of them";
    dimensions(code, "grid", config.grid, GRID_LIMITS.map(of_device), grid_fix)
        .or_else(|| required_block(code, limits, config.block))
        .or_else(|| dimensions(code, "block", config.block, BLOCK_LIMITS.map(of_device), block_fix))
        .or_else(|| threads(code, limits, config.block))
        .or_else(|| shared_memory(code, limits, config.shared_bytes))
        .or_else(|| cluster(code, limits, config))
        .or_else(|| cooperative(code, limits, config))
}

fn product(sizes: [u32; 3]) -> u64 {
    sizes.iter().fold(1, |product: u64, &size| product.saturating_mul(size.into()))
}

fn spelled([x, y, z]: [u32; 3]) -> String {
    if (y, z) == (1, 1) { x.to_string() } else { format!("{x} x {y} x {z}") }
}

fn dimensions(
    code: CUresult,
    what: &str,
    sizes: [u32; 3],
    limits: [Option<u64>; 3],
    fix: &str,
) -> Option<Error> {
    (0..3).find_map(|at| {
        let (axis, size, limit) = (AXES[at], u64::from(sizes[at]), limits[at]?);
        let cause = format!("the {what}'s {axis} is {size}, and must be from 1 to {limit}");
        if size == 0 {
            let fix = "find out why the size that it comes from is 0, such as an input that did not load; \
                       round a division up, give unused axes as 1, and skip the launch when there is no work";
            return Some(Error::new(code, format!("{cause}; the whole {what} is {}", spelled(sizes)), fix));
        }
        (size > limit).then(|| Error::new(code, cause, fix))
    })
}

fn required_block(code: CUresult, limits: &Limits, block: [u32; 3]) -> Option<Error> {
    // A block of one thread stands for the required one; that is how `__block_size__` is launched.
    let required = spelled(limits.required_block.filter(|required| ![*required, [1; 3]].contains(&block))?);
    Some(Error::new(
        code,
        format!(
            "the block has {} threads, but the kernel needs exactly {required} threads (.reqntid)",
            spelled(block)
        ),
        format!("launch it with a block of {required}; for a Triton kernel that is 32 times num_warps"),
    ))
}

fn threads(code: CUresult, limits: &Limits, block: [u32; 3]) -> Option<Error> {
    let threads = product(block);
    let device_limit = limits.of_device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
    let limit = limits.of_kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK).unwrap_or(device_limit);
    let (reason, other_way) = if threads <= limit {
        return None;
    } else if threads > device_limit {
        (format!("the GPU allows {device_limit}"), "and more blocks")
    } else if code == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES {
        let each = limits.of_kernel(CU_FUNC_ATTRIBUTE_NUM_REGS)?;
        let all = limits.of_device(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?;
        (
            format!("at {each} registers a thread, the {all} registers of a block are enough for {limit}"),
            "or cap the registers with __launch_bounds__ or -maxrregcount",
        )
    } else {
        (format!("its __launch_bounds__ allow {limit}"), "or raise the bound")
    };
    let cause = format!("the block has {threads} threads, but {reason}");
    Some(Error::new(code, cause, format!("use at most {limit} threads in a block, {other_way}")))
}

/// The limit that `dynamic` bytes of shared memory break, if any.
pub fn shared_memory(code: CUresult, limits: &Limits, dynamic: u32) -> Option<Error> {
    let allowed = limits.of_kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?;
    if u64::from(dynamic) <= allowed {
        return None;
    }
    let fixed = limits.of_kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
    let most = limits.of_device(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
    let total = fixed + u64::from(dynamic);
    let asked = format!("it asks for {total} bytes of shared memory ({dynamic} dynamic, {fixed} static)");
    if total > most {
        let cause = format!("{asked}, and this GPU's limit is {most}, even after opting in");
        return Some(Error::new(code, cause, "use smaller tiles, or keep some of the data in global memory"));
    }
    let cause = format!("{asked}, and its limit is {}", allowed + fixed);
    let attribute =
        ["CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES", "cudaFuncAttributeMaxDynamicSharedMemorySize"];
    Some(opt_in(code, cause, limits, attribute, dynamic, &format!("; this GPU allows {most} in all")))
}

/// The error whose fix is to set an attribute, which has the driver's name and the runtime's.
fn opt_in(
    code: CUresult,
    cause: String,
    limits: &Limits,
    [driver, runtime]: [&str; 2],
    value: u32,
    more: &str,
) -> Error {
    let call = limits.queries.pick(
        format!("cuFuncSetAttribute(function, {driver}, {value})"),
        format!("cuKernelSetAttribute({driver}, {value}, kernel, device)"),
    );
    Error::new(code, cause, format!("opt in with {call}{more}"))
        .with_fix(Api::Runtime, format!("opt in with cudaFuncSetAttribute(kernel, {runtime}, {value}){more}"))
}

fn cluster(code: CUresult, limits: &Limits, config: &Config) -> Option<Error> {
    let required = REQUIRED_CLUSTER.map(|axis| limits.of_kernel(axis).unwrap_or(0) as u32);
    let required = Some(required).filter(|sizes| !sizes.contains(&0));
    let refuse = |cause: String, fix: &str| Some(Error::new(code, cause, fix));
    let Some(sizes) = config.cluster.filter(|sizes| *sizes != [0; 3]).or(required) else {
        limits.of_kernel(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET).filter(|&must| must != 0)?;
        let fix =
            "give the launch a cluster size, with CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION and cuLaunchKernelEx";
        let error = Error::new(
            code,
            "it must run in clusters (.explicitcluster), and no cluster size was given",
            fix,
        );
        return Some(error.with_fix(
            Api::Runtime,
            "launch it with cudaLaunchKernelEx and cudaLaunchAttributeClusterDimension",
        ));
    };
    let (blocks, shown) = (product(sizes), spelled(sizes));
    if limits.of_device(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == Some(0) {
        return refuse(
            format!("it asks for clusters of {shown}, and this GPU has none"),
            "use clusters only from sm_90 on",
        );
    }
    if let Some(required) = required.filter(|required| *required != sizes) {
        let cause = format!(
            "the cluster is {shown}, but the kernel needs exactly {} (__cluster_dims__)",
            spelled(required)
        );
        return refuse(cause, "give that cluster size, or none");
    }
    if let Some(at) = (0..3).find(|&at| config.grid[at].checked_rem(sizes[at]) != Some(0)) {
        let (axis, grid, size) = (AXES[at], config.grid[at], sizes[at]);
        let cause = format!(
            "the grid's {axis} is {grid}, and must be a multiple of the cluster's {axis}, which is {size}"
        );
        return match grid.checked_next_multiple_of(size) {
            Some(rounded) => {
                refuse(cause, &format!("the grid counts blocks, not clusters: round it up to {rounded}"))
            }
            None => refuse(cause, "give unused axes of the cluster as 1"),
        };
    }
    let is_portable_only = limits.of_kernel(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) == Some(0);
    let most =
        largest_cluster(limits, config).unwrap_or(if is_portable_only { PORTABLE_CLUSTER } else { u64::MAX });
    let cause = format!("the cluster has {blocks} blocks, and its limit is {most}");
    if blocks <= most {
        None
    } else if is_portable_only && most == PORTABLE_CLUSTER {
        let attribute = [
            "CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED",
            "cudaFuncAttributeNonPortableClusterSizeAllowed",
        ];
        Some(opt_in(
            code,
            cause,
            limits,
            attribute,
            1,
            ", which allows 16 on some GPUs; or use clusters of at most 8",
        ))
    } else {
        refuse(cause, &format!("use clusters of at most {most} blocks"))
    }
}

fn largest_cluster(limits: &Limits, config: &Config) -> Option<u64> {
    let plain = Config::new(config.grid, config.block, config.shared_bytes).without_attributes();
    let (function, mut most) = (limits.queries.in_context().ok()?, 0);
    // SAFETY: the output and the configuration are live locals, and the queries' function is alive.
    unsafe { cuOccupancyMaxPotentialClusterSize_v1(&mut most, function, &plain) }.result().ok()?;
    (most > 0).then_some(most as u64)
}

fn cooperative(code: CUresult, limits: &Limits, config: &Config) -> Option<Error> {
    if code != CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE {
        return None;
    }
    let (function, threads, mut each) = (limits.queries.in_context().ok()?, product(config.block), 0);
    // SAFETY: the output is a live local, and the queries' function is alive.
    unsafe {
        cuOccupancyMaxActiveBlocksPerMultiprocessor_v1(
            &mut each,
            function,
            threads as i32,
            config.shared_bytes as usize,
        )
    }
    .result()
    .ok()?;
    let processors = limits.of_device(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    let (blocks, most) = (product(config.grid), each as u64 * processors);
    let cause = format!(
        "a cooperative grid must fit on the GPU at once: it has {blocks} blocks, and {most} fit \
         ({each} blocks of {threads} threads on each of {processors} multiprocessors)"
    );
    (blocks > most).then(|| {
        Error::new(code, cause, format!("launch at most {most} blocks, and let each loop over the work"))
    })
}
