//! Finds the headers and libraries that were installed with the command.

use std::env;
use std::path::{Path, PathBuf};

use cudrv_sys::__internal::error::printable_path;

/// Under a library directory. It has the version in its name, as the protocol is private to a release.
const RUN_LIBRARY: &str = concat!("cudrv/run/libcudrv-run.so.", env!("CARGO_PKG_VERSION"));

/// Where `cargo install` built the command, and left the sources. `make dist` records no such path.
const SOURCES: Option<&str> = match option_env!("CUDRV_DIST") {
    Some(_) => None,
    None => Some(env!("CARGO_MANIFEST_DIR")),
};

/// A tree of this release's files.
pub struct Installation {
    /// The directory that holds `include` and `lib`.
    pub prefix: PathBuf,
    pub run_library: PathBuf,
}

/// Looks beside the command, in the package that pip installed with it, and in the system's prefixes.
/// The error is the cause and the fix.
pub fn find() -> Result<Installation, String> {
    let command = env::current_exe().unwrap_or_default();
    let own = command.ancestors().nth(2).unwrap_or(Path::new("/usr/local"));
    // uv may link to the command in a wheel that is only unpacked: NAME.data/scripts/cudrv.
    let unpacked =
        own.parent().filter(|_| own.extension().is_some_and(|it| it == "data")).map(Path::to_owned);
    let wheels =
        crate::toolkit::package_dirs(own).into_iter().chain(unpacked).map(|packages| packages.join("cudrv"));
    for prefix in [own.into()].into_iter().chain(wheels).chain(["/usr/local".into(), "/usr".into()]) {
        for directory in ["lib", "lib64", &format!("lib/{}-linux-gnu", env::consts::ARCH)] {
            let run_library = prefix.join(directory).join(RUN_LIBRARY);
            if run_library.is_file() {
                return Ok(Installation { prefix, run_library });
            }
        }
    }
    Err(format!(
        "  cause: there is no lib/{RUN_LIBRARY} under {}; cargo install builds the command alone\n  \
           fix:   {}",
        printable_path(own),
        how_to_install(own)
    ))
}

/// The command that installs the rest of cudrv under `prefix`.
pub fn how_to_install(prefix: &Path) -> String {
    let quoted = |path: &Path| shlex::try_quote(&printable_path(path)).unwrap_or_default().into_owned();
    match SOURCES.map(Path::new).filter(|sources| sources.join("Makefile").is_file()) {
        Some(sources) => format!("run `make install -C {} PREFIX={}`", quoted(sources), quoted(prefix)),
        None => format!("run `make install PREFIX={}` in a checkout of cudrv", quoted(prefix)),
    }
}
