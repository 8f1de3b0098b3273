//! Whether a name as someone wrote it stands for a symbol.

use super::demangling::{declarator, leading_path, split_params, trailing_group};
use super::spelling::{canonical, is_word};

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

    /// Whether it has template arguments or parameters.
    pub fn is_specific(&self) -> bool {
        self.template.is_some() || self.params.is_some()
    }

    /// How loosely `self`, as asked for, names `other`; the lowest wins. `strip` takes the types as
    /// asked for off the start of `other`'s, if they are the same.
    pub fn looseness(&self, other: &Self, strip: Strip) -> Option<Looseness> {
        let outer = other.path.strip_suffix(&self.path)?;
        let same = |ours: &str, theirs: &str| strip(theirs, ours) == Some("");
        let (mut defaults_left_out, mut template_left_out) = (false, false);
        match (&self.template, &other.template) {
            (Some(ours), Some(theirs)) if !same(ours, theirs) => {
                let first = ours.strip_suffix('>')?;
                defaults_left_out = true;
                strip(theirs, first).filter(|rest| rest.starts_with(',') || first == "<")?;
            }
            (Some(_), None) => return None,
            // As in C++, a plain function beats a template with the same parameters.
            (None, Some(_)) => template_left_out = self.params.is_some(),
            _ => {}
        }
        let fits = (outer.is_empty() || outer.ends_with("::"))
            && self
                .params
                .as_ref()
                .is_none_or(|ours| other.params.as_ref().is_some_and(|theirs| same(ours, theirs)));
        fits.then_some((!outer.is_empty(), defaults_left_out, template_left_out))
    }
}

/// What is left of a symbol's text after the part that was asked for.
pub(super) type Strip = for<'a> fn(&'a str, &str) -> Option<&'a str>;

/// The [`Strip`] for types that are written in full.
pub(super) fn strip_exact<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.strip_prefix(prefix)
}

/// The [`Strip`] for types whose outer namespaces or classes may be left out: `Sum` for `la::Sum`.
pub(super) fn strip_unqualified<'a>(mut text: &'a str, mut prefix: &str) -> Option<&'a str> {
    let path_length = |text: &str| text.find(|c| !is_word(c) && c != ':').unwrap_or(text.len());
    while let Some(next) = prefix.chars().next() {
        let (ours, theirs) = match path_length(prefix) {
            0 => (next.len_utf8(), text.starts_with(next).then_some(next.len_utf8())?),
            length => (length, path_length(text)),
        };
        text[..theirs]
            .strip_suffix(&prefix[..ours])
            .filter(|outer| outer.is_empty() || outer.ends_with("::"))?;
        (text, prefix) = (&text[theirs..], &prefix[ours..]);
    }
    Some(text)
}

/// The edit distance between the starts of two names, whatever their case.
pub(super) fn distance(a: &str, b: &str) -> usize {
    const COMPARED: usize = 64;
    let start =
        |name: &str| name.bytes().take(COMPARED).map(|byte| byte.to_ascii_lowercase()).collect::<Vec<_>>();
    strsim::generic_levenshtein(&start(a), &start(b))
}
