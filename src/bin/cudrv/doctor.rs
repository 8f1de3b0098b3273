//! `cudrv doctor`.

use std::cell::RefCell;
use std::fmt::{Arguments, Display};
use std::process::{Command, ExitCode};

use cudrv_sys::__internal::driver::{self, Device};
use cudrv_sys::__internal::error::{Error, printable, printable_path};
use cudrv_sys::__internal::image::{CudaVersion, Gpu};
use cudrv_sys::{CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_UNKNOWN};

use crate::gpu_memory::GpuMemory;
use crate::output::{self, diagnosis};
use crate::toolkit;

/// The oldest driver that the library supports.
const OLDEST_DRIVER: CudaVersion = CudaVersion::new(11, 8);

pub fn run() -> ExitCode {
    let library = driver::library_path();
    let driver = driver::version().ok().map(CudaVersion);
    let (mut problems, mut notes) = (Vec::new(), Vec::new());
    let devices = Device::all().unwrap_or_else(|error| {
        // A full GPU can fail even cuInit, and not always with the code for that.
        let may_be_full = [CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_UNKNOWN].contains(&error.code);
        let memory = may_be_full.then(|| GpuMemory::of(None)).flatten().filter(GpuMemory::is_full);
        problems.push(memory.map_or_else(|| without_doctor(error), |memory| full("the GPU", &memory)));
        Vec::new()
    });
    for device in &devices {
        match GpuMemory::of_device(device.ordinal) {
            Some(memory) if memory.is_full() => problems.push(full(device, &memory)),
            Some(memory) if memory.free < memory.total / 2 => {
                notes.push(format!("on {device}, {}", memory.who_holds_it(None)));
            }
            _ => {}
        }
    }
    #[cfg(unix)]
    if problems.iter().all(|problem| problem.code != cudrv_sys::CUDA_ERROR_STUB_LIBRARY) {
        problems.extend(stub_in_the_way());
    }
    let mut failures: Vec<_> = problems.iter().map(diagnosis).collect();

    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
    let notes = RefCell::new(notes);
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
    output::finish(|out| out.write_all(output.as_bytes()), &failures, (!failures.is_empty()).into())
}

/// A code's general fix may send the reader here.
fn without_doctor(error: Error) -> Error {
    let others: Vec<_> = error.fix.split("; ").filter(|step| !step.contains("cudrv doctor")).collect();
    Error { fix: others.join("; "), ..error }
}

fn full(gpu: impl Display, memory: &GpuMemory) -> Error {
    Error::new(
        CUDA_ERROR_OUT_OF_MEMORY,
        format!("{gpu} is full: {}", memory.who_holds_it(None)),
        "wait for what holds it, or end that if it is yours; CUDA_VISIBLE_DEVICES chooses another GPU",
    )
}

/// Python's libraries open `libcuda.so`, which may be the toolkit's stub though `libcuda.so.1` is the driver.
#[cfg(unix)]
#[allow(unsafe_code)]
fn stub_in_the_way() -> Option<Error> {
    use cudrv_sys::{CUDA_ERROR_STUB_LIBRARY, CUresult};
    use std::ffi::{CStr, c_int};

    // SAFETY: neither a driver's nor a stub's initialisers ask anything of us, and the function's type is
    // cuda.h's. `Dl_info` is four pointers, and the name in it ends in NUL and lives as long as the library.
    let path = unsafe {
        let library = libloading::Library::new("libcuda.so").ok()?;
        let version =
            *library.get::<unsafe extern "C" fn(*mut c_int) -> CUresult>(b"cuDriverGetVersion").ok()?;
        let mut found: libc::Dl_info = std::mem::zeroed();
        let is_stub = version(&mut 0) == CUDA_ERROR_STUB_LIBRARY;
        (is_stub && libc::dladdr(version as _, &mut found) != 0)
            .then(|| printable(CStr::from_ptr(found.dli_fname).to_bytes()))?
    };
    Some(Error::new(
        CUDA_ERROR_STUB_LIBRARY,
        format!("a program that opens libcuda.so gets {path}, which is a link-time stub, not the driver"),
        "take that directory out of LD_LIBRARY_PATH or /etc/ld.so.conf; the linker finds it through -L or LIBRARY_PATH",
    ))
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
