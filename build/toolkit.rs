//! Finds the CUDA toolkit. Uses only `std`, and reads the environment through its caller.

use std::ffi::OsString;
use std::fmt::Arguments;
use std::path::{Path, PathBuf};

/// Reads an environment variable; an empty one is unset.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// An installed toolkit, or just its headers.
pub struct Toolkit {
    /// The folder that holds cuda.h.
    pub include: PathBuf,
}

/// Searches `CUDA_PATH`, `CUDA_HOME`, nvcc on `PATH`, conda, pip wheels and the usual folders.
///
/// Only a wrong `CUDA_PATH` is an error: images without a toolkit often set `CUDA_HOME`.
pub fn find(env: Env, warn: &dyn Fn(Arguments)) -> Result<Option<Toolkit>, String> {
    let arch = env("CARGO_CFG_TARGET_ARCH").unwrap_or_else(|| std::env::consts::ARCH.into());
    let arch = arch.to_string_lossy();
    let toolkit_in = |root: &Path| {
        let include = include_folders(root, &arch).into_iter().find(|f| f.join("cuda.h").is_file())?;
        Some(Toolkit { include: std::path::absolute(&include).unwrap_or(include) })
    };

    if let Some(root) = env("CUDA_PATH").map(PathBuf::from) {
        return match toolkit_in(&root) {
            Some(toolkit) => Ok(Some(toolkit)),
            None => Err(wrong_cuda_path(&root, &arch)),
        };
    }
    if let Some(root) = env("CUDA_HOME").map(PathBuf::from) {
        match toolkit_in(&root) {
            Some(toolkit) => return Ok(Some(toolkit)),
            None => warn(format_args!("ignoring CUDA_HOME: {} holds no cuda.h", root.display())),
        }
    }
    let sources: [fn(Env) -> Vec<PathBuf>; 4] = [beside_nvcc, conda, wheels, usual_folders];
    Ok(sources.iter().flat_map(|roots| roots(env)).find_map(|root| toolkit_in(&root)))
}

/// Where a root may keep cuda.h: as installed, as in conda or a cross toolkit, or bare.
fn include_folders(root: &Path, arch: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.join("include"), root.join(format!("targets/{arch}-linux/include"))];
    if arch == "aarch64" {
        folders.push(root.join("targets/sbsa-linux/include"));
    }
    folders.push(root.to_owned());
    folders
}

fn wrong_cuda_path(root: &Path, arch: &str) -> String {
    let mut message = format!("CUDA_PATH is {}, which holds no cuda.h. Looked for:\n", root.display());
    for folder in include_folders(root, arch) {
        let header = folder.join("cuda.h");
        message += &format!("  {}\n", std::path::absolute(&header).unwrap_or(header).display());
    }
    message
        + "Set CUDA_PATH to the absolute path of a CUDA toolkit or of a folder of its headers, \
           or unset it to search the usual places."
}

fn on_path(env: Env, program: &str) -> Vec<PathBuf> {
    let program = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    let folders = env("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|f| f.join(&program)).filter(|p| p.is_file()).collect()
}

fn beside_nvcc(env: Env) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for nvcc in on_path(env, "nvcc") {
        // The link's target first: /usr/bin/nvcc is often a link into the toolkit.
        // Windows has no such links, and clang cannot read its canonical paths.
        let target = if cfg!(windows) { None } else { nvcc.canonicalize().ok() };
        for nvcc in target.into_iter().chain([nvcc]) {
            roots.extend(nvcc.ancestors().nth(2).map(Path::to_owned));
        }
    }
    roots
}

fn conda(env: Env) -> Vec<PathBuf> {
    match env("CONDA_PREFIX").map(PathBuf::from) {
        Some(prefix) => vec![prefix.clone(), prefix.join("Library")],
        None => Vec::new(),
    }
}

/// NVIDIA's wheels install to `nvidia/cu13` from CUDA 13 on, and to `nvidia/cuda_runtime` before.
fn wheels(env: Env) -> Vec<PathBuf> {
    const PRINT_PACKAGE_FOLDERS: &str = "import sys; print(*sys.path[1:], sep='\\n')";
    let mut packages = Vec::new();
    if let Some(prefix) = env("VIRTUAL_ENV").map(PathBuf::from) {
        let pythons = newest_first(&prefix.join("lib"), "python");
        packages.extend(pythons.iter().map(|python| python.join("site-packages")));
        packages.push(prefix.join("Lib/site-packages"));
    }
    if let Some(python) = on_path(env, if cfg!(windows) { "python" } else { "python3" }).first() {
        let output = std::process::Command::new(python).args(["-c", PRINT_PACKAGE_FOLDERS]).output();
        let listing = output.map(|output| output.stdout).unwrap_or_default();
        packages.extend(String::from_utf8_lossy(&listing).lines().map(PathBuf::from));
    }
    packages.iter().flat_map(|folder| newest_first(&folder.join("nvidia"), "cu")).collect()
}

fn usual_folders(env: Env) -> Vec<PathBuf> {
    if cfg!(windows) {
        let programs = PathBuf::from(env("ProgramFiles").unwrap_or_default());
        return newest_first(&programs.join("NVIDIA GPU Computing Toolkit/CUDA"), "v");
    }
    let mut roots = vec!["/usr/local/cuda".into(), "/opt/cuda".into()];
    roots.extend(newest_first(Path::new("/usr/local"), "cuda-"));
    roots.extend(["/usr/lib/cuda".into(), "/usr".into()]);
    roots
}

/// The entries of `folder` that start with `prefix`, by the numbers in their names, highest first.
fn newest_first(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let mut found = std::collections::BTreeSet::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if let Some(rest) = entry.file_name().to_string_lossy().strip_prefix(prefix) {
            let numbers: Vec<u32> = rest.split('.').filter_map(|n| n.parse().ok()).collect();
            found.insert((numbers, entry.path()));
        }
    }
    found.into_iter().rev().map(|(_, path)| path).collect()
}
