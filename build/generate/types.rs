//! Writes the constants and types.

use super::model::{Api, Declaration, Kind};
use super::part::Part;

/// Identifiers made of plain bytes. These alone compare and hash: any other struct may gain a
/// union in some toolkit.
const COMPARABLE: [&str; 4] =
    ["CUuuid_st", "CUipcEventHandle_st", "CUipcMemHandle_st", "CUmemFabricHandle_st"];

/// Everything in `part` but its functions.
pub fn declare(api: &Api, part: Part) -> String {
    let (mut items, mut opaque, mut enums, mut structs, mut unions) = Default::default();
    for Declaration { name, kind, .. } in api.declarations.iter().filter(|d| d.part == part) {
        let (section, text): (&mut String, _) = match kind {
            Kind::Function { .. } | Kind::Rename(_) => continue,
            Kind::Alias(target) => (&mut items, format!("pub use self::{target} as {name};")),
            Kind::Verbatim(text) => (&mut items, text.clone()),
            Kind::Integer { rust_type, value } => (&mut items, constant(api, name, rust_type, *value)),
            Kind::Opaque => (&mut opaque, format!("    {name}")),
            Kind::Enum { integer, enumerators } => (&mut enums, enumeration(name, integer, enumerators)),
            Kind::Record { keyword, repr, fields } => {
                let derive =
                    if COMPARABLE.contains(&&**name) { "#[derive(PartialEq, Eq, Hash)]" } else { "" };
                let section = if *keyword == "union" { &mut unions } else { &mut structs };
                (section, block(&format!("{repr}{derive} {name}"), fields))
            }
        };
        *section += &(text + "\n");
    }
    let calls = [("opaque", opaque), ("enums", enums), ("structs", structs), ("unions", unions)];
    calls.iter().fold(items, |text, (name, body)| text + &macro_call(name, body))
}

/// A call of one of the macros in `src/raw/declare.rs`; nothing for an empty body.
pub fn macro_call(name: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("{name}! {{\n{body}}}\n") }
}

/// An expression that lists each `CUresult` with its name, in ascending order.
pub fn code_table(api: &Api) -> String {
    let mut codes = enumerators(api, "CUresult").unwrap_or_default().to_vec();
    codes.sort_by_key(|(_, code)| *code);
    codes.dedup_by_key(|(_, code)| *code);
    let rows: String = codes.iter().map(|(name, code)| format!("    ({code}, c\"{name}\"),\n")).collect();
    format!("&[\n{rows}]\n")
}

fn enumerators<'a>(api: &'a Api, name: &str) -> Option<&'a [(String, i128)]> {
    match &api.find(name)?.kind {
        Kind::Enum { enumerators, .. } => Some(enumerators),
        Kind::Alias(target) => enumerators(api, target),
        _ => None,
    }
}

fn constant(api: &Api, name: &str, rust_type: &str, value: i128) -> String {
    let value = match rust_type {
        "u32" | "i32" | "u64" | "i64" => value.to_string(),
        _ if enumerators(api, rust_type).is_some() => format!("{rust_type}({value}_i64 as _)"),
        _ => format!("{value}_i64 as _"),
    };
    format!("pub const {name}: {rust_type} = {value};")
}

fn enumeration(name: &str, integer: &str, enumerators: &[(String, i128)]) -> String {
    let must_use = if name == "CUresult" { "#[must_use]" } else { "" };
    let rows: Vec<String> = enumerators.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    block(&format!("{must_use} {name}: {integer}"), &rows)
}

fn block(head: &str, rows: &[String]) -> String {
    let rows: String = rows.iter().map(|row| format!("        {row},\n")).collect();
    format!("    {} {{\n{rows}    }}", head.trim_start())
}
