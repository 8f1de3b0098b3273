//! Entry points newer than CUDA 11.8. The driver may lack them, so they are never linked.

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::raw::symbol::Slot;
use crate::raw::*;

macro_rules! optional {
    ($($name:ident = $symbol:literal($($argument:ty),*);)*) => {$(
        /// The function, or the code for a driver that lacks it.
        #[inline]
        pub fn $name() -> Result<unsafe extern "system" fn($($argument),*) -> CUresult, CUresult> {
            static SLOT: Slot = Slot::EMPTY;
            type Function = unsafe extern "system" fn($($argument),*) -> CUresult;
            // Doing without one is not the program's failure, so it is not noted as missing.
            let address = SLOT.optional($symbol).ok_or(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND)?.as_ptr();
            // SAFETY: an exact symbol never changes its type, which is the one listed below.
            Ok(unsafe { std::mem::transmute::<*mut c_void, Function>(address) })
        }
    )*};
}

// A `CUkernel` goes by the type of a `CUfunction` here, and a `CUlibrary` by that of a `CUmodule`,
// so that one piece of code serves both.
optional! {
    func_get_name = "cuFuncGetName"(*mut *const c_char, CUfunction);
    func_get_param_count = "cuFuncGetParamCount"(CUfunction, *mut usize);
    func_get_param_info = "cuFuncGetParamInfo"(CUfunction, usize, *mut usize, *mut usize);
    kernel_get_attribute = "cuKernelGetAttribute"(*mut c_int, CUfunction_attribute, CUfunction, CUdevice);
    kernel_get_function = "cuKernelGetFunction"(*mut CUfunction, CUfunction);
    kernel_get_library = "cuKernelGetLibrary"(*mut CUmodule, CUfunction);
    kernel_get_name = "cuKernelGetName"(*mut *const c_char, CUfunction);
    kernel_get_param_count = "cuKernelGetParamCount"(CUfunction, *mut usize);
    kernel_get_param_info = "cuKernelGetParamInfo"(CUfunction, usize, *mut usize, *mut usize);
    kernel_set_attribute = "cuKernelSetAttribute"(CUfunction_attribute, c_int, CUfunction, CUdevice);
    library_enumerate_kernels = "cuLibraryEnumerateKernels"(*mut CUfunction, c_uint, CUmodule);
    library_get_global = "cuLibraryGetGlobal"(*mut CUdeviceptr, *mut usize, CUmodule, *const c_char);
    library_get_kernel = "cuLibraryGetKernel"(*mut CUfunction, CUmodule, *const c_char);
    library_get_kernel_count = "cuLibraryGetKernelCount"(*mut c_uint, CUmodule);
    library_load_data = "cuLibraryLoadData"(
        *mut CUmodule, *const c_void, *mut c_void, *mut c_void, c_uint, *mut c_void, *mut c_void, c_uint
    );
    library_unload = "cuLibraryUnload"(CUmodule);
    logs_current = "cuLogsCurrent"(*mut c_uint, c_uint);
    logs_dump_to_memory = "cuLogsDumpToMemory"(*mut c_uint, *mut c_char, *mut usize, c_uint);
    module_enumerate_functions = "cuModuleEnumerateFunctions"(*mut CUfunction, c_uint, CUmodule);
    module_get_function_count = "cuModuleGetFunctionCount"(*mut c_uint, CUmodule);
}
