//! NVIDIA's tools, the files that they make, and assertions on messages.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use cudrv_sys::__internal::error::Error;
use cudrv_sys::__internal::image::{Contents, Image};

/// Asserts an error's code, and that its cause or fix holds each fact.
macro_rules! assert_says {
    ($result:expr, $code:expr, $($fact:expr),+ $(,)?) => {
        $crate::tools::assert_facts($result.err(), $code, &[$(&$fact.to_string()),+])
    };
}

#[track_caller]
pub fn assert_facts(error: Option<Error>, code: u32, facts: &[&str]) {
    let error = error.expect("it should fail");
    assert_eq!(error.code.0, code, "{error:?}");
    for fact in facts {
        assert!(error.explanation().contains(fact), "no {fact:?} in {error:?}");
    }
}

/// Marks this whole test as skipped, so that scripts/rust-tests does not count it as passed.
pub fn skip(why: &str) {
    let test = std::thread::current().name().unwrap().to_owned();
    // This goes round the test harness's capture.
    std::io::stderr().write_all(format!("\nSKIP {test}: {why}\n").as_bytes()).unwrap();
}

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("c-tests/image").join(name)
}

/// A path in a directory that each run starts empty.
pub fn scratch(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("image");
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        folder
    });
    FOLDER.join(name)
}

pub fn write(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::write(scratch(name), bytes).unwrap();
    scratch(name)
}

/// The root of a piece of the toolkit, or `None`, with the test marked as skipped, if it cannot be had here.
pub fn toolkit(piece: &str) -> Option<PathBuf> {
    const NEEDS_MICROMAMBA: i32 = 3;
    static FOUND: LazyLock<Mutex<HashMap<String, PathBuf>>> = LazyLock::new(Mutex::default);
    if let Some(root) = FOUND.lock().unwrap().get(piece) {
        return Some(root.clone());
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/toolkit");
    let output = Command::new(script).arg(piece).output().unwrap();
    if output.status.code() == Some(NEEDS_MICROMAMBA) {
        skip(&format!("{piece} needs micromamba"));
        return None;
    }
    assert!(output.status.success(), "{output:?}");
    let root = PathBuf::from(String::from_utf8(output.stdout).unwrap().trim());
    FOUND.lock().unwrap().insert(piece.into(), root.clone());
    Some(root)
}

/// Whether a program is on `PATH`. If not, the test is marked as skipped.
pub fn have(program: &str) -> bool {
    let is_there = Command::new(program).arg("--version").output().is_ok();
    if !is_there {
        skip(&format!("{program} is not installed"));
    }
    is_there
}

/// Runs `command`, whose first word is a program of that piece, in the scratch directory.
pub fn run(piece: &str, command: &str, input: Option<&Path>) -> String {
    let mut words = command.split_whitespace();
    let program = toolkit(piece).unwrap().join("bin").join(words.next().unwrap());
    let mut process = Command::new(program);
    let output = process.args(words).args(input).current_dir(scratch("")).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Makes the file `name` once, however many tests ask for it. `command` ends in its output option.
pub fn make(name: &str, piece: &str, command: &str, input: Option<&Path>) -> PathBuf {
    static MADE: LazyLock<Mutex<HashMap<String, Arc<OnceLock<String>>>>> = LazyLock::new(Mutex::default);
    let once = MADE.lock().unwrap().entry(name.into()).or_default().clone();
    once.get_or_init(|| run(piece, &format!("{command} {name}"), input));
    scratch(name)
}

/// `<stem>.cu` as PTX for sm_75, from CUDA 13.0.
pub fn ptx(stem: &str) -> PathBuf {
    let relocatable = stem == "unlinked";
    let command = format!("nvcc -w -ptx -arch=sm_75 -rdc={relocatable} -o");
    make(&format!("{stem}.ptx"), "nvcc-13.0", &command, Some(&data(&format!("{stem}.cu"))))
}

/// `kernels.cu` as a cubin from CUDA 13.0.
pub fn cubin(arch: &str) -> PathBuf {
    let command = format!("ptxas -arch=sm_{arch} -o");
    make(&format!("{arch}.cubin"), "nvcc-13.0", &command, Some(&ptx("kernels")))
}

/// A fatbin of those cubins and, for `"ptx"`, the PTX, all compressed in that mode.
pub fn fatbin(mode: &str, entries: &[&str]) -> PathBuf {
    let mut command = format!("fatbinary --64 --compress-all --compress-mode={mode}");
    for &entry in entries {
        let (kind, sm, file) = match entry {
            "ptx" => ("ptx", "75", ptx("kernels")),
            arch => ("elf", arch, cubin(arch)),
        };
        command += &format!(" --image3=kind={kind},sm={sm},file={}", file.file_name().unwrap().display());
    }
    make(&format!("{mode}-{}.fatbin", entries.join("-")), "nvcc-13.0", &(command + " --create"), None)
}

pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    fs::read(path).unwrap()
}

pub fn contents(bytes: &[u8], sm: Option<u32>) -> Contents {
    Image::parse(bytes, "k").unwrap().contents(sm).unwrap()
}

/// A PTX module with this body.
pub fn module(body: &str) -> Vec<u8> {
    format!(".version 7.0\n.target sm_75\n.address_size 64\n{body}\n").into()
}

/// A fatbin with one entry for sm_90, in which nothing needs to agree.
pub fn container(kind: u16, flags: u64, unpacked_size: u64, payload: &[u8]) -> Vec<u8> {
    let size = payload.len() as u64;
    let packed_size = if flags == 0 { 0 } else { size };
    let header = [0x0010_0001_ba55_ed50, 64 + size];
    let entry = [64 << 32 | u64::from(kind), size, packed_size, 90 << 32, 0, flags | 0x11, 0, unpacked_size];
    let words = header.into_iter().chain(entry).flat_map(u64::to_le_bytes);
    words.chain(payload.iter().copied()).collect()
}
