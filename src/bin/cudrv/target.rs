//! The `--arch` and `--cuda` options, and this machine's values for them.

use cudrv_sys::__internal::driver::{self, Device};
use cudrv_sys::__internal::image::{Arch, CudaVersion, Target};

#[derive(clap::Args)]
pub struct TargetOptions {
    /// The GPU, such as sm_90 [default: this machine's first]
    #[arg(long, value_parser = parse_arch)]
    arch: Option<u32>,
    /// The CUDA version of the driver, such as 13.0 [default: this machine's]
    #[arg(long, value_name = "VERSION", value_parser = parse_cuda)]
    cuda: Option<u32>,
}

impl TargetOptions {
    /// The target, and the device too if the target is this machine as it is.
    pub fn resolve(&self) -> (Target, Option<Device>) {
        let first_device = || Device::all().ok()?.into_iter().next();
        let device = self.arch.is_none().then(first_device).flatten();
        let target = Target {
            sm: self.arch.or(device.as_ref().map(|device| device.sm)),
            cuda: self.cuda.or_else(|| driver::version().ok()),
            device: device.as_ref().map(Device::to_string),
        };
        (target, device.filter(|_| self.cuda.is_none()))
    }
}

/// ` on sm_90 with a CUDA 13.0 driver`, or as much of that as is known.
pub fn describe(target: &Target) -> String {
    let cuda = target.cuda.map(|cuda| format!(" with a CUDA {} driver", CudaVersion(cuda)));
    match (target.sm, &target.device, cuda) {
        (None, _, cuda) => cuda.unwrap_or_default(),
        (Some(sm), None, cuda) => format!(" on sm_{sm}{}", cuda.unwrap_or_default()),
        (Some(sm), Some(device), None) => format!(" on {device}, sm_{sm}"),
        (Some(sm), Some(device), Some(cuda)) => format!(" on {device}, sm_{sm},{cuda}"),
    }
}

/// Reads `sm_90`, `sm_90a`, `compute_90`, `90` or `9.0`. A GPU has no suffix, so one is ignored.
fn parse_arch(text: &str) -> Result<u32, &'static str> {
    let text = text.to_lowercase();
    let number = text.trim_start_matches("compute").trim_start_matches("sm").trim_start_matches('_');
    let number = match number.split_once('.') {
        Some((major, minor)) if minor.len() == 1 => [major, minor].concat(),
        _ => number.to_owned(),
    };
    let sm = format!("sm_{number}").parse().map(|arch: Arch| arch.sm);
    sm.ok().filter(|sm| (10..1000).contains(sm)).ok_or("expected an architecture such as sm_90")
}

/// Reads `13`, `13.0`, `13.0.88` or `13000`.
fn parse_cuda(text: &str) -> Result<u32, &'static str> {
    let numbers: Option<Vec<u16>> = text.split('.').map(|part| part.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[packed @ 1000..=u16::MAX]) => Ok(packed.into()),
        Some(&[major @ 1..100]) => Ok(CudaVersion::new(major, 0).0),
        Some(&[major @ 1..100, minor @ 0..100] | &[major @ 1..100, minor @ 0..100, _]) => {
            Ok(CudaVersion::new(major, minor).0)
        }
        _ => Err("expected the CUDA version that nvidia-smi shows, such as 13.0"),
    }
}
