//! From the name in the source to the symbol in the module.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::demangling::{declarator, describe, leading_identifiers, without_file_prefix};
use super::matching::{Name, Strip, distance, strip_exact, strip_unqualified};
use crate::helpers::error::{Api, Error, Result};
use crate::helpers::image::listing::{excerpt, order_by, some_of};
use crate::helpers::stack;
use crate::raw::CUDA_ERROR_NOT_FOUND;

/// How many of the nearest names a message lists.
const NEAREST: usize = 5;

/// The key of the symbols whose identifier only the demangler can find.
const UNKNOWN_IDENTIFIER: &str = "";

/// A list of symbols, for looking many names up in it. A symbol is demangled at most once, and
/// only when a name with its identifier is asked for.
pub struct Index {
    symbols: Vec<Box<str>>,
    /// The first place of each distinct symbol, in order of symbol.
    sorted: Vec<usize>,
    by_identifier: OnceLock<HashMap<Box<str>, Overloads>>,
}

/// The symbols that share an identifier, as a template's instances do.
#[derive(Default)]
struct Overloads {
    places: Vec<usize>,
    /// In order of template arguments.
    names: OnceLock<Vec<(Name, usize)>>,
}

impl Index {
    /// Copies the symbols. Their order gives the places that look-ups return.
    pub fn new(symbols: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::of(symbols.into_iter().map(|symbol| symbol.as_ref().into()).collect())
    }

    fn of(symbols: Vec<Box<str>>) -> Self {
        let mut sorted = order_by(symbols.len(), &|place| &symbols[place]);
        sorted.dedup_by_key(|place| &symbols[*place]);
        Self { symbols, sorted, by_identifier: OnceLock::new() }
    }

    /// The symbol at a place that a look-up gave.
    pub fn symbol(&self, place: usize) -> &str {
        &self.symbols[place]
    }

    /// The place of exactly this symbol.
    pub fn position(&self, symbol: &str) -> Option<usize> {
        let found = self.sorted.binary_search_by_key(&symbol, |&place| self.symbol(place));
        Some(self.sorted[found.ok()?])
    }

    /// Finds the one symbol that `wanted` names: the symbol itself, or `blur`, `ns::blur`,
    /// `scale<float>` or `blur(float*)`. Messages call the symbols `noun`s of `label`, which
    /// must be safe to print.
    pub fn resolve(&self, wanted: &str, noun: &str, label: &str) -> Result<usize> {
        match self.matches(wanted)[..] {
            [place] => Ok(place),
            [] => Err(self.absent(wanted, noun, label)),
            ref places => Err(Error::new(
                CUDA_ERROR_NOT_FOUND,
                format!(
                    "\"{}\" is ambiguous: it names {} {noun}s in {label}: {}",
                    excerpt(wanted.as_bytes()),
                    places.len(),
                    some_of(places.iter().map(|&place| describe(self.symbol(place))))
                ),
                "name one as listed, with its namespace, template arguments or parameters, or by the symbol in brackets",
            )),
        }
    }

    /// The places of all the symbols that `wanted` names equally well, in order of symbol.
    pub fn matches(&self, wanted: &str) -> Vec<usize> {
        if let Some(place) = self.position(wanted) {
            return vec![place];
        }
        let name = Name::written(wanted);
        if name.base().is_empty() {
            return Vec::new();
        }
        let mut places = self.tightest(&name, true);
        if places.is_empty() && name.is_specific() {
            places = self.tightest(&name, false);
        }
        order_by(places.len(), &|at| self.symbol(places[at])).iter().map(|&at| places[at]).collect()
    }

    /// The symbols that `name` fits best, with its types taken as `qualified` in full or not.
    fn tightest(&self, name: &Name, qualified: bool) -> Vec<usize> {
        let groups = self.by_identifier.get_or_init(|| self.group());
        let (mut places, mut tightest) = (Vec::new(), None);
        for overloads in [name.base(), UNKNOWN_IDENTIFIER].iter().filter_map(|key| groups.get(*key)) {
            let names = overloads.names.get_or_init(|| self.demangle(&overloads.places));
            let (parts, strip): (_, Strip) = match qualified {
                true => (candidates(names, name), strip_exact),
                false => ([&names[..], &[]], strip_unqualified),
            };
            for (other, place) in parts.into_iter().flatten() {
                let Some(looseness) = name.looseness(other, strip) else { continue };
                if tightest.is_none_or(|tightest| looseness < tightest) {
                    (places, tightest) = (Vec::new(), Some(looseness));
                }
                places.extend((tightest == Some(looseness)).then_some(*place));
            }
        }
        places
    }

    fn group(&self) -> HashMap<Box<str>, Overloads> {
        let mut groups: HashMap<Box<str>, Overloads> = HashMap::new();
        for &place in &self.sorted {
            let key = identifier(self.symbol(place)).unwrap_or(UNKNOWN_IDENTIFIER);
            groups.entry(key.into()).or_default().places.push(place);
        }
        groups
    }

    fn demangle(&self, places: &[usize]) -> Vec<(Name, usize)> {
        let mut names = Vec::with_capacity(places.len());
        stack::for_many(&mut || {
            names.extend(places.iter().map(|&place| Name::of_symbol(self.symbol(place))))
        });
        let order = order_by(names.len(), &|at| names[at].arguments());
        order.iter().map(|&at| (std::mem::take(&mut names[at]), places[at])).collect()
    }

    fn absent(&self, wanted: &str, noun: &str, label: &str) -> Error {
        let name = Name::of_symbol(wanted);
        let distance_to = |symbol| match identifier(symbol) {
            Some(identifier) => distance(name.base(), identifier),
            None => distance(name.base(), Name::of_symbol(symbol).base()),
        };
        let mut nearest: Vec<(usize, &str)> = Vec::new();
        for symbol in self.sorted.iter().map(|&place| self.symbol(place)) {
            let ranked = (distance_to(symbol), symbol);
            nearest.insert(nearest.partition_point(|other| *other < ranked), ranked);
            nearest.truncate(NEAREST);
        }
        let listed = some_of(nearest.iter().map(|(_, symbol)| describe(symbol)));
        let has = match self.sorted.len() {
            0 => format!("it has no {noun}s at all"),
            1..=NEAREST => format!("it has {listed}"),
            count => format!("the nearest of its {count} are {listed}"),
        };
        let advice = match noun {
            "kernel" => {
                "a kernel is declared __global__, and a template needs an explicit instantiation, or with NVRTC a call of nvrtcAddNameExpression"
            }
            _ => {
                "a global is declared __device__ or __constant__, and the compiler may drop an unused static one"
            }
        };
        let cause = format!("{label} has no {noun} named \"{}\"; {has}", excerpt(wanted.as_bytes()));
        let fix = format!("correct the name, or rebuild the module with it: {advice}");
        // We cannot tell which instance was meant, and one example alone would be copied.
        let namesakes = nearest.iter().filter(|(distance, _)| *distance == 0);
        let examples: Vec<_> =
            namesakes.filter_map(|(_, it)| declarator(it)).map(|it| excerpt(it.as_bytes())).collect();
        if examples.is_empty() || !Name::written(wanted).is_specific() {
            return Error::new(CUDA_ERROR_NOT_FOUND, cause, fix);
        }
        let spelling = format!(
            "if it is listed, spell it that way, as in {}{}: a symbol has the value of an enumerator or a \
             constant, and the type behind a typedef, but not their names\n\
             if not, rebuild the module with it: {advice}",
            examples.join(" or "),
            if examples.len() > 1 { ", whichever you mean" } else { "" }
        );
        // The plain driver takes no source name, however it is spelled.
        Error::new(CUDA_ERROR_NOT_FOUND, cause, &spelling)
            .with_fix(Api::Driver, fix)
            .with_fix(Api::Rust, spelling)
    }
}

/// The parts of `names` whose template arguments can fit `wanted`: all of its own, or those and more.
fn candidates<'a>(names: &'a [(Name, usize)], wanted: &Name) -> [&'a [(Name, usize)]; 2] {
    let Some(first) = wanted.arguments().strip_suffix('>').filter(|first| *first != "<") else {
        return [names, &[]];
    };
    [">", ","].map(|next| {
        let prefix = [first, next].concat();
        let from = &names[names.partition_point(|(name, _)| name.arguments() < &*prefix)..];
        &from[..from.partition_point(|(name, _)| name.arguments().starts_with(&prefix))]
    })
}

/// The last identifier of a symbol's qualified name, where it shows without demangling.
fn identifier(symbol: &str) -> Option<&str> {
    let bare = without_file_prefix(symbol);
    if !bare.starts_with("_Z") {
        return (!bare.contains([':', '<', '(', ' '])).then_some(bare);
    }
    let (identifiers, rest) = leading_identifiers(bare)?;
    // `A<int>::member` begins as `ns::kernel<int>` does. Only a kernel has the return type `void`.
    let is_kernel_template = rest.starts_with('I') && rest.contains("EEv");
    let is_whole = !bare.starts_with("_ZN") || rest.starts_with('E') || is_kernel_template;
    identifiers.last().copied().filter(|_| is_whole)
}
