//! The instructions that only a target with a suffix has.

use std::ops::Range;

/// An opcode, and the SMs whose `a` targets have it.
const NEED_A_SUFFIX: [(&[u8], Range<u32>); 4] =
    [(b"wgmma", 90..91), (b"setmaxnreg", 90..u32::MAX), (b"tensormap", 90..u32::MAX), (b"tcgen05", 100..120)];

/// The fix for PTX whose target lacks this instruction, if it is one of those. `sm` is the GPU's.
pub fn suffix_advice(opcode: &[u8], sm: Option<u32>) -> Option<String> {
    let (_, sms) = NEED_A_SUFFIX.iter().find(|(name, _)| *name == opcode)?;
    let opcode = String::from_utf8_lossy(opcode);
    Some(match sm.unwrap_or(sms.start) {
        sm if sms.contains(&sm) => format!(
            "{opcode} needs a target with a suffix: write .target sm_{sm}a, or compile with -arch=sm_{sm}a (nvcc: -gencode arch=compute_{sm}a,code=sm_{sm}a)"
        ),
        sm => format!(
            "{opcode} needs a target such as sm_{}a, and sm_{sm} does not have it: use other instructions on this GPU",
            sms.start
        ),
    })
}
