//! The Python frames of this thread, in a process that runs CPython 3.8 to 3.15.
//!
//! A framework calls the driver without the GIL, so Python's own functions for this are of no use.
//! But a thread's frames cannot change while it is in our code, so they are read where they lie.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

use crate::helpers::driver::query::host;
use crate::run::library::shelter::program_symbol;
use crate::run::library::table::{hash, hash_bytes, mix};

const MOST_FRAMES: usize = 128;
const FRAME_WORDS: usize = 14;
/// A frame's callers mostly lie just below it, so one read through the system takes several.
const WINDOW: usize = 1024;
const SMALLEST_PAGE: usize = 4096;
const LONGEST_NAME: usize = 4096;

/// Where one version keeps things. The places in a frame count words; the others count bytes.
struct Layout {
    /// The pointers that lead from a thread's state to its innermost frame.
    path: &'static [usize],
    code: usize,
    previous: usize,
    instruction: usize,
    /// In a code object, less any growth of the object header. The function's name follows.
    file: usize,
    /// Where a string's characters start, if it is ASCII and if it is not.
    characters: [usize; 2],
}

impl Layout {
    fn of(minor_version: u32) -> Option<Self> {
        let layout = |path, [code, previous, instruction]: [usize; 3], file, characters| {
            Some(Self { path, code, previous, instruction, file, characters })
        };
        match minor_version {
            8 | 9 => layout(&[24], [4, 3, 13], 104, [48, 72]),
            10 => layout(&[24], [4, 3, 12], 104, [48, 72]),
            11 => layout(&[56, 8], [4, 6, 7], 112, [48, 72]),
            12 => layout(&[56, 0], [0, 1, 7], 112, [40, 56]),
            13..=15 => layout(&[72], [0, 1, 7], 112, [40, 56]),
            _ => None,
        }
    }
}

/// Where 3.11, which has no function for a frame's line, keeps a code object's instructions.
const INSTRUCTIONS_IN_3_11: usize = 184;

struct Interpreter {
    layout: Layout,
    /// What a build with no GIL adds to each object's header.
    growth: usize,
    code_type: usize,
    is_running: unsafe extern "C" fn() -> c_int,
    this_thread: unsafe extern "C" fn() -> usize,
    frame_line: Option<unsafe extern "C" fn(usize) -> c_int>,
    code_line: unsafe extern "C" fn(usize, c_int) -> c_int,
}

static INTERPRETER: OnceLock<Interpreter> = OnceLock::new();

/// Looks for the interpreter. It takes the loader's lock, so it is not left until a failure.
pub fn find() -> Option<()> {
    // SAFETY: these are the functions' types in every version that `Layout` knows, and the version is a string.
    let interpreter = unsafe {
        let version = transmute::<*mut c_void, unsafe extern "C" fn() -> *const c_char>(program_symbol(
            c"Py_GetVersion",
        )?);
        let minor =
            CStr::from_ptr(version()).to_str().ok()?.strip_prefix("3.")?.split('.').next()?.parse().ok()?;
        let (code_type, type_type) =
            (program_symbol(c"PyCode_Type")?.addr(), program_symbol(c"PyType_Type")?.addr());
        let line = if minor < 11 { c"PyFrame_GetLineNumber" } else { c"PyUnstable_InterpreterFrame_GetLine" };
        #[allow(clippy::missing_transmute_annotations, reason = "the fields give the types")]
        Interpreter {
            layout: Layout::of(minor)?,
            growth: [0, 16].into_iter().find(|growth| checked(code_type + growth + 8) == Some(type_type))?,
            code_type,
            is_running: transmute(program_symbol(c"Py_IsInitialized")?),
            this_thread: transmute(program_symbol(c"PyGILState_GetThisThreadState")?),
            frame_line: program_symbol(line).map(|function| transmute(function)),
            code_line: transmute(program_symbol(c"PyCode_Addr2Line")?),
        }
    };
    INTERPRETER.set(interpreter).ok()
}

fn checked(address: usize) -> Option<usize> {
    host::read(address)?.ok().map(usize::from_ne_bytes)
}

/// # Safety
/// A live object has a word at `address`.
unsafe fn direct(address: usize) -> Option<usize> {
    // SAFETY: the word is alive, and aligned as all of an object's are.
    Some(unsafe { *(address as *const usize) })
}

pub struct Frame {
    interpreter: &'static Interpreter,
    is_on_main_thread: bool,
    address: usize,
    code: usize,
    instruction: usize,
}

/// Shows `visit` each frame, the innermost first.
///
/// At exit the main thread frees the frames of the others, so theirs are read through the system.
pub fn walk(is_main_thread: bool, visit: impl FnMut(Frame)) -> Option<()> {
    walk_in(INTERPRETER.get()?, is_main_thread, visit)
}

/// Apart, so that only Python's threads need stack for its window.
#[inline(never)]
fn walk_in(
    interpreter: &'static Interpreter,
    is_main_thread: bool,
    mut visit: impl FnMut(Frame),
) -> Option<()> {
    let layout = &interpreter.layout;
    // SAFETY: neither function needs the GIL.
    let mut address = unsafe { ((interpreter.is_running)() != 0).then(|| (interpreter.this_thread)()) }?;
    let word = |address: usize| match is_main_thread {
        // SAFETY: on the main thread of a running interpreter, its state and its frames are alive.
        true => unsafe { direct(address) },
        false => checked(address),
    };
    for offset in layout.path {
        address = word(Some(address).filter(|address| *address != 0)? + offset)?;
    }
    let mut window: Option<(usize, [u8; WINDOW])> = None;
    for _ in 0..MOST_FRAMES {
        (address != 0).then_some(())?;
        let end = address.checked_add(8 * FRAME_WORDS)?;
        let is_copied = window.as_ref().is_some_and(|(start, _)| *start <= address && end <= start + WINDOW);
        if !is_main_thread && !is_copied {
            let start = end.saturating_sub(WINDOW).max(address - address % SMALLEST_PAGE);
            window = Some((start, host::read(start)?.ok()?));
        }
        let field = |index: usize| match &window {
            Some((start, bytes)) => {
                bytes[address - start + 8 * index..].first_chunk().copied().map(usize::from_ne_bytes)
            }
            None => word(address + 8 * index),
        };
        // From 3.14 on, the low bits of a reference are a tag.
        visit(Frame {
            interpreter,
            is_on_main_thread: is_main_thread,
            address,
            code: field(layout.code)? & !7,
            instruction: field(layout.instruction)?,
        });
        address = field(layout.previous)?;
    }
    None
}

impl Frame {
    pub fn hash(&self) -> u64 {
        // Before 3.11 the instruction is an int, and other fields share its word.
        let place = hash([self.code as u64, self.instruction as u32 as u64]);
        self.end_of_file_name().map_or(place, |end| mix(place, end))
    }

    /// The code of an import or of a notebook's cell is freed, and the next may get its address. This tells them apart.
    fn end_of_file_name(&self) -> Option<u64> {
        let Interpreter { layout, growth, code_type, .. } = self.interpreter;
        (self.is_on_main_thread && self.code != 0).then_some(())?;
        // SAFETY: a frame of the main thread keeps its object alive, and a code object its file's name.
        let word = |address| unsafe { direct(address) };
        (word(self.code + growth + 8)? == *code_type).then_some(())?;
        let (bytes, _) = self.characters(word(self.code + growth + layout.file)?, word)?;
        let length = bytes.len() as u64;
        Some(bytes.last_chunk().map_or_else(|| hash_bytes(bytes), |end| u64::from_ne_bytes(*end) ^ length))
    }

    /// Its function, file and line. None for the interpreter's own frames.
    pub fn describe(&self) -> Option<(String, String, u64)> {
        let Interpreter { layout, growth, code_type, frame_line, code_line, .. } = self.interpreter;
        (checked(self.code + growth + 8)? == *code_type).then_some(())?;
        let [file, name] =
            [0, 8].map(|after| self.string(checked(self.code + growth + layout.file + after)?));
        let file = file.filter(|file| file != "<shim>")?;
        // SAFETY: the frame is one of this thread's, and has a code object. Neither function needs the GIL.
        let line = unsafe {
            match frame_line {
                Some(of_frame) => of_frame(self.address),
                None => code_line(
                    self.code,
                    self.instruction.wrapping_sub(self.code + INSTRUCTIONS_IN_3_11) as c_int,
                ),
            }
        };
        Some((name?, file, line.try_into().ok()?))
    }

    fn string(&self, object: usize) -> Option<String> {
        let (bytes, width) = self.characters(object, checked)?;
        let unit = |bytes: &[u8]| bytes.iter().rev().fold(0, |unit, byte| unit << 8 | u32::from(*byte));
        Some(bytes.chunks(width).map(|bytes| char::from_u32(unit(bytes)).unwrap_or('?')).collect())
    }

    /// The bytes of one of the code object's strings, and how many make a character.
    fn characters(&self, object: usize, word: impl Fn(usize) -> Option<usize>) -> Option<(&[u8], usize)> {
        let Interpreter { layout, growth, .. } = self.interpreter;
        let (length, state) = (word(object + growth + 16)?, word(object + growth + 32)?);
        // With no GIL, the field before these has a byte to itself from 3.14 on. A width is never 0.
        let flags = if state >> 2 & 7 == 0 { state >> 8 } else { state >> 2 };
        let (width, is_compact, is_ascii) = (flags & 7, flags & 8 != 0, flags & 16 != 0);
        (is_compact && matches!(width, 1 | 2 | 4) && length <= LONGEST_NAME).then_some(())?;
        let start = object + growth + layout.characters[usize::from(!is_ascii)];
        // SAFETY: a compact string holds its characters, and its code object keeps it alive.
        Some((unsafe { std::slice::from_raw_parts(start as *const u8, length * width) }, width))
    }
}
