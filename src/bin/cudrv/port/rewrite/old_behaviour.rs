//! Makes the host compiler give old code the meaning that gcc 4 gave it.

use super::arguments::Tool;
use super::command_line::{CommandLine, Language, Role};
use super::remedies::Remedy;
use crate::port::journal::{Entry, Topic};
use crate::port::process::{file_name, variable};
use crate::port::settings::{Settings, is_before_gcc_6};

#[derive(PartialEq)]
enum Family {
    Gcc,
    Clang,
    /// It may refuse the flags of both.
    Other,
}

fn family(line: &CommandLine, settings: &Settings) -> Family {
    let name = match &line.tool {
        Tool::Host(name) => name.clone(),
        Tool::Nvcc => {
            let ccbin = line.paths("-ccbin").last().map(Into::into).or(variable("NVCC_CCBIN"));
            ccbin.filter(|it| !std::path::Path::new(it).is_dir()).map_or("gcc".to_owned(), file_name)
        }
    };
    match name.contains("clang") || settings.abilities.clangs.contains(&name) {
        true => Family::Clang,
        false if ["icc", "icpc", "icpx", "nvc++", "pgc++", "xlc++"].contains(&name.as_str()) => Family::Other,
        false if settings.abilities.old_gccs.contains(&name) => Family::Other,
        false if name.rsplit_once('-').is_some_and(|(_, version)| is_before_gcc_6(version)) => Family::Other,
        false => Family::Gcc,
    }
}

/// Adds the flags that refuse no valid program, and change the meaning of none. They come first, so that the
/// project's own win.
pub fn restore(line: &mut CommandLine, role: Role, settings: &Settings, changes: &mut Vec<Entry>) {
    let family = family(line, settings);
    if role == Role::Test || family == Family::Other || line.asks_for_a_recent_standard() {
        return;
    }
    let mut flags = Vec::new();
    let mut allow = |what: &str, with: &[&'static str]| {
        changes.push((Topic::OldBehaviour, what.to_owned()));
        flags.extend_from_slice(with);
    };
    if line.has_source(Language::C) && role == Role::Step {
        allow("defining a C global in several files", &["-fcommon"]);
    }
    let is_cpp = line.has_source(Language::Cpp) || line.has_source(Language::Cuda);
    let no_return = "ending a function without its `return`";
    match family {
        _ if !is_cpp => {}
        Family::Clang => allow(no_return, &["-fno-strict-return"]),
        // These would change the project's own sanitizer.
        _ if line.has_host_flag(|flag| flag.starts_with("-fsanitize=")) => {}
        _ => allow(no_return, &["-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error"]),
    }
    // The flag for a null `this` makes gcc refuse valid constant expressions, so this warning decides.
    if is_cpp && role == Role::Step && family == Family::Gcc {
        flags.extend(["-Wnonnull-compare", "-Wno-error=nonnull-compare"]);
    }
    let arguments: Vec<_> = flags.into_iter().map(|flag| line.for_host_compiler(flag)).collect();
    line.prepend(arguments);
}

/// The remedy for a file that may test `this`, if no warning would show that it does. A second try can undo it.
pub fn assumed(line: &CommandLine, settings: &Settings) -> Option<Remedy> {
    let hides = ["-w", "--disable-warnings", "-Wno-nonnull-compare"];
    let is_unseen = line.can_repeat() && line.has_host_flag(|flag| hides.contains(&flag));
    let is_cpp = line.has_source(Language::Cpp) || line.has_source(Language::Cuda);
    let applies =
        is_unseen && is_cpp && !line.asks_for_a_recent_standard() && family(line, settings) != Family::Other;
    applies.then_some(Remedy::NullThis)
}

/// The remedy for a file that the compiler has seen to test `this`.
pub fn shown_by(messages: &str, line: &CommandLine) -> Option<Remedy> {
    let signs = ["'this' compared to NULL", "'this' pointer cannot be null"];
    (signs.iter().any(|sign| messages.contains(sign)) && !line.asks_for_a_recent_standard())
        .then_some(Remedy::NullThis)
}

/// Whether the errors are those that the flag for a null `this` causes.
pub fn has_broken(messages: &str) -> bool {
    messages.contains("is not a constant expression")
}
