use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::makefile::Makefiles;
use super::*;
use crate::port::journal::Topic;
use crate::port::settings::{Abilities, Choices, Toolkit};

/// A directory with CUDA 13 and a stand-in. In the tests' commands and results, `~` stands for it.
struct Machine {
    directory: tempfile::TempDir,
    settings: Settings,
}

impl Machine {
    fn new(wanted: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let at = |path: &str| directory.path().join(path).into();
        let toolkit = Toolkit {
            root: at("cuda"),
            include: at("cuda/include"),
            lib: Some(at("cuda/lib64")),
            nvcc: at("cuda/bin/nvcc"),
        };
        let choices = Choices {
            wanted: wanted.iter().map(|name| (*name).to_owned()).collect(),
            include: at("ours"),
            toolkit,
            programs: vec![("g++".into(), at("usr/g++"))],
            ..Choices::default()
        };
        let abilities = Abilities {
            architectures: vec![75, 80, 86, 90, 100, 120],
            nvcc_home: Some(at("cuda/bin")),
            ..Abilities::default()
        };
        let settings = Settings { root: at("port"), choices, abilities, ..Settings::default() };
        let machine = Self { directory, settings };
        let files = "cuda/bin/nvcc cuda/include/driver_types.h usr/g++ port/lib64/libcudart.so port/sdk/lib/libcutil.a \
                     port/sdk/common/inc/cutil.h port/sdk/common/inc/cutil_math.h port/sdk/common/inc/stopwatch.h";
        files.split_whitespace().for_each(|file| machine.write(file, ""));
        machine
    }

    fn write(&self, file: &str, content: &str) {
        let file = self.directory.path().join(file);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, self.expanded(content)).unwrap();
        std::fs::set_permissions(file, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn expanded(&self, text: &str) -> String {
        text.replace('~', self.directory.path().to_str().unwrap())
    }

    fn shortened(&self, text: &str) -> String {
        text.replace(self.directory.path().to_str().unwrap(), "~")
    }

    fn parse(&self, command: &str) -> CommandLine {
        let words: Vec<OsString> = self.expanded(command).split(' ').map(Into::into).collect();
        let tool =
            if words[0] == "nvcc" { Tool::Nvcc } else { Tool::Host(words[0].to_str().unwrap().into()) };
        CommandLine::parse(tool, &words[1..])
    }

    fn rewritten(&self, command: &str) -> Rewritten {
        rewrite(&self.parse(command), Role::Step, &[], &self.settings)
    }

    fn words(&self, line: &CommandLine) -> String {
        self.shortened(line.words().join(OsStr::new(" ")).to_str().unwrap())
    }

    /// The options of those names in the rewritten command.
    fn options(&self, command: &str, names: &[&str]) -> String {
        let mut line = self.rewritten(command).line;
        line.arguments.retain(|it| names.contains(&it.name.as_str()));
        self.words(&line)
    }

    fn remedies(&self, errors: &str, command: &str) -> Vec<Remedy> {
        evidence::remedies(
            &evidence::plain_text(&self.expanded(errors)),
            &self.parse(command),
            &self.settings,
        )
    }

    fn makefile(&self, content: &str) -> Makefiles {
        self.write("p/Makefile", content);
        Makefiles::read(&["Makefile".into()], &self.directory.path().join("p"), BTreeMap::new())
    }
}

fn architectures(flags: &str, wanted: &[&str]) -> String {
    Machine::new(wanted).options(&format!("nvcc {flags} a.cu"), &["-arch", "-code", "-gencode"])
}

fn code_for(target: u32) -> String {
    format!("-gencode=arch=compute_75,code=[sm_{target},compute_75]")
}

#[test]
fn dead_architectures_are_replaced_in_every_spelling() {
    for old in [
        "-c",
        "-arch sm_13",
        "-arch=compute_20",
        "--gpu-name sm_11",
        "--gpu-architecture=compute_20 --gpu-code=sm_20,sm_21",
        "-gencode=arch=compute_10,code=\"sm_10,compute_10\" -gencode arch=compute_70,code=sm_70",
        "--generate-code=arch=compute_52,code=[compute_52,sm_52]",
    ] {
        assert_eq!(architectures(old, &["90"]), code_for(90), "{old}");
        assert_eq!(architectures(old, &[]), code_for(75), "{old}");
    }
    assert_eq!(architectures("-arch=sm_101", &["90"]), "-gencode=arch=compute_90,code=[sm_90,compute_90]");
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
    assert_eq!(architectures(&mixed, &["90"]), format!("{} {live}", code_for(90)));
    assert_eq!(architectures(&format!("-cubin {mixed}"), &["90"]), live);
    for shared in ["-gencode arch=compute_60,code=[sm_60,sm_80]", "-arch compute_35 -code sm_80"] {
        assert_eq!(architectures(shared, &["90"]), format!("{} {}", code_for(80), code_for(90)));
    }
}

#[test]
fn several_gpus_and_unknown_ones_get_code() {
    assert_eq!(architectures("-c", &["80", "90"]), format!("{} {}", code_for(80), code_for(90)));
    assert_eq!(architectures("-cubin", &["80", "90"]), "-gencode=arch=compute_75,code=sm_80");
    assert_eq!(architectures("-c", &["130"]), code_for(120));
}

#[test]
fn lockstep_follows_the_architectures_unless_it_is_chosen() {
    let mut machine = Machine::new(&["90"]);
    for (flags, expected) in [
        ("-c", Lockstep::Always),
        ("-arch=sm_61", Lockstep::Always),
        ("-arch=sm_70", Lockstep::IfNeeded),
        ("-arch=native", Lockstep::IfNeeded),
        ("-dlto", Lockstep::Never),
    ] {
        let Rewritten { line, lockstep, obstacle, .. } = machine.rewritten(&format!("nvcc {flags} a.cu"));
        let is_on = expected != Lockstep::Never;
        assert_eq!(
            (lockstep, line.has("-DCUDRV_LOCKSTEP_"), obstacle.is_none()),
            (expected, is_on, is_on),
            "{flags}"
        );
    }
    for chosen in [Lockstep::Always, Lockstep::Never] {
        machine.settings.choices.lockstep = chosen;
        assert!(
            ["nvcc a.cu", "nvcc -arch=sm_90 a.cu"].iter().all(|it| machine.rewritten(it).lockstep == chosen)
        );
    }
}

#[test]
fn dead_options_go_with_their_values() {
    let machine = Machine::new(&[]);
    let command = "nvcc -deviceemu -po maxrregcount=16 -Xopencc -O3 -m32 --machine 32 -ccbin /opt/gcc44 -ccbin g++-4.4 \
                   -Xcompiler -m32,-fPIC -Xptxas -abi=no -std=c++17 -arch=sm_90 -c a.cu -o -m32";
    assert_eq!(
        machine.words(&machine.rewritten(command).line),
        "-DCUDRV_LOCKSTEP_ -Xcompiler -fPIC -std=c++17 -arch=sm_90 -c a.cu -o -m32 -I~/port/bridges"
    );
    assert_eq!(machine.options("nvcc -ccbin ~/port/bin/g++ a.cu", &["-ccbin"]), "-ccbin ~/usr/g++");
}

#[test]
fn the_include_path_keeps_its_order() {
    let machine = Machine::new(&[]);
    let paths = |command| machine.options(command, &["-I", "-isystem", "-idirafter"]);
    assert_eq!(paths("g++ -Ia -I~/cuda/include -I b -c a.cpp"), "-Ia -I~/port/bridges -I~/cuda/include -I b");
    assert_eq!(paths("nvcc --include-path=mine -c a.cu"), "--include-path=mine -I~/port/bridges");
    let hidden = machine.options("nvcc -std=c++17 -Xcompiler -O2,-I~/cuda/include -c a.cu", &["-Xcompiler"]);
    assert_eq!(hidden, "-Xcompiler -I~/port/bridges -Xcompiler -O2,-I~/cuda/include");
}

#[test]
fn options_files_are_split_as_each_compiler_does() {
    let content = br#"-DA=it's -I"a b"/c d\ e -DQ=\"q\" #f' """#;
    assert_eq!(
        arguments::words_of_file(&Tool::Nvcc, content),
        ["-DA=it's", "-Ia b/c", "d e", "-DQ=q", "#f'", ""]
    );
    let content = b"'-DA=\"a b\"' -DQ=\\\"q\\\"\r\n#f";
    assert_eq!(
        arguments::words_of_file(&Tool::Host("gcc".into()), content),
        ["-DA=\"a b\"", "-DQ=\"q\"", "#f"]
    );
}

#[test]
fn an_options_file_is_opened_up_only_to_change_it() {
    let machine = Machine::new(&[]);
    machine.write("new", "-std=c++17 -arch=sm_90");
    machine.write("old", "-optf ~/old -m32 -optf ~/new");
    let words = |command| machine.words(&machine.rewritten(command).line);
    assert_eq!(words("nvcc -optf ~/new -dlink a.o"), "-optf ~/new -dlink a.o");
    assert_eq!(words("nvcc -optf ~/old -dlink a.o"), "-optf ~/old -std=c++17 -arch=sm_90 -dlink a.o");
}

#[test]
fn a_first_try_has_no_flag_that_accepts_or_refuses_more() {
    let machine = Machine::new(&[]);
    let words =
        |command, role| machine.words(&rewrite(&machine.parse(command), role, &[], &machine.settings).line);
    for command in ["g++ a.cpp", "gcc a.c", "nvcc a.cu"] {
        let words = words(command, Role::Step);
        assert!(
            ["permissive", "null-pointer", "-l", "-L", "sdk"].iter().all(|it| !words.contains(it)),
            "{words}"
        );
    }
    assert!(words("gcc -c a.c", Role::Step).contains("-fcommon"));
    assert!(words("clang++ -c a.cpp", Role::Step).contains("-fno-strict-return"));
    assert!(!words("g++ -fsanitize=undefined -c a.cpp", Role::Step).contains("trap-on-error"));
    assert!(!words("g++ -std=c++20 -c a.cpp", Role::Step).contains(" -f"));
    assert!(words("gcc -m32 a.c", Role::Test).starts_with("-m32 a.c -I~/port/bridges -i"));
}

#[test]
fn only_a_link_that_names_the_toolkits_libraries_is_told_where_they_are() {
    let machine = Machine::new(&[]);
    let added = |command| machine.options(command, &["-Xlinker", "-L"]);
    assert_eq!(added("gcc a.o -Lmine -lcudart"), "-Lmine -Xlinker -rpath=~/cuda/lib64 -L~/port/lib64");
    assert_eq!(added("gcc a.o -lm") + &added("gcc -c a.c -lcudart"), "");
    let files = machine
        .options("g++ a.o /gone/libcutil.a /usr/local/cuda-4.2/lib/libcudart.so /gone/libcudart.so", &[""]);
    assert_eq!(files, "a.o ~/port/sdk/lib/libcutil.a ~/port/lib64/libcudart.so /gone/libcudart.so");
}

#[test]
fn any_command_line_keeps_its_files_in_order() {
    let words: Vec<_> = b"-arch|sm_13|-c|-I|-l|a.cu|b.c|-x|cu|-||=|-Xcompiler|-code=|caf\xe9.cu|-ptx|@"
        .split(|it| *it == b'|')
        .collect();
    let (machine, mut random) = (Machine::new(&["90"]), fastrand::Rng::with_seed(14));
    for _ in 0..500 {
        let word =
            |random: &mut fastrand::Rng| OsStr::from_bytes(words[random.usize(..words.len())]).to_owned();
        let command: Vec<_> = (0..random.usize(1..8)).map(|_| word(&mut random)).collect();
        let before =
            CommandLine::parse(if random.bool() { Tool::Nvcc } else { Tool::Host("gcc".into()) }, &command);
        let after = rewrite(&before, Role::Step, &[], &machine.settings).line;
        assert_eq!(before.words(), command);
        assert!(before.paths("").eq(after.paths("")), "{command:?}");
    }
}

#[test]
fn remedies_answer_the_errors_of_each_compiler() {
    let machine = Machine::new(&[]);
    machine.write("z.h", "#include <complex.h>\nvoid f(float complex z);\n");
    for (errors, command, remedy) in [
        (
            "a.cpp:1: \x1b[01merror: \x1b[m\x1b[K‘usleep’ was not declared in this scope",
            "g++ a.cpp",
            Remedy::Include("unistd.h"),
        ),
        (
            "a.cu(1): error: namespace \"thrust\" has no member \"sort\"",
            "nvcc a.cu",
            Remedy::Include("thrust/sort.h"),
        ),
        (
            "a.c:1:10: fatal error: 'cutil.h' file not found",
            "clang a.c",
            Remedy::SdkHeaders("cutil.h".into()),
        ),
        (
            "a.h:1: error: 'uint8_t' in namespace 'std' does not name a type",
            "g++ -std=c++17 a.cpp",
            Remedy::Include("cstdint"),
        ),
        ("~/z.h(2): error: expected a \")\"", "nvcc a.cu", Remedy::OlderStandard("++03")),
        ("inc/cutil_math.h(9): error: no", "nvcc a.cu", Remedy::ReplaceHeader("cutil_math.h".into())),
        ("a.cpp:1: error: reference to 'byte' is ambiguous", "g++ a.cpp", Remedy::OlderStandard("++14")),
        ("a.cu(1): error: \"array\" is ambiguous", "nvcc a.cu", Remedy::OlderStandard("++03")),
        ("ld: cannot find -lcutil: No such file or directory", "g++ a.o", Remedy::SdkLibrary("cutil".into())),
        ("ld: cannot find -lcudartemu", "g++ a.o", Remedy::Successor("cudartemu".into(), "cudart")),
        ("ld: a.o: undefined reference to symbol 'sqrtf@@GLIBC_2.2.5'", "gcc a.o", Remedy::Library("m")),
        ("ld.lld: error: undefined symbol: cuInit", "gcc a.o", Remedy::Library("cuda")),
        ("a.c: undefined reference to `mine'", "gcc -lmine a.o", Remedy::RepeatLibraries),
        ("libb.a(b.o): undefined reference to `a'", "gcc a.o -la -lb", Remedy::RepeatLibraries),
    ] {
        assert_eq!(machine.remedies(errors, command), [remedy], "{errors}");
    }
    for (errors, command) in [
        ("a.cpp:1: error: expected ';' before '}' token", "g++ a.cpp"),
        ("a.cpp:1: error: 'reed' was not declared in this scope; did you mean 'read'?", "g++ a.cpp"),
        ("a.cpp:1: fatal error: other.h: No such file or directory", "g++ a.cpp"),
        ("a.cpp:1: error: unused variable [-Werror=unused]", "g++ -Werror -std=c++17 a.cpp"),
        ("a.cpp:1: error: unused variable [-Werror=unused]", "g++ -Werror=unused a.cpp"),
        ("~/port/sdk/common/inc/cutil.h:1: error: no", "g++ a.cpp"),
        ("a.c: undefined reference to `cutoff'", "gcc a.o -lm"),
    ] {
        assert_eq!(machine.remedies(errors, command), [], "{errors}");
    }
}

#[test]
fn only_code_that_builds_today_is_tried_without_the_bridges() {
    let machine = Machine::new(&[]);
    let blames =
        |errors, command| evidence::blames_the_bridges(errors, &machine.parse(command), &machine.settings);
    let clash = "a.cu(1): error: \"trap\" has already been declared in the current scope";
    assert!(blames(clash, "nvcc -arch=sm_90 a.cu") && !blames(clash, "nvcc -arch=sm_35 a.cu"));
    assert!(!blames("a.cu(1): error: more than one instance of overloaded function \"__shfl\"", "nvcc a.cu"));
    assert!(!blames("a.cu(1): error: expected a \";\"", "nvcc a.cu"));
}

#[test]
fn a_variable_is_overridden_only_if_it_surely_names_a_toolkit_that_is_gone() {
    let machine = Machine::new(&[]);
    machine.write(
        "make.config",
        "CUDA_DIR = /usr/local/cuda-4.2/ # old\r\nexport CUDA_BIN ?= /opt/cuda/3.2/bin\r\n",
    );
    let makefiles = machine.makefile(
        "TOP = ..\ninclude $(TOP)/make.config Makefile\nNVCC := /gone/bin/nvcc\n\
         ifdef GPU\nCC = /gone/bin/nvcc\nCUDA_HOME = /usr/local/cuda-4.2\nendif\n\
         CUDA_A = $(CURDIR)/build/cuda\nCUDA_B = /tmp/build/cuda\nCUDA_C = ~/cuda\nPREFIX = /usr/local/cuda-4.2\n\
         CUDA_D = /usr/local/cuda-4.2\nCUDA_D += more\nCUDA_E = /usr/local/cuda-4.2\nclean: CUDA_E = out\n",
    );
    let gone = makefiles.gone_toolkits(&machine.settings);
    let gone: Vec<_> =
        gone.iter().map(|(name, _, new)| machine.shortened(&format!("{name}={}", new.display()))).collect();
    assert_eq!(
        gone,
        [
            "CUDA_BIN=~/port/detached/cuda/bin",
            "CUDA_DIR=~/port/detached/cuda/",
            "NVCC=~/port/detached/cuda/bin/nvcc"
        ]
    );
}

#[test]
fn a_makefiles_own_default_wins_over_ours() {
    let makefiles = Machine::new(&[]).makefile(
        "CUDA_PATH ?= $(CURDIR)/out\nNVCC ?= nvcc -O3\nCUDA_HOME ?= /usr/local/cuda\n\
         CUDA_INSTALL_PATH ?= /sw/gpu\nall:\n\t$(CUDA_INSTALL_PATH)/bin/nvcc a.cu\n",
    );
    let names = ["CUDA_PATH", "NVCC", "CUDA_HOME", "CUDA_INSTALL_PATH", "CUDACXX"];
    assert_eq!(names.map(|name| makefiles.has_its_own(name)), [true, true, false, false, false]);
}

#[test]
fn only_the_programs_of_a_shell_command_are_replaced() {
    let machine = Machine::new(&[]);
    machine.write("other/nvcc", "");
    machine.write("other/nvcc.profile", "");
    let redirected = |command: &str| {
        let (mut changes, path) = (Vec::new(), machine.expanded("~/cuda/bin"));
        let bytes = shell::redirect(
            machine.expanded(command).as_bytes(),
            path.as_ref(),
            &machine.settings,
            &mut changes,
        );
        (machine.shortened(&String::from_utf8(bytes).unwrap()), changes)
    };
    for (before, after) in [
        ("/gone/nvcc a.cu", "~/port/bin/nvcc a.cu"),
        (
            "cd x&&A=1 ccache \"~/cuda/bin/nvcc\"\\\n a.cu;nvcc",
            "cd x&&A=1 ccache \"~/port/bin/nvcc\"\\\n a.cu;~/port/bin/nvcc",
        ),
        ("g++-4.4 a.cpp | (~/usr/g++ -)", "~/port/bin/g++ a.cpp | (~/port/bin/g++ -)"),
    ] {
        assert_eq!(redirected(before).0, after);
    }
    for same in [
        "rm -f ~/cuda/bin/nvcc \\\n /gone/nvcc",
        "echo 'a; /gone/nvcc' \"b | /gone/nvcc\" c\\; /gone/nvcc >/gone/nvcc",
        "cat <<END\n/gone/nvcc\nEND",
        "./nvcc; $A/nvcc; /gone/arm-linux-g++ \\",
    ] {
        assert_eq!(redirected(same), (same.to_owned(), Vec::new()));
    }
    let other = Path::new(&machine.expanded("~/other/nvcc")).display().to_string();
    assert_eq!(redirected("~/other/nvcc a.cu").1, [(Topic::Bypassed, other)]);
}

#[test]
fn a_recent_standard_is_not_old_unless_its_architecture_is() {
    let machine = Machine::new(&["90"]);
    assert_eq!(machine.rewritten("nvcc -std=c++17 a.cu").lockstep, Lockstep::IfNeeded);
    let by_cmake = "nvcc -std=c++20 --generate-code=arch=compute_52,code=[compute_52,sm_52] a.cu";
    assert_eq!(machine.rewritten(by_cmake).lockstep, Lockstep::IfNeeded);
    assert_eq!(architectures("-std=c++20", &["90"]), "-gencode=arch=compute_90,code=[sm_90,compute_90]");
    assert_eq!(machine.rewritten("nvcc -std=c++17 -arch=sm_60 a.cu").lockstep, Lockstep::Always);
}

#[test]
fn a_gcc_that_is_old_itself_gets_no_flag_that_it_lacks() {
    let mut machine = Machine::new(&[]);
    machine.settings.abilities.old_gccs.push("g++".into());
    machine.write("usr/g++-4.8", "");
    for command in ["g++ -w -c a.cpp", "nvcc -ccbin ~/usr/g++-4.8 -c a.cu"] {
        let words = machine.words(&machine.rewritten(command).line);
        assert!(!words.contains("sanitize") && !words.contains("nonnull"), "{words}");
    }
}
