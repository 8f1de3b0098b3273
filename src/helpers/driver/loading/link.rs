//! Linking, and naming the symbol and the inputs of a link that fails.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::path::Path;
use std::ptr::null_mut;
use std::slice::from_raw_parts;
use std::sync::Mutex;

use super::jit::Jit;
use super::{module, refusal};
use crate::helpers::driver::devices;
use crate::helpers::driver::diagnosis::{explain, general};
use crate::helpers::driver::query::lock::lock;
use crate::helpers::error::{Error, Result, printable, printable_path};
use crate::helpers::image::{self, Image, Kind, names, some_of};
use crate::raw::*;

const UNDEFINED: &str = "Undefined reference to '";

/// One input of a link.
pub struct Input {
    name: String,
    kind: CUjitInputType,
    bytes: Vec<u8>,
}

impl Input {
    /// PTX, a cubin, a fatbin, or a host object or archive with device code, told apart by content.
    pub fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        const ELF_MACHINE: usize = 18;
        const CUDA_MACHINE: u8 = 190;
        let is_object =
            bytes.starts_with(b"\x7fELF") && bytes.get(ELF_MACHINE).is_some_and(|&it| it != CUDA_MACHINE);
        let (kind, bytes) = if bytes.starts_with(b"!<arch>\n") {
            (CU_JIT_INPUT_LIBRARY, image::copy_bytes(bytes, name)?)
        } else if is_object {
            (CU_JIT_INPUT_OBJECT, image::copy_bytes(bytes, name)?)
        } else {
            let image = Image::parse_file(bytes, name)?;
            let kind = match image.kind() {
                Kind::Cubin => CU_JIT_INPUT_CUBIN,
                Kind::Fatbin => CU_JIT_INPUT_FATBINARY,
                Kind::Ptx => CU_JIT_INPUT_PTX,
                _ => return Err(refusal::with_log(CUDA_ERROR_INVALID_IMAGE, &image, "")),
            };
            (kind, image::copy_bytes(&image.driver_bytes()?, name)?)
        };
        Ok(Self { name: printable(name), kind, bytes })
    }

    /// As [`Self::new`], from a file.
    pub fn read(path: &Path) -> Result<Input> {
        Input::new(&printable_path(path), &image::read_any(path)?)
    }
}

/// Links the inputs, and loads the result into this thread's context. `jit` gets the linker's log
/// and its output.
///
/// # Safety
/// Any option in `jit` that is a pointer is valid.
pub unsafe fn load(inputs: &[Input], jit: &mut Jit) -> Result<CUmodule> {
    // SAFETY: any option in `jit` that is a pointer is valid.
    let linked = unsafe { run(inputs, jit) };
    let log = jit.log().to_string_lossy();
    let cubin = linked.map_err(|failure| {
        explain(failure.code, failure.call, &mut || {
            Some(why_failed(failure.code, failure.input, inputs, &log))
        })
    })?;
    // With PTX among the inputs, the driver logs an undefined symbol and reports success.
    if log.contains(UNDEFINED) {
        return Err(why_failed(CUDA_ERROR_NOT_FOUND, None, inputs, &log));
    }
    let cubin = cubin?;
    let label = jit.name_or(format!("the link of {}", listed(inputs)));
    // SAFETY: the linker's output holds no pointer, and no option is set.
    let module = unsafe { module::load(&Image::parse_file(&cubin, &label)?, &mut Jit::default()) }?;
    jit.cubin = Some(cubin);
    Ok(module)
}

/// Where a link stopped.
struct Failure {
    code: CUresult,
    call: &'static str,
    input: Option<usize>,
}

/// # Safety
/// As for [`load`].
unsafe fn run(inputs: &[Input], jit: &mut Jit) -> std::result::Result<Result<Vec<u8>>, Failure> {
    let mut outcome = Ok(Ok(Vec::new()));
    let step =
        |code, call, input| if code == CUDA_SUCCESS { Ok(()) } else { Err(Failure { code, call, input }) };
    // SAFETY: the options outlive the state, each input has the size given, and the cubin is
    // copied before the state that owns it is destroyed.
    let attempt = |count, options, values| unsafe {
        let (mut state, mut cubin, mut size) = (null_mut(), null_mut(), 0);
        outcome =
            step(cuLinkCreate_v2(count, options, values, &mut state), "cuLinkCreate", None).and_then(|()| {
                for (at, Input { name, kind, bytes }) in inputs.iter().enumerate() {
                    let (name, data) =
                        (CString::new(name.as_str()).unwrap_or_default(), bytes.as_ptr().cast_mut().cast());
                    let code = cuLinkAddData_v2(
                        state,
                        *kind,
                        data,
                        bytes.len(),
                        name.as_ptr(),
                        0,
                        null_mut(),
                        null_mut(),
                    );
                    step(code, "cuLinkAddData", Some(at))?;
                }
                step(cuLinkComplete(state, &mut cubin, &mut size), "cuLinkComplete", None)?;
                Ok(image::copy_bytes(from_raw_parts(cubin.cast(), size), "the linked cubin"))
            });
        if !state.is_null() {
            let _ = cuLinkDestroy(state);
        }
    };
    jit.with_logs(attempt);
    outcome
}

fn listed(inputs: &[Input]) -> String {
    if inputs.is_empty() {
        "no inputs".into()
    } else {
        some_of(inputs.iter().map(|input| input.name.clone()))
    }
}

/// `refused` is the place of the input that the linker refused, if it stopped at one.
fn why_failed(code: CUresult, refused: Option<usize>, inputs: &[Input], log: &str) -> Error {
    let symbols_after = |phrase: &str| -> Vec<&str> {
        let mut symbols: Vec<_> =
            log.lines().filter_map(|line| line.split_once(phrase)?.1.split('\'').next()).collect();
        symbols.dedup();
        symbols
    };
    let shown = |symbols: &[&str]| some_of(symbols.iter().map(|symbol| names::describe(symbol)));
    let (undefined, repeated) = (symbols_after(UNDEFINED), symbols_after("Multiple definition of '"));
    let culprit = refused.and_then(|at| Image::parse_file(&inputs[at].bytes, &inputs[at].name).ok());
    let (what, fix) = if !repeated.is_empty() {
        let fix = "add each file once; define the symbol in one file, or make it static, inline or .weak";
        (format!("{} is defined twice", shown(&repeated)), fix)
    } else if !undefined.is_empty() {
        let fix = "add the file that defines it, built with -rdc=true (libcudadevrt.a, for the device runtime), \
                   and check that both sides agree on extern \"C\"";
        let advice = undefined.iter().find_map(|symbol| image::libdevice_advice(symbol));
        (format!("{} is undefined", shown(&undefined)), advice.unwrap_or(fix))
    } else if let Some(image) = culprit.as_ref().filter(|image| is_linked_already(code, image)) {
        (format!("{} is linked already", image.label()), "build it with -rdc=true, or load it by itself")
    } else if let Some(image) = culprit {
        return refusal::with_log(code, &image, log);
    } else if log.is_empty() && code != CUDA_ERROR_UNKNOWN {
        let general = general(code);
        return Error {
            cause: format!("the link of {} failed: {}", listed(inputs), general.cause),
            ..general
        };
    } else {
        (
            "the linker refused it".into(),
            "fix what the log names, and build every input with -rdc=true for this GPU",
        )
    };
    let log: String = log.lines().map(|line| format!("\n  {}", printable(line))).collect();
    let quoted = if log.is_empty() { log } else { format!("\nthe linker's log says:{log}") };
    Error::new(code, format!("the link of {} failed: {what}{quoted}", listed(inputs)), fix)
}

fn is_linked_already(code: CUresult, image: &Image) -> bool {
    let target = devices::target();
    let is_final = || image.symbols(target.sm).is_ok_and(|contents| !contents.relocatable);
    code == CUDA_ERROR_NO_BINARY_FOR_GPU
        && image.kind() != Kind::Ptx
        && image.check(&target).is_ok()
        && is_final()
}

/// The inputs of the links that the program makes itself. It need not have asked for a log, so a
/// link that fails is made again with one.
static RECORDS: Mutex<BTreeMap<usize, Vec<Input>>> = Mutex::new(BTreeMap::new());

/// What the program gave to `cuLinkAddData` or `cuLinkAddFile`.
pub enum Given<'a> {
    /// A name, which may be empty, and the bytes.
    Data(&'a str, &'a [u8]),
    /// A file.
    File(&'a Path),
}

/// Notes an input of the program's own link, whether or not the driver took it. Fails for a file
/// that cannot be read.
pub fn record(state: CUlinkState, kind: CUjitInputType, given: Given) -> Result<()> {
    let (name, bytes) = match given {
        Given::Data(name, bytes) => (printable(name), image::copy_bytes(bytes, name)?),
        Given::File(path) => (printable_path(path), image::read_any(path)?),
    };
    let mut input = Input { name, kind, bytes };
    if kind == CU_JIT_INPUT_PTX && input.bytes.last() != Some(&0) {
        input.bytes.push(0);
    }
    if let Some(inputs) = lock(&RECORDS).as_mut().and_then(|records| records.get_mut(&state.addr())) {
        if input.name.is_empty() {
            input.name = format!("input {}", inputs.len() + 1);
        }
        inputs.push(input);
    }
    Ok(())
}

/// Starts the record of a link that has just been created.
pub fn begin(state: CUlinkState) {
    lock(&RECORDS).map(|mut records| records.insert(state.addr(), Vec::new()));
}

/// Drops the record of a link.
pub fn forget(state: CUlinkState) {
    lock(&RECORDS).map(|mut records| records.remove(&state.addr()));
}

/// Why a recorded link failed with `code`. With `was_adding`, its last input leaves the record.
pub fn why_recorded_failed(code: CUresult, state: CUlinkState, was_adding: bool) -> Option<Error> {
    let mut inputs = lock(&RECORDS)?.remove(&state.addr())?;
    // A truncated fatbin would hang the driver.
    let is_image =
        |input: &&Input| matches!(input.kind, CU_JIT_INPUT_CUBIN | CU_JIT_INPUT_FATBINARY | CU_JIT_INPUT_PTX);
    let flaw =
        inputs.iter().filter(is_image).find_map(|input| Image::parse_file(&input.bytes, &input.name).err());
    let error = flaw.or_else(|| {
        let mut jit = Jit::default();
        // SAFETY: no option is set.
        let failure = unsafe { run(&inputs, &mut jit) }.err()?;
        Some(why_failed(code, failure.input, &inputs, &jit.log().to_string_lossy()))
    });
    inputs.truncate(inputs.len() - usize::from(was_adding));
    lock(&RECORDS)?.insert(state.addr(), inputs);
    error
}
