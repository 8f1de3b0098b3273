//! Builds the crate many ways, quickly: Cargo compiles the build script once, and each test then
//! runs that script and rustc as Cargo would, in a folder of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use tempfile::TempDir;

pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
pub const INTEROP_FEATURES: [&str; 5] = ["gl", "egl", "vdpau", "profiler", "d3d"];
/// The toolkit that the snapshot is of.
pub const SNAPSHOT_VERSION: &str = "13.5";

/// The root of a pinned set of headers, such as "12.4".
pub fn toolkit(version: &str) -> PathBuf {
    piece(&format!("headers-{version}"))
}

/// The root of any piece that scripts/toolkit fetches.
pub fn piece(name: &str) -> PathBuf {
    stdout(Command::new(Path::new(CHECKOUT).join("scripts/toolkit")).arg(name)).trim().into()
}

/// The variables that bindgen needs on a machine where libclang has to be fetched.
static LIBCLANG: LazyLock<String> =
    LazyLock::new(|| stdout(&mut Command::new(Path::new(CHECKOUT).join("scripts/set-up"))));

/// A command that can load libclang.
pub fn with_libclang(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(LIBCLANG.lines().filter_map(|setting| setting.split_once('=')));
    command
}

/// Links each of `names` in `from` into `to`.
pub fn link_all(from: &Path, to: &Path, names: &[&str]) {
    fs::create_dir_all(to).unwrap();
    for name in names {
        std::os::unix::fs::symlink(from.join(name), to.join(name)).unwrap();
    }
}

/// What a command prints. It must succeed.
#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, text(&output));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&*output.stdout, &*output.stderr].concat()).into_owned()
}

/// Writes a file and the folders above it. An unchanged file keeps its time, for Cargo's sake.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = path.as_ref();
    if !fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    path.to_owned()
}

pub fn skip(name: &str, why: &str) {
    use std::io::Write;
    // Not `eprintln!`, which the test harness captures.
    std::io::stderr().write_all(format!("SKIP {name}: {why}\n").as_bytes()).unwrap();
}

/// Compiles C source into `folder/libcuda.so.1`.
pub fn fake_driver(folder: &Path, source: &str) -> PathBuf {
    let (source, library) = (write(folder.join("driver.c"), source), folder.join("libcuda.so.1"));
    stdout(
        Command::new("cc")
            .args(["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o"])
            .args([&library, &source]),
    );
    library
}

/// The package in `dependant/`, built by Cargo against CUDA 12.4.
pub struct Dependant {
    folder: PathBuf,
    /// Cargo's JSON message for each artifact of the first build.
    artifacts: Vec<serde_json::Value>,
}

pub static DEPENDANT: LazyLock<Dependant> = LazyLock::new(|| {
    let (checkout, folder) = (Path::new(CHECKOUT), Path::new(env!("CARGO_TARGET_TMPDIR")).join("second-sys"));
    let read =
        |name: &str| fs::read_to_string(checkout.join("tests/raw_bindings/dependant").join(name)).unwrap();
    for name in ["build.rs", "src/main.rs"] {
        write(folder.join(name), read(name));
    }
    write(folder.join("second.h"), include_str!("../../c-tests/raw/second.h"));
    write(folder.join("Cargo.toml"), read("Cargo.toml.in").replace("@CHECKOUT@", CHECKOUT));
    fs::copy(checkout.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut dependant = Dependant { folder, artifacts: Vec::new() };
    dependant.artifacts = dependant.build(&[]);
    dependant
});

impl Dependant {
    pub fn build(&self, variables: &[(&str, &str)]) -> Vec<serde_json::Value> {
        // Our own target folder, where bindgen is compiled already.
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut cargo = with_libclang(env!("CARGO"));
        cargo.args(["build", "--message-format=json-render-diagnostics", "--target-dir"]).arg(target);
        cargo.current_dir(&self.folder).env("CUDA_PATH", toolkit("12.4")).env_remove("CUDRV_LINK");
        let messages = stdout(cargo.envs(variables.iter().copied()));
        let messages = messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        messages.filter(|message| message["reason"] == "compiler-artifact").collect()
    }

    /// The file that was built for a target of this kind in this package.
    pub fn file(&self, package: &str, kind: &str) -> PathBuf {
        let matches = |artifact: &&serde_json::Value| {
            let id = artifact["package_id"].as_str().unwrap();
            let named = id.contains(&format!("#{package}@")) || id.contains(&format!("/{package}#"));
            named && artifact["target"]["kind"][0] == kind
        };
        self.artifacts.iter().find(matches).unwrap()["filenames"][0].as_str().unwrap().into()
    }
}

/// One run of the build script, with default features and an environment that names no toolkit.
pub struct Build {
    script: Command,
    features: Vec<&'static str>,
    folder: TempDir,
}

impl Build {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut script = with_libclang(DEPENDANT.file("cudrv-sys", "custom-build"));
        for name in ["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV", "CUDRV_LINK", "DOCS_RS"] {
            script.env_remove(name);
        }
        let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
        script.current_dir(CHECKOUT).env("CARGO_MANIFEST_DIR", CHECKOUT).env("OUT_DIR", folder.path());
        script.env("HOST", &host).env("CARGO_CFG_TARGET_POINTER_WIDTH", "64");
        Self { script, features: Vec::new(), folder }.target(&host)
    }

    /// A build from the snapshot, as on docs.rs.
    pub fn snapshot() -> Self {
        Self::new().env("DOCS_RS", "1")
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.script.env(name, value);
        self
    }

    pub fn target(self, triple: &str) -> Self {
        let words: Vec<&str> = triple.split('-').collect();
        self.env("TARGET", triple).env("CARGO_CFG_TARGET_ARCH", words[0]).env("CARGO_CFG_TARGET_OS", words[2])
    }

    pub fn features(mut self, features: &[&'static str]) -> Self {
        for feature in features {
            self.script.env(format!("CARGO_FEATURE_{}", feature.to_uppercase()), "1");
        }
        self.features.extend(features);
        self
    }

    #[track_caller]
    pub fn run(mut self) -> Built {
        Built { directives: stdout(&mut self.script), features: self.features, folder: self.folder }
    }

    /// The message with which the script stops the build.
    #[track_caller]
    pub fn error(mut self) -> String {
        let output = self.script.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", text(&output));
        String::from_utf8(output.stderr).unwrap()
    }
}

pub struct Built {
    directives: String,
    features: Vec<&'static str>,
    folder: TempDir,
}

impl Built {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// What follows each `cargo::KEY=`.
    pub fn values(&self, key: &str) -> Vec<&str> {
        let prefix = format!("cargo::{key}=");
        self.directives.lines().filter_map(|line| line.strip_prefix(&prefix)).collect()
    }

    /// The folder of the generated files.
    pub fn bindings(&self) -> &Path {
        Path::new(self.values("rustc-env=CUDRV_BINDINGS")[0])
    }

    /// Compiles the crate, which must give no warning, and then a program on it.
    #[track_caller]
    pub fn compile(&self, program: &str) -> PathBuf {
        stdout(&mut self.rustc_program(program));
        self.folder().join("program")
    }

    pub fn rustc_program(&self, program: &str) -> Command {
        let libc = DEPENDANT.file("libc", "lib");
        let library = self.folder().join("libcudrv_sys.rlib");
        let rustc = |source: &Path| {
            let mut rustc = Command::new("rustc");
            rustc
                .current_dir(CHECKOUT)
                .args(["--edition=2024", "-Dwarnings", "--out-dir"])
                .arg(self.folder());
            rustc.arg(source).arg(format!("--extern=libc={}", libc.display()));
            rustc.args(self.values("rustc-link-search").iter().map(|folder| format!("-L{folder}")));
            rustc
        };
        if !library.exists() {
            let features = self.features.iter().map(|feature| format!("--cfg=feature=\"{feature}\""));
            stdout(
                rustc(Path::new("src/lib.rs"))
                    .args(["--crate-type=lib", "--crate-name=cudrv_sys"])
                    .args(features)
                    .args(self.values("rustc-cfg").iter().map(|cfg| format!("--cfg={cfg}")))
                    .args(self.values("rustc-link-lib").iter().map(|library| format!("-l{library}")))
                    .env("CUDRV_BINDINGS", self.bindings()),
            );
        }
        let mut rustc = rustc(&write(self.folder().join("program.rs"), program));
        rustc.arg(format!("--extern=cudrv_sys={}", library.display()));
        rustc.arg(format!("-Ldependency={}", libc.parent().unwrap().display()));
        rustc
    }
}
