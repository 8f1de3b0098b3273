//! Adds to a toolkit's API what only the snapshot has.
//!
//! Any crate in a build can turn `bindgen` on, so code that compiles with the snapshot must also
//! compile with an older toolkit. What the toolkit does declare keeps its meaning and its layout.

use super::model::{Api, Declaration, Kind};
use std::collections::{HashMap, HashSet};

/// A member of this name fixes a union's size, which leaves room for later members.
const FILLERS: [&str; 3] = ["pad", "reserved1", "_oversize"];

pub fn complete(api: &mut Api, snapshot: &Api) {
    let toolkit = Index::new(api);
    let changed = changed_typedefs(&toolkit, snapshot);
    let mut added = Vec::new();
    let mut grown = HashMap::new();
    for newer in &snapshot.declarations {
        match toolkit.declarations.get(&*newer.name) {
            Some(own) => {
                grown.extend(toolkit.grow(own, newer, snapshot, &mut added).map(|kind| (&newer.name, kind)))
            }
            None if toolkit.enumerators.contains_key(&*newer.name) => {}
            None => added.push(Declaration { kind: toolkit.adopt(newer, &changed), ..newer.clone() }),
        }
    }
    // A function that the toolkit renames may have a superseded version of its bare name.
    let symbols: HashSet<&str> = api.functions().map(|function| &*function.name).collect();
    let renamed =
        |f: &&Declaration| toolkit.declarations.contains_key(&*f.name) && !symbols.contains(&*f.name);
    added.extend(snapshot.functions().filter(renamed).cloned());

    for declaration in &mut api.declarations {
        if let Some(kind) = grown.remove(&declaration.name) {
            declaration.kind = kind;
        }
    }
    api.declarations.extend(added);
}

/// A toolkit's names.
struct Index<'a> {
    declarations: HashMap<&'a str, &'a Declaration>,
    /// The enum of each enumerator.
    enumerators: HashMap<&'a str, &'a str>,
}

impl<'a> Index<'a> {
    fn new(api: &'a Api) -> Self {
        let mut index = Self { declarations: HashMap::new(), enumerators: HashMap::new() };
        for declaration in &api.declarations {
            index.declarations.insert(&declaration.name, declaration);
            if let Kind::Enum { enumerators, .. } = &declaration.kind {
                index.enumerators.extend(enumerators.iter().map(|(name, _)| (&**name, &*declaration.name)));
            }
        }
        index
    }

    fn has(&self, name: &str) -> bool {
        self.declarations.contains_key(name) || self.enumerators.contains_key(name)
    }

    /// What a name that the toolkit lacks means on it.
    fn adopt(&self, newer: &Declaration, changed: &HashMap<&str, &str>) -> Kind {
        let fixed = |text: &String| replace_words(text, changed);
        match &newer.kind {
            Kind::Function { parameters, output } => {
                Kind::Function { parameters: fixed(parameters), output: output.clone() }
            }
            Kind::Record { keyword, repr, fields } => {
                // A struct's tag gains `_v1` when a second version appears.
                let earlier = newer.name.replace("_v1_st", "_st");
                match self.has(&earlier) {
                    true => Kind::Alias(earlier),
                    false => Kind::Record {
                        keyword,
                        repr: repr.clone(),
                        fields: fields.iter().map(fixed).collect(),
                    },
                }
            }
            // An enum that was renamed.
            Kind::Enum { enumerators, .. } => {
                match enumerators.iter().find_map(|(name, _)| self.enumerators.get(&**name)) {
                    Some(earlier) => Kind::Alias((*earlier).to_owned()),
                    None => newer.kind.clone(),
                }
            }
            kind => kind.clone(),
        }
    }

    /// The toolkit's enum or union with the snapshot's further members.
    fn grow(
        &self,
        own: &Declaration,
        newer: &Declaration,
        snapshot: &Api,
        added: &mut Vec<Declaration>,
    ) -> Option<Kind> {
        let mut kind = own.kind.clone();
        match (&mut kind, &newer.kind) {
            (Kind::Enum { integer, enumerators }, Kind::Enum { enumerators: more, .. }) => {
                let more = more.iter().filter(|(name, _)| !self.has(name));
                // The integer type stays the toolkit's, so a first negative value keeps only its bits.
                let mask = if integer == "u32" { u32::MAX.into() } else { -1 };
                enumerators.extend(more.map(|(name, value)| (name.clone(), value & mask)));
            }
            (Kind::Record { keyword: "union", fields, .. }, Kind::Record { fields: more, .. }) => {
                let names: Vec<String> = fields.iter().map(|field| split_field(field).0.to_owned()).collect();
                names.iter().find(|name| FILLERS.contains(&name.as_str()))?;
                for (name, rust_type) in more.iter().map(|field| split_field(field)) {
                    if names.iter().any(|own| own == name) {
                        continue;
                    }
                    let mut rust_type = rust_type.to_owned();
                    // bindgen numbers unnamed types, and the toolkit may use this number for another.
                    if rust_type.contains("__bindgen_ty_") && self.has(&rust_type) {
                        let unnamed = snapshot.find(&rust_type)?;
                        rust_type = format!("{rust_type}_{name}");
                        added.push(Declaration { name: rust_type.clone(), ..unnamed.clone() });
                    }
                    fields.push(format!("pub {name}: {rust_type}"));
                }
            }
            _ => return None,
        }
        Some(kind)
    }
}

/// The typedefs that mean another type in the snapshot, with that type: `CUDA_KERNEL_NODE_PARAMS`
/// is the first version in CUDA 11.8, and the second is what `cuGraphAddKernelNode_v2` takes.
fn changed_typedefs<'a>(toolkit: &Index, snapshot: &'a Api) -> HashMap<&'a str, &'a str> {
    let changed = |newer: &'a Declaration| {
        let (own, target) = (toolkit.declarations.get(&*newer.name)?.typedef_of()?, newer.typedef_of()?);
        (own != target && target.starts_with("CU")).then_some((&*newer.name, target))
    };
    snapshot.declarations.iter().filter_map(changed).collect()
}

/// The name and the type in `pub name: Type`.
fn split_field(field: &str) -> (&str, &str) {
    field.trim_start_matches("pub ").split_once(": ").unwrap_or_default()
}

fn replace_words(text: &str, replacements: &HashMap<&str, &str>) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let replace = |piece: &str| {
        let (word, separator) = piece.split_at(piece.find(is_separator).unwrap_or(piece.len()));
        format!("{}{separator}", replacements.get(word).unwrap_or(&word))
    };
    text.split_inclusive(is_separator).map(replace).collect()
}
