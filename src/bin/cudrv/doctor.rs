//! `cudrv doctor`.

use std::cell::RefCell;
use std::fmt::Arguments;
use std::process::Command;

use cudrv_sys::__internal::driver::{self, Device};
use cudrv_sys::__internal::error::{Error, printable, printable_path};
use cudrv_sys::__internal::image::{CudaVersion, Gpu};

use crate::{Outcome, diagnosis, toolkit};

/// The oldest driver that the library supports.
const OLDEST_DRIVER: CudaVersion = CudaVersion::new(11, 8);

pub fn run() -> Outcome {
    let mut failures = Vec::new();
    let library = driver::library_path();
    let driver = driver::version().ok().map(CudaVersion);
    let devices = Device::all().unwrap_or_else(|error| {
        failures.push(diagnosis(&error));
        Vec::new()
    });
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let notes = RefCell::new(Vec::new());
    let warn = |warning: Arguments| notes.borrow_mut().push(printable(warning.to_string()));
    let toolkit = toolkit::find(&variable, &warn).unwrap_or_else(|why| {
        let why: Vec<_> = why.lines().map(printable).collect();
        failures.push(why.join("\n") + "\n");
        None
    });
    let mut notes = notes.into_inner();
    let headers = toolkit.as_ref().and_then(toolkit::Toolkit::version).map(CudaVersion);
    let nvcc = nvcc_version();

    let cuda = |version: Option<CudaVersion>| version.map(|version| format!("CUDA {version}"));
    let mut rows =
        vec![("driver library", library.as_deref().map(printable_path)), ("driver version", cuda(driver))];
    rows.extend(devices.iter().map(|device| {
        let facts = format!("{device}, sm_{}, {} MiB", device.sm, device.memory >> 20);
        ("GPU", Some(facts))
    }));
    rows.extend(devices.is_empty().then_some(("GPU", None)));
    rows.push(("toolkit", toolkit.map(|toolkit| printable_path(&toolkit.include.join("cuda.h")))));
    rows.extend([("toolkit version", cuda(headers)), ("nvcc on PATH", cuda(nvcc))]);

    let mut output = String::new();
    for (label, value) in rows {
        output += &format!("{:<17}{}\n", format!("{label}:"), value.as_deref().unwrap_or("none found"));
    }
    let mismatches = mismatches(driver, &devices, headers, nvcc, &mut notes);
    output.extend(notes.iter().map(|note| format!("note: {note}\n")));
    failures.extend(mismatches.iter().map(|error| format!("mismatch\n{}", error.explanation())));
    if failures.is_empty() {
        output += "no problem found\n";
    }
    Outcome { output, failures }
}

fn nvcc_version() -> Option<CudaVersion> {
    let banner = Command::new("nvcc").arg("--version").output().ok()?.stdout;
    let banner = String::from_utf8_lossy(&banner);
    let (release, _) = banner.split_once("release ")?.1.split_once(',')?;
    let (major, minor) = release.split_once('.')?;
    Some(CudaVersion::new(major.parse().ok()?, minor.parse().ok()?))
}

fn mismatches(
    driver: Option<CudaVersion>,
    devices: &[Device],
    headers: Option<CudaVersion>,
    nvcc: Option<CudaVersion>,
    notes: &mut Vec<String>,
) -> Vec<Error> {
    let mut found = Vec::new();
    let mut add = |cause, fix| found.push(Error::new(cudrv_sys::CUDA_ERROR_NOT_SUPPORTED, cause, fix));
    if let Some(driver) = driver.filter(|&driver| driver < OLDEST_DRIVER) {
        add(
            format!("the driver supports CUDA {driver}, and cudrv needs {OLDEST_DRIVER} or later"),
            OLDEST_DRIVER.driver_advice(),
        );
    }
    if let Some((headers, nvcc)) = headers.zip(nvcc).filter(|(headers, nvcc)| headers != nvcc) {
        add(
            format!("cuda.h is from CUDA {headers}, and the nvcc on PATH is from CUDA {nvcc}"),
            "point CUDA_PATH and PATH at the same toolkit".into(),
        );
    }
    let Some(toolkit) = nvcc.or(headers) else {
        return found;
    };
    let knows_its_ptx = |driver| toolkit.ptx().is_some_and(|ptx| !ptx.is_newer_than(driver));
    if let Some(driver) = driver.filter(|&driver| driver < toolkit && !knows_its_ptx(driver)) {
        let (effect, way_round) = match toolkit.major() > driver.major() {
            true => ("nothing that it builds will load", ""),
            false => ("its PTX will not load, though its cubins will", ", or build cubins with -arch=native"),
        };
        add(
            format!("the toolkit is CUDA {toolkit} and the driver supports CUDA {driver}, so {effect}"),
            format!("{}, or use a toolkit of CUDA {driver} or older{way_round}", toolkit.driver_advice()),
        );
    }
    for device in devices {
        // Of a GPU that is newer than our table, we cannot say which toolkit serves it.
        let Some(gpu) = Gpu::of(device.sm) else { continue };
        let (sm, first, last_major) = (device.sm, gpu.first_toolkit(), gpu.last_major());
        let cause = format!("CUDA {toolkit} makes no machine code for {device}, which is sm_{sm}");
        match Gpu::closest_target(toolkit, sm) {
            Some(target) if target == sm => {}
            Some(target) => notes.push(format!(
                "-arch=sm_{sm} needs CUDA {first}; with CUDA {toolkit}, build for sm_{target}, whose code runs on {device}"
            )),
            None if toolkit < first => {
                add(cause, format!("install CUDA {first} or later, or ship PTX for the driver to compile"));
            }
            None => add(cause, format!("build with CUDA {last_major}, the last that supports it")),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The causes of the mismatches, and the notes.
    fn advice(driver: u32, toolkit: u32, sm: u32) -> [String; 2] {
        let device = Device { ordinal: 0, name: "Test GPU".into(), sm, memory: 0 };
        let mut notes = Vec::new();
        let found =
            mismatches(Some(CudaVersion(driver)), &[device], Some(CudaVersion(toolkit)), None, &mut notes);
        [found.iter().map(Error::explanation).collect(), notes.concat()]
    }

    #[test]
    fn a_newer_toolkit_with_the_same_ptx_is_no_mismatch() {
        assert_eq!(advice(12050, 12060, 90), ["", ""]);
        assert!(advice(12060, 12080, 90)[0].contains("its PTX will not load"));
    }

    #[test]
    fn a_toolkit_older_than_the_gpu_serves_it_only_within_its_family() {
        for (toolkit, sm, needed, usable) in
            [(12080, 121, "CUDA 12.9", "sm_120"), (13000, 107, "CUDA 13.4", "sm_103")]
        {
            let [mismatch, note] = advice(13050, toolkit, sm);
            assert!(
                mismatch.is_empty() && note.contains(needed) && note.contains(usable),
                "{mismatch}{note}"
            );
        }
        assert_eq!(advice(13050, 13040, 107), ["", ""]);
        assert!(advice(13050, 12060, 107)[0].contains("install CUDA 13.4"));
        assert!(advice(11080, 11020, 87)[0].contains("install CUDA 11.4"));
        assert!(advice(13000, 13000, 61)[0].contains("build with CUDA 12"));
        assert_eq!(advice(14000, 13000, 130), ["", ""]);
    }
}
