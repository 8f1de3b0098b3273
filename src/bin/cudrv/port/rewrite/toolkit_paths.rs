//! Recognises the paths to a toolkit that builds hard-code.

use super::Files;
use crate::port::journal::{Entry, Topic};
use crate::port::settings::Settings;

/// The environment variables in which builds look for the toolkit, and for nvcc.
pub const ROOT_VARIABLES: [&str; 8] = [
    "CUDA_PATH",
    "CUDA_HOME",
    "CUDA_DIR",
    "CUDA_ROOT",
    "CUDA_INSTALL_PATH",
    "CUDA_TOOLKIT_ROOT_DIR",
    "CUDA_BIN_PATH",
    "CUDAToolkit_ROOT",
];
pub const NVCC_VARIABLES: [&str; 2] = ["NVCC", "CUDACXX"];

/// The value to use in place of `value`, if the variable or option `name` gives a toolkit or its nvcc.
///
/// A toolkit that exists and is not the one in use is the project's choice, and stays.
pub fn redirect(
    name: &str,
    value: &str,
    settings: &Settings,
    files: &dyn Files,
    changes: &mut Vec<Entry>,
) -> Option<String> {
    let (word, options) = value.split_at(value.find(char::is_whitespace).unwrap_or(value.len()));
    let path = Some(word.trim_matches('"').trim_end_matches('/')).filter(|path| path.starts_with('/'))?;
    let root = path.strip_suffix("/nvcc").unwrap_or(path);
    let root = root.strip_suffix("/bin").unwrap_or(root);
    let nvcc = if path.ends_with("/nvcc") { path.to_owned() } else { format!("{root}/bin/nvcc") };
    let is_gone = !files.exists(&nvcc);
    // A directory that exists without nvcc may hold the project's own CUDA sources.
    let was_a_toolkit = match files.exists(root) {
        true => {
            looks_like_a_toolkit(root)
                && (root.starts_with("/usr/local/cuda") || root.starts_with("/opt/cuda"))
        }
        false => looks_like_a_toolkit(root) || ROOT_VARIABLES.contains(&name),
    };
    let is_toolkit =
        path.ends_with("/nvcc") || options.is_empty() && names_a_toolkit(name) && (!is_gone || was_a_toolkit);
    if !is_toolkit || path.starts_with(&settings.root) {
        return None;
    }
    if !is_gone && !files.is_same(&nvcc, &settings.choices.toolkit.nvcc) {
        changes.push((
            Topic::HardCoded,
            format!("another toolkit in {name} (to port with that one, set CUDA_PATH={root})"),
        ));
        return None;
    }
    changes.push((Topic::Redirected, format!("{name}={path}")));
    let inside = if path.ends_with("/nvcc") { "/bin/nvcc" } else { &path[root.len()..] };
    let slash = if word.ends_with('/') { "/" } else { "" };
    Some(format!("{}{inside}{slash}{options}", settings.root))
}

/// The value to use in place of one that starts with `/usr/bin/g++`, or with a compiler that is gone.
pub fn redirect_host_compiler(
    value: &str,
    settings: &Settings,
    files: &dyn Files,
    changes: &mut Vec<Entry>,
) -> Option<String> {
    let word = value.split_whitespace().next()?;
    let file_name = word.rsplit('/').next()?;
    let (name, version) = file_name.split_once('-').unwrap_or((file_name, ""));
    let real = settings
        .real_program(name)
        .filter(|_| !name.ends_with("make") && !version.starts_with(char::is_alphabetic))?;
    let is_ours = match word.starts_with('/') {
        true => files.is_same(word, real) || !files.exists(word),
        false => word == file_name && is_an_old_gcc(version) && !files.exists(&format!("/usr/bin/{word}")),
    };
    (is_ours && !word.starts_with(&settings.root)).then(|| {
        changes.push((Topic::Redirected, word.to_owned()));
        value.replacen(word, &format!("{}/bin/{name}", settings.root), 1)
    })
}

/// Whether a version such as `4.4` is of a gcc that no toolkit of today accepts.
pub fn is_an_old_gcc(version: &str) -> bool {
    version.starts_with(['3', '4', '5'])
}

fn names_a_toolkit(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    has(&["cuda", "nvcc", "toolkit"]) && !has(&["sdk", "sample", "out", "build", "obj", "src", "dest"])
}

/// `/usr/local/cuda`, `/Developer/NVIDIA/CUDA-7.5` or `/sw/cuda/4.2`, but not `/home/me/cuda_tests`.
fn looks_like_a_toolkit(root: &str) -> bool {
    let unversioned =
        root.trim_end_matches(|last: char| last.is_ascii_digit() || "./-_".contains(last)).to_lowercase();
    ["/cuda", "/cudatoolkit", "/cuda-toolkit"].iter().any(|name| unversioned.ends_with(name))
}

/// The absolute paths to nvcc in the commands of a script or a makefile.
pub fn hard_coded(commands: &str, file: &str, settings: &Settings) -> Vec<String> {
    let lines = commands.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split(|it: char| it.is_whitespace() || "\"'=;@".contains(it)));
    let paths = words
        .filter(|word| word.starts_with('/') && word.ends_with("/nvcc") && !word.starts_with(&settings.root));
    paths.map(|path| format!("{path} in {file}")).collect()
}
