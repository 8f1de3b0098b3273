//! The command line of nvcc, gcc or clang, split into options and files.

use super::Files;

#[derive(Clone, Debug, PartialEq)]
pub enum Tool {
    Nvcc,
    /// gcc or clang, by the name that the build used.
    Host(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    C,
    Cpp,
    Cuda,
    Other,
}

/// An option with its value, or an input file.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    /// The option's short name; empty for a file.
    pub name: String,
    pub value: String,
    /// As it was written.
    pub words: Vec<String>,
}

impl Argument {
    pub fn flag(word: &str) -> Self {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        Self { name: name.into(), value: value.into(), words: vec![word.into()] }
    }

    pub fn option(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: value.into(), words: vec![name.into(), value.into()] }
    }

    pub fn joined(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: value.into(), words: vec![format!("{name}{value}")] }
    }
}

/// nvcc's options that take a value, past and present: the short name, then its other spellings.
const NVCC_OPTIONS: &str = "-o --output-file, -include --pre-include, -l --library, -D --define-macro, \
    -U --undefine-macro, -I --include-path, -isystem --system-include, -L --library-path, -odir --output-directory, \
    -ccbin --compiler-bindir, -arbin --archiver-binary, -cudart --cudart, -cudadevrt --cudadevrt, \
    -ldir --libdevice-directory, -target-dir --target-directory, -MF --dependency-output, \
    -MT --dependency-target-name, -x --x, -std --std, -m --machine, -O --optimize, -t --threads, \
    -Xcompiler --compiler-options, -Xlinker --linker-options, -Xarchive --archive-options, -Xptxas --ptxas-options, \
    -Xnvlink --nvlink-options, -Xcicc, -Xcudafe, -Xfatbin, -Xopencc --opencc-options, -po, -keep-dir --keep-dir, \
    -time --time, -run-args --run-args, -arch --gpu-architecture --gpu-name, -code --gpu-code, \
    -gencode --generate-code, -rdc --relocatable-device-code, -e --entries, -maxrregcount --maxrregcount, \
    -ftz --ftz, -prec-div --prec-div, -prec-sqrt --prec-sqrt, -fmad --fmad, -default-stream --default-stream, \
    -Werror --Werror, -optf --options-file, -diag-suppress --diag-suppress, -diag-error --diag-error, \
    -diag-warn --diag-warn, -dopt --dopt, -split-compile --split-compile, -host-compilation --host-compilation, \
    -ext --extern-mode, -int --intern-mode, -dir --export-dir, -cl-version --cl-version, \
    -static-global-template-stub --static-global-template-stub, \
    -device-entity-has-hidden-visibility --device-entity-has-hidden-visibility";

const HOST_OPTIONS: &str = "-o, -I, -L, -l, -D, -U, -x, -include, -imacros, -isystem, -iquote, -idirafter, -isysroot, \
    -MF, -MT, -MQ, -Xlinker, -Xassembler, -Xpreprocessor, -Xclang, -T, -u, -z, -e, -B, -target, --param, --sysroot";

/// nvcc's flags that look like `-l` with a library.
const NOT_LIBRARIES: [&str; 5] = ["-lib", "-link", "-lineinfo", "-lto", "-ltoir"];

/// The options that stop before the link. nvcc's long names are the same with another dash, or are listed.
const STOPS: &[&str] = &[
    "-c",
    "-S",
    "-E",
    "-M",
    "-MM",
    "-fsyntax-only",
    "-r",
    "-cuda",
    "-cubin",
    "-fatbin",
    "-ptx",
    "-optix-ir",
    "-ltoir",
    "-dc",
    "-dw",
    "-dlink",
    "-lib",
    "-compile",
    "-preprocess",
    "-device-c",
    "-device-w",
    "-device-link",
    "-generate-dependencies",
    "-generate-nonsystem-dependencies",
];

#[derive(Clone)]
pub struct CommandLine {
    pub tool: Tool,
    pub arguments: Vec<Argument>,
}

impl CommandLine {
    /// Reads the options in response files too, since CMake puts the include path there.
    pub fn parse(tool: Tool, words: &[String], files: &dyn Files) -> Self {
        // A larger one is a list of objects, which may not fit on a command line.
        let read = |file: &str| files.read(file).filter(|content| content.len() < 1 << 16);
        let mut arguments = Vec::new();
        for argument in split(&tool, words) {
            let content = match (argument.name.as_str(), &tool) {
                ("-optf", _) => read(&argument.value),
                ("", Tool::Host(_)) => argument.value.strip_prefix('@').and_then(read),
                _ => None,
            };
            match content.as_deref().and_then(shlex::split) {
                Some(words) => arguments.extend(split(&tool, &words)),
                None => arguments.push(argument),
            }
        }
        Self { tool, arguments }
    }

    pub fn words(&self) -> Vec<String> {
        self.arguments.iter().flat_map(|argument| argument.words.clone()).collect()
    }

    /// Whether the option is there, with one dash or two.
    pub fn has(&self, name: &str) -> bool {
        self.arguments.iter().any(|it| it.name == name || it.name.strip_prefix('-') == Some(name))
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments.iter().filter(move |it| it.name == name).map(|it| it.value.as_str())
    }

    pub fn prepend(&mut self, arguments: impl IntoIterator<Item = Argument>) {
        self.arguments.splice(..0, arguments);
    }

    /// The arguments that bring these flags to the host compiler.
    pub fn for_host_compiler(&self, flags: &[&str]) -> Vec<Argument> {
        match self.tool {
            Tool::Nvcc if !flags.is_empty() => vec![Argument::option("-Xcompiler", &flags.join(","))],
            _ => flags.iter().map(|flag| Argument::flag(flag)).collect(),
        }
    }

    /// False for a question such as `--version`.
    pub fn has_inputs(&self) -> bool {
        self.has("") || self.has("-optf")
    }

    pub fn sources(&self) -> Vec<(&str, Language)> {
        // nvcc's -x holds for every file, and gcc's for those after it.
        let mut forced = self.values("-x").last().filter(|_| self.tool == Tool::Nvcc);
        let mut sources = Vec::new();
        for Argument { name, value, .. } in &self.arguments {
            match name.as_str() {
                "-x" => forced = Some(value.as_str()).filter(|language| *language != "none"),
                "" => sources.extend(self.language(value, forced).map(|language| (value.as_str(), language))),
                _ => {}
            }
        }
        sources
    }

    fn language(&self, file: &str, forced: Option<&str>) -> Option<Language> {
        Some(match forced.or(file.rsplit_once('.').map(|(_, extension)| extension)) {
            Some("c") if forced.is_none() && self.is_cpp_driver() => Language::Cpp,
            Some("c") => Language::C,
            Some("c++" | "cpp" | "cc" | "cxx" | "C" | "CPP" | "ii" | "c++-header") => Language::Cpp,
            Some("cu") if self.tool == Tool::Nvcc => Language::Cuda,
            Some("h" | "hpp" | "S" | "cu" | "ptx") => Language::Other,
            _ if forced.is_some() || file == "-" => Language::Other,
            _ => return None,
        })
    }

    pub fn is_cpp_driver(&self) -> bool {
        matches!(&self.tool, Tool::Host(name) if name.contains("++"))
    }

    pub fn has_sources(&self) -> bool {
        !self.sources().is_empty()
    }

    pub fn has_source(&self, wanted: Language) -> bool {
        self.sources().iter().any(|(_, language)| *language == wanted)
    }

    /// The sources, without their directories.
    pub fn source_names(&self) -> Vec<String> {
        self.sources().iter().filter_map(|(file, _)| file.rsplit('/').next()).map(str::to_owned).collect()
    }

    /// The sources or else the output, for a message.
    pub fn subject(&self) -> String {
        match self.has_sources() {
            true => self.source_names().join(" "),
            false => self
                .values("-o")
                .last()
                .and_then(|file| file.rsplit('/').next())
                .unwrap_or("a.out")
                .to_owned(),
        }
    }

    /// The files that `nvcc -ptx` writes.
    pub fn ptx_outputs(&self) -> Vec<String> {
        let directory = self.values("-odir").last().unwrap_or(".");
        let beside =
            |name: &String| format!("{directory}/{}.ptx", name.rsplit_once('.').map_or(&name[..], |it| it.0));
        match self.values("-o").last() {
            _ if !self.has("-ptx") || self.has("-dryrun") => Vec::new(),
            Some(file) => (!file.starts_with("/dev/")).then(|| file.to_owned()).into_iter().collect(),
            None => self.source_names().iter().map(beside).collect(),
        }
    }

    pub fn is_relocatable(&self) -> bool {
        self.has("-dc") || self.has("-device-c") || self.values("-rdc").last() == Some("true")
    }

    pub fn links(&self) -> bool {
        let is_header = |file: &str| file.ends_with(".h") || file.ends_with(".hpp");
        !STOPS.iter().any(|name| self.has(name))
            && !self.values("").all(is_header)
            && !self.values("-x").any(|language| language.ends_with("-header"))
    }

    pub fn has_link_time_optimisation(&self) -> bool {
        ["-dlto", "-dlink-time-opt", "-lto", "-ltoir", "-optix-ir"].iter().any(|name| self.has(name))
            || self
                .values("-gencode")
                .chain(self.values("-code"))
                .chain(self.values("-arch"))
                .any(|it| it.contains("lto_"))
    }

    /// Code that asks for C++17 or later was written for today's compilers.
    pub fn asks_for_a_recent_standard(&self) -> bool {
        let standard = self.values("-std").last().unwrap_or_default();
        ["++17", "++1z", "++2"].iter().any(|recent| standard.contains(recent))
    }

    /// Whether this is one of configure's or CMake's experiments, which are allowed to fail.
    pub fn is_a_probe(&self, directory: &str) -> bool {
        let marks = ["conftest", "CMakeTmp", "CMakeScratch", "CompilerId", "__cmake_determine"];
        self.values("").chain([directory]).any(|path| marks.iter().any(|mark| path.contains(mark)))
    }
}

fn split(tool: &Tool, words: &[String]) -> Vec<Argument> {
    let table = if *tool == Tool::Nvcc { NVCC_OPTIONS } else { HOST_OPTIONS };
    let short_names: std::collections::HashMap<_, _> = table
        .split(", ")
        .flat_map(|names| names.split(' ').map(move |name| (name, names.split(' ').next().unwrap_or(name))))
        .collect();
    let mut words = words.iter();
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let mut argument = Argument::flag(word);
        match short_names.get(argument.name.as_str()) {
            _ if word == "-" || !word.starts_with('-') => {
                (argument.name, argument.value) = (String::new(), word.clone())
            }
            Some(short) => {
                argument.name = (*short).to_owned();
                if let Some(value) = (!word.contains('=')).then(|| words.next()).flatten() {
                    argument.value = value.clone();
                    argument.words.push(value.clone());
                }
            }
            None if *tool == Tool::Nvcc && NOT_LIBRARIES.contains(&word.as_str()) => {}
            None => {
                let joinable: &[&str] =
                    if *tool == Tool::Nvcc { &["-I", "-L", "-l"] } else { &["-I", "-L", "-l", "-o", "-x"] };
                if let Some(name) = joinable.iter().find(|name| word.starts_with(**name)) {
                    argument = Argument::joined(name, &word[name.len()..]);
                }
            }
        }
        arguments.push(argument);
    }
    arguments
}
