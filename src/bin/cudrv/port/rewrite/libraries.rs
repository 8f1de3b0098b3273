//! Rewrites a link.

use super::command_line::{Argument, CommandLine, Tool};
use super::{Additions, Files};
use crate::port::journal::{Entry, Topic};
use crate::port::settings::Settings;

/// The libraries that a toolkit may have dropped, and what does their job.
const SUCCESSORS: &[(&str, &str)] = &[
    ("cudartemu", "cudart"),
    ("cufftemu", "cufft"),
    ("cublasemu", "cublas"),
    ("cublas_device", ""),
    ("tlshook", ""),
    ("nvToolsExt", ""),
    ("nppi", "nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc"),
    (
        "nppi_static",
        "nppial_static nppicc_static nppidei_static nppif_static nppig_static nppim_static nppist_static \
         nppisu_static nppitc_static",
    ),
    ("npp", "nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps nppc"),
];

pub fn rewrite(
    line: &mut CommandLine,
    additions: Additions,
    settings: &Settings,
    files: &dyn Files,
    changes: &mut Vec<Entry>,
) {
    let Settings { root, choices, .. } = settings;
    let in_toolkit = |name: &str| files.exists(&format!("{root}/lib64/lib{name}.so"));
    if additions == Additions::With {
        for argument in std::mem::take(&mut line.arguments) {
            match successors(&argument, files).filter(|_| !in_toolkit(&argument.value)) {
                Some(names) => {
                    changes.push((Topic::Removed, argument.words.join(" ")));
                    line.arguments.extend(names.split_whitespace().map(|name| Argument::joined("-l", name)));
                }
                None => line.arguments.push(argument),
            }
        }
    }

    // A toolkit from pip or conda is not on the loader's path.
    if let Some(lib) = choices.toolkit.lib.as_ref().filter(|lib| !lib.starts_with("/usr/lib")) {
        let is_shared_library =
            |file: &str| file.contains(".so") && (file.starts_with(root) || file.starts_with(lib));
        if line.values("-l").any(in_toolkit)
            || line.values("").any(is_shared_library)
            || line.values("-cudart").any(|it| it == "shared")
        {
            line.arguments.push(Argument::option("-Xlinker", &format!("-rpath={lib}")));
        }
    }
    line.arguments.extend(
        ["lib64", "lib64/stubs"].map(|directory| Argument::joined("-L", &format!("{root}/{directory}"))),
    );
    if additions == Additions::Without {
        return;
    }

    line.prepend([Argument::joined("-L", &format!("{root}/first"))]);
    if ["-static", "-static-pie", "-nostdlib", "-nodefaultlibs"].iter().any(|name| line.has(name)) {
        return;
    }
    // nvcc adds the runtime itself, and a shared library may mean to use its program's.
    let is_host = line.tool != Tool::Nvcc;
    let wanted = [
        ("cutil", true),
        ("cudart", is_host && !line.has("-shared")),
        ("stdc++", is_host && !line.is_cpp_driver()),
    ];
    let scripts = wanted.iter().filter(|(_, is_wanted)| *is_wanted);
    line.arguments.extend(scripts.map(|(name, _)| Argument::joined("-l", &format!("cudrv-port-{name}"))));
}

fn successors(argument: &Argument, files: &dyn Files) -> Option<&'static str> {
    let name = argument.value.as_str();
    match argument.name.as_str() {
        "-l" if ["cutil_i386", "cutil32", "cutil64", "shrutil", "shrutil_i386"]
            .contains(&name.trim_end_matches('D')) =>
        {
            Some("cutil")
        }
        "-l" => SUCCESSORS.iter().find(|(old, _)| *old == name).map(|(_, new)| *new),
        "" if (name.contains("/libcutil") || name.contains("/libshrutil")) && !files.exists(name) => {
            Some("cutil")
        }
        _ => None,
    }
}
