//! What a launch asks for, whichever call makes it.

use std::ptr::null_mut;

use crate::raw::*;

/// The configuration of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// Blocks along each axis.
    pub grid: [u32; 3],
    /// Threads of a block along each axis.
    pub block: [u32; 3],
    /// Dynamic shared memory of a block.
    pub shared_bytes: u32,
    /// NULL is the legacy default stream.
    pub stream: CUstream,
    /// Blocks of a cluster along each axis, if the launch gives them.
    pub cluster: Option<[u32; 3]>,
    /// Whether all blocks must run at once.
    pub cooperative: bool,
}

impl Config {
    /// A plain launch in the default stream.
    #[inline]
    pub const fn new(grid: [u32; 3], block: [u32; 3], shared_bytes: u32) -> Self {
        Self { grid, block, shared_bytes, stream: null_mut(), cluster: None, cooperative: false }
    }

    /// The driver's form of it, with no attributes: so with no cluster, and not cooperative.
    pub fn without_attributes(&self) -> CUlaunchConfig {
        CUlaunchConfig {
            gridDimX: self.grid[0],
            gridDimY: self.grid[1],
            gridDimZ: self.grid[2],
            blockDimX: self.block[0],
            blockDimY: self.block[1],
            blockDimZ: self.block[2],
            sharedMemBytes: self.shared_bytes,
            hStream: self.stream,
            ..Default::default()
        }
    }

    /// The configuration that `cuLaunchKernelEx` was given.
    ///
    /// # Safety
    /// `attrs` is NULL or holds `numAttrs` attributes.
    pub unsafe fn from_driver(given: &CUlaunchConfig) -> Self {
        let grid = [given.gridDimX, given.gridDimY, given.gridDimZ];
        let block = [given.blockDimX, given.blockDimY, given.blockDimZ];
        let mut config = Self { stream: given.hStream, ..Self::new(grid, block, given.sharedMemBytes) };
        for at in 0..if given.attrs.is_null() { 0 } else { given.numAttrs as usize } {
            // SAFETY: `attrs` is NULL or holds `numAttrs` attributes, and each id says which member is set.
            unsafe {
                let CUlaunchAttribute { id, value, .. } = &*given.attrs.add(at);
                if *id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION {
                    config.cluster = Some([value.clusterDim.x, value.clusterDim.y, value.clusterDim.z]);
                } else if *id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE {
                    config.cooperative = value.cooperative != 0;
                }
            }
        }
        config
    }
}
