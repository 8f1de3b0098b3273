//! One spelling for the struct fields that some toolkits lack, or keep in another place.
//!
//! Each such field lies at a fixed offset, in bytes that older headers reserve. The tests find the
//! fields by comparing the toolkits' headers, and check each offset against the snapshot.
#![allow(nonstandard_style, reason = "the names are C's")]
#![allow(missing_docs, clippy::missing_safety_doc, reason = "only rustdoc expands the text")]

use super::bindings::*;
use std::ffi::{c_int, c_uint};

macro_rules! fields {
    ($($record:ident { $($offset:literal $path:literal $get:ident $set:ident: $type:ty,)* })*) => {$(
        const _: () = { $(assert!($offset + size_of::<$type>() <= size_of::<$record>());)* };

        impl $record {$(
            #[cfg_attr(doc, doc = concat!("Reads C's `", $path, "`, on every toolkit.\n\n# Safety\n\n",
                "Its bytes must be initialised, as for a union's field. `Default` initialises them."))]
            #[inline]
            pub const unsafe fn $get(&self) -> $type {
                // SAFETY: the field is inside the struct and aligned, and its bytes are initialised.
                unsafe { *(&raw const *self).byte_add($offset).cast() }
            }

            #[cfg_attr(doc, doc = concat!("Sets C's `", $path, "`, on every toolkit."))]
            #[inline]
            pub const fn $set(&mut self, value: $type) {
                // SAFETY: the field is inside the struct and aligned, and any bytes are valid there.
                unsafe { *(&raw mut *self).byte_add($offset).cast() = value }
            }
        )*}
    )*};
}

impl CUmemLocation_st {
    /// C's `{ type, id }`, on every toolkit.
    #[inline]
    pub const fn new(type_: CUmemLocationType, id: c_int) -> Self {
        // SAFETY: the struct is these two integers, with no padding.
        unsafe { std::mem::transmute::<[u32; 2], Self>([type_.0, id as u32]) }
    }
}

fields! {
    CUmemLocation_st {
        4 "id" id set_id: c_int,
        4 "localized.deviceId" localized_deviceId set_localized_deviceId: u8,
        5 "localized.localityDomainId" localized_localityDomainId set_localized_localityDomainId: u8,
    }
}

#[cfg(target_pointer_width = "64")]
fields! {
    CUmemPoolProps_st {
        24 "maxSize" maxSize set_maxSize: usize,
        32 "usage" usage set_usage: u16,
        34 "gpuDirectRDMACapable" gpuDirectRDMACapable set_gpuDirectRDMACapable: u8,
    }
    CUcheckpointCheckpointArgs_st {
        0 "customStorageInfo_out" customStorageInfo_out set_customStorageInfo_out: *mut *mut CUcheckpointCustomStorageInfo,
    }
    CUcheckpointRestoreArgs_st {
        0 "gpuPairs" gpuPairs set_gpuPairs: *mut CUcheckpointGpuPair,
        8 "gpuPairsCount" gpuPairsCount set_gpuPairsCount: c_uint,
        16 "customStorageInfo_out" customStorageInfo_out set_customStorageInfo_out: *mut *mut CUcheckpointCustomStorageInfo,
    }
    CU_DEV_SM_RESOURCE_GROUP_PARAMS_st {
        16 "localityDomainId" localityDomainId set_localityDomainId: c_uint,
    }
    // The members of these two have grown, so only the outer struct has room on every toolkit.
    CUdevResource_st {
        100 "sm.minSmPartitionSize" sm_minSmPartitionSize set_sm_minSmPartitionSize: c_uint,
        104 "sm.smCoscheduledAlignment" sm_smCoscheduledAlignment set_sm_smCoscheduledAlignment: c_uint,
        108 "sm.flags" sm_flags set_sm_flags: c_uint,
        112 "sm.localityDomainId" sm_localityDomainId set_sm_localityDomainId: c_uint,
        136 "nextResource" nextResource set_nextResource: *mut CUdevResource,
    }
    CUgraphNodeParams_st {
        24 "graph.ownership" graph_ownership set_graph_ownership: CUgraphChildGraphNodeOwnership,
        32 "host.syncMode" host_syncMode set_host_syncMode: c_uint,
        40 "host.ctx" host_ctx set_host_ctx: CUcontext,
        24 "eventRecord.ctx" eventRecord_ctx set_eventRecord_ctx: CUcontext,
        40 "extSemSignal.ctx" extSemSignal_ctx set_extSemSignal_ctx: CUcontext,
        40 "extSemWait.ctx" extSemWait_ctx set_extSemWait_ctx: CUcontext,
    }
}
