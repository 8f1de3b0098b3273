//! `cudrv inspect`.

use std::path::PathBuf;

use cudrv_sys::__internal::driver::{self, Device};
use cudrv_sys::__internal::error::Result;
use cudrv_sys::__internal::image::{self, Arch, CudaVersion, Image, Target};

use crate::report::Report;
use crate::{Outcome, diagnosis};

#[derive(clap::Args)]
pub struct Options {
    /// A PTX, cubin or fatbin file
    file: PathBuf,
    /// The GPU, such as sm_90 [default: this machine's first]
    #[arg(long, value_parser = parse_arch)]
    arch: Option<u32>,
    /// The CUDA version of the driver, such as 13.0 [default: this machine's]
    #[arg(long, value_name = "VERSION", value_parser = parse_cuda)]
    cuda: Option<u32>,
    /// Show only this kernel: its symbol, or a source name such as `ns::scale<float>`
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Outcome {
    let first_device = || Device::all().ok()?.into_iter().next();
    let device = options.arch.is_none().then(first_device).flatten();
    let target = Target {
        sm: options.arch.or(device.as_ref().map(|device| device.sm)),
        cuda: options.cuda.or_else(|| driver::version().ok()),
        device: device.as_ref().map(Device::to_string),
    };
    let mut report = Report::new(options.file.to_string_lossy().into_owned(), target);
    report.error = examine(options, device.filter(|_| options.cuda.is_none()), &mut report).err();
    Outcome {
        output: if options.json { report.json() } else { report.text() },
        failures: report.error.iter().map(diagnosis).collect(),
    }
}

/// Fills in as much of the report as can be read, even where the file does not load.
/// `judge` is the device whose own driver has the last word, if the question is about it.
fn examine(options: &Options, judge: Option<Device>, report: &mut Report) -> Result<()> {
    let bytes = image::read_file(&options.file)?;
    let image = Image::parse_file(&bytes, &report.file)?;
    report.kind = Some(image.kind());
    report.codes = image.codes();
    let read = image.contents(report.target.sm).map(|contents| report.contents = contents);
    let wanted = options.kernel.as_ref().map(|name| {
        let kernel = report.contents.kernel(name, image.label())?;
        report.contents.kernels = vec![kernel.clone()];
        Ok(())
    });

    let trial =
        judge.filter(|_| read.is_ok()).and_then(|device| driver::try_loading(&bytes, &report.file, &device));
    report.tried = trial.is_some();
    trial.unwrap_or_else(|| image.check(&report.target))?;
    read?;
    image.check_linked(&report.contents, report.target.sm)?;
    wanted.unwrap_or(Ok(()))
}

/// Reads `sm_90`, `sm_90a`, `compute_90`, `90` or `9.0`. A GPU has no suffix, so one is ignored.
fn parse_arch(text: &str) -> std::result::Result<u32, &'static str> {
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
fn parse_cuda(text: &str) -> std::result::Result<u32, &'static str> {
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
