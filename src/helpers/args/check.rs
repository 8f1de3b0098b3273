//! Comparing arguments with what a kernel takes.

use std::fmt;

use super::{Arg, Args};
use crate::helpers::error::{Error, Result, counted, printable};
use crate::helpers::signature::{Class, Param};
use crate::raw::CUDA_ERROR_INVALID_VALUE;

/// A kernel and its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The kernel's name, demangled where it is a C++ name.
    pub name: String,
    /// Its parameters, in order.
    pub params: Vec<Param>,
}

impl Signature {
    /// The size of the parameter buffer, which has no padding at its end.
    pub fn size(&self) -> usize {
        let ends = self.params.iter().map(|param| param.offset + param.size);
        ends.max().unwrap_or(0)
    }

    /// Refuses a wrong count, a wrong size, and a float where none is due or the reverse.
    #[inline(always)]
    pub fn check<'a>(&self, args: impl Args<'a>) -> Result<()> {
        if args.len() != self.params.len() {
            return Err(self.wrong_count(args.len()));
        }
        for (index, (param, arg)) in self.params.iter().zip(args).enumerate() {
            if arg.bytes.len() != param.size || clashes(arg.class, param.class) {
                return Err(self.wrong_argument(index, arg));
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_count(&self, given: usize) -> Error {
        let wanted = counted(self.params.len(), "parameter");
        Error::new(
            CUDA_ERROR_INVALID_VALUE,
            format!("{self} takes {wanted}, but was given {}", counted(given, "argument")),
            "pass one argument for each parameter, in order; clear a list before you refill it",
        )
    }

    #[cold]
    fn wrong_argument(&self, index: usize, arg: Arg) -> Error {
        let param = &self.params[index];
        let given = describe(arg.class, arg.bytes.len());
        Error::new(
            CUDA_ERROR_INVALID_VALUE,
            format!("argument {} of {self} must be {}, but is {given}", index + 1, wanted(param)),
            format!("pass it as the kernel's own type ({}), and check the order", pusher(param)),
        )
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&printable(&self.name))?;
        // A demangled name lists its parameters itself.
        if self.name.ends_with(')') {
            return Ok(());
        }
        let spelled = |param: &Param| match &param.type_name {
            Some(name) => printable(name),
            None => counted(param.size, "byte"),
        };
        let params: Vec<String> = self.params.iter().map(spelled).collect();
        write!(formatter, "({})", params.join(", "))
    }
}

/// Integers and addresses pass for each other, as the driver would run that correctly.
#[inline]
pub(super) fn clashes(given: Class, wanted: Class) -> bool {
    let whole = |class| matches!(class, Class::Integer | Class::Pointer | Class::IntegerOrPointer);
    (given == Class::Float && whole(wanted)) || (whole(given) && wanted == Class::Float)
}

/// `a pointer of 8 bytes (float*)`.
pub(super) fn wanted(param: &Param) -> String {
    let description = describe(param.class, param.size);
    match &param.type_name {
        Some(name) if param.class != Class::Float => format!("{description} ({})", printable(name)),
        _ => description,
    }
}

fn describe(class: Class, size: usize) -> String {
    let noun = match (class, size) {
        (Class::Float, 4) => "a float",
        (Class::Float, 8) => "a double",
        (Class::Float, _) => "a floating-point value",
        (Class::Integer, _) => "an integer",
        (Class::Pointer, _) => "a pointer",
        (Class::IntegerOrPointer, _) => "a pointer or integer",
        (Class::Aggregate, _) => "a struct",
        (Class::Unknown, _) => "a value",
    };
    format!("{noun} of {}", counted(size, "byte"))
}

fn pusher(param: &Param) -> String {
    let bits = param.size * 8;
    match (param.class, bits) {
        (Class::Pointer, _) => "cudrv_params_push_pointer".into(),
        (Class::Float, 32 | 64) => format!("cudrv_params_push_f{bits}"),
        (Class::Integer, 8 | 16 | 32 | 64) => format!("cudrv_params_push_i{bits} or _u{bits}"),
        (Class::IntegerOrPointer, _) => "cudrv_params_push_pointer, _i64 or _u64".into(),
        (Class::Unknown, 64) => "cudrv_params_push_pointer, _i64, _u64 or _f64".into(),
        (Class::Unknown, 32) => "cudrv_params_push_i32, _u32 or _f32".into(),
        _ => "cudrv_params_push_bytes".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(wanted: (Class, usize), given: (Class, usize)) -> Result<()> {
        let param = Param { class: wanted.0, ..Param::sized(0, wanted.1) };
        let signature = Signature { name: "k\x1b".into(), params: vec![param] };
        let arg = Arg { bytes: &[0; 8][..given.1], class: given.0 };
        signature.check([arg].into_iter())
    }

    #[test]
    fn passes_whatever_may_be_right() {
        use Class::*;
        for (wanted, given) in [
            (Pointer, Integer),
            (Integer, Pointer),
            (IntegerOrPointer, Pointer),
            (Unknown, Float),
            (Aggregate, Float),
            (Float, Aggregate),
            (Float, Unknown),
        ] {
            assert_eq!(verdict((wanted, 8), (given, 8)), Ok(()), "{given:?} for {wanted:?}");
        }
    }

    #[test]
    fn names_both_sides_and_escapes_the_kernel() {
        let error = verdict((Class::Float, 4), (Class::Integer, 4)).unwrap_err();
        assert_eq!(
            error.cause,
            "argument 1 of k\\u{1b}(4 bytes) must be a float of 4 bytes, but is an integer of 4 bytes"
        );
        assert!(verdict((Class::IntegerOrPointer, 8), (Class::Float, 8)).is_err());
        assert!(verdict((Class::Unknown, 8), (Class::Integer, 4)).is_err());
    }
}
