//! A walk of the stack that cannot fault.
//!
//! The system's unwinder reads whatever a return address points at, and a coroutine's last one is junk.
//! This one follows only addresses that a loaded file has rules for, and checks each read.

use std::arch::asm;
use std::slice::from_raw_parts;

use gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, NativeEndian, Register, RegisterRule, UnwindSection,
};

use crate::helpers::driver::query::host;
use crate::run::library::objects;
use crate::run::library::shelter::sheltered;
use crate::run::library::table::{Table, mix};

/// The program's frames that are taken, and how many of ours may come first.
const MOST_FRAMES: usize = 32;
const MOST_OWN_FRAMES: usize = 64;

/// DWARF's numbers for the stack pointer, the frame pointer and the return address.
const REGISTERS: [Register; 3] = if cfg!(target_arch = "aarch64") {
    [Register(31), Register(29), Register(30)]
} else {
    [Register(7), Register(6), Register(16)]
};
/// Arm may sign a return address in its high bits.
const ADDRESS_BITS: usize = if cfg!(target_arch = "aarch64") { (1 << 48) - 1 } else { usize::MAX };

static RULES: Table<{ 1 << 12 }> = Table::new();

#[derive(Clone, Copy, Default)]
pub struct Registers {
    address: usize,
    stack: usize,
    frame: usize,
}

impl Registers {
    /// Those of the function that this is inlined in, whose frame must outlive the walk.
    #[inline(always)]
    pub fn here() -> Self {
        let mut here = Self::default();
        // SAFETY: the instructions only copy registers. Naming x30 makes the function save its return address first.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!("mov rcx, rsp", "mov rdx, rbp", "lea rax, [rip]", out("rax") here.address, out("rcx") here.stack, out("rdx") here.frame);
            #[cfg(target_arch = "aarch64")]
            asm!("mov x1, sp", "mov x2, x29", "adr x0, .", out("x0") here.address, out("x1") here.stack, out("x2") here.frame, out("x30") _);
        }
        here
    }
}

/// How to get from a frame to its caller's. The two places are relative to the caller's stack pointer.
struct Rule {
    is_from_frame_pointer: bool,
    size: u32,
    return_address: i16,
    /// 0 if the frame pointer is unchanged.
    frame_pointer: i16,
}

impl Rule {
    /// None at the end of the stack, and where the rule is an expression.
    #[inline]
    fn at(address: usize) -> Option<Self> {
        let key = mix(0, address as u64);
        let bits =
            RULES.get(key).or_else(|| sheltered(|| Self::learn(key, address))?).filter(|bits| *bits != 0)?;
        let [return_address, frame_pointer] = [32, 48].map(|shift| (bits >> shift) as i16);
        Some(Self {
            is_from_frame_pointer: bits & 1 != 0,
            size: bits as u32 >> 1,
            return_address,
            frame_pointer,
        })
    }

    fn learn(key: u64, address: usize) -> Option<u64> {
        let bits = Self::read(objects::place(address)?.unwind_index, address).map_or(0, |rule| {
            let places =
                u64::from(rule.return_address as u16) << 32 | u64::from(rule.frame_pointer as u16) << 48;
            places | u64::from(rule.size << 1) | u64::from(rule.is_from_frame_pointer)
        });
        RULES.insert(key, bits);
        Some(bits)
    }

    fn read(index: Option<std::ops::Range<usize>>, address: usize) -> Option<Self> {
        let (index, [stack, frame, return_address]) = (index?, REGISTERS);
        let bases = BaseAddresses::default().set_eh_frame_hdr(index.start as u64);
        // SAFETY: the range is part of a segment of a file that is loaded, since this thread is running its code.
        let bytes =
            |range: std::ops::Range<usize>| unsafe { from_raw_parts(range.start as *const u8, range.len()) };
        let header = EhFrameHdr::new(bytes(index), NativeEndian).parse(&bases, 8).ok()?;
        let start = header.eh_frame_ptr().direct().ok()? as usize;
        let mut rules = EhFrame::new(bytes(start..objects::place(start)?.segment.end), NativeEndian);
        if cfg!(target_arch = "aarch64") {
            rules.set_vendor(gimli::Vendor::AArch64);
        }
        let (bases, mut context) = (bases.set_eh_frame(start as u64), gimli::UnwindContext::new());
        let table = header.table()?;
        let row = table
            .unwind_info_for_address(&rules, &bases, &mut context, address as u64, EhFrame::cie_from_offset)
            .ok()?;
        let CfaRule::RegisterAndOffset { register, offset } = *row.cfa() else { return None };
        let place = |register| match row.register(register) {
            RegisterRule::Offset(offset) => i16::try_from(offset).ok(),
            _ => None,
        };
        [stack, frame].contains(&register).then_some(Self {
            is_from_frame_pointer: register == frame,
            size: u32::try_from(offset).ok().filter(|size| *size < 1 << 31)?,
            return_address: place(return_address)?,
            frame_pointer: place(frame).unwrap_or(0),
        })
    }
}

/// Shows `visit` each return address outside this library, the innermost first.
/// `stack` is the bottom and the size of the thread's own stack, which is read directly.
#[inline(never)]
pub fn walk(start: &Registers, (bottom, size): (usize, usize), mut visit: impl FnMut(usize)) -> Option<()> {
    let (mut at, mut taken) = (*start, 0);
    let safe = if start.stack.wrapping_sub(bottom) < size { start.stack..bottom + size - 7 } else { 0..0 };
    let read = |address: usize| match safe.contains(&address) {
        // SAFETY: a thread's stack is mapped from its stack pointer to its top.
        true => Some(unsafe { (address as *const usize).read_unaligned() }),
        false => host::read(address)?.ok().map(usize::from_ne_bytes),
    };
    for _ in 0..MOST_OWN_FRAMES + MOST_FRAMES {
        let rule = Rule::at(at.address.checked_sub(1)?)?;
        let base = if rule.is_from_frame_pointer { at.frame } else { at.stack };
        let stack = base.checked_add(rule.size as usize).filter(|stack| *stack > at.stack)?;
        let saved = |place: i16| read(stack.wrapping_add_signed(place.into()));
        let frame = if rule.frame_pointer == 0 { at.frame } else { saved(rule.frame_pointer)? };
        at = Registers { address: saved(rule.return_address)? & ADDRESS_BITS, stack, frame };
        if at.address != 0 && !objects::is_own(at.address) {
            visit(at.address);
            taken += 1;
        }
        (taken < MOST_FRAMES).then_some(())?;
    }
    None
}
