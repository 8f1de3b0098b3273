//! Command-line options: `-name`, `--name`, `-name=value` and `--name=value`.

use super::data::Number;
use super::errors::{invalid, quoted};
use crate::helpers::error::{Result, printable};

/// An option that the command line holds.
pub struct Given<'a> {
    name: &'a [u8],
    value: Option<&'a [u8]>,
}

/// The last option of this name among the words after the program's own. Other words are skipped.
pub fn find<'a>(words: impl IntoIterator<Item = &'a [u8]>, name: &[u8]) -> Option<Given<'a>> {
    let options = words.into_iter().filter_map(|word| {
        let option = word.strip_prefix(b"--").or_else(|| word.strip_prefix(b"-"))?;
        let mut halves = option.splitn(2, |&byte| byte == b'=');
        Some(Given { name: halves.next()?, value: halves.next() })
    });
    options.filter(|option| option.name == name).last()
}

impl<'a> Given<'a> {
    /// The value as text. A bare flag reads as `FLAG`, as in the original.
    pub fn text(&self) -> &'a [u8] {
        self.value.unwrap_or(b"FLAG")
    }

    /// The number of the value's comma-separated items, and their bytes with a NUL between each two.
    /// `None` for a bare flag.
    pub fn list(&self) -> Option<(usize, impl ExactSizeIterator<Item = u8> + use<'a>)> {
        let value = self.value?;
        let items = if value.is_empty() { 0 } else { value.split(|&byte| byte == b',').count() };
        Some((items, value.iter().map(|&byte| if byte == b',' { 0 } else { byte })))
    }

    /// The value as a number, which must fill it; `None` for a bare flag. An empty value is 0.
    pub fn number<T: Number>(&self) -> Result<Option<T>> {
        let Some(value) = self.value else {
            return Ok(None);
        };
        let digits = if value.is_empty() { b"0" } else { value.trim_ascii_start() };
        T::parse(digits).map(Some).ok_or_else(|| {
            invalid(
                format!("-{} is {}, which is not {}", printable(self.name), quoted(value), T::KIND),
                "correct the option; until then it is ignored",
            )
        })
    }

    /// The value as an unsigned number. A negative one wraps, so that `-1` means the largest.
    pub fn unsigned(&self) -> Result<Option<u32>> {
        match self.number::<i32>() {
            Ok(number) => Ok(number.map(i32::cast_unsigned)),
            Err(_) => self.number(),
        }
    }
}
