//! Recognises the paths to a toolkit that builds hard-code.
//!
//! A directory is replaced only if it is the toolkit in use, or a place where toolkits are installed. Any other
//! may be one that the build makes, fills and deletes.

use std::ffi::OsString;
use std::path::Path;

use crate::port::process::is_same_file;
use crate::port::settings::Settings;

/// The environment variables in which builds look for nvcc.
pub const NVCC_VARIABLES: [&str; 2] = ["NVCC", "CUDACXX"];

/// The value to use in place of `path`, if the variable or option `name` gives a toolkit, its `bin` or its nvcc.
pub fn redirect(name: &str, path: &Path, settings: &Settings) -> Option<OsString> {
    let is_nvcc = path.ends_with("nvcc");
    let bin = if is_nvcc { path.parent()? } else { path };
    let root = if bin.ends_with("bin") { bin.parent()? } else { bin };
    let nvcc = if is_nvcc { path.to_owned() } else { root.join("bin/nvcc") };
    let is_gone = !nvcc.exists() && (is_nvcc || is_a_usual_place(root));
    let is_a_toolkit = is_gone || is_same_file(&nvcc, &settings.choices.toolkit.nvcc);
    (path.is_absolute() && is_a_toolkit && (is_nvcc || names_a_toolkit(name))).then(|| {
        let mut replaced =
            if is_gone { settings.detached() } else { settings.root.to_path_buf() }.into_os_string();
        replaced.push(if is_nvcc {
            "/bin/nvcc"
        } else if bin == root {
            ""
        } else {
            "/bin"
        });
        replaced.push(if path.as_os_str().as_encoded_bytes().ends_with(b"/") { "/" } else { "" });
        replaced
    })
}

fn names_a_toolkit(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    has(&["cuda", "nvcc", "toolkit"]) && !has(&["sdk", "sample", "out", "build", "obj", "src", "dest"])
}

/// `/usr/local/cuda`, `/Developer/NVIDIA/CUDA-7.5` or `/opt/cuda/4.2`, but not `/home/me/project/cuda`.
pub fn is_a_usual_place(root: &Path) -> bool {
    let root = root.to_string_lossy().to_lowercase();
    let unversioned = root.trim_end_matches(|last: char| last.is_ascii_digit() || "./-_".contains(last));
    let place =
        ["/cuda", "/cudatoolkit", "/cuda-toolkit"].iter().find_map(|name| unversioned.strip_suffix(name));
    place.is_some_and(|it| {
        ["/usr/local", "/usr/lib", "/opt", "/opt/nvidia", "/developer/nvidia"].contains(&it)
    })
}

/// Whether a variable's value, as a makefile or a script writes it, may lead into the build's own tree:
/// `deps/cuda` or `$(BUILD)/cuda`, but not `/sw/cuda` or `$(OTHER)`. One that looks for nvcc needs no default either.
pub fn may_be_in_the_build(value: &str) -> bool {
    let value = value.trim_start_matches(['"', '\'']);
    !value.is_empty()
        && !value.starts_with('/')
        && (!value.starts_with('$') || value.contains('/') || value.contains("nvcc"))
}

/// Whether a script gives the variable such a value, as in `${NAME:-deps/cuda}` or `NAME=$PWD/cuda`; or another
/// toolkit; or an nvcc with flags.
pub fn script_has_its_own(name: &str, script: &str, settings: &Settings) -> bool {
    let values = script.split(name).skip(1).filter_map(|rest| {
        let value = rest.trim_start_matches(':').strip_prefix(['=', '-'])?;
        value.split(['\n', ';']).next()
    });
    let is_empty = |value: &str| value.trim_start_matches(['"', '\'']).starts_with(['}', ' ']);
    let is_another = |value: &str| {
        let value = value.split('}').next().unwrap_or_default().trim_matches(['"', '\'']);
        let nvcc = Path::new(value).join("bin/nvcc");
        value.contains("nvcc -") || nvcc.exists() && !is_same_file(&nvcc, &settings.choices.toolkit.nvcc)
    };
    { values }.any(|value| !is_empty(value) && (may_be_in_the_build(value) || is_another(value)))
}

/// Whether a makefile or a script has `$(NAME)/bin/nvcc`, in any spelling.
pub fn runs_nvcc_from(name: &str, text: &str) -> bool {
    ["", ")", "}"].iter().any(|end| text.contains(&format!("{name}{end}/bin/nvcc")))
}
