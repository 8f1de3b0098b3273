//! `cudrv explain`.

use std::io::Read;
use std::process::ExitCode;

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Description, Error, RuntimeCode, known_codes, printable};
use cudrv_sys::__internal::image::CudaVersion;
use cudrv_sys::CUresult;

use crate::output::{self, diagnosis};

/// Codes that the runtime numbered otherwise before CUDA 10.1: the old number, and today's.
const RENUMBERED: [(u32, u32); 20] = [
    (1, 52),
    (4, 719),
    (6, 702),
    (7, 701),
    (8, 98),
    (10, 101),
    (11, 1),
    (29, 4),
    (30, 999),
    (33, 400),
    (34, 600),
    (38, 100),
    (48, 209),
    (59, 710),
    (70, 800),
    (71, 801),
    (73, 715),
    (74, 716),
    (77, 700),
    (78, 218),
];

/// What other programs print in place of a code: some of the words, today's code, the cause and the fix.
const PARAPHRASES: [(&str, u32, &str, &str); 9] = [
    ("found no nvidia driver", 35, NO_DRIVER, INSTALL_THE_DRIVER),
    ("libcuda.so.1: cannot open shared object file", 35, NO_DRIVER, INSTALL_THE_DRIVER),
    (
        "driver on your system is too old",
        35,
        "this build of PyTorch is for a newer CUDA than the driver supports",
        "update the driver, or install a build for the CUDA version that cudrv doctor shows",
    ),
    (
        "driver/library version mismatch",
        803,
        "the driver's libraries were updated, and the old kernel module is still loaded",
        "reboot; in a container, drop the image's own driver libraries; cudrv doctor shows both versions",
    ),
    (
        "couldn't communicate with the nvidia driver",
        100,
        "the driver's kernel module is not loaded, often after a kernel update or with Secure Boot",
        "install the driver for this kernel and reboot; then check it with cudrv doctor",
    ),
    (
        "no cuda gpus are available",
        100,
        "the driver shows this process no GPU",
        "check CUDA_VISIBLE_DEVICES, and that a container was started with GPU access; cudrv doctor lists the GPUs",
    ),
    (
        "torch not compiled with cuda enabled",
        801,
        "this build of PyTorch is for the CPU alone",
        "install a build for the CUDA version that cudrv doctor shows",
    ),
    (
        "is not compatible with the current pytorch installation",
        209,
        "this build of PyTorch has no code for this GPU",
        "install a build that has; cudrv scan on PyTorch's directory lists the GPUs that one suits",
    ),
    (
        "cannot re-initialize cuda in forked subprocess",
        3,
        "this process was forked after its parent had used CUDA",
        "start workers with multiprocessing's spawn method, or use no CUDA before the fork",
    ),
];
const NO_DRIVER: &str =
    "libcuda.so.1 was not found: no driver is installed, or a container was started without GPU access";
const INSTALL_THE_DRIVER: &str =
    "install the NVIDIA driver, or start the container with --gpus all; then check it with cudrv doctor";

/// Libraries that number their errors in their own way.
const OTHER_LIBRARIES: [&str; 14] = [
    "cuBLAS",
    "cuDNN",
    "cuFFT",
    "cuFile",
    "CUPTI",
    "cuRAND",
    "cuSOLVER",
    "cuSPARSE",
    "NCCL",
    "nvJitLink",
    "NVML",
    "NVRTC",
    "NVVM",
    "OptiX",
];

#[derive(clap::Args)]
pub struct Options {
    /// A number such as 700, a name such as CUDA_ERROR_ILLEGAL_ADDRESS or cudaErrorIllegalAddress,
    /// a pasted message, or - to read one from standard input
    #[arg(required = true)]
    code: Vec<String>,
}

/// What the text gave, which decides whose meaning is shown.
#[derive(Clone, Copy)]
enum Asked {
    Driver(u32),
    Runtime(u32),
    /// Words that both APIs print.
    Message(u32),
    Number(u32),
}

pub fn run(options: &Options) -> ExitCode {
    match explanation(options) {
        Ok(text) => output::finish(|out| out.write_all(text.as_bytes()), &[], 0),
        Err(misuse) => output::finish(|_| Ok(()), &[misuse + "\n"], 2),
    }
}

/// Fails with what is wrong with the arguments.
fn explanation(options: &Options) -> Result<String, String> {
    const MOST_READ: u64 = 16 << 20;
    let mut text = options.code.join(" ").into_bytes();
    if text == b"-" {
        text.clear();
        let read = std::io::stdin().take(MOST_READ).read_to_end(&mut text);
        read.map_err(|why| format!("cannot read standard input: {why}"))?;
    }
    let text = String::from_utf8_lossy(&text);
    paraphrase(&text).map_or_else(|| Ok(readings(recognise(text.trim())?).join("\n")), Ok)
}

fn paraphrase(text: &str) -> Option<String> {
    let text = unwrapped(text);
    let &(_, number, cause, fix) = PARAPHRASES.iter().find(|(words, ..)| text.contains(words))?;
    let mut error = Error::new(CUresult(number), cause, fix);
    let version =
        text.split_once("(found version ").and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
    error.cause.extend(version.map(|version| format!(", which is CUDA {}", CudaVersion(version))));
    Some(format!("{} ({number})\n{}", RuntimeCode::of(number)?.name, error.explanation()))
}

/// In lower case and on one line, since a terminal may have wrapped it.
fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

fn readings(asked: Asked) -> Vec<String> {
    let (Asked::Driver(number) | Asked::Runtime(number) | Asked::Message(number) | Asked::Number(number)) =
        asked;
    let words = driver::describe(CUresult(number));
    let [meaning, fix] = [words.meaning, words.plain_fix].map(|text| printable(text.to_bytes()));
    let driver = Error::new(CUresult(number), meaning, fix);
    let is_the_drivers = words.meaning != Description::UNLISTED.meaning;

    let mut readings = match (asked, RuntimeCode::of(number)) {
        (Asked::Driver(_), _) | (_, None) => vec![diagnosis(&driver)],
        (Asked::Runtime(_), Some(runtime)) => vec![runtime_reading(runtime)],
        (_, Some(runtime)) if !is_the_drivers => vec![runtime_reading(runtime)],
        (_, Some(runtime)) if (runtime.meaning, runtime.fix) == (&driver.cause, &driver.fix) => {
            vec![format!("{}  the runtime API calls it {}\n", diagnosis(&driver), runtime.name)]
        }
        (_, Some(runtime)) => vec![
            format!("From the driver API (cu*): {}", diagnosis(&driver)),
            format!("From the runtime API (cuda*): {}", runtime_reading(runtime)),
        ],
    };
    let renumbered = RENUMBERED.iter().find(|(old, _)| matches!(asked, Asked::Number(_)) && *old == number);
    if let Some(runtime) = renumbered.and_then(|(_, today)| RuntimeCode::of(*today)) {
        if !is_the_drivers && RuntimeCode::of(number).is_none() {
            readings.clear();
        }
        readings.push(format!(
            "From a runtime before CUDA 10.1, {number} is today's {}",
            runtime_reading(runtime)
        ));
    }
    readings
}

fn runtime_reading(code: RuntimeCode) -> String {
    let explanation = Error::new(CUresult(code.number), code.meaning, code.fix).explanation();
    format!("{} ({})\n{explanation}", code.name, code.number)
}

fn recognise(text: &str) -> Result<Asked, String> {
    if let Some(number) = number(text.trim_matches(['(', ')', '[', ']', '.', ':'])) {
        return Ok(Asked::Number(number));
    }
    let driver = known_codes().map(|(code, name)| (name.to_str().unwrap_or_default(), Asked::Driver(code.0)));
    let runtime = RuntimeCode::all().map(|code| (code.name, Asked::Runtime(code.number)));
    let names: Vec<_> = driver.chain(runtime).collect();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();

    // A failed assertion quotes the name for success beside the real code.
    let is_failure =
        |asked: &Asked| words.len() == 1 || !matches!(asked, Asked::Driver(0) | Asked::Runtime(0));
    let exact = |word: &&str| {
        names.iter().find(|(name, asked)| name == word && is_failure(asked)).map(|(_, asked)| *asked)
    };
    let wanted = bare(text);
    let loose = || names.iter().find(|(name, _)| bare(name) == wanted).map(|(_, asked)| *asked);
    let found = words.iter().find_map(exact).or_else(|| by_phrase(text)).or_else(loose);
    found.or_else(|| labelled_number(&words)).ok_or_else(|| {
        if let Some(library) = words.iter().find_map(|word| other_library(word)) {
            return format!(
                "{library} has its own codes; cudrv knows only those of the CUDA driver and runtime"
            );
        }
        let similar = names
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| !wanted.is_empty() && bare(name).contains(&wanted));
        match similar.collect::<Vec<_>>().join(", ") {
            similar if similar.is_empty() => {
                "that is no number, name or message of the CUDA driver or runtime".into()
            }
            similar => format!("no code has that name; these contain it: {similar}"),
        }
    })
}

/// The code whose message is in the text. One message may hold a shorter one.
fn by_phrase(text: &str) -> Option<Asked> {
    let text = unwrapped(text);
    let is_there = |code: &RuntimeCode| !code.phrase.is_empty() && text.contains(code.phrase);
    let code =
        RuntimeCode::all().filter(is_there).max_by_key(|code| (code.number != 0, code.phrase.len()))?;
    Some(Asked::Message(code.number))
}

/// The number in `CUDA error 35` or `code=35`, but not in `cuBLAS error 13` or `exit code 1`.
fn labelled_number(words: &[&str]) -> Option<Asked> {
    const LABELS: &str = "error code status returned result curesult cudaerror cudaerror_t cudaapierror";
    let mut is_ours = true;
    words.windows(2).find_map(|pair| {
        let word = pair[0].to_lowercase();
        is_ours = (is_ours || word.starts_with("cuda")) && other_library(&word).is_none() && word != "exit";
        number(pair[1]).filter(|_| is_ours && LABELS.split(' ').any(|label| label == word)).map(Asked::Number)
    })
}

/// The library that a word such as `cublasSgemm` or `CUDNN_STATUS_BAD_PARAM` belongs to.
fn other_library(word: &str) -> Option<&'static str> {
    let begins = |name: &&str| word.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
    OTHER_LIBRARIES.into_iter().find(begins)
}

fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

/// A name without its case, its separators and the prefix that all of them share.
fn bare(name: &str) -> String {
    let letters = name.replace(['_', '-', ' '], "").to_lowercase();
    let rest = letters.strip_prefix("cuda").unwrap_or(&letters);
    rest.strip_prefix("error").unwrap_or(rest).to_owned()
}
