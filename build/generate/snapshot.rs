//! Reads the committed snapshot back into the model that it was written from.

use super::model::{Api, Declaration, Kind};
use super::part::{PARTS, Part};
use crate::cargo;
use std::collections::BTreeMap;
use std::path::Path;

/// One line of text for each symbol, by the symbol's name.
pub type Table = BTreeMap<String, String>;

pub struct Snapshot {
    pub api: Api,
    pub releases: Table,
    pub notes: Table,
}

impl Snapshot {
    pub fn read(dir: &Path) -> Result<Self, String> {
        let read = |name: &str| {
            let path = dir.join(name);
            cargo::watch(&path);
            std::fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))
        };
        let mut api = Api { declarations: Vec::new() };
        for part in PARTS {
            for name in part.files() {
                declarations(&read(&name)?, part, &mut api.declarations)
                    .map_err(|line| format!("the snapshot's {name} is damaged at: {line}"))?;
            }
        }
        for (name, symbol) in table(&read("renames.txt")?) {
            let part = api.find(&symbol).ok_or(format!("the snapshot lacks {symbol}"))?.part;
            api.declarations.push(Declaration { name, part, kind: Kind::Rename(symbol) });
        }
        Ok(Self { api, releases: table(&read("symbols.txt")?), notes: table(&read("notes.rs")?) })
    }
}

fn table(text: &str) -> Table {
    let rows = text.lines().filter_map(|line| line.trim_start().split_once(' '));
    let rows = rows.map(|(symbol, rest)| (symbol.trim_matches('"').to_owned(), rest.to_owned()));
    rows.filter(|(symbol, _)| symbol.starts_with("cu")).collect()
}

/// Adds what one file declares. The error is a line that `types` and `functions` do not write.
fn declarations<'a>(text: &'a str, part: Part, found: &mut Vec<Declaration>) -> Result<(), &'a str> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let mut section = "";
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_suffix("! {").or((line == "}").then_some("")) {
            section = name;
            continue;
        }
        let mut body = || lines.by_ref().map_while(|row| row.strip_suffix(',')).collect::<Vec<_>>();
        let declared = match section {
            "" => item(line),
            "opaque" => Some((line, Kind::Opaque)),
            "enums" => enumeration(line, &body()),
            "structs" => record("struct", line, &body()),
            "unions" => record("union", line, &body()),
            "entry_points" => function(line),
            _ => continue,
        };
        match declared.ok_or(line)? {
            // renames.txt has these, by symbol.
            (name, Kind::Alias(_)) if is_function_name(name) => {}
            (name, kind) => found.push(Declaration { name: name.to_owned(), part, kind }),
        }
    }
    Ok(())
}

fn is_function_name(name: &str) -> bool {
    name.strip_prefix("cu").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

fn item(line: &str) -> Option<(&str, Kind)> {
    if let Some(import) = line.strip_prefix("pub use self::") {
        let (target, name) = import.strip_suffix(';')?.split_once(" as ")?;
        return Some((name, Kind::Alias(target.to_owned())));
    }
    Some((line.split([' ', ':']).nth(2)?, Kind::Verbatim(line.to_owned())))
}

fn enumeration<'a>(head: &'a str, rows: &[&str]) -> Option<(&'a str, Kind)> {
    let (name, integer) = head.strip_suffix(" {")?.split_once(": ")?;
    let enumerator = |row: &&str| {
        let (name, value) = row.split_once(" = ")?;
        Some((name.to_owned(), value.parse().ok()?))
    };
    let enumerators = rows.iter().map(enumerator).collect::<Option<_>>()?;
    Some((name.rsplit(' ').next()?, Kind::Enum { integer: integer.to_owned(), enumerators }))
}

fn record<'a>(keyword: &'static str, head: &'a str, rows: &[&str]) -> Option<(&'a str, Kind)> {
    let head = head.strip_suffix(" {")?;
    let repr = head.split("#[derive").next()?.rsplit_once(']').map(|(repr, _)| format!("{repr}]"));
    let fields = rows.iter().map(|row| (*row).to_owned()).collect();
    Some((head.rsplit(' ').next()?, Kind::Record { keyword, repr: repr.unwrap_or_default(), fields }))
}

fn function(row: &str) -> Option<(&str, Kind)> {
    let (parameters, output) = row.split_once('(')?.1.rsplit_once(") -> ")?;
    let output = output.strip_suffix(';')?.trim_end_matches(" where zero");
    let kind = Kind::Function { parameters: parameters.to_owned(), output: output.to_owned() };
    Some((row.split('"').nth(1)?, kind))
}
