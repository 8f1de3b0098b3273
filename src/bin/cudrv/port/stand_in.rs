//! The stand-in toolkit: a directory with a toolkit's layout, whose compilers are scripts that call cudrv.
//!
//! | directory | content |
//! | --- | --- |
//! | `bin` | the scripts, and links to the toolkit's other programs |
//! | `hooks` | nvcc itself, with a profile that makes it run our `ptxas` and `fatbinary` |
//! | `first` | the libraries that come before the project's own |
//! | `sdk` | cudrv's headers, libraries and common.mk, where the old SDK had its own |
//! | `include`, `lib64`, ... | links to the toolkit |

use std::ffi::OsString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::process::{os_text, output_of, path, quoted, read_text, text, variable};
use super::settings::{Abilities, Choices, Settings};

const SETTINGS: &str = "cudrv-port.json";

/// A directory from which a project's `../../common/common.mk`, at any usual depth, is ours.
pub const SDK_PROJECT: &str = "sdk/src/src/src/src";

/// Where stand-ins are kept. It is no cache: a configured build tree goes on using its stand-in.
pub fn store() -> Result<PathBuf, String> {
    let data = variable("XDG_DATA_HOME").or(variable("HOME").map(|home| home + "/.local/share"));
    // Build files cannot take a toolkit's path with a space or the like in it.
    let usual = data
        .filter(|data| data.starts_with('/') && quoted(data) == *data)
        .map(|data| path(&data).join("cudrv/port"));
    let user = fs::metadata("/proc/self").map_or(0, |process| process.uid());
    let is_ours = |directory: &PathBuf| {
        let _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(directory);
        fs::symlink_metadata(directory).is_ok_and(|it| it.is_dir() && it.uid() == user)
    };
    let spare = std::env::temp_dir().join(format!("cudrv-port-{user}"));
    usual
        .into_iter()
        .chain([spare])
        .find(is_ours)
        .ok_or("cannot make a directory for its files. Set XDG_DATA_HOME.".into())
}

pub fn load(root: &Path) -> Option<Settings> {
    serde_json::from_slice(&fs::read(root.join(SETTINGS)).ok()?).ok()
}

/// `PATH` without any stand-in, for the real programs. ccache, for one, would find us there again.
pub fn real_search_path() -> OsString {
    let all = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let is_real = |directory: &PathBuf| !directory.with_file_name(SETTINGS).exists();
    std::env::join_paths(std::env::split_paths(&all).filter(is_real)).unwrap_or(all)
}

/// Writes a file that others may be reading or writing.
pub fn replace_file(file: &Path, content: &str) -> io::Result<()> {
    let mut draft = tempfile::Builder::new()
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(file.with_file_name("."))?;
    draft.write_all(os_text(content).as_bytes())?;
    draft.persist(file)?;
    Ok(())
}

pub fn hashed_name(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The stand-in for these choices, which is made on first use.
pub fn open(store: &Path, choices: Choices) -> Result<Settings, String> {
    let changed = |file: &str| fs::metadata(path(file)).and_then(|it| it.modified()).ok();
    let toolkit = &choices.toolkit;
    let versions = (env!("CARGO_PKG_VERSION"), changed(&toolkit.nvcc), toolkit.lib.as_deref().map(changed));
    let root = store.join(hashed_name((&choices, versions)));
    if let Some(settings) = load(&root) {
        return Ok(settings);
    }
    let settings = Settings { root: text(&root), abilities: ask_compilers(&choices), choices };
    let made = tempfile::tempdir_in(store).and_then(|draft| {
        fill(draft.path(), &settings)?;
        if root.exists() && load(&root).is_none() {
            fs::remove_dir_all(&root)?;
        }
        fs::rename(draft.path(), &root)
    });
    match made {
        // Another build may have made the same one meanwhile.
        Err(why) if load(&root).is_none() => Err(format!("cannot make {}: {why}", root.display())),
        _ => Ok(settings),
    }
}

fn ask_compilers(choices: &Choices) -> Abilities {
    let nvcc = |arguments: &[&str]| output_of(&choices.toolkit.nvcc, arguments);
    let listed = nvcc(&["--list-gpu-arch"]);
    let mut architectures: Vec<u32> =
        listed.lines().filter_map(|line| line.strip_prefix("compute_")?.parse().ok()).collect();
    architectures.sort_unstable();
    let steps = nvcc(&["--dryrun", "-E", "-x", "cu", "/dev/null"]);
    let home = steps.lines().find_map(|line| line.strip_prefix("#$ _HERE_="));
    let is_clang = |real: &str| {
        fs::canonicalize(path(real))
            .is_ok_and(|file| text(file.file_name().unwrap_or_default()).contains("clang"))
    };
    let clangs = choices.programs.iter().filter(|(name, real)| name.contains("clang") || is_clang(real));
    Abilities {
        architectures,
        nvcc_home: home.filter(|home| path(home).join("nvcc.profile").exists()).map(str::to_owned),
        has_linkage_options: nvcc(&["--help"]).contains("--static-global-template-stub"),
        clangs: clangs.map(|(name, _)| name.clone()).collect(),
    }
}

fn fill(draft: &Path, settings: &Settings) -> io::Result<()> {
    for directory in ["bin", "hooks", "first", "lib64/stubs", "make", "sdk/common", SDK_PROJECT] {
        fs::create_dir_all(draft.join(directory))?;
    }
    add_programs(draft, settings)?;
    add_libraries(draft, &settings.choices)?;
    add_sdk(&draft.join("sdk"), &settings.choices)?;
    let toolkit = &settings.choices.toolkit;
    symlink(path(&toolkit.include), draft.join("include"))?;
    symlink("lib64", draft.join("lib"))?;
    link_entries(&path(&toolkit.root), draft, |_| true)?;
    fs::write(draft.join(SETTINGS), serde_json::to_vec_pretty(settings)?)
}

/// Links the wanted entries of `from` that `to` does not have yet.
fn link_entries(from: &Path, to: &Path, is_wanted: impl Fn(&str) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let link = to.join(entry.file_name());
        if is_wanted(&text(entry.file_name())) && link.symlink_metadata().is_err() {
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}

fn add_programs(draft: &Path, settings: &Settings) -> io::Result<()> {
    let Settings { root, choices, abilities } = settings;
    let script = |directory: &str, name: &str| {
        let [cudrv, root, tool] = [&choices.cudrv, root, name].map(quoted);
        let file = draft.join(directory).join(path(name));
        fs::write(
            &file,
            os_text(&format!("#!/bin/sh\nexec {cudrv} port --stand-in {root} -- {tool} \"$@\"\n")).as_bytes(),
        )?;
        fs::set_permissions(file, fs::Permissions::from_mode(0o755))
    };
    script("bin", "nvcc")?;
    choices.programs.iter().try_for_each(|(name, _)| script("bin", name))?;
    // The toolkit's root may be /usr, or a conda environment.
    let starts = ["crt", "ptxas", "fatbinary", "bin2c", "cu++", "cuda", "cuobj", "nvdis", "nvlink", "nvpr"];
    let is_of_cuda = |name: &str| starts.iter().any(|start| name.starts_with(start));
    link_entries(&path(&choices.toolkit.root).join("bin"), &draft.join("bin"), is_of_cuda)?;

    // nvcc reads the profile beside the link that it was started by, and puts its own directory first on PATH.
    let Some(home) = &abilities.nvcc_home else { return Ok(()) };
    let profile = read_text(&path(home).join("nvcc.profile")).unwrap_or_default().replace("$(_HERE_)", home);
    fs::write(
        draft.join("hooks/nvcc.profile"),
        os_text(&format!("{profile}\nPATH += {root}/hooks:\n")).as_bytes(),
    )?;
    script("hooks", "ptxas")?;
    script("hooks", "fatbinary")?;
    link_entries(&path(home), &draft.join("hooks"), |name| {
        ["nvcc", "crt", "__nvcc_device_query"].contains(&name)
    })
}

fn add_sdk(sdk: &Path, choices: &Choices) -> io::Result<()> {
    let include = path(&choices.include);
    symlink(include.join("cutil"), sdk.join("common/inc"))?;
    symlink(include.with_file_name("share/cudrv/common.mk"), sdk.join("common/common.mk"))?;
    symlink("../../first", sdk.join("common/lib"))?;
    symlink("../first", sdk.join("lib"))?;
    symlink("common", sdk.join("shared"))?;
    symlink(".", sdk.join("C"))?;
    for depth in 1..=SDK_PROJECT.matches('/').count() {
        let (directory, up) = (sdk.join("src/".repeat(depth)), "../".repeat(depth));
        symlink(format!("{up}common"), directory.join("common"))?;
        symlink(up, directory.join("C"))?;
    }
    Ok(())
}

fn add_libraries(draft: &Path, choices: &Choices) -> io::Result<()> {
    let (lib, lib64) = (&choices.lib, draft.join("lib64"));
    link_entries(&path(lib), &draft.join("first"), |name| {
        name.starts_with("libcutil") || name.starts_with("libshrutil")
    })?;
    if let Some(toolkit_lib) = choices.toolkit.lib.as_deref().map(path) {
        let is_of_cuda = |name: &str| {
            ["libcu", "libnv", "libnpp", "libOpenCL", "cmake"].iter().any(|it| name.starts_with(it))
        };
        link_entries(&toolkit_lib, &lib64, is_of_cuda)?;
        link_entries(&toolkit_lib.join("stubs"), &lib64.join("stubs"), |_| true)?;
    }
    // NVIDIA's wheels have libcudart.so.13, but not the name that -lcudart looks for.
    for name in fs::read_dir(&lib64)?.flatten().map(|entry| text(entry.file_name())).collect::<Vec<_>>() {
        if let Some((stem, _)) = name.split_once(".so.") {
            let _ = symlink(path(&name), lib64.join(path(&format!("{stem}.so"))));
        }
    }
    link_entries(&path(lib).join("cudrv"), &lib64.join("stubs"), |name| name == "libcuda.so")?;

    // Linker scripts, so that a program gets only the libraries that it calls, whatever links it.
    let system = "AS_NEEDED(-lm -lpthread -ldl -lrt)";
    let runtime = match lib64.join("libcudart_static.a").exists() {
        true => format!("-lcudart_static {system}"),
        false => system.to_owned(),
    };
    let cutil = format!("\"{lib}/libcutil.a\" AS_NEEDED(-lcuda) {system}");
    for (name, inputs) in [("cutil", cutil.as_str()), ("cudart", &runtime), ("stdc++", "AS_NEEDED(-lstdc++)")]
    {
        fs::write(
            draft.join(format!("first/libcudrv-port-{name}.so")),
            os_text(&format!("INPUT({inputs})\n")).as_bytes(),
        )?;
    }
    Ok(())
}
