//! Finds the variables in which a makefile hard-codes a toolkit.
//!
//! Overriding `CUDA_DIR` or `NVCC` blindly would break a project that keeps its sources in the one or
//! flags in the other. So this reads the assignments, as far as that is possible without running make.

use std::collections::{BTreeMap, HashMap};

use super::Files;
use super::toolkit_paths::{self, NVCC_VARIABLES, ROOT_VARIABLES};
use crate::port::journal::{Entry, Topic};
use crate::port::settings::Settings;

#[derive(Debug, Default)]
pub struct Findings {
    /// The variables to override, with their new values.
    pub overrides: BTreeMap<String, String>,
    /// Those of our environment variables that would replace a default which is no toolkit.
    pub unset: Vec<String>,
    /// Whether it includes the SDK's common.mk, and that is missing.
    pub lacks_common_mk: bool,
    pub changes: Vec<Entry>,
}

/// Reads the makefiles of a make that runs in `directory`. `environment` gives its variables.
pub fn read(
    makefiles: &[String],
    directory: &str,
    environment: HashMap<String, String>,
    settings: &Settings,
    files: &dyn Files,
) -> Findings {
    let mut reader = Reader {
        directory,
        settings,
        files,
        values: environment,
        seen: Vec::new(),
        assignments: BTreeMap::new(),
        findings: Findings::default(),
    };
    makefiles.iter().for_each(|name| reader.include(name));
    let Reader { assignments, mut findings, .. } = reader;
    for (name, values) in assignments {
        let Some((value, changes)) = values.iter().flatten().next() else { continue };
        // A variable such as CC may be nvcc in one branch only, or may gain flags later.
        let agree = values.iter().all(|other| other.as_ref().is_some_and(|(other, _)| other == value));
        let is_a_program = value.trim_end_matches('/').contains(&format!("{}/bin/", settings.root));
        if agree || !is_a_program {
            findings.overrides.insert(name, value.clone());
            findings.changes.extend(changes.iter().cloned());
        } else {
            findings
                .changes
                .extend(changes.iter().map(|(_, assignment)| (Topic::HardCoded, assignment.clone())));
        }
    }
    findings
}

/// The value that replaces an assigned one, and the report of that.
type Replacement = (String, Vec<Entry>);

struct Reader<'a> {
    directory: &'a str,
    settings: &'a Settings,
    files: &'a dyn Files,
    /// The values that are known so far.
    values: HashMap<String, String>,
    seen: Vec<String>,
    assignments: BTreeMap<String, Vec<Option<Replacement>>>,
    findings: Findings,
}

impl Reader<'_> {
    fn include(&mut self, name: &str) {
        let file = match name.strip_prefix("~/").zip(self.values.get("HOME")) {
            Some((rest, home)) => format!("{home}/{rest}"),
            None if name.starts_with('/') => name.to_owned(),
            None => format!("{}/{name}", self.directory),
        };
        if self.seen.contains(&file) || file.ends_with(".d") || file.contains("/CMakeFiles/") {
            return;
        }
        let content = self.files.read(&file);
        let is_an_sdk_makefile =
            ["EXECUTABLE", "STATIC_LIB"].iter().any(|name| self.assignments.contains_key(*name));
        self.findings.lacks_common_mk |=
            content.is_none() && is_an_sdk_makefile && name.ends_with("common.mk");
        let content = content.unwrap_or_default().replace("\\\n", " ").replace("$(shell pwd)", "$(CURDIR)");
        self.seen.push(file);
        for line in content.lines() {
            let statement = line.split('#').next().unwrap_or_default().trim();
            let (first, rest) = statement.split_once(char::is_whitespace).unwrap_or_default();
            if ["include", "-include", "sinclude"].contains(&first) {
                self.expand(rest).unwrap_or_default().split_whitespace().for_each(|name| self.include(name));
            } else if self.assign(if first == "export" { rest } else { statement }).is_none()
                && line.contains("/nvcc")
            {
                let places = toolkit_paths::hard_coded(statement, name, self.settings);
                self.findings.changes.extend(places.into_iter().map(|place| (Topic::HardCoded, place)));
            }
        }
    }

    /// `None` if the statement is no assignment.
    fn assign(&mut self, statement: &str) -> Option<()> {
        let (left, value) = statement.split_once('=')?;
        let name = left.trim_end_matches([':', '?', '+']).trim();
        name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)).then_some(())?;
        let value = value.trim();
        let (word, options) = value.split_at(value.find(char::is_whitespace).unwrap_or(value.len()));
        let expanded = self.expand(word).filter(|_| !left.ends_with('+')).map(|word| word + options);
        let mut changes = Vec::new();
        let replaced = expanded.as_ref().and_then(|value| {
            let toolkit = toolkit_paths::redirect(name, value, self.settings, self.files, &mut changes);
            toolkit.or_else(|| {
                toolkit_paths::redirect_host_compiler(value, self.settings, self.files, &mut changes)
            })
        });
        let is_our_default =
            left.ends_with('?') && (ROOT_VARIABLES.contains(&name) || NVCC_VARIABLES.contains(&name));
        if replaced.is_none() && is_our_default {
            let is_relative = !value.is_empty() && !value.starts_with(['/', '$', '"', '~']);
            let would_be_lost =
                if ROOT_VARIABLES.contains(&name) { is_relative } else { !options.is_empty() };
            if would_be_lost {
                self.findings.unset.push(name.to_owned());
            }
        } else if replaced.is_none() {
            self.findings.changes.append(&mut changes);
        }
        if let Some(known) =
            replaced.clone().or(expanded).filter(|_| !left.ends_with('?') || !self.values.contains_key(name))
        {
            self.values.insert(name.to_owned(), known);
        }
        self.assignments.entry(name.to_owned()).or_default().push(replaced.map(|value| (value, changes)));
        Some(())
    }

    /// `None` if the text needs a function or a variable that is not known.
    fn expand(&self, text: &str) -> Option<String> {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, rest) = piece.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
            expanded = expanded + self.values.get(name)? + rest;
        }
        // `A = $(A)$(A)`, repeated, would fill the memory.
        (expanded.len() < 1 << 12).then_some(expanded)
    }
}
