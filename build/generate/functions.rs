//! Writes the entry points.
//!
//! Each symbol becomes a function with a versioned name, `_v1` where the symbol has no version.
//! The names that C programs write are aliases of those.

use super::model::{Api, Declaration, Kind};
use super::part::Part;
use super::types::macro_call;
use std::collections::{BTreeMap, BTreeSet};

/// A symbol, taken apart: `cuMemcpyHtoD_v2_ptds`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symbol<'a> {
    pub stem: &'a str,
    pub per_thread: bool,
    pub version: u32,
}

impl<'a> Symbol<'a> {
    pub fn parse(symbol: &'a str) -> Self {
        let plain = symbol.strip_suffix("_ptds").or(symbol.strip_suffix("_ptsz"));
        let (name, per_thread) = (plain.unwrap_or(symbol), plain.is_some());
        let versioned = name.rsplit_once("_v").and_then(|(stem, n)| Some((stem, n.parse().ok()?)));
        let (stem, version) = versioned.unwrap_or((name, 1));
        Self { stem, per_thread, version }
    }

    fn rust_name(&self) -> String {
        format!("{}_v{}", self.stem, self.version)
    }
}

/// The functions of `part` that use the legacy default stream, or no stream.
pub fn declare(api: &Api, part: Part) -> String {
    let functions = api.functions().filter(|f| f.part == part && !Symbol::parse(&f.name).per_thread);
    let functions: Vec<_> = functions.collect();
    entry_points(&functions) + &aliases(api, &functions)
}

/// The functions of `part` that `CUDA_API_PER_THREAD_DEFAULT_STREAM` changes.
pub fn declare_per_thread(api: &Api, part: Part) -> String {
    let in_part = || api.functions().filter(|function| function.part == part);
    let variants: Vec<_> = in_part().filter(|f| Symbol::parse(&f.name).per_thread).collect();
    // cuda.h wraps this one in an inline function, as no symbol does its job.
    let mut lookups: Vec<_> =
        in_part().filter(|f| Symbol::parse(&f.name).stem == "cuGetProcAddress").collect();
    lookups.sort_by_key(|lookup| &lookup.name);

    let mut rows = String::new();
    for lookup in &lookups {
        if let Kind::Function { parameters, .. } = &lookup.kind {
            rows += &format!("    fn {}({parameters});\n", Symbol::parse(&lookup.name).rust_name());
        }
    }
    entry_points(&variants)
        + &macro_call("per_thread_lookups", &rows)
        + &aliases(api, &[variants, lookups].concat())
}

fn entry_points(functions: &[&Declaration]) -> String {
    let mut rows = BTreeMap::new();
    for Declaration { name, kind, .. } in functions {
        if let Kind::Function { parameters, output } = kind {
            let symbol = Symbol::parse(name);
            let fallback = if output == "CUresult" { "" } else { " where zero" };
            let row =
                format!("    \"{name}\" fn {}({parameters}) -> {output}{fallback};\n", symbol.rust_name());
            rows.insert(symbol, row);
        }
    }
    macro_call("entry_points", &rows.into_values().collect::<String>())
}

/// Gives each of `functions` the unversioned names that mean it in C.
fn aliases(api: &Api, functions: &[&Declaration]) -> String {
    let declared: BTreeSet<String> = functions.iter().map(|f| Symbol::parse(&f.name).rust_name()).collect();
    let mut text = String::new();
    for (name, symbol) in meanings(api) {
        let versioned = Symbol::parse(symbol).rust_name();
        if declared.contains(&versioned) {
            text += &format!("pub use self::{versioned} as {name};\n");
        }
    }
    text
}

/// From each unversioned name to the symbol that the header makes it mean.
fn meanings(api: &Api) -> BTreeMap<&str, &str> {
    let symbols: BTreeSet<&str> = api.functions().map(|function| &*function.name).collect();
    let mut meanings: BTreeMap<&str, &str> = symbols.iter().map(|symbol| (*symbol, *symbol)).collect();
    for declaration in &api.declarations {
        if let Kind::Rename(symbol) = &declaration.kind {
            meanings.insert(&declaration.name, symbol);
        }
    }
    meanings.retain(|name, _| Symbol::parse(name).stem == *name);
    meanings
}

/// A line for each unversioned name that means another symbol: `cuMemAlloc cuMemAlloc_v2`.
pub fn rename_table(api: &Api) -> String {
    let renames = meanings(api).into_iter().filter(|(name, symbol)| name != symbol);
    renames.map(|(name, symbol)| format!("{name} {symbol}\n")).collect()
}
