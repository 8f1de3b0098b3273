//! What a stand-in toolkit holds. No link in it leads to a directory outside it.
//!
//! | directory | content |
//! | --- | --- |
//! | `hooks`, `hooks-lockstep` | nvcc itself, with a profile that makes it run our `ptxas` and `fatbinary` |
//! | `bridges` | cudrv's headers that add to the toolkit's |
//! | `make`, `scons` | what those two read besides the project's files, and the shell for their commands |
//! | `driver` | a stub of libcuda.so alone, for CMake on a machine with no driver |
//!
//! The rest is laid out in `Settings::links`, from which `views` makes what builds see:
//!
//! | directory | content |
//! | --- | --- |
//! | `bin` | the scripts, and the toolkit's other programs |
//! | `sdk`, `samples` | cudrv's other headers, its libraries and common.mk, where the SDK had its own |
//! | `include`, `lib64`, `nvvm`, ... | the toolkit's files |

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::files::{directory, is_a_program, link, mirror, replace_file, script_for};
use super::marker::real_search_path;
use crate::port::installation;
use crate::port::process::{file_name, find_program, is_same_file};
use crate::port::settings::{Lockstep, Settings};

/// A directory from which a project's `../../common/common.mk`, at any usual depth, is ours.
pub const SDK_PROJECT: &str = "sdk/src/src/src/src";

/// Where the toolkit's root is /usr, or a conda environment, its files are picked by how their names start.
const PROGRAMS: &str = "crt ptxas fatbinary bin2c cu++ cuda cuobj nvdis nvlink nvpr";
const LIBRARIES: &str = "libcublas libcud libcuf libcul libcupti libcurand libcus libcutensor libnccl libnpp libnv \
                         libOpenCL cmake";
const HEADERS: &str = "builtin_types cccl channel_ common_functions cooperative_ crt cu device_ driver_ host_ \
                       library_types math_ mma npp nv sm_ surface_ texture_ thrust vector_";
/// Our headers that replace the SDK's and the samples'.
const SDK_HEADERS: &str = "cutil drvapi_ helper_ multithreading sdk shr stopwatch";

fn starts_with_any(name: &str, starts: &str) -> bool {
    starts.split_whitespace().any(|start| name.starts_with(start))
}

/// Makes the stand-in, or completes one that is there, of any version.
pub fn fill(settings: &Settings) -> io::Result<()> {
    directory(&settings.links())?;
    remove_outward_links(&settings.root, &[])?;
    remove_outward_links(&settings.links(), &[settings.root.to_path_buf(), settings.detached()])?;
    add_toolkit(settings)?;
    add_programs(settings)?;
    add_sdk(settings)?;
    let is_a_bridge = |name: &str| !starts_with_any(name, SDK_HEADERS);
    mirror(&settings.choices.include.join("cutil"), &settings.bridge_headers(), &is_a_bridge)?;
    mirror(&settings.choices.include, &settings.bridge_headers(), &|name| {
        ["cudrv", "cudrv.h"].contains(&name)
    })
}

/// Removes the links to files that are gone, with their `copies`, and the links to whole directories of version 1.
fn remove_outward_links(directory: &Path, copies: &[PathBuf]) -> io::Result<()> {
    for entry in fs::read_dir(directory)?.flatten() {
        let path = entry.path();
        let copies: Vec<_> = copies.iter().map(|view| view.join(entry.file_name())).collect();
        match path.read_link() {
            Ok(target) if !path.exists() || target.is_absolute() && path.is_dir() => {
                fs::remove_file(path)?;
                copies.iter().for_each(|copy| _ = fs::remove_file(copy));
            }
            Err(_) if path.is_dir() => remove_outward_links(&path, &copies)?,
            _ => {}
        }
    }
    Ok(())
}

fn add_toolkit(settings: &Settings) -> io::Result<()> {
    let (root, toolkit) = (&settings.links(), &settings.choices.toolkit);
    let is_the_systems = toolkit.include.join("stdio.h").exists();
    mirror(&toolkit.include, &root.join("include"), &|name| {
        !is_the_systems || starts_with_any(name, HEADERS)
    })?;
    mirror(&toolkit.root.join("bin"), &root.join("bin"), &|name| starts_with_any(name, PROGRAMS))?;
    let has_its_own_root = !is_the_systems && !toolkit.root.join("conda-meta").exists();
    if has_its_own_root {
        add_other_programs(&toolkit.root.join("bin"), &root.join("bin"))?;
    }
    mirror(&toolkit.root, root, &|name| ["nvvm", "extras", "version.json", "version.txt"].contains(&name))?;

    let lib64 = root.join("lib64");
    directory(&lib64)?;
    if let Some(lib) = &toolkit.lib {
        mirror(lib, &lib64, &|name| has_its_own_root || name == "stubs" || starts_with_any(name, LIBRARIES))?;
    }
    // NVIDIA's wheels have libcudart.so.13, but not the name that -lcudart looks for.
    for name in fs::read_dir(&lib64)?.flatten().map(|entry| file_name(entry.path())).collect::<Vec<_>>() {
        let plain = name.split_once(".so.").map(|(stem, _)| lib64.join(format!("{stem}.so")));
        plain.filter(|plain| !plain.exists()).map_or(Ok(()), |plain| link(&name, &plain))?;
    }
    let has_stub = lib64.join("stubs/libcuda.so").exists();
    mirror(&settings.choices.lib.join("cudrv"), &lib64.join("stubs"), &|name| {
        name == "libcuda.so" && !has_stub
    })?;
    link("lib64", &root.join("lib"))?;
    mirror(&lib64.join("stubs"), &settings.root.join("driver"), &|name| name == "libcuda.so")?;

    // nvcc looks for these beside the directory that it was started from.
    let home = settings.abilities.nvcc_home.as_ref().and_then(|home| home.parent());
    for target in fs::read_dir(home.unwrap_or(&toolkit.root).join("targets")).into_iter().flatten().flatten()
    {
        let target = root.join("targets").join(target.file_name());
        directory(&target)?;
        link("../../include", &target.join("include"))?;
        link("../../lib64", &target.join("lib"))?;
    }
    Ok(())
}

/// As scripts, since compute-sanitizer and its like look for their files beside the path that they were started by.
fn add_other_programs(from: &Path, to: &Path) -> io::Result<()> {
    for name in fs::read_dir(from).into_iter().flatten().flatten().map(|entry| entry.file_name()) {
        let (real, ours) = (from.join(&name), to.join(&name));
        let is_hidden =
            || find_program(&name, &real_search_path()).is_some_and(|it| !is_same_file(&it, &real));
        if is_a_program(&real) && !ours.exists() && !is_hidden() {
            replace_file(&ours, &script_for([real.as_os_str()]))?;
        }
    }
    Ok(())
}

fn add_programs(settings: &Settings) -> io::Result<()> {
    let Settings { root, choices, abilities, .. } = settings;
    let script = |place: &Path, name: &str, options: &str| {
        let start = [choices.cudrv.as_ref(), "port".as_ref(), "--stand-in".as_ref(), root.as_ref()];
        let rest = options.split_whitespace().chain(["--", name]).map(OsStr::new);
        replace_file(&place.join(name), &script_for(start.into_iter().chain(rest)))
    };
    let bin = settings.links().join("bin");
    script(&bin, "nvcc", "")?;
    choices.programs.iter().try_for_each(|(name, _)| script(&bin, name, ""))?;
    for (file, content) in [
        ("make/before.mk", include_str!("before.mk")),
        ("make/after.mk", include_str!("after.mk")),
        ("scons/site_init.py", include_str!("site_init.py")),
    ] {
        directory(&root.join(file).with_file_name(""))?;
        replace_file(&root.join(file), content.as_bytes())?;
    }
    script(&root.join("make"), "sh", "")?;

    // nvcc reads the profile beside the link that it was started by. The choice of lock-step is in the profile's
    // PATH, and not in our environment, so it holds when sccache runs nvcc's steps itself.
    let Some(home) = &abilities.nvcc_home else { return Ok(()) };
    let profile = fs::read(home.join("nvcc.profile"))?;
    let profile = String::from_utf8_lossy(&profile);
    // Ours joins the profile's own line for PATH, since sccache reads only the first that nvcc prints.
    let (paths, others): (Vec<_>, Vec<_>) = profile.lines().partition(|line| line.starts_with("PATH"));
    let paths: String = paths.iter().rev().filter_map(|line| Some(line.split_once('=')?.1.trim())).collect();
    for (lockstep, options) in [(Lockstep::IfNeeded, ""), (Lockstep::Always, "--lockstep")] {
        let hooks = settings.hooks(lockstep);
        mirror(home, &hooks, &|name| ["nvcc", "crt", "__nvcc_device_query"].contains(&name))?;
        let profile = format!("{}\nPATH += {}:{paths}\n", others.join("\n"), hooks.display());
        let pieces: Vec<_> = profile.split("$(_HERE_)").map(str::as_bytes).collect();
        replace_file(&hooks.join("nvcc.profile"), &pieces.join(home.as_os_str().as_encoded_bytes()))?;
        script(&hooks, "ptxas", options)?;
        script(&hooks, "fatbinary", options)?;
    }
    Ok(())
}

fn add_sdk(settings: &Settings) -> io::Result<()> {
    let (sdk, choices) = (settings.links().join("sdk"), &settings.choices);
    let libraries = sdk.join("lib");
    directory(&settings.links().join(SDK_PROJECT))?;
    let is_of_the_sdk =
        |name: &str| starts_with_any(name, SDK_HEADERS) || starts_with_any(name, "cudrv_ bridge");
    mirror(&choices.include.join("cutil"), &sdk.join("common/inc"), &is_of_the_sdk)?;
    // It finds cudrv from its own place, so a copy would not do.
    let common_mk =
        [b"include ", installation::common_mk(choices).as_os_str().as_encoded_bytes(), b"\n"].concat();
    replace_file(&sdk.join("common/common.mk"), &common_mk)?;

    directory(&libraries)?;
    let arch = std::env::consts::ARCH;
    // No project has this name, so a link can ask for ours by it.
    link(choices.lib.join("libcutil.a"), &libraries.join("libcudrv-port.a"))?;
    let names = format!("cutil cutil32 cutil64 cutil_i386 cutil_{arch} shrutil shrutil_i386 shrutil_{arch}");
    for name in names.split(' ').flat_map(|name| [format!("lib{name}.a"), format!("lib{name}D.a")]) {
        link("libcudrv-port.a", &libraries.join(name))?;
    }

    for (target, name) in [("../lib", "common/lib"), ("common", "shared"), (".", "C"), ("sdk", "../samples")]
    {
        link(target, &sdk.join(name))?;
    }
    for depth in 1..=SDK_PROJECT.matches('/').count() {
        let (directory, up) = (sdk.join("src/".repeat(depth)), "../".repeat(depth));
        link(format!("{up}common"), &directory.join("common"))?;
        link(up, &directory.join("C"))?;
    }
    Ok(())
}
