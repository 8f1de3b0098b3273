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
    pub fn sized(offset: usize, size: usize) -> Self {
        Self { offset, size, class: Class::Unknown, type_name: None }
    }
}

/// Whether two accounts of a kernel's parameters agree on their number and their sizes.
pub fn same_sizes(ours: &[Param], theirs: &[Param]) -> bool {
    ours.iter().map(|param| param.size).eq(theirs.iter().map(|param| param.size))
}
