//! The name, meaning and likely fix of each code. None of it needs a driver.

use std::ffi::CStr;

use crate::raw::CUresult;

/// One row a code: number, meaning, fix.
const WORDS: &[u8] = include_bytes!("words.tsv");

/// [`WORDS`] with a NUL after each field, so that C can be handed pointers into it.
static FIELDS: [u8; WORDS.len()] = {
    let mut fields = [0; WORDS.len()];
    let mut at = 0;
    while at < fields.len() {
        if !matches!(WORDS[at], b'\t' | b'\n') {
            fields[at] = WORDS[at];
        }
        at += 1;
    }
    fields
};

/// What we can say of a code in general.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    /// The constant's name in cuda.h.
    pub name: &'static CStr,
    /// What the driver means by it.
    pub meaning: &'static CStr,
    /// What most often mends it.
    pub fix: &'static CStr,
}

impl Description {
    /// What is said of a code that no cuda.h known to this build lists.
    pub const UNLISTED: Self = Self {
        name: c"unrecognised CUresult",
        meaning: c"this code is newer than cudrv, or did not come from the driver API",
        fix: c"look it up in the newest cuda.h; a runtime API code needs cudaGetErrorString instead",
    };
}

/// Describes any code.
pub fn describe(code: CUresult) -> Description {
    let name = code.c_name().unwrap_or(Description::UNLISTED.name);
    let mut fields =
        FIELDS.split_inclusive(|&byte| byte == 0).filter_map(|field| CStr::from_bytes_with_nul(field).ok());
    while let (Some(number), Some(meaning), Some(fix)) = (fields.next(), fields.next(), fields.next()) {
        if number.to_string_lossy().parse() == Ok(code.0) {
            return Description { name, meaning, fix };
        }
    }
    Description { name, ..Description::UNLISTED }
}

/// Every code that cuda.h lists, with its name, in rising order.
pub fn known_codes() -> impl Iterator<Item = (CUresult, &'static CStr)> {
    CUresult::known()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_of_the_snapshot_has_words_of_its_own() {
        let snapshot: &[(u32, &CStr)] = include!("../../raw/snapshot/codes.rs");
        let mut meanings = std::collections::HashSet::from([Description::UNLISTED.meaning]);
        for &(code, name) in snapshot {
            let description = describe(CUresult(code));
            assert_eq!(description.name, name);
            assert!(meanings.insert(description.meaning) && !description.fix.is_empty(), "{name:?}");
        }
        assert_eq!(WORDS.iter().filter(|&&byte| byte == b'\n').count(), snapshot.len());
    }

    #[test]
    fn any_other_code_is_described_too() {
        assert_eq!(describe(CUresult(u32::MAX)), Description::UNLISTED);
    }
}
