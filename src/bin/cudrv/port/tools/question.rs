//! Tells a configure test, whose failure is an answer, from a step of the build.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::port::journal::{self, Entry, Topic};
use crate::port::process::variable;
use crate::port::rewrite::Role;
use crate::port::rewrite::arguments::Tool;
use crate::port::rewrite::command_line::CommandLine;

/// The variable that holds `beginning()`.
pub const BEGINNING: &str = "CUDRV_PORT_BEGINNING";

/// The variable that holds `errors()` for the make that runs us.
pub const MAKES_ERRORS: &str = "CUDRV_PORT_MAKES_ERRORS";

/// What autoconf, CMake, Meson, SCons, waf and numpy call the files and directories of their tests.
const MARKS: &str = "conftest CMakeTmp CMakeScratch CompilerId __cmake_determine meson-private .sconf_temp \
                     conf_check_ _configtest -DetectStdlib";

/// The time, and where the errors go that the user sees.
pub fn beginning() -> String {
    format!("{} {}", nanoseconds(SystemTime::now()), errors())
}

/// Where this process's errors go.
pub fn errors() -> String {
    identity("/proc/self/fd/2")
}

fn nanoseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
}

fn identity(file: &str) -> String {
    fs::metadata(file).map_or(String::new(), |it: Metadata| format!("{}:{}", it.dev(), it.ino()))
}

pub fn role(line: &CommandLine) -> Role {
    let directory = std::env::current_dir().unwrap_or_default();
    // Only the last parts of a path: the project itself may lie under any name.
    let has_mark = |path: &Path| {
        let mut parts = path.iter().rev().take(4).map(|part| part.to_string_lossy());
        parts.any(|part| MARKS.split_whitespace().any(|mark| part.contains(mark)))
    };
    match line.paths("").chain(line.paths("-o")).chain([&*directory]).any(has_mark) {
        true => Role::Test,
        // A question for nvcc is about CUDA.
        false if line.tool != Tool::Nvcc && looks_like_a_test(line) => Role::LikelyTest,
        false => Role::Step,
    }
}

/// A hand-written test has a source that was made for it, or hides its errors, or throws its output away.
fn looks_like_a_test(line: &CommandLine) -> bool {
    if line.paths("-o").any(|file| file == Path::new("/dev/null"))
        || line.values("").any(|it| it == "-" || it == "/dev/null")
    {
        return true;
    }
    let beginning = variable(BEGINNING).unwrap_or_default();
    let beginning = beginning.to_string_lossy();
    let Some((start, users_errors)) = beginning.split_once(' ') else { return false };
    let errors = errors();
    let (is_diverted, is_dropped) = (errors != users_errors, errors == identity("/dev/null"));
    if is_diverted && is_dropped {
        return !is_libtools_second_compile(line);
    }
    // The files of `make --output-sync` have no name.
    let is_a_log = fs::metadata("/proc/self/fd/2").is_ok_and(|it| it.is_file() && it.nlink() > 0);
    let is_shared = !is_diverted || variable(MAKES_ERRORS).is_some_and(|makes| makes == *errors);
    if is_a_log && !is_shared && errors == identity("/proc/self/fd/1") {
        return true;
    }
    if !line.has_sources() {
        let tests = journal::entries();
        return line.paths("").any(|object| tests.contains(&entry_for(object)));
    }
    let during_the_build = start.parse().unwrap_or(u128::MAX)..=nanoseconds(SystemTime::now());
    let is_new = |source: &Path| {
        source
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|time| during_the_build.contains(&nanoseconds(time)))
    };
    // The rules of a makefile generate real sources too, but they show the errors.
    let is_a_plain_rule = variable("MAKELEVEL").is_some() && !is_diverted && !is_dropped;
    line.sources().iter().all(|(source, _)| is_new(source)) && !is_a_plain_rule
}

/// libtool compiles each file twice, and hides the errors the second time.
fn is_libtools_second_compile(line: &CommandLine) -> bool {
    let has_twin = |object: &PathBuf| {
        object.file_name().is_some_and(|it| object.with_file_name(".libs").join(it).exists())
    };
    line.outputs("o").iter().any(has_twin)
}

/// The journal's entry for a test, by which a later link of its object is known for one too.
pub fn entry(line: &CommandLine) -> Entry {
    entry_for(&line.outputs("o").pop().unwrap_or_default())
}

fn entry_for(object: &Path) -> Entry {
    (Topic::Question, std::path::absolute(object).unwrap_or_default().display().to_string())
}
