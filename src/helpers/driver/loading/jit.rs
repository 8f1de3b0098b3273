//! Options for the driver's PTX compiler, and its logs.

use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;

use crate::helpers::error::{Error, Result};
use crate::raw::*;

const FIRST_LOG_SIZE: usize = 16 << 10;
const LARGEST_LOG_SIZE: usize = 64 << 20;

const LOG_OPTIONS: [CUjit_option; 4] = [
    CU_JIT_ERROR_LOG_BUFFER,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    CU_JIT_INFO_LOG_BUFFER,
    CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
];

/// JIT options, and what the last load with them gave back.
#[derive(Debug, Default)]
pub struct Jit {
    options: Vec<CUjit_option>,
    values: Vec<usize>,
    /// Some options are outputs. Apart from `values`, so that the next load gets the same inputs.
    results: Vec<usize>,
    log: CString,
}

impl Jit {
    /// Sets an option, replacing an earlier value.
    pub fn set(&mut self, option: CUjit_option, value: usize) -> Result<()> {
        if LOG_OPTIONS.contains(&option) {
            let cause = format!("{option:?} cannot be set: cudrv supplies the log buffers");
            return Err(Error::new(CUDA_ERROR_INVALID_VALUE, cause, "read the log with cudrv_jit_log"));
        }
        match self.position(option) {
            Some(at) => self.values[at] = value,
            None => {
                self.options.push(option);
                self.values.push(value);
            }
        }
        self.results.clone_from(&self.values);
        Ok(())
    }

    /// An option's value, as the last load left it.
    pub fn get(&self, option: CUjit_option) -> Result<usize> {
        self.position(option).map(|at| self.results[at]).ok_or_else(|| {
            let fix = "set it before the load; an output is set to 0";
            Error::new(CUDA_ERROR_NOT_FOUND, format!("{option:?} has not been set"), fix)
        })
    }

    fn position(&self, option: CUjit_option) -> Option<usize> {
        self.options.iter().position(|&set| set == option)
    }

    /// The errors of the last load, then its other remarks.
    pub fn log(&self) -> &CStr {
        &self.log
    }

    /// Forgets the last load's log.
    pub fn clear_log(&mut self) {
        self.log = CString::default();
    }

    /// Gives `image` to the driver, and again with larger buffers while a log does not fit.
    ///
    /// # Safety
    /// `image` is a whole module image, and any option that is a pointer is valid.
    pub unsafe fn load(&mut self, module: &mut CUmodule, image: *const c_void) -> CUresult {
        let mut options = [&self.options[..], &LOG_OPTIONS].concat();
        let mut room = FIRST_LOG_SIZE;
        loop {
            let (mut errors, mut remarks) = (vec![0u8; room + 1], vec![0u8; room + 1]);
            let logs = [errors.as_mut_ptr() as usize, room, remarks.as_mut_ptr() as usize, room];
            let mut values = [&self.values[..], &logs].concat();
            let count = options.len() as u32;
            // SAFETY: both arrays hold `count` entries, the logs are as large as said, and the
            // caller's contract covers the rest.
            let code = unsafe {
                cuModuleLoadDataEx(module, image, count, options.as_mut_ptr(), values.as_mut_ptr().cast())
            };
            let texts = [&errors, &remarks].map(|log| CStr::from_bytes_until_nul(log).unwrap_or_default());
            let texts = texts.map(CStr::to_bytes);
            if room < LARGEST_LOG_SIZE && texts.iter().any(|text| text.len() + 1 >= room) {
                if code == CUDA_SUCCESS {
                    // SAFETY: nobody else has seen this module.
                    let _ = unsafe { cuModuleUnload(std::mem::replace(module, null_mut())) };
                }
                room *= 16;
                continue;
            }
            values.truncate(self.values.len());
            self.results = values;
            self.log = CString::new(texts.join(&b'\n').trim_ascii()).unwrap_or_default();
            return code;
        }
    }
}
