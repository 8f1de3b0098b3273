//! Finds our library and the real driver.

use std::env;
use std::path::{Path, PathBuf};

use cudrv_sys::__internal::error::printable_path;
use cudrv_sys::__internal::run_protocol as protocol;
use cudrv_sys::loader;

/// Under a library directory. It has the version in its name, as the protocol is private to a release.
const LIBRARY: &str = concat!("cudrv/run/libcudrv-run.so.", env!("CARGO_PKG_VERSION"));
const OVERRIDE: &str = "CUDRV_RUN_LIBRARY";

/// The full path of our library.
pub fn library() -> Result<PathBuf, String> {
    if let Some(path) = env::var_os(OVERRIDE).filter(|path| !path.is_empty()).map(PathBuf::from) {
        let found = path.canonicalize().ok().filter(|path| path.is_file());
        return found.ok_or_else(|| format!("{OVERRIDE} is {}, which is not a file", printable_path(&path)));
    }
    let own_prefix = env::current_exe().ok().and_then(|path| Some(path.parent()?.parent()?.to_owned()));
    let prefixes: Vec<PathBuf> = own_prefix.into_iter().chain(["/usr/local".into(), "/usr".into()]).collect();
    let directories = ["lib".into(), "lib64".into(), format!("lib/{}-linux-gnu", env::consts::ARCH)];
    let mut candidates =
        prefixes.iter().flat_map(|prefix| directories.iter().map(|name| prefix.join(name).join(LIBRARY)));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        let searched: Vec<_> = prefixes.iter().map(|prefix| printable_path(prefix)).collect();
        format!(
            "cudrv run needs its library, which is not installed\n  \
             cause: there is no lib/{LIBRARY} under {}; cargo install builds the command alone\n  \
             fix:   run `make install PREFIX={}` in cudrv's source tree, or set {OVERRIDE} to that file",
            searched.join(" or "),
            searched[0],
        )
    })
}

/// The driver that the program would load without us, or why there is none.
pub fn driver() -> Result<PathBuf, String> {
    loader::load().map_err(|why| why.to_string())?;
    let found = loader::path().ok_or("the libcuda.so.1 that was found has no cuInit")?;
    // Under another `cudrv run`, what we found is that one's library.
    Ok(found.with_file_name(protocol::DRIVER).read_link().unwrap_or(found))
}

/// Whether `dlopen("libcuda.so")` may find this driver too.
pub fn has_unversioned_name(driver: &Path) -> bool {
    driver.with_file_name("libcuda.so").exists()
}
