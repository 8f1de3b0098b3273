//! Entry points newer than CUDA 11.8. The driver may lack them, and so may the cuda.h in use.

use std::ffi::{c_char, c_uint, c_void};

use crate::raw::symbol::Symbol;
use crate::raw::{CUfunction, CUmodule, CUresult};

macro_rules! optional {
    ($($name:ident = $symbol:literal($($argument:ty),*);)*) => {$(
        #[inline]
        pub fn $name() -> Option<unsafe extern "system" fn($($argument),*) -> CUresult> {
            static SYMBOL: Symbol = Symbol::new($symbol);
            type Function = unsafe extern "system" fn($($argument),*) -> CUresult;
            let address = SYMBOL.address().ok()?.as_ptr();
            // SAFETY: an exact symbol never changes its type, which is the one listed below.
            Some(unsafe { std::mem::transmute::<*mut c_void, Function>(address) })
        }
    )*};
}

// A launch takes a CUkernel in place of a CUfunction, so both go by the latter's type here.
optional! {
    func_get_name = "cuFuncGetName"(*mut *const c_char, CUfunction);
    kernel_get_name = "cuKernelGetName"(*mut *const c_char, CUfunction);
    func_get_param_info = "cuFuncGetParamInfo"(CUfunction, usize, *mut usize, *mut usize);
    kernel_get_param_info = "cuKernelGetParamInfo"(CUfunction, usize, *mut usize, *mut usize);
    module_get_function_count = "cuModuleGetFunctionCount"(*mut c_uint, CUmodule);
    module_enumerate_functions = "cuModuleEnumerateFunctions"(*mut CUfunction, c_uint, CUmodule);
    logs_dump_to_memory = "cuLogsDumpToMemory"(*mut c_uint, *mut c_char, *mut usize, c_uint);
}
