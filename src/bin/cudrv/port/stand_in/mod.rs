//! The stand-in toolkit: a directory with a toolkit's layout, whose compilers are scripts that call cudrv.
//!
//! Configured build trees hold its path, so it keeps its name, and is brought up to date in place.

mod files;
mod layout;
mod marker;
mod views;

use std::ffi::OsStr;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

pub use files::replace_file;
pub use layout::SDK_PROJECT;
use marker::SETTINGS;
pub use marker::{is_a_stand_in, real_search_path};

use super::journal::{self, Entry, Topic};
use super::process::{file_name, plain_compiler, quoted, variable};
use super::settings::{Abilities, Choices, Settings, is_before_gcc_6};

/// The version of the layout and the settings. docs/port.md describes each.
const FORMAT: u32 = 2;

/// Where stand-ins may be kept, the best first. It is no cache: a configured tree goes on using its stand-in.
pub fn stores() -> impl Iterator<Item = PathBuf> {
    let home = variable("HOME").map(|home| Path::new(&home).join(".local/share"));
    let usual = variable("XDG_DATA_HOME").map(PathBuf::from).or(home).map(|data| data.join("cudrv/port"));
    let user = rustix::process::geteuid().as_raw();
    let spares = [std::env::temp_dir(), "/tmp".into()].map(|place| place.join(format!("cudrv-port-{user}")));
    // Build files cannot take a toolkit's path with a space or the like in it.
    let is_plain = |store: &PathBuf| quoted([store.as_os_str()]) == store.as_os_str().as_encoded_bytes();
    usual.into_iter().chain(spares).filter(|store| store.is_absolute()).filter(is_plain).filter(
        move |store| {
            let _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(store);
            fs::symlink_metadata(store).is_ok_and(|it| it.is_dir() && it.uid() == user)
        },
    )
}

/// The settings as they are stored, in any version.
pub fn read(root: &Path) -> Option<Settings> {
    serde_json::from_slice(&fs::read(root.join(SETTINGS)).ok()?).ok()
}

/// The stand-in for these choices, which is made on first use.
pub fn open(choices: Choices) -> Result<Settings, String> {
    let mut failure = "cannot make a directory for its files. Set XDG_DATA_HOME.".to_owned();
    for store in stores() {
        match bring_up_to_date(&store.join(name(&choices)), &choices) {
            Ok(settings) => return Ok(settings),
            Err(Failure::Store(why)) => failure = why,
            Err(Failure::Other(why)) => return Err(why),
        }
    }
    Err(failure)
}

/// The stand-in at `root`, which an earlier release may have made. If it is read-only, another like it.
pub fn reopen(root: &Path) -> Result<Settings, String> {
    let damaged = format!("{} is damaged. Run the build under `cudrv port` again.", root.display());
    let choices = read(root).ok_or(damaged)?.choices;
    bring_up_to_date(root, &choices).or_else(|failure| match failure {
        Failure::Store(_) => open(choices),
        Failure::Other(why) => Err(why),
    })
}

/// Makes the stand-in agree with the toolkit again, and tells of the files that a build had written in it.
pub fn clean(settings: &Settings) -> Vec<Entry> {
    files::lock(&settings.root).and_then(|_lock| restore(settings)).unwrap_or_default()
}

fn restore(settings: &Settings) -> io::Result<Vec<Entry>> {
    Ok(views::restore(settings)?.iter().map(|file| (Topic::Displaced, file.display().to_string())).collect())
}

enum Failure {
    /// Another store may do.
    Store(String),
    Other(String),
}

fn bring_up_to_date(root: &Path, choices: &Choices) -> Result<Settings, Failure> {
    let current = || match read(root) {
        Some(stored) if stored.format > Some(FORMAT) => Err(Failure::Other(format!(
            "a later cudrv made {}. Use that cudrv, or delete the directory and configure again.",
            root.display()
        ))),
        stored => Ok(stored.filter(|it| it.format == Some(FORMAT) && it.stamp == Some(stamp(root, choices)))),
    };
    if let Some(settings) = current()? {
        return Ok(settings);
    }
    let cannot_write = |why| Failure::Store(format!("cannot write to {}: {why}", root.display()));
    let _lock = files::lock(root).map_err(cannot_write)?;
    // A parallel compile may have done it meanwhile.
    if let Some(settings) = current()? {
        return Ok(settings);
    }
    let mut settings = Settings {
        format: Some(FORMAT),
        root: root.to_owned().into(),
        abilities: ask_compilers(choices).map_err(Failure::Other)?,
        choices: choices.clone(),
        stamp: None,
    };
    layout::fill(&settings).map_err(cannot_write)?;
    journal::record(&restore(&settings).map_err(cannot_write)?);
    // A failure to find nvcc's programs may pass, so it is never settled.
    settings.stamp = settings.abilities.nvcc_home.is_some().then(|| stamp(root, choices));
    let json = serde_json::to_vec_pretty(&settings).unwrap_or_default();
    replace_file(&root.join(SETTINGS), &json).map_err(cannot_write)?;
    Ok(settings)
}

/// FNV-1a. Rust's own hasher may change from one release to the next.
fn stable_hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// It depends on the choices alone, so an upgrade of cudrv or of the toolkit keeps it.
fn name(choices: &Choices) -> String {
    let Choices { wanted, lockstep, assume_volatile, cudrv, include, lib, toolkit, programs } = choices;
    let paths = (cudrv, include, lib, &toolkit.root, &toolkit.nvcc, programs);
    let all = serde_json::to_vec(&(wanted, lockstep, assume_volatile, paths)).unwrap_or_default();
    format!("{:016x}", stable_hash(all))
}

/// Changes when cudrv or the toolkit does, or when a build deletes a part of the stand-in.
fn stamp(root: &Path, choices: &Choices) -> u64 {
    let toolkit = &choices.toolkit;
    let sources = [&choices.cudrv, &toolkit.nvcc, &toolkit.include].into_iter().chain(&toolkit.lib);
    let others = [choices.include.join("cutil"), root.join("bin"), root.join("include"), root.join("lib64")];
    let files = sources.map(|file| file.to_path_buf()).chain(others).filter_map(|file| file.metadata().ok());
    stable_hash(
        files.flat_map(|it| [it.mtime(), it.mtime_nsec(), it.size() as i64]).flat_map(i64::to_le_bytes),
    )
}

fn ask_compilers(choices: &Choices) -> Result<Abilities, String> {
    let nvcc = |arguments: &[&str]| {
        let mut command = Command::new(&choices.toolkit.nvcc);
        command.args(arguments).env("PATH", real_search_path());
        match command.env_remove("NVCC_PREPEND_FLAGS").env_remove("NVCC_APPEND_FLAGS").output() {
            Ok(output) => String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            Err(why) => why.to_string(),
        }
    };
    let listed = nvcc(&["--list-gpu-arch"]);
    let mut architectures: Vec<u32> =
        listed.lines().filter_map(|line| line.strip_prefix("compute_")?.parse().ok()).collect();
    architectures.sort_unstable();
    if architectures.is_empty() {
        return Err(format!("{} --list-gpu-arch failed: {}", choices.toolkit.nvcc.display(), listed.trim()));
    }
    let has_profile = |home: &PathBuf| home.join("nvcc.profile").exists();
    let beside = choices.toolkit.nvcc.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
    // Only a script in nvcc's place has to be asked where the real one is.
    let home = beside.filter(has_profile).or_else(|| {
        let steps = nvcc(&["--dryrun", "-E", "-x", "cu", "/dev/null"]);
        steps.lines().find_map(|line| line.strip_prefix("#$ _HERE_=")).map(PathBuf::from).filter(has_profile)
    });
    let is_clang = |real: &OsStr| fs::canonicalize(real).is_ok_and(|file| file_name(file).contains("clang"));
    let clangs =
        choices.programs.iter().filter(|(name, real)| name.contains("clang") || is_clang(real.as_ref()));
    let is_old = |real: &Path| {
        let output = Command::new(real).arg("-dumpversion").env("PATH", real_search_path()).output();
        output.is_ok_and(|it| is_before_gcc_6(&String::from_utf8_lossy(&it.stdout)))
    };
    let gccs = choices.programs.iter().filter(|(name, _)| plain_compiler(name).is_some());
    Ok(Abilities {
        old_gccs: gccs.filter(|(_, real)| is_old(real)).map(|(name, _)| name.clone()).collect(),
        architectures,
        nvcc_home: home.map(Into::into),
        has_linkage_options: nvcc(&["--help"]).contains("--static-global-template-stub"),
        clangs: clangs.map(|(name, _)| name.clone()).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_never_changes() {
        assert_eq!(stable_hash(*b"foobar"), 0x8594_4171_f739_67e8);
        let choices = r#"{"wanted": ["90"], "cudrv": "/usr/bin/cudrv", "programs": [["cc", "/usr/bin/cc"]]}"#;
        assert_eq!(name(&serde_json::from_str(choices).unwrap()), "524e912322a06c81");
    }
}
