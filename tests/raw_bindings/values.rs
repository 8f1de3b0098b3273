//! The types as values, on whichever bindings this test was built with.

use cudrv_sys::*;
use std::collections::HashSet;

#[test]
fn any_code_prints() {
    assert_eq!(format!("{0} / {0:?}", CUresult(1234)), "unknown CUDA error (1234) / CUresult(1234)");
    assert_eq!(format!("{0} / {0:?}", CUresult(100)), "CUDA_ERROR_NO_DEVICE (100) / CUDA_ERROR_NO_DEVICE");
    assert_eq!(CUresult(u32::MAX).name(), None);
}

#[test]
fn a_code_becomes_a_result() {
    fn run(code: CUresult) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        Ok(code.result()?)
    }
    assert!(run(CUDA_SUCCESS).is_ok());
    assert_eq!(run(CUresult(700)).unwrap_err().to_string(), "CUDA_ERROR_ILLEGAL_ADDRESS (700)");

    let result: Result<(), DriverError> = CUresult(1234).into();
    assert_eq!(result.map_err(DriverError::code), Err(CUresult(1234)));
}

#[test]
fn enums_print_by_name_and_match_as_patterns() {
    assert_eq!(
        format!("{:?}", [CUmemorytype(2), CUmemorytype(77)]),
        "[CU_MEMORYTYPE_DEVICE, CUmemorytype(77)]"
    );
    assert_eq!(format!("{:?}", CUshared_carveout(-1)), "CU_SHAREDMEM_CARVEOUT_DEFAULT");
    assert!(matches!(CUmemorytype(1), CU_MEMORYTYPE_HOST));
    assert!(matches!(CUmemorytype(1), CUmemorytype::CU_MEMORYTYPE_HOST));
    assert!(matches!(CUresult(600), cudaError_enum::CUDA_ERROR_NOT_READY));
}

#[test]
fn a_location_has_one_spelling() {
    let mut location = CUmemLocation::new(CU_MEM_LOCATION_TYPE_DEVICE, -3);
    // SAFETY: `new` initialises every byte.
    assert_eq!((location.type_, unsafe { location.id() }), (CU_MEM_LOCATION_TYPE_DEVICE, -3));
    location.set_id(5);
    // SAFETY: as above.
    assert_eq!(unsafe { location.id() }, 5);
}

#[test]
fn a_function_has_a_required_version() {
    let names = ["cuMemAlloc", "cuMemAlloc_v1", "cuEventElapsedTime_v2", "cuFuncGetParamInfo", "cuMem", ""];
    assert_eq!(
        names.map(loader::required_version),
        [Some(3020), Some(2000), Some(12080), Some(12040), None, None]
    );
}

#[test]
fn records_start_as_zeros_and_print() {
    let mut resource = CUDA_RESOURCE_DESC { flags: 7, ..Default::default() };
    // SAFETY: every member of the union is plain data.
    assert_eq!(unsafe { resource.res.reserved.reserved }, [0; 32]);
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    let printed = format!("{resource:?}");
    assert!(
        printed.contains("resType: CU_RESOURCE_TYPE_LINEAR") && printed.contains("flags: 7"),
        "{printed}"
    );
}

#[test]
fn identifiers_compare() {
    let uuids = [CUuuid::default(), CUuuid { bytes: [1; 16] }, CUuuid::default()];
    assert_eq!(HashSet::from(uuids).len(), 2);
}
