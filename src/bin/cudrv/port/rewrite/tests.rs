use std::collections::HashMap;

use super::command_line::{CommandLine, Tool};
use super::remedies::{self, Remedy};
use super::*;
use crate::port::settings::{Abilities, Choices, Toolkit};

/// Files, with their content. A directory exists if it has a file.
struct Tree(&'static [(&'static str, &'static str)]);

const ALWAYS_THERE: [&str; 4] =
    ["/cuda/bin/nvcc", "/cuda/include/driver_types.h", "/port/lib64/libcudart.so", "sdk/cutil.h"];

impl Files for Tree {
    fn exists(&self, path: &str) -> bool {
        let mut files = ALWAYS_THERE.into_iter().chain(self.0.iter().map(|(name, _)| *name));
        files.any(|file| file == path || file.starts_with(&format!("{path}/")))
    }

    fn is_same(&self, a: &str, b: &str) -> bool {
        a == b
    }

    fn read(&self, path: &str) -> Option<String> {
        self.0.iter().find(|(name, _)| *name == path).map(|(_, content)| (*content).to_owned())
    }
}

/// CUDA 13, for the GPUs that are `wanted`.
fn settings(wanted: &[&str]) -> Settings {
    let toolkit = Toolkit {
        root: "/cuda".into(),
        include: "/cuda/include".into(),
        lib: Some("/cuda/lib64".into()),
        nvcc: "/cuda/bin/nvcc".into(),
    };
    let choices = Choices {
        wanted: wanted.iter().map(|name| (*name).to_owned()).collect(),
        include: "/ours".into(),
        toolkit,
        programs: vec![("cc".into(), "/usr/bin/cc".into())],
        ..Choices::default()
    };
    let abilities = Abilities {
        architectures: vec![75, 80, 86, 90, 100, 120],
        nvcc_home: Some("/cuda/bin".into()),
        ..Abilities::default()
    };
    Settings { root: "/port".into(), choices, abilities }
}

fn parse(command: &str, files: &Tree) -> CommandLine {
    let words: Vec<_> = command.split(' ').map(str::to_owned).collect();
    let tool = if words[0] == "nvcc" { Tool::Nvcc } else { Tool::Host(words[0].clone()) };
    CommandLine::parse(tool, &words[1..], files)
}

fn rewritten(command: &str, settings: &Settings) -> Rewritten {
    rewrite(&parse(command, &Tree(&[])), Additions::With, settings, &Tree(&[]))
}

/// The options of those names in the rewritten command.
fn options(command: &str, names: &[&str], settings: &Settings) -> String {
    let arguments = rewritten(command, settings).line.arguments.into_iter();
    arguments
        .filter(|it| names.contains(&it.name.as_str()))
        .flat_map(|it| it.words)
        .collect::<Vec<_>>()
        .join(" ")
}

fn architectures(flags: &str, wanted: &[&str]) -> String {
    options(&format!("nvcc {flags} a.cu"), &["-arch", "-code", "-gencode"], &settings(wanted))
}

#[test]
fn dead_architectures_are_replaced_in_every_spelling() {
    for old in [
        "-c",
        "-arch sm_13",
        "-arch=compute_20",
        "--gpu-name sm_11",
        "--gpu-architecture=compute_20 --gpu-code=sm_20,sm_21",
        "-arch compute_35 -code sm_80",
        "-gencode=arch=compute_10,code=\"sm_10,compute_10\" -gencode arch=compute_70,code=sm_70",
        "--generate-code=arch=compute_52,code=[compute_52,sm_52]",
        "-arch=sm_101",
    ] {
        assert_eq!(architectures(old, &["90"]), "-arch=sm_90", "{old}");
        assert_eq!(architectures(old, &[]), "-arch=sm_75", "{old}");
    }
}

#[test]
fn other_architectures_stay() {
    for kept in [
        "-arch=sm_80",
        "-arch native",
        "-arch=all",
        "-arch=sm_90a",
        "-arch=sm_130",
        "-gencode arch=compute_100,code=sm_100",
    ] {
        assert_eq!(architectures(kept, &["90"]), kept);
    }
    let live = "-gencode arch=compute_80,code=sm_80";
    let mixed = format!("-gencode arch=compute_35,code=sm_35 {live}");
    assert_eq!(architectures(&mixed, &["80"]), live);
    assert_eq!(
        architectures(&mixed, &["90"]),
        format!("-gencode=arch=compute_90,code=[sm_90,compute_90] {live}")
    );
    assert_eq!(architectures(&format!("-cubin {mixed}"), &["90"]), live);
}

#[test]
fn several_gpus_and_unknown_ones_get_code() {
    assert_eq!(architectures("-c", &["80", "90"]).matches("-gencode").count(), 2);
    assert_eq!(architectures("-ptx", &["80", "90"]), "-arch=sm_80");
    assert_eq!(architectures("-c", &["130"]), "-arch=sm_120");
}

#[test]
fn lockstep_follows_the_architectures_unless_it_is_chosen() {
    let mut settings = settings(&["90"]);
    for (flags, expected) in [
        ("-c", Lockstep::Always),
        ("-arch=sm_61", Lockstep::Always),
        ("-arch=sm_70", Lockstep::IfNeeded),
        ("-arch=native", Lockstep::IfNeeded),
        ("-dlto", Lockstep::Never),
    ] {
        let Rewritten { line, lockstep, .. } = rewritten(&format!("nvcc {flags} a.cu"), &settings);
        assert_eq!(
            (lockstep, line.has("-DCUDRV_LOCKSTEP_")),
            (expected, expected != Lockstep::Never),
            "{flags}"
        );
    }
    for chosen in [Lockstep::Always, Lockstep::Never] {
        settings.choices.lockstep = chosen;
        assert!(
            ["nvcc a.cu", "nvcc -arch=sm_90 a.cu"]
                .iter()
                .all(|it| rewritten(it, &settings).lockstep == chosen)
        );
    }
}

#[test]
fn dead_options_go_with_their_values() {
    let command = "nvcc -deviceemu -po maxrregcount=16 -Xopencc -O3 -m32 --machine 32 -ccbin /opt/gcc44 -ccbin g++-4.4 \
                   -Xcompiler -m32,-fPIC -Xptxas -abi=no -std=c++17 -arch=sm_90 -c a.cu -o -m32";
    let words = rewritten(command, &settings(&[])).line.words().join(" ");
    assert_eq!(
        words,
        "-DCUDRV_LOCKSTEP_ -Xcompiler -fPIC -std=c++17 -arch=sm_90 -c a.cu -o -m32 -I/ours/cutil -I/ours"
    );
    assert_eq!(options("nvcc -ccbin /port/bin/cc a.cu", &["-ccbin"], &settings(&[])), "-ccbin /usr/bin/cc");
}

#[test]
fn our_headers_come_after_the_projects_and_before_the_sdks() {
    let paths = |command| options(command, &["-I"], &settings(&[]));
    assert_eq!(
        paths("g++ -I/cuda/include -Imine -I sdk -c a.cpp"),
        "-Imine -I/ours/cutil -I sdk -I/ours -I/cuda/include"
    );
    assert_eq!(paths("nvcc --include-path=mine -c a.cu"), "--include-path=mine -I/ours/cutil -I/ours");
    let files = Tree(&[("flags.rsp", "-I\"sdk\" -DX=1\n")]);
    assert_eq!(parse("nvcc --options-file flags.rsp a.cu", &files).words(), ["-Isdk", "-DX=1", "a.cu"]);
}

#[test]
fn each_language_is_relaxed_with_its_own_flags() {
    let has = |command, flag: &str| rewritten(command, &settings(&[])).line.words().join(" ").contains(flag);
    assert!(has("gcc -c a.c", "-fcommon") && !has("gcc -c a.c", "-fpermissive"));
    assert!(
        has("g++ -c a.c", "-fpermissive")
            && has("gcc -xc++ -c a.c", "-fpermissive")
            && has("nvcc a.cu", "-fpermissive")
    );
    assert!(has("clang++ -c a.cpp", "-fno-strict-return") && !has("clang++ -c a.cpp", "-fsanitize"));
    assert!(!has("g++ -fsanitize=undefined -c a.cpp", "trap-on-error"));
    assert!(!has("g++ -std=c++20 -c a.cpp", "-f") && !has("g++ a.o", "-f"));
}

#[test]
fn only_links_get_libraries() {
    let libraries = |command| options(command, &["-l"], &settings(&[]));
    assert_eq!(libraries("gcc a.o"), "-lcudrv-port-cutil -lcudrv-port-cudart -lcudrv-port-stdc++");
    assert_eq!(libraries("g++ -shared a.o -lcutil_i386 -lnvToolsExt"), "-lcutil -lcudrv-port-cutil");
    assert_eq!(libraries("nvcc -lineinfo a.cu -lcudartemu"), "-lcudart -lcudrv-port-cutil");
    assert!(
        libraries("nvcc a.o -lcublas_device -lnppi_static").starts_with("-lnppial_static -lnppicc_static")
    );
    for no_link in [
        "gcc -c a.c",
        "gcc -static a.o",
        "g++ a.hpp",
        "nvcc -lib a.o",
        "nvcc --device-c a.cu",
        "nvcc -M a.cu",
    ] {
        assert_eq!(libraries(no_link), "", "{no_link}");
    }
    assert_eq!(options("gcc a.o -lcudart", &["-Xlinker"], &settings(&[])), "-Xlinker -rpath=/cuda/lib64");
    assert_eq!(options("gcc a.o -lm", &["-Xlinker"], &settings(&[])), "");
}

#[test]
fn any_command_line_keeps_its_files_in_order() {
    let words = [
        "-arch",
        "sm_13",
        "-c",
        "-I",
        "-l",
        "a.cu",
        "b.c",
        "-x",
        "cu",
        "-",
        "",
        "=",
        "-Xcompiler",
        "-code=",
        "é",
        "-ptx",
        "@",
    ];
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..500 {
        let tail: Vec<_> = (0..random.usize(1..8)).map(|_| words[random.usize(..words.len())]).collect();
        let command = format!("{} {}", ["nvcc", "gcc"][random.usize(..2)], tail.join(" "));
        let (before, after) = (parse(&command, &Tree(&[])), rewritten(&command, &settings(&["90"])).line);
        assert_eq!(before.words(), tail);
        assert!(before.values("").eq(after.values("")), "{command}");
    }
}

#[test]
fn remedies_answer_the_errors_of_each_compiler() {
    let recognised =
        |errors, command| remedies::recognise(&remedies::plain_text(errors), &parse(command, &Tree(&[])));
    let include = |header: &str| vec![Remedy::Include(header.to_owned())];
    assert_eq!(
        recognised(
            "a.cpp:1: \x1b[01merror: \x1b[m\x1b[K‘usleep’ was not declared in this scope",
            "g++ a.cpp"
        ),
        include("unistd.h")
    );
    assert_eq!(
        recognised("a.cu(1): error: namespace \"thrust\" has no member \"sort\"", "nvcc a.cu"),
        include("thrust/sort.h")
    );
    assert_eq!(
        recognised("a.cpp:1: error: 'sort' is not a member of 'std'", "g++ a.cpp"),
        include("algorithm")
    );
    assert_eq!(
        recognised(
            "a.cpp:1: error: 'reed' was not declared in this scope; did you mean 'read'?",
            "g++ a.cpp"
        ),
        []
    );
    assert_eq!(recognised("a.cpp:1: error: unused variable [-Werror=unused]", "g++ -std=c++17 a.cpp"), []);
}

fn findings(files: &Tree) -> makefile::Findings {
    makefile::read(&["Makefile".to_owned()], "/p", HashMap::new(), &settings(&[]), files)
}

#[test]
fn toolkits_in_makefiles_are_overridden() {
    let found = findings(&Tree(&[
        (
            "/p/Makefile",
            "TOP = ..\ninclude $(TOP)/make.config Makefile\nNVCC := $(CUDA_DIR)/bin/nvcc\nCC = /gone/bin/nvcc -O2 $(X)\n",
        ),
        (
            "/p/../make.config",
            "CUDA_DIR = /usr/local/cuda-4.2/ # old\nexport MY_CUDA ?= /cuda\nCUDA_BIN=/cuda/bin",
        ),
    ]));
    let overrides: Vec<_> = found.overrides.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(
        overrides,
        ["CC=/port/bin/nvcc -O2 $(X)", "CUDA_BIN=/port/bin", "CUDA_DIR=/port/", "MY_CUDA=/port"]
    );
}

#[test]
fn host_compilers_in_makefiles_are_overridden() {
    let found = findings(&Tree(&[
        ("/p/Makefile", "A = /usr/bin/cc -g\nB = cc-4.4\nC = cc\nD = /opt/cc\nE = cc-12\nF = /gone/cc-ar\n"),
        ("/opt/cc", ""),
    ]));
    assert_eq!(found.overrides.values().collect::<Vec<_>>(), ["/port/bin/cc -g", "/port/bin/cc"]);
}

#[test]
fn other_variables_in_makefiles_are_left_alone() {
    let found = findings(&Tree(&[
        (
            "/p/Makefile",
            "CUDA_DIR ?= src/cuda\nNVCC ?= nvcc -O3\nPREFIX = /cuda\nCUDA_SDK = /gone/cuda\nCUDA_CODE = /p/cuda\n\
             CUDA_HOME = /other\nCC = /gone/bin/nvcc\nCC += -g\na:\n\t/gone/bin/nvcc a.cu\n",
        ),
        ("/p/cuda/a.cu", ""),
        ("/other/bin/nvcc", ""),
    ]));
    assert!(found.overrides.is_empty(), "{found:?}");
    assert_eq!(found.unset, ["CUDA_DIR", "NVCC"]);
    assert_eq!(found.changes.iter().filter(|(topic, _)| *topic == Topic::HardCoded).count(), 3, "{found:?}");
}
