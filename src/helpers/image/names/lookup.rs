//! From the name in the source to the symbol in the module.

use super::spelling::canonical;
use super::{declarator, describe, leading_path, split_params, trailing_group};
use crate::helpers::error::{Error, Result};
use crate::helpers::image::{excerpt, some_of};
use crate::raw::CUDA_ERROR_NOT_FOUND;

/// How many of the nearest names a message lists.
const NEAREST: usize = 5;

/// A name in its canonical spelling, taken apart: `ns::scale`, `<float>`, `float*`.
struct Name {
    path: String,
    template: Option<String>,
    params: Option<String>,
}

impl Name {
    fn written(text: &str) -> Self {
        let text = canonical(text);
        let (name, params) = split_params(&text);
        let (path, template) = name.split_at(trailing_group(name, b'<', b'>').unwrap_or(name.len()));
        Self {
            path: path.to_owned(),
            template: (!template.is_empty()).then(|| template.to_owned()),
            // A `const` on the parameter itself is no part of a function's type.
            params: params
                .map(|params| (params.to_owned() + ",").replace("*const,", "*,").replace(" const,", ",")),
        }
    }

    fn of_symbol(symbol: &str) -> Self {
        Self::written(declarator(symbol).or_else(|| leading_path(symbol)).as_deref().unwrap_or(symbol))
    }

    /// The last identifier of the path.
    fn base(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }

    /// How loosely `self`, as asked for, names `other`; the lowest wins.
    fn looseness(&self, other: &Self) -> Option<(bool, bool, bool)> {
        let outer = other.path.strip_suffix(&self.path)?;
        let (mut defaults_left_out, mut template_left_out) = (false, false);
        match (&self.template, &other.template) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                let first = ours.strip_suffix('>')?;
                defaults_left_out = true;
                theirs.strip_prefix(first).filter(|rest| rest.starts_with(',') || first == "<")?;
            }
            (Some(_), None) => return None,
            // As in C++, a plain function beats a template with the same parameters.
            (None, Some(_)) => template_left_out = self.params.is_some(),
            _ => {}
        }
        let fits = (outer.is_empty() || outer.ends_with("::"))
            && (self.params.is_none() || self.params == other.params);
        fits.then_some((!outer.is_empty(), defaults_left_out, template_left_out))
    }
}

/// Finds the one symbol that `wanted` names: the symbol itself, or `blur`, `ns::blur`,
/// `scale<float>` or `blur(float*)`. Messages call the symbols `noun`s of `label`, which
/// must be safe to print.
pub fn resolve(
    wanted: &str,
    symbols: impl IntoIterator<Item = impl AsRef<str>>,
    noun: &str,
    label: &str,
) -> Result<usize> {
    let owners: Vec<_> = symbols.into_iter().collect();
    let symbols: Vec<&str> = owners.iter().map(AsRef::as_ref).collect();
    if let Some(index) = symbols.iter().position(|symbol| *symbol == wanted) {
        return Ok(index);
    }
    let name = Name::written(wanted);
    let mut matches: Vec<_> = (symbols.iter().enumerate())
        // A symbol holds its own identifier, so most need no demangling.
        .filter(|(_, symbol)| !name.base().is_empty() && symbol.contains(name.base()))
        .filter_map(|(index, symbol)| Some((name.looseness(&Name::of_symbol(symbol))?, *symbol, index)))
        .collect();
    matches.sort_unstable();
    matches.dedup_by_key(|(_, symbol, _)| *symbol);
    let tightest = matches.first().map(|(looseness, ..)| *looseness);
    matches.retain(|(looseness, ..)| Some(*looseness) == tightest);

    let shown = excerpt(wanted.as_bytes());
    match matches[..] {
        [(.., index)] => Ok(index),
        [] => Err(absent(
            &Name::of_symbol(wanted),
            &symbols,
            noun,
            format!("{label} has no {noun} named \"{shown}\""),
        )),
        _ => Err(Error::new(
            CUDA_ERROR_NOT_FOUND,
            format!(
                "\"{shown}\" is ambiguous: it names {} {noun}s in {label}: {}",
                matches.len(),
                some_of(matches.iter().map(|(_, symbol, _)| describe(symbol)))
            ),
            "name one as listed, with its namespace, template arguments or parameters, or by the symbol in brackets",
        )),
    }
}

fn absent(wanted: &Name, symbols: &[&str], noun: &str, cause: String) -> Error {
    let mut ranked: Vec<_> = (symbols.iter())
        .map(|symbol| (distance(wanted.base(), Name::of_symbol(symbol).base()), *symbol))
        .collect();
    ranked.sort_unstable();
    ranked.dedup();
    let listed = some_of(ranked.iter().take(NEAREST).map(|(_, symbol)| describe(symbol)));
    let has = match ranked.len() {
        0 => format!("it has no {noun}s at all"),
        1..=NEAREST => format!("it has {listed}"),
        count => format!("the nearest of its {count} are {listed}"),
    };
    let advice = match noun {
        "kernel" => "a kernel is declared __global__, and a template needs an explicit instantiation",
        _ => {
            "a global is declared __device__ or __constant__, and the compiler may drop an unused static one"
        }
    };
    Error::new(
        CUDA_ERROR_NOT_FOUND,
        format!("{cause}; {has}"),
        format!("correct the name, or rebuild the module with it: {advice}"),
    )
}

/// The edit distance between the starts of two names, whatever their case.
fn distance(a: &str, b: &str) -> usize {
    const COMPARED: usize = 64;
    let start =
        |name: &str| name.bytes().take(COMPARED).map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>();
    let (a, b) = (start(a), start(b));
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, from) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, to) in b.iter().enumerate() {
            let cost = (diagonal + usize::from(from != to)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
        }
    }
    row[b.len()]
}
