//! What the headers' text says about each symbol and bindgen does not pass on: the CUDA version that
//! brought it, its page in NVIDIA's manual, and whether it is deprecated.

use super::functions::Symbol;
use super::model::{Api, Kind};
use super::snapshot::Table;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// CUDA 3.2 made sizes and device pointers 64 bits wide, with a new version of each function.
const FIRST_64_BIT_RELEASE: &str = "3020";

/// For each symbol, the first CUDA version that has it, or 0.
///
/// `typedefs` names a function's versions by release, as in `PFN_cuMemAlloc_v3020`. The n-th
/// release is that of the n-th symbol.
pub fn releases(api: &Api, typedefs: &str) -> Table {
    let typedef_names = typedefs.split("*PFN_").skip(1).filter_map(|rest| rest.split(')').next());
    let releases: BTreeSet<Symbol> = typedef_names.map(|name| Symbol::parse(name.trim())).collect();
    let symbols: BTreeMap<Symbol, &str> =
        api.functions().map(|f| (Symbol::parse(&f.name), &*f.name)).collect();

    let mut table = Table::new();
    for (symbol, name) in &symbols {
        let family = Symbol { version: 0, ..*symbol }..Symbol { version: u32::MAX, ..*symbol };
        let paired = symbols.range(family.clone()).count() == releases.range(family.clone()).count();
        let position = symbols.range(family.start..*symbol).count();
        let release = releases.range(family).nth(position).filter(|_| paired);
        table.insert((*name).to_owned(), release.map_or(0, |release| release.version).to_string());
    }
    table
}

/// For each symbol, its notes as the `notes!` macro takes them: `[since("2.0") page("MEM") narrow]`.
pub fn notes(api: &Api, releases: &Table, headers: &str) -> Table {
    let mut manual = manual(headers);
    // The header declares cuGraphInstantiateWithFlags only under the name cuGraphInstantiate.
    for declaration in &api.declarations {
        if let (Kind::Rename(symbol), Some(&entry)) = (&declaration.kind, manual.get(&*declaration.name)) {
            manual.entry(Symbol::parse(symbol).stem).or_insert(entry);
        }
    }
    let row = |(name, release): (&String, &String)| {
        let mut notes = Vec::new();
        if let Ok(release @ 1..) = release.parse::<u32>() {
            notes.push(format!("since(\"{}.{}\")", release / 1000, release % 1000 / 10));
        }
        if let Some(entry) = manual.get(Symbol::parse(name).stem) {
            // Doxygen doubles each underscore in a file name.
            notes.push(format!("page(\"{}\")", entry.group.replace('_', "__")));
            notes.extend(entry.is_deprecated.then(|| "deprecated".to_owned()));
        }
        if releases.get(&format!("{name}_v2")).is_some_and(|second| second == FIRST_64_BIT_RELEASE) {
            notes.push("narrow".to_owned());
        }
        (name.clone(), format!("[{}]", notes.join(" ")))
    };
    releases.iter().map(row).collect()
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    /// The Doxygen group, which is one page of the manual.
    group: &'a str,
    is_deprecated: bool,
}

/// Each function as its first declaration documents it; later ones are its superseded versions.
fn manual(headers: &str) -> HashMap<&str, Entry<'_>> {
    let mut entries = HashMap::new();
    let (mut group, mut is_deprecated) = ("", false);
    for line in headers.lines().map(str::trim_start) {
        if line.starts_with("/**") {
            is_deprecated = false;
        }
        if line.starts_with(['*', '/']) {
            let mut words = line.trim_start_matches(['*', '/', ' ']).split_whitespace();
            match words.next() {
                Some("\\defgroup") => group = words.next().unwrap_or_default(),
                Some("\\deprecated") => is_deprecated = true,
                _ => {}
            }
        } else if let Some(name) = declared_function(line) {
            let is_deprecated =
                is_deprecated || line.starts_with("__CUDA_DEPRECATED") || group.ends_with("_DEPRECATED");
            if !group.is_empty() {
                entries.entry(Symbol::parse(name).stem).or_insert(Entry { group, is_deprecated });
            }
        }
    }
    entries
}

/// The name in `CUresult CUDAAPI cuName(`, which may start a line of its own.
fn declared_function(line: &str) -> Option<&str> {
    let (head, _) = line.split_once('(').filter(|_| !line.starts_with('#'))?;
    head.split_whitespace().next_back().filter(|name| name.starts_with("cu"))
}
