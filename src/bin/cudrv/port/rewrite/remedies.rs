//! Flags that would break some correct programs, so they are added only after a compile has failed.

use super::command_line::{Argument, CommandLine, Language, Tool};

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// A header that another one used to include.
    Include(String),
    Standard(&'static str),
    Define(&'static str),
    HostFlag(&'static str),
    /// Linkers once took libraries in any order.
    RepeatLibraries,
    /// The SDK had its own copy of GLEW, under another name.
    SystemGlew,
    /// The SDK's libraries have classes, such as the GUI's, that ours do not.
    SdkLibrariesFirst,
}

impl Remedy {
    pub fn apply(&self, line: &mut CommandLine) {
        match self {
            Self::Include(header) => line.arguments.push(Argument::option("-include", header)),
            Self::Standard(standard) => {
                line.arguments.retain(|argument| argument.name != "-std");
                let dialect = if line.tool == Tool::Nvcc { "c" } else { "gnu" };
                line.prepend([Argument::flag(&format!("-std={dialect}{standard}"))]);
            }
            Self::Define(name) => line.prepend([Argument::joined("-D", name)]),
            Self::HostFlag(flag) => line.arguments.extend(line.for_host_compiler(&[flag])),
            Self::SdkLibrariesFirst => {
                let ours =
                    line.arguments.iter().position(|it| it.name == "-L" && it.value.ends_with("/first"));
                line.arguments[ours.unwrap_or(0)..].rotate_left(ours.map_or(0, |_| 1));
            }
            Self::SystemGlew => {
                let old =
                    line.arguments.iter_mut().filter(|it| it.name == "-l" && it.value.starts_with("GLEW_"));
                old.for_each(|library| *library = Argument::joined("-l", "GLEW"));
            }
            Self::RepeatLibraries => {
                let is_library =
                    |it: &&Argument| it.name == "-l" || it.name.is_empty() && it.value.ends_with(".a");
                let libraries: Vec<_> = line.arguments.iter().filter(is_library).cloned().collect();
                line.arguments.extend(libraries);
            }
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Include(header) => format!("-include {header}"),
            Self::Standard(standard) => format!("-std=c{standard}"),
            Self::Define(name) => format!("-D{name}"),
            Self::HostFlag(flag) => (*flag).to_owned(),
            Self::RepeatLibraries => "libraries last".to_owned(),
            Self::SystemGlew => "-lGLEW".to_owned(),
            Self::SdkLibrariesFirst => "with the SDK's own libraries".to_owned(),
        }
    }
}

/// Headers that old versions of other headers included, each with the names that show it to be missing.
const HEADERS: &[&str] = &[
    "unistd.h read write close sleep usleep getopt optarg optind getpid access unlink getcwd chdir sysconf lseek \
     gethostname isatty fork pipe",
    "stdio.h printf fprintf sprintf snprintf sscanf fopen FILE stderr stdout EOF puts perror",
    "stdlib.h malloc calloc free exit atoi atof rand srand getenv qsort EXIT_FAILURE EXIT_SUCCESS RAND_MAX",
    "string.h memcpy memset memcmp strlen strcmp strncmp strcpy strncpy strcat strstr strchr strtok strcasecmp",
    "stdint.h int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t intptr_t",
    "stddef.h ptrdiff_t offsetof NULL",
    "limits.h INT_MAX INT_MIN UINT_MAX LONG_MAX CHAR_BIT",
    "float.h FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON",
    "math.h sqrt sqrtf fabs fabsf pow powf floor ceil exp log sin cos isnan isinf M_PI",
    "assert.h assert",
    "time.h time clock clock_gettime CLOCKS_PER_SEC",
    "sys/time.h gettimeofday",
    "sys/types.h uint ushort ulong",
    "algorithm sort find copy fill reverse min_element max_element transform",
    "numeric accumulate iota",
    "limits numeric_limits",
    "memory auto_ptr shared_ptr unique_ptr",
    "functional function",
    "stdexcept runtime_error logic_error invalid_argument out_of_range",
    "iostream cout cerr endl",
    "string string",
    "vector vector",
];

const THRUST_HEADERS: &[&str] = &[
    "thrust/sort.h sort sort_by_key stable_sort stable_sort_by_key is_sorted",
    "thrust/reduce.h reduce reduce_by_key",
    "thrust/scan.h inclusive_scan exclusive_scan inclusive_scan_by_key exclusive_scan_by_key",
    "thrust/extrema.h min_element max_element minmax_element",
    "thrust/count.h count count_if",
    "thrust/unique.h unique unique_by_key",
    "thrust/remove.h remove remove_if",
    "thrust/sequence.h sequence",
    "thrust/host_vector.h host_vector",
    "thrust/device_ptr.h device_ptr device_pointer_cast",
    "thrust/device_malloc.h device_malloc",
    "thrust/device_free.h device_free",
    "thrust/execution_policy.h device host",
    "thrust/tuple.h tuple make_tuple get",
    "thrust/pair.h pair make_pair",
    "thrust/iterator/zip_iterator.h zip_iterator make_zip_iterator",
    "thrust/iterator/counting_iterator.h counting_iterator make_counting_iterator",
    "thrust/iterator/constant_iterator.h constant_iterator make_constant_iterator",
];

/// How gcc, clang and nvcc say that they do not know a name.
const UNKNOWN_NAME: &[&str] = &[
    "was not declared",
    "has not been declared",
    "undeclared",
    "is undefined",
    "has no member",
    "is not a member of",
    "not name a",
    "unknown type name",
    "no member named",
    "must be available",
];

fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

fn error_lines(errors: &str) -> impl Iterator<Item = &str> {
    errors.lines().filter(|line| contains_any(line, &["error:", "error #"]))
}

fn missing_header(error: &str, is_cpp: bool) -> Option<&'static str> {
    // gcc goes on to suggest some other name.
    let error = error.split("; did you mean").next().filter(|error| contains_any(error, UNKNOWN_NAME))?;
    let names: Vec<_> = error.split(['\'', '"']).skip(1).step_by(2).collect();
    let table = if names.contains(&"thrust") { THRUST_HEADERS } else { HEADERS };
    let mut rows = table.iter().filter_map(|row| row.split_once(' '));
    let found = rows.find(|(_, declared)| declared.split_whitespace().any(|name| names.contains(&name)));
    found.map(|(header, _)| header).filter(|header| is_cpp || header.ends_with(".h"))
}

/// The remedies for the faults that `errors` shows.
pub fn recognise(errors: &str, line: &CommandLine) -> Vec<Remedy> {
    let is_cpp = !line.has_source(Language::C);
    let is_old = !line.asks_for_a_recent_standard();
    let mut remedies = Vec::new();
    let mut add = |applies: bool, remedy: Remedy| {
        if applies && !remedies.contains(&remedy) {
            remedies.push(remedy);
        }
    };
    for error in error_lines(errors) {
        if let Some(header) = missing_header(error, is_cpp) {
            add(is_old, Remedy::Include(header.to_owned()));
        }
        add(
            error.contains("requires at least C++") || error.contains("requires C++ 17"),
            Remedy::Standard("++17"),
        );
        add(is_old && error.contains("[-Werror"), Remedy::HostFlag("-w"));
        let is_in_old_cutil = ["cutil.h", "cutil_inline"]
            .iter()
            .any(|name| error.split("error").next().is_some_and(|at| at.contains(name)));
        add(is_in_old_cutil, Remedy::Include("cutil_override.h".to_owned()));
        let names_a_template = contains_any(error, &["\"texture\"", "\"surface\""]);
        add(
            names_a_template && contains_any(error, &["already been declared", "ambiguous"]),
            Remedy::Define("CUDRV_NO_TEXTURE_MACRO"),
        );
        add(error.contains("taking reference of texture"), Remedy::Define("CUDRV_TEXTURE_OBJECTS"));
        // gcc 14 made errors of these.
        let was_a_warning = contains_any(
            error,
            &["[-Wimplicit-", "[-Wint-conversion", "[-Wincompatible-", "[-Wreturn-mismatch"],
        );
        add(!is_cpp && was_a_warning, Remedy::HostFlag("-fpermissive"));
    }
    add(errors.contains("cannot find -lGLEW_"), Remedy::SystemGlew);
    let needs_no_pie = errors.contains("when making a PIE object");
    add(needs_no_pie, Remedy::HostFlag("-no-pie"));
    if !needs_no_pie && errors.contains("undefined reference") {
        add(line.tool != Tool::Nvcc, Remedy::RepeatLibraries);
        add(
            line.values("-l").any(|name| name.starts_with("cutil") || name.starts_with("shrutil")),
            Remedy::SdkLibrariesFirst,
        );
    }
    remedies
}

/// The older defaults of the language, to try when the build names no standard and nothing else helps.
pub fn older_standards(errors: &str, line: &CommandLine) -> Vec<Remedy> {
    let lacks_something = |error: &str| {
        contains_any(error, &["No such file", "file not found", "ld returned", "linker command"])
            || contains_any(error, UNKNOWN_NAME) && !contains_any(error, &["'std'", "\"std\""])
    };
    let standards: &[&str] = match (line.has_source(Language::C), line.sources().len()) {
        _ if line.words().iter().any(|word| word.contains("-std"))
            || error_lines(errors).all(lacks_something) =>
        {
            &[]
        }
        (_, 0) => &[],
        (true, _) if line.tool == Tool::Nvcc => &[],
        (true, _) => &["17", "89"],
        (false, _) => &["++14", "++03"],
    };
    standards.iter().map(|standard| Remedy::Standard(standard)).collect()
}

/// A compiler's messages without colours, and with plain quotes.
pub fn plain_text(output: &str) -> String {
    let mut pieces = output.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces
        .map(|piece| piece.split_once(|end: char| end.is_ascii_alphabetic()).map_or("", |(_, text)| text));
    [first].into_iter().chain(rest).collect::<String>().replace(['‘', '’'], "'")
}
