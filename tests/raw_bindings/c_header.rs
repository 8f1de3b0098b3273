//! Lists what NVIDIA's headers declare, from the output of the C compiler's preprocessor.
//! It shares nothing with the build script, libclang included.

use crate::harness::{CHECKOUT, stdout, write};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A C file that includes every header of the driver API that a toolkit has.
pub struct Source {
    pub flags: Vec<String>,
    includes: String,
    include_folder: PathBuf,
    scratch: PathBuf,
}

#[derive(Default)]
pub struct Declarations {
    /// Each symbol, with its number of parameters.
    pub functions: BTreeMap<String, usize>,
    /// The macros that rename a function.
    pub renames: BTreeSet<String>,
    pub enumerators: BTreeSet<String>,
    /// The other macros that have a value, with their first token.
    pub constants: BTreeMap<String, String>,
    pub typedefs: BTreeSet<String>,
    /// Each struct and union, with the path of each field in C and in Rust.
    pub records: BTreeMap<String, Vec<(String, String)>>,
}

impl Source {
    pub fn new(toolkit: &Path, scratch: &Path) -> Self {
        let include_folder = toolkit.join("include");
        let mut includes = String::from("#include <stddef.h>\n#include <vdpau/vdpau.h>\n");
        for header in ["cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h", "cudaProfiler.h"] {
            if include_folder.join(header).exists() {
                includes += &format!("#include <{header}>\n");
            }
        }
        // The system's own headers come first, where it has them.
        let flags =
            vec![format!("-I{}", include_folder.display()), format!("-idirafter{CHECKOUT}/build/include")];
        Self { flags, includes, include_folder, scratch: scratch.to_owned() }
    }

    /// Runs `compiler` on the headers followed by `body`.
    #[track_caller]
    pub fn run(&self, compiler: &str, flags: &[&str], body: &str) -> String {
        let file = write(self.scratch.join("oracle.c"), format!("{}{body}", self.includes));
        stdout(Command::new(compiler).arg("-std=gnu11").args(&self.flags).args(flags).arg(file))
    }

    /// What the preprocessor makes of each name.
    pub fn expand<'a>(
        &self,
        defines: &[&str],
        names: impl Iterator<Item = &'a String>,
    ) -> Vec<(String, String)> {
        let body: String = names.map(|name| format!("\"{name}\" {name}\n")).collect();
        let output = self.run("cc", &[defines, &["-E", "-P"]].concat(), &body);
        let rows = output.lines().filter_map(|line| line.strip_prefix('"')?.split_once('"'));
        rows.map(|(name, expansion)| (name.to_owned(), expansion.trim().to_owned())).collect()
    }

    pub fn declarations(&self, defines: &[&str]) -> Declarations {
        let (mut found, mut code, mut is_nvidias) = (Declarations::default(), String::new(), false);
        for line in self.run("cc", &[defines, &["-E", "-dD"]].concat(), "").lines() {
            match tokens(line)[..] {
                ["#", ..] if line.starts_with("# ") => {
                    is_nvidias = line.contains(self.include_folder.to_str().unwrap())
                }
                _ if !is_nvidias => {}
                ["#", "define", name, ..] if name.starts_with('_') => {}
                ["#", "define", name, _, ..] if name.starts_with("cu") => {
                    _ = found.renames.insert(name.into())
                }
                ["#", "define", name, value, ..] => _ = found.constants.insert(name.into(), value.into()),
                ["#", "undef", name] => _ = found.constants.remove(name),
                ["#", ..] => {}
                _ => code += &format!("{line}\n"),
            }
        }
        for statement in split(&tokens(&code), ";") {
            found.add(statement);
        }
        found
    }
}

impl Declarations {
    fn add(&mut self, statement: &[&str]) {
        let function =
            statement.windows(3).position(|w| w[0] == "CUresult" && w[1].starts_with("cu") && w[2] == "(");
        match (statement[0], function) {
            // An inline function ends with no semicolon, so the next declaration may follow it.
            ("static", _) => match statement.rsplit(|token| *token == "}").next() {
                Some([]) | None => {}
                Some(next) => self.add(next),
            },
            ("typedef", _) => {
                // `typedef void (*name)(...)` has its name in the middle.
                let pointer = statement.windows(2).position(|pair| pair == ["(", "*"]);
                let name = match (body(statement), pointer) {
                    (None, Some(at)) => statement[at + 2],
                    _ => statement[statement.len() - 1],
                };
                self.typedefs.insert(name.to_owned());
                match (statement[1], body(statement)) {
                    ("enum", Some(body)) => {
                        self.enumerators.extend(split(body, ",").iter().map(|e| e[0].to_owned()))
                    }
                    (_, Some(body)) => _ = self.records.insert(name.to_owned(), fields(body)),
                    _ => {}
                }
            }
            (_, Some(at)) => {
                let parameters = split(&statement[at + 3..statement.len() - 1], ",");
                let count = parameters.iter().filter(|parameter| **parameter != ["void"]).count();
                self.functions.insert(statement[at + 1].to_owned(), count);
            }
            ("struct", _) => {
                let record = body(statement).map(|body| (format!("struct {}", statement[1]), fields(body)));
                self.records.extend(record);
            }
            _ => panic!("a kind of declaration that this test does not know: {}", statement.join(" ")),
        }
    }
}

/// The fields of a record's body, those of nested records included, as C and Rust paths.
fn fields(record: &[&str]) -> Vec<(String, String)> {
    let (mut paths, mut anonymous) = (Vec::new(), 0);
    for member in split(record, ";") {
        let inner = body(member).map(fields).unwrap_or_default();
        if member.last() == Some(&"}") {
            anonymous += 1;
            paths
                .extend(inner.into_iter().map(|(c, rust)| (c, format!("__bindgen_anon_{anonymous}.{rust}"))));
            continue;
        }
        let after_body = member.iter().rposition(|token| *token == "}").map_or(0, |at| at + 1);
        for declarator in split(&member[after_body..], ",") {
            let end = declarator.iter().position(|token| *token == "[").unwrap_or(declarator.len());
            let name = declarator[end - 1];
            let in_rust = if ["type", "fn"].contains(&name) { format!("{name}_") } else { name.to_owned() };
            paths.extend(inner.iter().map(|(c, rust)| (format!("{name}.{c}"), format!("{in_rust}.{rust}"))));
            paths.push((name.to_owned(), in_rust));
        }
    }
    paths
}

/// What stands between the outermost braces.
fn body<'a, 'b>(tokens: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let open = tokens.iter().position(|token| *token == "{")?;
    Some(&tokens[open + 1..tokens.iter().rposition(|token| *token == "}")?])
}

/// Splits at each separator that is outside all brackets, and drops empty pieces.
fn split<'a, 'b>(tokens: &'a [&'b str], separator: &str) -> Vec<&'a [&'b str]> {
    let mut depth = 0;
    let pieces = tokens.split(|token| {
        depth += i32::from(["(", "{"].contains(token)) - i32::from([")", "}"].contains(token));
        depth == 0 && *token == separator
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// Words, and single characters of punctuation.
fn tokens(mut code: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let word = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
        let (token, rest) = code.split_at(word.max(first.len_utf8()));
        tokens.extend((!first.is_whitespace()).then_some(token));
        code = rest;
    }
    tokens
}
