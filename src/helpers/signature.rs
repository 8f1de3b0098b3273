//! The parameter types that `image` and `args` both use.

/// What a value is, beside its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Nothing is known but the size.
    Unknown,
    /// An integer, `bool` or enum of either sign.
    Integer,
    /// A `float` or `double`.
    Float,
    /// An address.
    Pointer,
    /// Eight bytes that PTX calls `.u64`, as it does both pointers and integers.
    IntegerOrPointer,
    /// A struct, vector or array passed by value.
    Aggregate,
}

/// One kernel parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// Where it starts in the parameter buffer.
    pub offset: usize,
    /// Its size in bytes.
    pub size: usize,
    /// What it is.
    pub class: Class,
    /// Its type as the source or the PTX spells it, where either is known.
    pub type_name: Option<String>,
}

impl Param {
    /// A parameter of which only the place is known.
    pub(crate) fn sized(offset: usize, size: usize) -> Self {
        Self { offset, size, class: Class::Unknown, type_name: None }
    }

    /// Its value as its type would print it, if `bytes` is all of it and has a number's size.
    /// With no type, a small number is decimal.
    pub fn show(&self, bytes: &[u8]) -> Option<String> {
        (bytes.len() == self.size && matches!(self.size, 1 | 2 | 4 | 8)).then_some(())?;
        let bits = bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
        let unused = 64 - 8 * self.size;
        let signed = (bits << unused) as i64 >> unused;
        let is_unsigned = self.type_name.as_ref().is_some_and(|name| name.contains("unsigned"));
        Some(match self.class {
            Class::Float if self.size == 4 => format!("{:?}", f32::from_bits(bits as u32)),
            Class::Float if self.size == 8 => format!("{:?}", f64::from_bits(bits)),
            Class::Integer if is_unsigned => bits.to_string(),
            Class::Integer => signed.to_string(),
            Class::Unknown if signed.unsigned_abs() < 1 << 24 => signed.to_string(),
            _ => format!("{bits:#x}"),
        })
    }
}

/// Whether two accounts of a kernel's parameters agree on their number and their sizes.
pub(crate) fn same_sizes(ours: &[Param], theirs: &[Param]) -> bool {
    ours.iter().map(|param| param.size).eq(theirs.iter().map(|param| param.size))
}
