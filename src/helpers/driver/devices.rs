//! Listing the GPUs, and finding one by its number.

use std::ffi::{CStr, c_int};
use std::fmt;

use super::query::device::{current_handle, sm};
use crate::helpers::driver::diagnosis::{check, check_with, diagnose};
use crate::helpers::error::{Error, Result, counted, printable};
use crate::helpers::image::Target;
use crate::raw::*;

/// A GPU.
#[derive(Clone, Debug)]
pub struct Device {
    /// Its number, after `CUDA_VISIBLE_DEVICES`. The driver uses the same number as its handle.
    pub ordinal: CUdevice,
    /// Its product name.
    pub name: String,
    /// Its compute capability, as in `sm_90`.
    pub sm: u32,
    /// Its memory in bytes.
    pub memory: usize,
}

impl Device {
    /// Initialises the driver and lists the devices. The error says what is wrong with the installation.
    pub fn all() -> Result<Vec<Self>> {
        (0..count()?).map(|ordinal| Self::read(handle(ordinal)?)).collect()
    }

    /// The device of this thread's context.
    pub fn current() -> Option<Self> {
        Self::read(current_handle()?).ok()
    }

    fn read(device: CUdevice) -> Result<Self> {
        let (mut name, mut memory) = ([0u8; 256], 0);
        // SAFETY: the outputs are live locals, and the name's last byte stays NUL.
        unsafe {
            check(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device), "cuDeviceGetName")?;
            check(cuDeviceTotalMem_v2(&mut memory, device), "cuDeviceTotalMem")?;
        }
        let name = printable(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_bytes());
        let sm = sm(device).map_err(|code| diagnose(code, "cuDeviceGetAttribute"))?;
        Ok(Self { ordinal: device, name, sm, memory })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "device {} ({})", self.ordinal, self.name)
    }
}

/// The value of `-arch` for the device with this number, such as `sm_90`. It initialises the driver.
pub fn architecture(ordinal: c_int) -> Result<String> {
    Ok(format!("sm_{}", Device::read(handle(ordinal)?)?.sm))
}

/// This thread's GPU and driver, as far as they can be told.
pub fn target() -> Target {
    let device = Device::current();
    let sm = device.as_ref().map(|device| device.sm);
    Target { sm, cuda: driver_version().ok(), device: device.map(|device| device.to_string()) }
}

/// The CUDA version of the driver: 13000 for 13.0.
pub fn driver_version() -> Result<u32> {
    let mut version = 0;
    // SAFETY: the output is a live local.
    check(unsafe { cuDriverGetVersion(&mut version) }, "cuDriverGetVersion")?;
    Ok(version as u32)
}

fn count() -> Result<c_int> {
    let mut count = 0;
    // SAFETY: the output is a live local.
    unsafe {
        check(cuInit(0), "cuInit")?;
        check(cuDeviceGetCount(&mut count), "cuDeviceGetCount")?;
    }
    Ok(count)
}

/// Initialises the driver and finds a device by its number.
pub fn handle(ordinal: c_int) -> Result<CUdevice> {
    let count = count()?;
    let mut device = 0;
    // SAFETY: the output is a live local.
    let code = unsafe { cuDeviceGet(&mut device, ordinal) };
    check_with(code, "cuDeviceGet", || {
        let cause =
            format!("there is no device {ordinal}: the driver sees {}", counted(count as usize, "GPU"));
        Some(Error::new(code, cause, "count from 0; CUDA_VISIBLE_DEVICES hides and renumbers devices"))
    })?;
    Ok(device)
}
