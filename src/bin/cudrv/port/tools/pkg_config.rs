//! pkg-config. NVIDIA's packages have the toolkit's version in their names, so `cudart-7.5` left with that toolkit.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::port::child::exec;
use crate::port::journal::{self, Topic};
use crate::port::process::appended;
use crate::port::settings::Settings;
use crate::port::stand_in;

/// Runs pkg-config, after describing the toolkit's library under each such name that it does not know.
pub fn run(real: &Path, arguments: &[OsString], settings: &Settings) -> u8 {
    let mut command = Command::new(real);
    let directory = settings.root.join("pkgconfig");
    let words = arguments.iter().filter_map(|word| word.to_str()).flat_map(|word| word.split([' ', ',']));
    for package in words {
        let Some(description) = describe(package, settings) else { continue };
        let is_known = Command::new(real).args(["--exists", package]).status().is_ok_and(|it| it.success());
        let supply = || {
            std::fs::create_dir_all(&directory)?;
            stand_in::replace_file(&directory.join(format!("{package}.pc")), description.as_bytes())
        };
        if !is_known && supply().is_ok() {
            journal::record(&[(Topic::Supplied, format!("{package}.pc"))]);
            command.env("PKG_CONFIG_PATH", appended("PKG_CONFIG_PATH", &directory));
        }
    }
    exec(command.args(arguments))
}

fn describe(package: &str, settings: &Settings) -> Option<String> {
    let (name, version) = package.split_once('-')?;
    let (major, minor) = version.split_once('.')?;
    major.parse::<u8>().and(minor.parse::<u8>()).ok()?;
    let detached = settings.detached();
    let root = detached.display();
    let libraries = ["lib64", "lib64/stubs"]
        .into_iter()
        .find(|place| !name.contains('/') && settings.root.join(format!("{place}/lib{name}.so")).exists())?;
    Some(format!(
        "cudaroot={root}\nlibdir={root}/{libraries}\nincludedir={root}/include\n\n\
         Name: {name}\nDescription: CUDA's {name}\nVersion: {version}\n\
         Libs: -L${{libdir}} -l{name}\nCflags: -I${{includedir}}\n"
    ))
}
