//! A launch that the driver accepted, and how it reads in a report.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::record::{KernelFacts, LaunchHead, Site, Time};
use crate::helpers::args::Signature;
use crate::helpers::error::printable;
use crate::helpers::image::names;
use crate::helpers::signature::Param;

const LONGEST_NAME: usize = 240;
const MOST_SHOWN: usize = 12;

/// What the record says of a kernel.
#[derive(Default)]
pub struct RecordedKernel {
    pub facts: KernelFacts,
    /// When it was first launched.
    pub since: Time,
    /// Where it was first launched.
    pub first_site: OnceLock<Arc<Site>>,
    signature: OnceLock<Signature>,
}

impl RecordedKernel {
    pub fn new(facts: KernelFacts, since: Time) -> Self {
        Self { facts, since, ..Self::default() }
    }

    /// Its symbol, unless that is unknown.
    pub fn symbol(&self) -> Option<String> {
        Some(self.facts.symbol.clone()).filter(|symbol| !symbol.is_empty())
    }

    /// Its name, and the types that the symbol gives. Demangling is slow, so it waits until needed.
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let KernelFacts { symbol, layout, .. } = &self.facts;
            let sized = |&(offset, size): &(u32, u32)| Param::sized(offset as usize, size as usize);
            let mut params: Vec<_> = layout.iter().flatten().map(sized).collect();
            names::annotate(symbol, &mut params);
            let name = names::demangle(symbol).unwrap_or_else(|| symbol.clone());
            Signature::new(name.strip_prefix("void ").unwrap_or(&name).into(), params)
        })
    }
}

impl fmt::Display for RecordedKernel {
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
#[derive(Clone, Default)]
pub struct Launch {
    pub kernel: Arc<RecordedKernel>,
    pub head: LaunchHead,
    /// Empty unless it was taken.
    pub site: Arc<Site>,
    /// The first of the arguments' bytes.
    pub bytes: Vec<u8>,
    /// Whether it is in a graph that has been updated since, so that only its kernel is likely to hold.
    pub is_changed: bool,
}

/// What one call gave the GPU to do.
#[derive(Clone)]
pub enum Work {
    Kernel(Launch),
    /// A graph, and where it was launched.
    Graph(Arc<Graph>, Arc<Site>),
}

/// The kernels of an executable graph.
#[derive(Default)]
pub struct Graph {
    pub launches: Vec<Launch>,
    /// Whether it is sure to have no others.
    pub is_whole: bool,
}

impl Graph {
    /// The graph after an update, of which only the kernels are likely to hold.
    pub fn changed(old: Arc<Self>) -> Arc<Self> {
        if old.launches.iter().take(1).all(|first| first.is_changed) {
            return old;
        }
        let changed =
            |launch: &Launch| Launch { kernel: launch.kernel.clone(), is_changed: true, ..Launch::default() };
        Self { launches: old.launches.iter().map(changed).collect(), is_whole: false }.into()
    }
}

impl Work {
    pub fn launches(&self) -> &[Launch] {
        match self {
            Self::Kernel(launch) => std::slice::from_ref(launch),
            Self::Graph(graph, _) => &graph.launches,
        }
    }

    /// Where the program handed it over.
    pub fn site(&self) -> &Arc<Site> {
        let (Self::Kernel(Launch { site, .. }) | Self::Graph(_, site)) = self;
        site
    }
}

impl Launch {
    /// Each parameter, with as much of its value as is known.
    pub fn arguments(&self) -> impl Iterator<Item = (&Param, &[u8])> {
        self.kernel.signature().params.iter().map(|param| {
            let end = self.bytes.len().min(param.offset + param.size);
            (param, self.bytes.get(param.offset..end).unwrap_or_default())
        })
    }

    /// Its own site or, failing that, that of its kernel's first launch.
    pub fn likely_site(&self) -> &Arc<Site> {
        self.kernel.first_site.get().filter(|_| self.head.site == 0).unwrap_or(&self.site)
    }

    /// How many blocks it has, and how many threads each has.
    pub fn blocks_and_threads(&self) -> [u64; 2] {
        let product = |size: [u32; 3]| size.iter().fold(1, |all: u64, &axis| all.saturating_mul(axis.into()));
        [self.head.grid, self.head.block].map(product)
    }
}

impl fmt::Display for Launch {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let LaunchHead { grid, block, shared_bytes, .. } = self.head;
        if self.is_changed {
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
        [x, y, 1] => format!("{x} x {y}"),
        [x, y, z] => format!("{x} x {y} x {z}"),
    }
}

fn value(param: &Param, bytes: &[u8]) -> String {
    match param.size {
        1 | 2 | 4 | 8 => param.show(bytes).unwrap_or("?".into()),
        size => format!("{{{size} bytes}}"),
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A launch with these values, each in a parameter of the given size.
    pub fn launch(symbol: &str, arguments: &[(u32, u64)]) -> Launch {
        let layout = arguments.iter().zip(0..).map(|(&(size, _), index)| (8 * index, size)).collect();
        let facts = KernelFacts { symbol: symbol.into(), layout: Some(layout), room: None };
        let bytes: Vec<_> = arguments.iter().flat_map(|(_, value)| value.to_le_bytes()).collect();
        let given = bytes.len() as u32;
        let head = LaunchHead { grid: [2, 3, 1], block: [32, 1, 1], given, ..LaunchHead::default() };
        Launch { kernel: RecordedKernel::new(facts, 0).into(), head, bytes, ..Launch::default() }
    }

    #[test]
    fn arguments_print_as_their_types() {
        let values = [(8, 0x7f00), (4, u32::MAX.into()), (4, u32::MAX.into()), (4, 1.5f32.to_bits().into())];
        let mut launch = launch("_Z1kPfijf", &values);
        let expected = "k(float*, int, unsigned int, float), grid 2 x 3, block 32, arguments (0x7f00, -1, ";
        assert_eq!(launch.to_string(), format!("{expected}4294967295, 1.5)"));
        launch.bytes.truncate(18);
        assert_eq!(launch.to_string(), format!("{expected}?, ?)"));
    }
}
