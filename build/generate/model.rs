//! bindgen's output, sorted by kind.

use super::macros::Macro;
use super::part::{CUDA, Part};
use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::{Expr, Fields, FieldsNamed, ForeignItem, Item, Lit, ReturnType, UseTree};

/// What bindgen tells its callbacks and leaves out of its output.
#[derive(Debug, Default)]
pub struct Notes {
    pub macros: Vec<(String, Macro)>,
    pub parts: HashMap<String, Part>,
}

/// One name that the headers declare.
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub part: Part,
    pub kind: Kind,
}

impl Declaration {
    /// The type that a typedef stands for.
    pub fn typedef_of(&self) -> Option<&str> {
        let Kind::Verbatim(text) = &self.kind else { return None };
        text.strip_prefix("pub type ")?.split_once(" = ")?.1.strip_suffix(';')
    }
}

#[derive(Clone)]
pub enum Kind {
    /// An entry point, under the name of its symbol.
    Function {
        parameters: String,
        output: String,
    },
    Enum {
        integer: String,
        enumerators: Vec<(String, i128)>,
    },
    /// A struct or union, with its `repr` attributes and its fields.
    Record {
        keyword: &'static str,
        repr: String,
        fields: Vec<String>,
    },
    /// A struct that the headers only name.
    Opaque,
    Integer {
        rust_type: String,
        value: i128,
    },
    /// Another name for a type or an enumerator.
    Alias(String),
    /// The symbol that a function's name means.
    Rename(String),
    /// Rust source that needs no change.
    Verbatim(String),
}

pub struct Api {
    /// In the headers' order.
    pub declarations: Vec<Declaration>,
}

impl Api {
    pub fn new(file: syn::File, notes: Notes) -> Self {
        let mut sorter = Sorter::default();
        file.items.iter().for_each(|item| sorter.add(item));

        let mut declarations = Vec::new();
        for (name, mut kind) in sorter.found {
            if let Kind::Enum { integer, enumerators } = &mut kind {
                *enumerators = sorter.enumerators.remove(&name).unwrap_or_default();
                *integer = integer_type(enumerators).to_owned();
            }
            let origin = if let Kind::Alias(target) = &kind { target } else { &name };
            let part = notes.parts.get(origin).copied().unwrap_or(CUDA);
            declarations.push(Declaration { name, part, kind });
        }
        let mut api = Self { declarations };
        api.apply(&notes.macros);
        api
    }

    /// Adds the functions and types that only `other` has. Its macros, which rename
    /// differently, and its extra enumerators are not part of the API.
    pub fn add_missing(&mut self, other: Self) {
        let key = |d: &Declaration| (d.name.clone(), matches!(d.kind, Kind::Function { .. }));
        let known: HashSet<_> = self.declarations.iter().map(key).collect();
        self.declarations.extend(other.declarations.into_iter().filter(|d| match &d.kind {
            Kind::Integer { .. } | Kind::Rename(_) => false,
            _ => !known.contains(&key(d)),
        }));
    }

    /// Gives each enum the name of its first typedef, which users know. Its tag becomes the alias.
    pub fn name_enums_by_typedef(&mut self) {
        let mut typedefs = HashMap::new();
        for declaration in &mut self.declarations {
            match &mut declaration.kind {
                Kind::Alias(tag) if tag.ends_with("_enum") && !typedefs.contains_key(tag) => {
                    typedefs.insert(tag.clone(), declaration.name.clone());
                    std::mem::swap(tag, &mut declaration.name);
                }
                _ => {}
            }
        }
        for declaration in &mut self.declarations {
            if let (Kind::Enum { .. }, Some(typedef)) = (&declaration.kind, typedefs.get(&declaration.name)) {
                declaration.name.clone_from(typedef);
            }
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Declaration> {
        self.declarations.iter().filter(|d| matches!(d.kind, Kind::Function { .. }))
    }

    pub fn find(&self, name: &str) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| declaration.name == name)
    }

    pub fn cuda_version(&self) -> Option<i128> {
        match self.find("CUDA_VERSION")?.kind {
            Kind::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    fn apply(&mut self, macros: &[(String, Macro)]) {
        let functions: HashSet<String> = self.functions().map(|function| function.name.clone()).collect();
        let mut parts = HashMap::new();
        for declaration in &self.declarations {
            parts.insert(declaration.name.clone(), declaration.part);
            if let Kind::Enum { enumerators, .. } = &declaration.kind {
                parts.extend(enumerators.iter().map(|(name, _)| (name.clone(), declaration.part)));
            }
        }
        for (name, definition) in macros {
            let evaluated = self.declarations.iter_mut().find(|d| d.name == *name);
            match (definition, evaluated.map(|d| &mut d.kind)) {
                (Macro::Cast(cast), Some(Kind::Integer { rust_type, .. })) => cast.clone_into(rust_type),
                (Macro::Unsigned(unsigned), Some(Kind::Integer { rust_type, value })) => {
                    *rust_type = (*unsigned).to_owned();
                    *value &= if *unsigned == "u32" { u32::MAX.into() } else { i128::from(u64::MAX) };
                }
                (Macro::Alias(target), None | Some(Kind::Function { .. })) if target != name => {
                    let target = super::macros::expand(target, macros);
                    if let Some(&part) = parts.get(target) {
                        let kind = if functions.contains(target) { Kind::Rename } else { Kind::Alias };
                        let kind = kind(target.to_owned());
                        self.declarations.push(Declaration { name: name.clone(), part, kind });
                    }
                }
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Sorter {
    found: Vec<(String, Kind)>,
    /// bindgen writes an enum's constants before the enum.
    enumerators: HashMap<String, Vec<(String, i128)>>,
}

impl Sorter {
    fn add(&mut self, item: &Item) {
        let verbatim = || Kind::Verbatim(item.to_token_stream().to_string());
        let (name, kind) = match item {
            Item::ForeignMod(block) => {
                return block.items.iter().for_each(|i| self.add_function(i));
            }
            Item::Const(constant) => {
                let (name, rust_type) = (constant.ident.to_string(), spell(&constant.ty));
                match (&*constant.expr, integer(&constant.expr)) {
                    (Expr::Call(_), Some(value)) => {
                        return self.enumerators.entry(rust_type).or_default().push((name, value));
                    }
                    (_, Some(value)) => (name, Kind::Integer { rust_type, value }),
                    (_, None) => (name, verbatim()),
                }
            }
            Item::Struct(record) if record.generics.params.is_empty() => {
                let kind = match &record.fields {
                    Fields::Named(fields) => record_kind("struct", &record.attrs, fields),
                    _ => Some(Kind::Enum { integer: String::new(), enumerators: Vec::new() }),
                };
                (record.ident.to_string(), kind.unwrap_or_else(verbatim))
            }
            Item::Union(record) => {
                let kind = record_kind("union", &record.attrs, &record.fields);
                (record.ident.to_string(), kind.unwrap_or_else(verbatim))
            }
            Item::Type(alias) => (alias.ident.to_string(), Kind::Verbatim(spell(alias))),
            Item::Use(import) => {
                let UseTree::Path(path) = &import.tree else {
                    return;
                };
                let UseTree::Rename(alias) = &*path.tree else {
                    return;
                };
                (alias.rename.to_string(), Kind::Alias(alias.ident.to_string()))
            }
            // bindgen's helpers for bit-fields and flexible arrays have no name but their text.
            _ => (spell(item), verbatim()),
        };
        self.found.push((name, kind));
    }

    fn add_function(&mut self, item: &ForeignItem) {
        match item {
            ForeignItem::Fn(function) if function.sig.variadic.is_none() => {
                let signature = &function.sig;
                let output = match &signature.output {
                    ReturnType::Type(_, output) => spell(output),
                    ReturnType::Default => "()".to_owned(),
                };
                let parameters: Vec<String> = signature.inputs.iter().map(spell).collect();
                let kind = Kind::Function { parameters: parameters.join(", "), output };
                self.found.push((signature.ident.to_string(), kind));
            }
            _ => crate::cargo::warn(format_args!("cannot load this on first use: {}", spell(item))),
        }
    }
}

/// None for a record that cannot be copied, such as one that ends in a flexible array.
fn record_kind(keyword: &'static str, attributes: &[syn::Attribute], fields: &FieldsNamed) -> Option<Kind> {
    let fields: Vec<String> = fields.named.iter().map(spell).collect();
    if fields.first().is_some_and(|field| field.contains("_unused: [u8; 0]")) {
        return Some(Kind::Opaque);
    }
    let attributes: Vec<String> = attributes.iter().map(spell).collect();
    attributes.iter().find(|a| a.starts_with("#[derive") && a.contains("Copy"))?;
    let repr = attributes.into_iter().filter(|a| a.starts_with("#[repr") && a != "#[repr(C)]").collect();
    Some(Kind::Record { keyword, repr, fields })
}

/// An enum's integer type follows from its values, since MSVC would make every enum an `int`.
fn integer_type(enumerators: &[(String, i128)]) -> &'static str {
    let all = |fits: fn(i128) -> bool| enumerators.iter().all(|(_, value)| fits(*value));
    if all(|value| u32::try_from(value).is_ok()) {
        "u32"
    } else if all(|value| i32::try_from(value).is_ok()) {
        "i32"
    } else if all(|value| value >= 0) {
        "u64"
    } else {
        "i64"
    }
}

/// The value of `1`, `-1` or `Newtype(1)`.
fn integer(expression: &Expr) -> Option<i128> {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(negation) => integer(&negation.expr).map(|value| -value),
        Expr::Call(call) => integer(call.args.first()?),
        _ => None,
    }
}

/// A type or declaration as a person would space it, so that the snapshot needs no rustfmt.
fn spell(tokens: &impl ToTokens) -> String {
    const TIDY: [(&str, &str); 15] = [
        (":: core :: ffi :: ", ""),
        (":: core :: option :: ", ""),
        ("* mut", "*mut"),
        ("* const", "*const"),
        ("Option < ", "Option<"),
        (" >", ">"),
        ("# [", "#["),
        ("repr (", "repr("),
        ("align (", "align("),
        ("fn (", "fn("),
        ("usize]", "]"),
        (" : ", ": "),
        (" ,", ","),
        (",)", ")"),
        (" ;", ";"),
    ];
    let text = tokens.to_token_stream().to_string();
    TIDY.iter().fold(text, |text, (from, to)| text.replace(from, to))
}
