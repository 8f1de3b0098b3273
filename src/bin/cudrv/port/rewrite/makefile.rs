//! Reads makefiles for the little that has to be known before make starts.
//!
//! Only make can tell which branch is taken, so nothing here depends on that. The compilers that a makefile names
//! are replaced later, as each command is run: see `shell`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::toolkit_paths;
use crate::port::process::read_text;
use crate::port::settings::Settings;

#[derive(Default)]
pub struct Makefiles {
    directory: PathBuf,
    /// The variables of the environment and the command line.
    given: BTreeMap<String, String>,
    seen: Vec<PathBuf>,
    text: String,
    assignments: BTreeMap<String, Vec<Assignment>>,
    /// Whether it includes a common.mk outside any conditional.
    includes_common_mk: bool,
    /// Whether it includes a file that could not be read.
    is_incomplete: bool,
}

struct Assignment {
    operator: String,
    value: String,
    is_conditional: bool,
}

impl Makefiles {
    /// Reads the makefiles of a make that runs in `directory`.
    pub fn read(files: &[OsString], directory: &Path, given: BTreeMap<String, String>) -> Self {
        let mut makefiles = Self { directory: directory.to_owned(), given, ..Self::default() };
        files.iter().for_each(|file| makefiles.include(file.as_ref(), 0));
        makefiles
    }

    /// Whether its commands may name a compiler that is not ours.
    pub fn may_hard_code_a_compiler(&self) -> bool {
        let signs = ["nvcc", "NVCC", "/gcc", "/g++", "/cc", "/c++", "gcc-", "g++-"];
        self.is_incomplete || signs.iter().any(|sign| self.text.contains(sign))
    }

    /// Whether it is written for the SDK's common.mk.
    pub fn needs_the_sdks_common_mk(&self) -> bool {
        let assigns =
            |names: &[&str]| self.assignments.keys().any(|it| names.iter().any(|name| it.starts_with(name)));
        self.includes_common_mk
            && assigns(&["EXECUTABLE", "STATIC_LIB"])
            && assigns(&["CUFILES", "CCFILES", "CFILES", "PTXFILES"])
    }

    /// Whether it gives the variable a meaning of its own, so that a default of ours must not take its place.
    pub fn has_its_own(&self, name: &str) -> bool {
        let is_a_toolkit = |it: &Assignment| toolkit_paths::is_a_usual_place(it.value.as_ref());
        // A script that it runs may have a default for NVCC with flags in it.
        let Some(all) = self.assignments.get(name) else {
            return name == "NVCC" && !self.is_incomplete && !self.text.contains(name);
        };
        if all.iter().all(|it| Path::new(&it.value).join("bin/nvcc").exists()) {
            return true;
        }
        match toolkit_paths::runs_nvcc_from(name, &self.text) {
            // The build may put a toolkit of its own there.
            true => all.iter().any(|it| toolkit_paths::may_be_in_the_build(&it.value)),
            false => !all.iter().all(is_a_toolkit),
        }
    }

    /// The variables that name a toolkit which is gone, whichever branches make takes: the name, the old value and
    /// the new. A makefile may test that directory as it is read.
    pub fn gone_toolkits(&self, settings: &Settings) -> Vec<(&str, &str, OsString)> {
        let mut gone = Vec::new();
        for (name, all) in &self.assignments {
            let redirect = |it: &Assignment| {
                let path = Path::new(&it.value);
                let is_literal = it.operator != "+" && !it.value.contains(['$', ' ', '\t']);
                let is_gone =
                    !path.join("bin/nvcc").exists() && !path.join("nvcc").exists() && !path.is_file();
                toolkit_paths::redirect(name, path, settings).filter(|_| is_literal && is_gone)
            };
            let is_in_force = |it: &&Assignment| it.operator != "?" || !self.given.contains_key(name);
            let Some(certain) = all.iter().filter(is_in_force).find(|it| !it.is_conditional) else {
                continue;
            };
            let new =
                redirect(certain).filter(|new| all.iter().all(|other| redirect(other).as_ref() == Some(new)));
            gone.extend(new.map(|new| (name.as_str(), certain.value.as_str(), new)));
        }
        gone
    }

    /// `depth` counts the conditionals and `define`s around the `include`.
    fn include(&mut self, name: &Path, mut depth: usize) {
        let file = self.directory.join(name);
        let is_generated = file.extension().is_some_and(|it| it == "d" || it == "Po" || it == "Plo");
        if self.seen.contains(&file) || is_generated {
            return;
        }
        let content = read_text(&file);
        self.is_incomplete |= content.is_none();
        self.seen.push(file);
        // CMake has written the compilers that it was given.
        let content = content.filter(|text| !text.starts_with("# CMAKE generated")).unwrap_or_default();
        let content = content.replace("\\\n", " ").replace("$(shell pwd)", "$(CURDIR)");
        self.text += &content;
        for line in content.lines() {
            let statement = line.split('#').next().unwrap_or_default().trim();
            let statement = statement.trim_start_matches("override ").trim_start_matches("export ");
            let (first, rest) = statement.split_once([' ', '\t', '(']).unwrap_or((statement, ""));
            match first {
                "ifdef" | "ifndef" | "ifeq" | "ifneq" | "define" => depth += 1,
                "endif" | "endef" => depth = depth.saturating_sub(1),
                "include" | "-include" | "sinclude" => {
                    self.includes_common_mk |=
                        first == "include" && depth == 0 && rest.ends_with("common.mk");
                    let names = self.expand(rest, 0);
                    self.is_incomplete |= names.is_none();
                    names
                        .unwrap_or_default()
                        .split_whitespace()
                        .for_each(|name| self.include(name.as_ref(), depth));
                }
                // After a tab, it may be a command.
                _ => self.assign(statement, depth > 0 || line.starts_with('\t')),
            }
        }
    }

    fn assign(&mut self, statement: &str, is_conditional: bool) {
        let Some((left, value)) = statement.split_once('=') else { return };
        let name = left.trim_end_matches([':', '?', '+', '!']);
        let (operator, name) = (left[name.len()..].to_owned(), name.trim());
        // `target: NAME = value` holds for some commands only.
        let (name, is_conditional) =
            name.rsplit_once(':').map_or((name, is_conditional), |(_, name)| (name.trim(), true));
        if name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)) {
            let assignment = Assignment { operator, value: value.trim().to_owned(), is_conditional };
            self.assignments.entry(name.to_owned()).or_default().push(assignment);
        }
    }

    /// A guess at the names in an `include`. `None` if they need a function or a variable that is not known.
    fn expand(&self, text: &str, level: usize) -> Option<String> {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, rest) = piece.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
            let assigned = self.assignments.get(name).and_then(|all| Some(&all.last()?.value));
            // `A = $(A)$(A)` would never end.
            let value =
                assigned.or(self.given.get(name)).filter(|_| level < 6 && expanded.len() < 1 << 12)?;
            expanded = expanded + &self.expand(value, level + 1)? + rest;
        }
        Some(expanded)
    }
}
