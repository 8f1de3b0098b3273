//! The object-like macros that bindgen drops or misreads.

use bindgen::callbacks::{Token, TokenKind};

#[derive(Debug)]
pub enum Macro {
    /// Another name for a function or an enumerator: `#define cuMemAlloc cuMemAlloc_v2`.
    Alias(String),
    /// An integer cast to this Rust type: `((CUstream)0x1)`.
    Cast(String),
    /// An unsigned expression of this Rust type. bindgen would make -1 of `(~0u)`.
    Unsigned(&'static str),
}

impl Macro {
    /// Classifies a definition, name first. Takes a cast out, so that bindgen evaluates the rest.
    pub fn classify(tokens: &mut Vec<Token>) -> Option<Self> {
        let words: Vec<String> =
            tokens.iter().map(|token| String::from_utf8_lossy(&token.raw).into_owned()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match *words.get(1..)? {
            [target] | ["(", target, ")"] | ["__CUDA_API_PTDS" | "__CUDA_API_PTSZ", "(", target, ")"]
                if is_name(target) =>
            {
                return Some(Self::Alias(target.to_owned()));
            }
            _ => {}
        }

        let start = 1 + words[1..].iter().take_while(|word| **word == "(").count();
        let end = start + words[start..].iter().take_while(|w| is_name(w) || **w == "*").count();
        let operand_follows = words.get(end + 1).is_some_and(|word| *word != ")");
        if start > 1 && words.get(end) == Some(&")") && operand_follows {
            if let Some(rust_type) = rust_type(&words[start..end]) {
                tokens.drain(start - 1..=end);
                return Some(Self::Cast(rust_type));
            }
        }

        let literals = tokens.iter().zip(&words).filter(|(token, _)| token.kind == TokenKind::Literal);
        let literals: Vec<String> = literals.map(|(_, word)| word.to_lowercase()).collect();
        let any_ends_with = |suffixes: &[&str]| {
            literals.iter().any(|literal| suffixes.iter().any(|suffix| literal.ends_with(suffix)))
        };
        if any_ends_with(&["ul", "ull", "lu"]) {
            Some(Self::Unsigned("u64"))
        } else {
            any_ends_with(&["u"]).then_some(Self::Unsigned("u32"))
        }
    }
}

/// Follows aliases to their end. As in C, none is applied twice.
pub fn expand<'a>(mut name: &'a str, macros: &'a [(String, Macro)]) -> &'a str {
    let mut applied = Vec::new();
    while let Some((_, Macro::Alias(target))) = macros.iter().find(|(defined, _)| defined == name) {
        if applied.contains(&name) {
            break;
        }
        applied.push(name);
        name = target;
    }
    name
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// The Rust spelling of a cast's type. None for what may be a constant in parentheses.
fn rust_type(words: &[&str]) -> Option<String> {
    let name = match words {
        ["void", "*"] => "*mut c_void",
        ["const", "void", "*"] => "*const c_void",
        ["int"] => "c_int",
        ["unsigned"] | ["unsigned", "int"] | ["uint32_t"] => "c_uint",
        ["long", "long"] => "c_longlong",
        ["unsigned", "long", "long"] | ["uint64_t"] => "c_ulonglong",
        ["size_t"] => "usize",
        [name] if name.to_uppercase() != *name && name.to_lowercase().starts_with("cu") => name,
        _ => return None,
    };
    Some(name.to_owned())
}
