//! A launch that the driver accepted, kept because it answers no questions after a fault.

use std::fmt;
use std::sync::OnceLock;

use crate::helpers::args::Signature;
use crate::helpers::driver::explain::Config;
use crate::helpers::error::printable;
use crate::helpers::image::names;
use crate::helpers::signature::{Class, Param};

/// How many bytes of a launch's arguments are kept.
pub const KEPT_BYTES: usize = 192;
const LONGEST_NAME: usize = 240;
const MOST_SHOWN: usize = 12;

/// The offset and size of each parameter, if the driver gave them.
pub type Layout = Option<Vec<(u32, u32)>>;

/// What is known of a kernel without reading its image.
pub struct Kernel {
    /// Its symbol; empty if that is unknown.
    pub symbol: String,
    /// Where its parameters lie.
    pub layout: Layout,
    signature: OnceLock<Signature>,
}

/// Stands for a kernel whose handle the watcher did not see being looked up.
pub static UNKNOWN_KERNEL: Kernel = Kernel::new(String::new(), None);

impl Kernel {
    /// A kernel from its two parts.
    pub const fn new(symbol: String, layout: Layout) -> Self {
        Self { symbol, layout, signature: OnceLock::new() }
    }

    /// Its name, and the types that the symbol gives. Demangling is slow, so it waits until needed.
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let sized = |&(offset, size): &(u32, u32)| Param::sized(offset as usize, size as usize);
            let mut params: Vec<_> = self.layout.iter().flatten().map(sized).collect();
            names::annotate(&self.symbol, &mut params);
            let name = names::demangle(&self.symbol).unwrap_or_else(|| self.symbol.clone());
            Signature::new(name.strip_prefix("void ").unwrap_or(&name).into(), params)
        })
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.signature().name;
        match name.char_indices().nth(LONGEST_NAME) {
            _ if name.is_empty() => formatter.write_str("a kernel of unknown name"),
            Some((cut, _)) => write!(formatter, "{}...", printable(&name[..cut])),
            None => formatter.write_str(&printable(name)),
        }
    }
}

/// A kernel with its configuration and arguments.
#[derive(Clone)]
#[repr(C)]
pub struct Launch {
    /// What was launched.
    pub kernel: &'static Kernel,
    /// Blocks along each axis.
    pub grid: [u32; 3],
    /// Threads of a block along each axis.
    pub block: [u32; 3],
    /// Dynamic shared memory of a block.
    pub shared_bytes: u32,
    /// How many bytes of arguments the program gave, of which `bytes` holds the first.
    pub given: u32,
    /// Whether it is in a graph that has been updated since, so that only its kernel is likely to hold.
    pub is_changed: bool,
    /// The arguments, each at its offset. Padding holds leftovers.
    pub bytes: [u8; KEPT_BYTES],
}

impl Launch {
    /// A launch of which nothing is known.
    pub fn blank() -> Self {
        Self {
            kernel: &UNKNOWN_KERNEL,
            grid: [0; 3],
            block: [0; 3],
            shared_bytes: 0,
            given: 0,
            is_changed: false,
            bytes: [0; KEPT_BYTES],
        }
    }

    /// Makes it a launch of `kernel`, with no arguments so far.
    #[inline(always)]
    pub fn set(&mut self, kernel: &'static Kernel, config: &Config) {
        (self.kernel, self.given) = (kernel, 0);
        (self.grid, self.block, self.shared_bytes) = (config.grid, config.block, config.shared_bytes);
    }

    /// Takes its arguments from a parameter buffer.
    #[inline]
    pub fn set_buffer(&mut self, buffer: &[u8]) {
        let kept = buffer.len().min(KEPT_BYTES);
        self.bytes[..kept].copy_from_slice(&buffer[..kept]);
        self.given = buffer.len() as u32;
    }

    /// Whether it has some of its arguments, but not all.
    #[inline]
    pub fn is_short(&self) -> bool {
        let last = self.kernel.layout.as_ref().and_then(|layout| layout.last());
        last.is_some_and(|(offset, size)| (1..offset + size).contains(&self.given))
    }

    /// Each parameter, with as much of its value as is known.
    pub fn arguments(&self) -> impl Iterator<Item = (&'static Param, &[u8])> {
        let known = &self.bytes[..KEPT_BYTES.min(self.given as usize)];
        self.kernel.signature().params.iter().map(move |param| {
            (param, known.get(param.offset..known.len().min(param.offset + param.size)).unwrap_or_default())
        })
    }
}

impl fmt::Display for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { grid, block, shared_bytes, is_changed, .. } = *self;
        if is_changed {
            return self.kernel.fmt(formatter);
        }
        write!(formatter, "{}, grid {}, block {}", self.kernel, extent(grid), extent(block))?;
        if shared_bytes > 0 {
            write!(formatter, ", {shared_bytes} bytes of shared memory")?;
        }
        let values: Vec<_> = self.arguments().map(|(param, bytes)| value(param, bytes)).collect();
        match values.len() {
            0 => Ok(()),
            1..=MOST_SHOWN => write!(formatter, ", arguments ({})", values.join(", ")),
            _ => write!(formatter, ", arguments ({}, ...)", values[..MOST_SHOWN].join(", ")),
        }
    }
}

fn extent(size: [u32; 3]) -> String {
    match size {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("{x}x{y}"),
        [x, y, z] => format!("{x}x{y}x{z}"),
    }
}

/// An argument as its type would print it. With no type, small numbers are decimal.
fn value(param: &Param, bytes: &[u8]) -> String {
    if !matches!(param.size, 1 | 2 | 4 | 8) {
        return format!("{{{} bytes}}", param.size);
    } else if bytes.len() < param.size {
        return "?".into();
    }
    let bits = bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let unused = 64 - 8 * param.size;
    let signed = (bits << unused) as i64 >> unused;
    let is_unsigned = param.type_name.as_ref().is_some_and(|name| name.starts_with("unsigned"));
    match param.class {
        Class::Float if param.size == 4 => format!("{:?}", f32::from_bits(bits as u32)),
        Class::Float if param.size == 8 => format!("{:?}", f64::from_bits(bits)),
        Class::Integer if is_unsigned => bits.to_string(),
        Class::Integer => signed.to_string(),
        Class::Unknown if signed.unsigned_abs() < 1 << 24 => signed.to_string(),
        _ => format!("{bits:#x}"),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A launch with these values, each in a parameter of the given size.
    pub fn launch(symbol: &str, arguments: &[(u32, u64)]) -> Launch {
        let layout = arguments.iter().zip(0..).map(|(&(size, _), index)| (8 * index, size)).collect();
        let kernel = Box::leak(Box::new(Kernel::new(symbol.into(), Some(layout))));
        let mut launch = Launch { kernel, grid: [2, 3, 1], block: [32, 1, 1], ..Launch::blank() };
        for (place, (_, value)) in launch.bytes.chunks_mut(8).zip(arguments) {
            place.copy_from_slice(&value.to_le_bytes());
        }
        launch.given = 8 * arguments.len() as u32;
        launch
    }

    #[test]
    fn arguments_print_as_their_types() {
        let values = [(8, 0x7f00), (4, u32::MAX.into()), (4, u32::MAX.into()), (4, 1.5f32.to_bits().into())];
        let mut launch = launch("_Z1kPfijf", &values);
        let expected = "k(float*, int, unsigned int, float), grid 2x3, block 32, arguments (0x7f00, -1, ";
        assert_eq!(launch.to_string(), format!("{expected}4294967295, 1.5)"));
        launch.given = 18;
        assert_eq!(launch.to_string(), format!("{expected}?, ?)"));
    }
}
