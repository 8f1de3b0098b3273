//! JSON that is written as it is made, so that a long list is never held whole.

use std::cell::RefCell;
use std::io::{self, Write};

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::Error;
use serde::{Serialize, Serializer};
use serde_json::Value;

pub enum Json<'a> {
    /// A number, string, boolean or null.
    Scalar(Value),
    List(RefCell<Box<dyn Iterator<Item = Json<'a>> + 'a>>),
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
    Json::List(RefCell::new(Box::new(items.map(Into::into))))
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
        serde_json::to_writer_pretty(AsAscii(out), &self)?;
        writeln!(out)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(scalar) => scalar.serialize(serializer),
            Self::List(items) => serializer.collect_seq(&mut *items.borrow_mut()),
            Self::Object(pairs) => serializer.collect_map(pairs.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// JSON may hold controls above U+007E as they are, and a terminal would obey them.
pub struct AsAscii<'a>(pub &'a mut dyn Write);

impl Write for AsAscii<'_> {
    /// serde_json cuts a string only between characters.
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        if json.iter().all(|&byte| byte <= b'~') {
            return self.0.write(json);
        }
        String::from_utf8_lossy(json).encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => self.0.write_all(&[byte]),
            _ => write!(self.0, "\\u{unit:04x}"),
        })?;
        Ok(json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
