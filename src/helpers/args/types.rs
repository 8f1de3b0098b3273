//! What a caller says of its arguments.

/// The most argument bytes that we hold. Kernels take 32764 today, and that may grow.
pub const LARGEST_TOTAL: usize = 1 << 20;

/// What sort of value a kernel argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Only its size is known, as of a struct.
    Unknown,
    /// An integer, `bool` or enum.
    Integer,
    /// A `float` or `double`.
    Float,
    /// A device pointer.
    Pointer,
    /// A `__half`.
    Half,
    /// An `__nv_bfloat16`.
    BFloat16,
    /// A `__half2`.
    Half2,
    /// An `__nv_bfloat162`.
    BFloat162,
    /// An array by value, which cannot be an address.
    Array,
}

/// The floating-point types that C++ declares as structs, so that only their names tell them apart.
const NAMED_KINDS: [(Kind, &str); 4] = [
    (Kind::Half, "__half"),
    (Kind::BFloat16, "__nv_bfloat16"),
    (Kind::Half2, "__half2"),
    (Kind::BFloat162, "__nv_bfloat162"),
];

impl Kind {
    pub(crate) fn named(type_name: &str) -> Option<Self> {
        NAMED_KINDS.iter().find(|(_, name)| *name == type_name).map(|(kind, _)| *kind)
    }

    pub(super) fn type_name(self) -> Option<&'static str> {
        NAMED_KINDS.iter().find(|(kind, _)| *kind == self).map(|(_, name)| *name)
    }
}

/// The size and kind of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgType {
    /// In bytes.
    pub size: usize,
    /// What the caller says it is.
    pub kind: Kind,
}

/// A hash of a list of argument types. A launch whose types passed once need not be checked again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// Stands for an empty parameter buffer, which [`Self::with_packed`] adds to.
    pub const PACKED: Self = Self(0).with(LARGEST_TOTAL + 4, ArgType { size: 0, kind: Kind::Unknown });

    /// Stands for arguments that we did not see.
    pub const NO_CHECK: Self = Self(0).with(LARGEST_TOTAL + 3, ArgType { size: 0, kind: Kind::Unknown });

    /// Adds the argument at `index`. It is a sum, so that one argument need not wait for the last.
    #[inline]
    pub const fn with(self, index: usize, arg: ArgType) -> Self {
        let position = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let code = ((arg.size as u64) << 4 | arg.kind as u64) ^ 0xbf58_476d_1ce4_e5b9;
        let product = position as u128 * code as u128;
        Self(self.0.wrapping_add(product as u64 ^ (product >> 64) as u64))
    }

    /// Adds an argument by its offset in a parameter buffer.
    #[inline]
    pub const fn with_packed(self, offset: usize, arg: ArgType) -> Self {
        self.with(2 * LARGEST_TOTAL + offset, arg)
    }

    /// Stands for a bare array of pointers with room for `entries`.
    #[inline]
    pub const fn of_array(entries: usize) -> Self {
        Self(0).with(LARGEST_TOTAL + 1, ArgType { size: entries, kind: Kind::Unknown })
    }

    /// Stands for a parameter buffer of `size` bytes.
    #[inline]
    pub const fn of_buffer(size: usize) -> Self {
        Self(0).with(LARGEST_TOTAL + 2, ArgType { size, kind: Kind::Unknown })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_has_a_fingerprint_of_its_own() {
        let kinds = [Kind::Unknown, Kind::Integer, Kind::Float, Kind::Pointer, Kind::Array];
        let types = [2, 4, 8].map(|size| kinds.map(|kind| ArgType { size, kind })).concat();
        let mut level = vec![Fingerprint::default()];
        let mut seen = std::collections::HashSet::from([0]);
        for index in 0..4 {
            level = level.iter().flat_map(|start| types.iter().map(|&arg| start.with(index, arg))).collect();
            assert!(level.iter().all(|print| seen.insert(print.0)));
        }
        assert!((0..5000).all(|size| seen.insert(Fingerprint::of_array(size).0)));
        assert!((0..5000).all(|size| seen.insert(Fingerprint::of_buffer(size).0)));
    }
}
