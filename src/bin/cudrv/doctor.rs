//! `cudrv doctor`.

use std::path::Path;
use std::process::Command;

use cudrv_sys::__internal::driver::{self, Device};
use cudrv_sys::__internal::error::{Error, printable, printable_path};
use cudrv_sys::__internal::image::CudaVersion;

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
    let include = match toolkit::find(&variable, &|_| ()) {
        Ok(toolkit) => toolkit.map(|toolkit| toolkit.include),
        Err(why) => {
            let why: Vec<_> = why.lines().map(printable).collect();
            failures.push(why.join("\n") + "\n");
            None
        }
    };
    let headers = include.as_deref().and_then(header_version);
    let nvcc = nvcc_version();

    let cuda = |version: Option<CudaVersion>| version.map(|version| format!("CUDA {version}"));
    let mut rows =
        vec![("driver library", library.as_deref().map(printable_path)), ("driver version", cuda(driver))];
    rows.extend(devices.iter().map(|device| {
        let facts = format!("{device}, sm_{}, {} MiB", device.sm, device.memory >> 20);
        ("GPU", Some(facts))
    }));
    rows.extend(devices.is_empty().then_some(("GPU", None)));
    rows.push(("toolkit", include.map(|folder| printable_path(&folder.join("cuda.h")))));
    rows.extend([("toolkit version", cuda(headers)), ("nvcc on PATH", cuda(nvcc))]);

    let mut output = String::new();
    for (label, value) in rows {
        output += &format!("{:<17}{}\n", format!("{label}:"), value.as_deref().unwrap_or("none found"));
    }
    let mismatches = mismatches(driver, &devices, headers, nvcc);
    failures.extend(mismatches.iter().map(|error| format!("mismatch\n{}", error.explanation())));
    if failures.is_empty() {
        output += "no problem found\n";
    }
    Outcome { output, failures }
}

fn header_version(include: &Path) -> Option<CudaVersion> {
    let header = std::fs::read(include.join("cuda.h")).ok()?;
    let header = String::from_utf8_lossy(&header);
    let (_, rest) = header.split_once("#define CUDA_VERSION ")?;
    rest.split_whitespace().next()?.parse().ok().map(CudaVersion)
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
    if let Some(driver) = driver.filter(|&driver| driver < toolkit) {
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
        let (first, last_major) = toolkits_for(device.sm);
        let cause = format!("CUDA {toolkit} makes no machine code for {device}, which is sm_{}", device.sm);
        if toolkit < first {
            add(cause, format!("install CUDA {first} or later, or ship PTX for the driver to compile"));
        } else if toolkit.major() > last_major {
            add(cause, format!("build with CUDA {last_major}, the last that supports it"));
        }
    }
    found
}

/// The first toolkit that compiles for an SM, and the last major version that does.
fn toolkits_for(sm: u32) -> (CudaVersion, u32) {
    let first = match sm {
        ..80 => CudaVersion(0),
        80 => CudaVersion::new(11, 0),
        86 => CudaVersion::new(11, 1),
        87 => CudaVersion::new(11, 4),
        89 | 90 => CudaVersion::new(11, 8),
        100 | 101 | 120 => CudaVersion::new(12, 8),
        103 | 121 => CudaVersion::new(12, 9),
        _ => CudaVersion::new(13, 0),
    };
    let last_major = match sm {
        ..35 => 10,
        35..50 => 11,
        50..75 => 12,
        _ => u32::MAX,
    };
    (first, last_major)
}
