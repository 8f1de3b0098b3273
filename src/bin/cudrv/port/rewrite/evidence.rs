//! Reads a compiler's messages for the faults that a remedy answers. Without one, there is no second try.

use std::path::Path;

use super::arguments::Tool;
use super::command_line::{CommandLine, Language};
use super::remedies::Remedy;
use super::{architectures, missing_includes};
use crate::port::process::{file_name, read_text};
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

/// Errors in code that was valid before C++17.
const BEFORE_CPP17: &[&str] = &[
    "ISO C++17",
    "forbidden in C++17",
    "dynamic exception specification",
    "storage class is not allowed",
    "incrementing a bool",
    "must be invocable as const",
];

/// Errors in code that was valid before C++11.
const BEFORE_CPP11: &[&str] = &[
    "literal operator",
    "invalid suffix on literal",
    "cannot convert 'bool' to",
    "cannot bind rvalue reference",
    "matching function for call to 'make_pair",
    "instance of function template \"std::make_pair",
    "stream' {aka",
    "stream<char>' to",
    "stream<char>' and",
    "stream::__ostream_type",
    "conversion function from \"std::ifstream",
];

/// The names that a standard added to `std`, which `using namespace std` makes ambiguous with a program's own.
const NEW_IN_STD: [(&str, &str); 2] = [
    ("++14", "byte data size empty clamp lerp gcd lcm beta apply sample any optional variant reduce launder"),
    (
        "++03",
        "array tuple hash function ref next prev begin end move forward bind shared_ptr isnan isinf thread",
    ),
];

/// Errors in C that was valid before C23.
const BEFORE_C23: &[&str] =
    &["'bool' cannot be defined", "keyword 'false'", "keyword 'true'", "; expected 0, have"];

/// How the compilers say that two declarations clash.
const CLASH: &[&str] = &["already been de", "ambiguous", "more than one", "redeclar", "redefin", "conflict"];

const MATH: &str = "sqrt cbrt pow exp exp2 log log2 log10 sin cos tan asin acos atan atan2 sincos sinh cosh tanh \
                    floor ceil round lround rint trunc fmod fmin fmax hypot erf erfc lgamma";

fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

fn error_lines(messages: &str) -> impl Iterator<Item = &str> {
    messages.lines().filter(|line| contains_any(line, &["error:", "error #"]))
}

/// The name that follows one of `starts` in each line.
fn names_after<'a>(messages: &'a str, starts: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let rests =
        messages.lines().filter_map(|line| starts.iter().find_map(|start| Some(line.split_once(start)?.1)));
    rests.filter_map(|rest| rest.split(['`', '\'']).find(|name| !name.is_empty()))
}

/// Whether the compiler got as far as the link.
pub fn failed_to_link(messages: &str) -> bool {
    contains_any(messages, &["ld returned", "linker command failed"])
}

/// Whether a symbol is one of cudrv's libraries', by the way that they are named.
pub fn is_ours(symbol: &str) -> bool {
    symbol.starts_with("cudrv_") || has_prefix(symbol, "cut") || has_prefix(symbol, "shr")
}

fn has_prefix(symbol: &str, prefix: &str) -> bool {
    symbol.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_uppercase()))
}

/// What a command lacks of the SDK. These are the only remedies for a configure test.
pub fn missing_from_the_sdk(messages: &str, is_a_test: bool, settings: &Settings) -> Vec<Remedy> {
    let not_found = error_lines(messages).filter_map(|error| {
        let before =
            error.strip_suffix(": No such file or directory").or(error.strip_suffix("' file not found"))?;
        before.rsplit([' ', '\'']).next()
    });
    // A test for a name such as stopwatch.h need not mean the SDK's.
    let is_meant = |name: &&str| !is_a_test || contains_any(name, &["cutil", "cuda", "shr", "sdk", "drvapi"]);
    let headers = not_found.filter(is_meant).filter(|name| settings.sdk_headers().join(name).exists());
    let libraries = missing_libraries(messages)
        .filter(|name| settings.sdk_libraries().join(format!("lib{name}.a")).exists())
        .map(|name| Remedy::SdkLibrary(name.to_owned()));
    headers.map(|name| Remedy::SdkHeaders(name.to_owned())).chain(libraries).collect()
}

fn missing_libraries(messages: &str) -> impl Iterator<Item = &str> {
    let starts = &["cannot find -l", "unable to find library -l", "library not found: "];
    names_after(messages, starts).filter_map(|rest| rest.split([':', ' ']).next())
}

/// The remedies for a failed compile or link. `line` is as the build gave it.
pub fn remedies(messages: &str, line: &CommandLine, settings: &Settings) -> Vec<Remedy> {
    let mut found = missing_from_the_sdk(messages, false, settings);
    error_lines(messages).for_each(|error| for_a_compile(error, line, settings, &mut found));
    for_a_link(messages, line, &mut found);
    found
}

fn for_a_compile(error: &str, line: &CommandLine, settings: &Settings, found: &mut Vec<Remedy>) {
    let (is_cpp, is_old) = (!line.has_source(Language::C), !line.asks_for_a_recent_standard());
    let names_a_standard = line.has_host_flag(|flag| flag.contains("-std") || flag == "-ansi");
    found.extend(missing_includes::header_for(error, is_cpp).map(Remedy::Include));
    found.extend(failed_sdk_header(error, settings).map(Remedy::ReplaceHeader));
    let has = |parts: &[&str]| contains_any(error, parts);
    let mut add = |applies: bool, remedy: Remedy| found.extend(applies.then_some(remedy));
    add(names_a_standard && has(&["requires at least C++", "requires C++ 17"]), Remedy::Cpp17);
    add(has(&["\"texture\"", "\"surface\""]) && has(CLASH), Remedy::Define("CUDRV_NO_TEXTURE_MACRO"));
    add(has(&["taking reference of texture"]), Remedy::Define("CUDRV_TEXTURE_OBJECTS"));
    add(has(&["CU_TARGET_COMPUTE_"]) && !may_set_a_jit_target(error), Remedy::Define("CUDRV_OLD_TARGETS"));
    if !is_old {
        return;
    }
    // This leaves in force an error that the project asked for by name.
    add(has(&["[-Werror"]) && line.has_host_flag(|flag| flag == "-Werror"), Remedy::HostFlag("-Wno-error"));
    add(is_cpp && has(&["[-fpermissive]"]), Remedy::HostFlag("-fpermissive"));
    add(has(&["narrowing]"]), Remedy::HostFlag("-Wno-narrowing"));
    // gcc 14 made errors of these.
    let were_warnings = ["[-Wimplicit-", "[-Wint-conversion", "[-Wincompatible-", "[-Wreturn-mismatch"];
    add(!is_cpp && has(&were_warnings), Remedy::HostFlag("-fpermissive"));
    if names_a_standard {
        return;
    }
    add(is_cpp && has(BEFORE_CPP17), Remedy::OlderStandard("++14"));
    add(is_cpp && (has(BEFORE_CPP11) || may_use_c_complex(error)), Remedy::OlderStandard("++03"));
    add(!is_cpp && line.tool != Tool::Nvcc && has(BEFORE_C23), Remedy::OlderStandard("17"));
    let first_name =
        error.split(['\'', '"', '(']).skip(1).find(|it| it.chars().all(|it| it.is_alphabetic() || it == '_'));
    for (standard, names) in NEW_IN_STD {
        let is_new = names.split(' ').any(|name| Some(name) == first_name);
        add(is_cpp && is_new && has(&["ambiguous", "conflicts with"]), Remedy::OlderStandard(standard));
    }
}

fn place_of(error: &str) -> &Path {
    Path::new(error.split([':', '(']).next().unwrap_or_default())
}

/// Since C++11, <complex.h> leaves `complex` undefined, so `float complex z` is a syntax error.
fn may_use_c_complex(error: &str) -> bool {
    error.contains("error: expected")
        && read_text(place_of(error)).is_some_and(|it| it.contains("<complex.h>"))
}

/// A program that only compares with a dropped target is right. One that asks the driver for it needs an edit.
fn may_set_a_jit_target(error: &str) -> bool {
    let sets_it = |line: &str| line.split("//").next().is_some_and(|code| code.contains("CU_JIT_TARGET"));
    read_text(place_of(error)).is_none_or(|text| text.lines().any(sets_it))
}

/// The name of the header that the error is in, if it is the project's copy of one of the SDK's.
fn failed_sdk_header(error: &str, settings: &Settings) -> Option<String> {
    let place = place_of(error);
    let is_the_projects =
        !place.starts_with(&*settings.root) && !place.starts_with(&*settings.choices.include);
    let name = file_name(place);
    // The others yield to any header of their name.
    let can_replace = name.starts_with("cutil") || name.starts_with("shr");
    (is_the_projects && can_replace && settings.sdk_headers().join(&name).exists()).then_some(name)
}

fn for_a_link(messages: &str, line: &CommandLine, found: &mut Vec<Remedy>) {
    for missing in missing_libraries(messages) {
        // The SDK had its own copy of GLEW, under another name.
        let glew = missing.starts_with("GLEW_").then_some("GLEW");
        let new = SUCCESSORS.iter().find(|(old, _)| *old == missing).map(|(_, new)| *new).or(glew);
        found.extend(new.map(|new| Remedy::Successor(missing.to_owned(), new)));
    }
    found.extend(messages.contains("when making a PIE object").then_some(Remedy::HostFlag("-no-pie")));
    let is_unusable =
        |error: &str| error.contains("libcutil") && error.contains("when making a shared object");
    found.extend(messages.lines().any(is_unusable).then_some(Remedy::ReplaceLibrary));

    let starts = ["undefined reference to symbol ", "undefined reference to ", "undefined symbol: "];
    let symbols: Vec<_> = names_after(messages, &starts).filter_map(|name| name.split('@').next()).collect();

    let is_library = |file: &str| file.ends_with(".a") || file.ends_with(".so");
    let mut from_first_library =
        line.arguments.iter().skip_while(|it| it.name != "-l" && !is_library(&it.text()));
    let is_misordered = from_first_library.any(|it| it.name.is_empty() && !is_library(&it.text()));
    let is_wanted_by_a_library = contains_any(messages, &[".a(", ".so: undefined"]);
    if !symbols.is_empty() && line.tool != Tool::Nvcc && (is_misordered || is_wanted_by_a_library) {
        found.push(Remedy::RepeatLibraries);
    }
    found.extend(symbols.into_iter().filter_map(|symbol| library_of(symbol, line)));
}

/// Old toolchains brought these in by way of other libraries.
fn library_of(symbol: &str, line: &CommandLine) -> Option<Remedy> {
    let starts = |starts: &[&str]| starts.iter().any(|start| symbol.starts_with(start));
    let is_math =
        MATH.split_whitespace().any(|name| name == symbol || symbol.strip_suffix('f') == Some(name));
    Some(match symbol {
        _ if is_ours(symbol) => Remedy::CutilFunctions,
        _ if has_prefix(symbol, "cu") => Remedy::Library("cuda"),
        _ if line.tool == Tool::Nvcc => return None,
        _ if has_prefix(symbol, "cuda") || starts(&["__cuda"]) => Remedy::Library("cudart_static"),
        _ if starts(&["pthread_"]) => Remedy::Library("pthread"),
        _ if starts(&["dlopen", "dlsym", "dlclose"]) => Remedy::Library("dl"),
        _ if starts(&["shm_open", "clock_gettime"]) => Remedy::Library("rt"),
        _ if line.is_cpp_driver() => return None,
        _ if starts(&["std::", "operator ", "__gxx_", "__cxa_", "vtable for __cxx"]) => {
            Remedy::Library("stdc++")
        }
        _ if is_math => Remedy::Library("m"),
        _ => return None,
    })
}

/// Whether our additions to the toolkit's headers broke a command that may work without `cudrv port`.
///
/// Old code is not tried without them: it may then compile and be wrong. A program's own `__shfl` template,
/// for one, would call itself for ever.
pub fn blames_the_bridges(messages: &str, line: &CommandLine, settings: &Settings) -> bool {
    // gcc shows some headers by their real paths.
    let ours = [settings.bridge_headers(), settings.choices.include.join("cutil/bridge")];
    let is_about_ours = |error: &str| {
        contains_any(error, CLASH) && line.has_source(Language::Cuda)
            || contains_any(error, &["cudrv_", "overloaded function \"cu", "overloaded function 'cu"])
    };
    let shows_ours = |message: &str| {
        ours.iter().any(|directory| message.contains(&*directory.to_string_lossy()))
            && !message.contains(" from /")
    };
    (error_lines(messages).any(is_about_ours) || messages.lines().any(shows_ours))
        && !contains_any(messages, &["__shfl", "__ballot", "__any", "__all"])
        && !architectures::names_a_dead_one(line, settings)
}

/// A compiler's messages without colours, and with plain quotes.
pub fn plain_text(output: &str) -> String {
    anstream::adapter::strip_str(output).to_string().replace(['‘', '’'], "'")
}
