//! Points the user's command and its environment at the stand-in.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::journal::{Entry, Topic};
use super::process::{appended, file_name, is_same_file, joined, split_once, variable};
use super::rewrite::toolkit_paths::{self, NVCC_VARIABLES};
use super::settings::Settings;
use super::tools::make;
use super::{installation, stand_in};

/// The variables that can only mean the toolkit. They are set even if the user has not set them.
const TOOLKIT_VARIABLES: [&str; 4] = ["CUDA_PATH", "CUDA_HOME", "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_ROOT_DIR"];
/// These are only replaced: they have other meanings too, or CMake warns of them.
const OTHER_VARIABLES: [&str; 5] = ["CUDA_DIR", "CUDA_BIN_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDAHOME"];
const SDK_VARIABLES: [&str; 2] = ["NVSDKCOMPUTE_ROOT", "NVSDKCUDA_ROOT"];

/// Splits an argument such as `CXX=g++-12` or `-DCMAKE_C_COMPILER=/usr/bin/gcc`.
pub fn compiler_setting(word: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let names = ["CC", "CXX", "-DCMAKE_C_COMPILER", "-DCMAKE_CXX_COMPILER", "-DCMAKE_CUDA_HOST_COMPILER"];
    split_once(word, b'=').filter(|(name, _)| names.iter().any(|known| name == known))
}

/// `value` with the stand-in in place of the host compiler that it starts with.
fn with_stand_in(value: &OsStr, settings: &Settings) -> Option<OsString> {
    let (name, word) = installation::host_compiler(value)?;
    settings.real_program(&name)?;
    Some(joined(&[
        &settings.program(&name),
        &OsStr::from_bytes(value.as_bytes().strip_prefix(word.as_bytes())?),
    ]))
}

/// Replaces the compilers and the toolkits that the command itself names by their paths.
pub fn redirect_command(words: &[OsString], settings: &Settings, entries: &mut Vec<Entry>) -> Vec<OsString> {
    let program = match file_name(&words[0]) {
        name if name == "nvcc" || settings.real_program(&name).is_some() => settings.program(&name).into(),
        _ => words[0].clone(),
    };
    let mut argument = |word: &OsStr| {
        let (name, value) = split_once(word, b'=')?;
        let compiler = compiler_setting(word).and_then(|_| with_stand_in(value, settings));
        let replaced = compiler.or_else(|| {
            let replaced = toolkit_paths::redirect(&name.to_string_lossy(), Path::new(value), settings)?;
            entries.push((Topic::Redirected, word.to_string_lossy().into_owned()));
            Some(replaced)
        })?;
        Some(joined(&[&name, &"=", &replaced]))
    };
    [program]
        .into_iter()
        .chain(words[1..].iter().map(|word| argument(word).unwrap_or(word.clone())))
        .collect()
}

/// The variables to set. `script` is the text of the command, if it is a script.
pub fn variables(settings: &Settings, program: &str, script: &str) -> Vec<(&'static str, OsString)> {
    let (root, detached) = (settings.root.as_os_str(), settings.detached());
    let guess = |part: &str| joined(&[&detached, &part]);
    let mut defaults = Vec::from(TOOLKIT_VARIABLES.map(|name| (name, guess(""))));
    defaults.extend(NVCC_VARIABLES.map(|name| (name, guess("/bin/nvcc"))));
    defaults.extend(SDK_VARIABLES.map(|name| (name, guess("/sdk"))));
    defaults.extend(toolkit_paths::runs_nvcc_from("CUDA_DIR", script).then(|| ("CUDA_DIR", guess(""))));
    // A default for NVCC that we cannot read may have flags in it.
    let can_read_nvcc =
        ["make", "gmake"].contains(&program) || script.contains("$NVCC") || script.contains("${NVCC");
    defaults.retain(|(name, _)| *name != "NVCC" || can_read_nvcc);
    defaults.retain(|(name, _)| {
        variable(name).is_none() && !toolkit_paths::script_has_its_own(name, script, settings)
    });
    let mut names = variable(make::OUR_DEFAULTS).unwrap_or_default();
    defaults.iter().for_each(|(name, _)| names.push(format!(" {name}")));

    let mut variables = defaults;
    variables.push((make::OUR_DEFAULTS, names));
    variables.push(("PATH", joined(&[&root, &"/bin:", &stand_in::real_search_path()])));
    let mut replace = |names: &[&'static str], replacement: &dyn Fn(&OsStr) -> Option<OsString>| {
        variables.extend(names.iter().filter_map(|&name| Some((name, replacement(&variable(name)?)?))));
    };
    replace(&[&TOOLKIT_VARIABLES[..], &OTHER_VARIABLES[..]].concat(), &|value| {
        let place = Path::new(value);
        if is_same_file(place, &settings.choices.toolkit.root) || is_same_file(place, &settings.root) {
            return Some(root.to_owned());
        }
        toolkit_paths::redirect("CUDA", place, settings)
            .or_else(|| place.join("bin/nvcc").exists().then(|| guess("")))
    });
    replace(&SDK_VARIABLES, &|sdk| (!Path::new(sdk).exists()).then(|| guess("/sdk")));
    replace(&NVCC_VARIABLES, &|value| {
        let (program, options) = split_once(value, b' ').unwrap_or((value, "".as_ref()));
        let space = if options.is_empty() { "" } else { " " };
        let ours = toolkit_paths::redirect("NVCC", program.as_ref(), settings).unwrap_or(guess("/bin/nvcc"));
        (file_name(program) == "nvcc").then(|| joined(&[&ours, &space, &options]))
    });
    replace(&["CC", "CXX"], &|value| with_stand_in(value, settings));

    // CMake 4 refuses a project that asks for less than 3.5. This changes no other.
    let minimum = "CMAKE_POLICY_VERSION_MINIMUM";
    variables.push((minimum, variable(minimum).unwrap_or("3.5".into())));
    // FindCUDA looks for the driver among the system's libraries, and not among the toolkit's stubs.
    let systems = ["lib".to_owned(), "lib64".to_owned(), format!("lib/{}-linux-gnu", std::env::consts::ARCH)];
    if !systems.iter().any(|place| Path::new("/usr").join(place).join("libcuda.so").exists()) {
        variables.push(("CMAKE_LIBRARY_PATH", appended("CMAKE_LIBRARY_PATH", &settings.root.join("driver"))));
    }
    let flags = variable("SCONSFLAGS").unwrap_or_default();
    if !flags.to_string_lossy().contains("site-dir") {
        variables.push(("SCONSFLAGS", joined(&[&"--site-dir=", &root, &"/scons ", &flags])));
    }
    variables
}
