//! What `--assume-volatile` does to PTX.

/// Marks each load and store that may reach shared memory, or ptxas would keep values in registers as cicc does.
/// Those of the stack are marked too: ptxas 13.0 has miscompiled unoptimised PTX where they were not.
pub fn with_volatile_accesses(ptx: &str) -> String {
    let is_plain = |qualifiers: &str| match qualifiers.as_bytes() {
        // With no state space, the type or the vector width comes first.
        [b'b' | b'f' | b's' | b'u' | b'v', b'0'..=b'9', ..] => true,
        _ => qualifiers.starts_with("shared."),
    };
    let marked = |line: &str| {
        let guard = line.trim_start().strip_prefix('@').and_then(|rest| rest.split_once([' ', '\t']));
        let instruction = guard.map_or(line, |(_, rest)| rest).trim_start();
        let qualifiers = ["ld.", "st."].iter().find_map(|opcode| instruction.strip_prefix(opcode));
        match qualifiers.filter(|qualifiers| is_plain(qualifiers)) {
            Some(qualifiers) => format!("{}volatile.{qualifiers}", &line[..line.len() - qualifiers.len()]),
            None => line.to_owned(),
        }
    };
    ptx.split_inclusive('\n').map(marked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accesses_that_may_be_shared_become_volatile() {
        let plain = "\tld.u32 \t%r5, [%rd1+64];\n\tst.v2.f32 [%rd1], {%f1, %f2};\n@!%p1 st.shared.s8 [%r1], 0;\nst.u32 [%SP+4], 0;\n";
        let marked = plain.replace("ld.", "ld.volatile.").replace("st.", "st.volatile.");
        assert_eq!(with_volatile_accesses(plain), marked);
        let others = marked + "ld.param.b32 %r1, [p];\nld.global.nc.f32 %f1, [%rd1];";
        assert_eq!(with_volatile_accesses(&others), others);
    }
}
