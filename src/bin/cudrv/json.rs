//! JSON that is written as it is made, so that a long list is never held whole.

use std::io::{self, Write};

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::Error;
use serde_json::Value;

pub enum Json<'a> {
    /// A number, string, boolean or null.
    Scalar(Value),
    List(Box<dyn Iterator<Item = Json<'a>> + 'a>),
    Object(Vec<(&'static str, Json<'a>)>),
}

impl<T: Into<Value>> From<T> for Json<'_> {
    fn from(scalar: T) -> Self {
        Self::Scalar(scalar.into())
    }
}

/// An object of `"key": value` pairs, each value a scalar or a [`Json`].
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::json::Json::Object(vec![$(($key, $crate::json::Json::from($value))),*])
    };
}
pub(crate) use object;

pub fn list<'a, T: Into<Json<'a>> + 'a>(items: impl Iterator<Item = T> + 'a) -> Json<'a> {
    Json::List(Box::new(items.map(Into::into)))
}

pub fn error(error: Option<&Error>) -> Json<'_> {
    error.map_or(Json::Scalar(Value::Null), |error| {
        object! {
            "code": error.code.0,
            "name": driver::describe(error.code).name.to_string_lossy(),
            "cause": &*error.cause,
            "fix": &*error.fix,
        }
    })
}

impl Json<'_> {
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        self.write_indented(out, "\n")?;
        writeln!(out)
    }

    /// `line_start` is a newline and the indent of this value's own line.
    fn write_indented(self, out: &mut dyn Write, line_start: &str) -> io::Result<()> {
        let ([open, close], members): (_, Box<dyn Iterator<Item = _>>) = match self {
            Self::Scalar(scalar) => return write_ascii(out, &scalar.to_string()),
            Self::List(items) => (["[", "]"], Box::new(items.map(|item| (None, item)))),
            Self::Object(pairs) => {
                (["{", "}"], Box::new(pairs.into_iter().map(|(key, value)| (Some(key), value))))
            }
        };
        let (inner, mut is_empty) = ([line_start, "  "].concat(), true);
        for (key, value) in members {
            write!(out, "{}{inner}", if is_empty { open } else { "," })?;
            key.map_or(Ok(()), |key| write!(out, "\"{key}\": "))?;
            value.write_indented(out, &inner)?;
            is_empty = false;
        }
        write!(out, "{}{close}", if is_empty { open } else { line_start })
    }
}

/// JSON may hold controls above U+007E as they are, and a terminal would obey them.
fn write_ascii(out: &mut dyn Write, json: &str) -> io::Result<()> {
    if json.bytes().max() <= Some(b'~') {
        return out.write_all(json.as_bytes());
    }
    json.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
        Ok(byte @ ..=b'~') => out.write_all(&[byte]),
        _ => write!(out, "\\u{unit:04x}"),
    })
}
