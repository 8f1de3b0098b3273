//! Whether a name as someone wrote it stands for a symbol.

use super::spelling::canonical;
use super::{declarator, leading_path, split_params, trailing_group};

/// Whether a namespace, default template arguments and all template arguments were left out.
pub(super) type Looseness = (bool, bool, bool);

/// A name in its canonical spelling, taken apart: `ns::scale`, `<float>`, `float*`.
#[derive(Default)]
pub(super) struct Name {
    path: String,
    template: Option<String>,
    params: Option<String>,
}

impl Name {
    pub fn written(text: &str) -> Self {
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

    pub fn of_symbol(symbol: &str) -> Self {
        Self::written(declarator(symbol).or_else(|| leading_path(symbol)).as_deref().unwrap_or(symbol))
    }

    /// The template arguments in their brackets, or nothing.
    pub fn arguments(&self) -> &str {
        self.template.as_deref().unwrap_or_default()
    }

    /// The last identifier of the path.
    pub fn base(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }

    /// How loosely `self`, as asked for, names `other`; the lowest wins.
    pub fn looseness(&self, other: &Self) -> Option<Looseness> {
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

/// The edit distance between the starts of two names, whatever their case.
pub(super) fn distance(a: &str, b: &str) -> usize {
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
