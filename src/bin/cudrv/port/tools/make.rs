//! make, with the toolkit paths that its makefiles hard-code overridden.

use std::os::unix::process::CommandExt;

use super::{Disk, exec};
use crate::port::process::{self, path, text, variable};
use crate::port::rewrite::{Files, makefile};
use crate::port::settings::Settings;
use crate::port::{journal, stand_in};

pub fn run(name: &str, real: &str, arguments: &[String], settings: &Settings) -> Result<u8, String> {
    let mut directory = std::env::current_dir().unwrap_or_default();
    directory.extend(values(arguments, 'C', &["--directory"]).iter().map(|next| path(next)));
    let directory = text(directory);
    let named = values(arguments, 'f', &["--file", "--makefile"]);
    let usual = ["GNUmakefile", "makefile", "Makefile"]
        .into_iter()
        .find(|it| Disk.exists(&format!("{directory}/{it}")));
    let usual: Vec<_> = usual.filter(|_| named.is_empty()).map(str::to_owned).into_iter().collect();

    let inherited = variable("MAKEFLAGS").unwrap_or_default();
    let words = arguments.iter().map(String::as_str).chain(inherited.split(' '));
    let given: Vec<_> = words
        .filter_map(|word| word.split_once('='))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let environment = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    let known = environment.chain([("CURDIR".to_owned(), directory.clone())]).chain(given.clone()).collect();
    let mut findings = makefile::read(&[named, usual.clone()].concat(), &directory, known, settings, &Disk);
    findings.overrides.retain(|name, _| given.iter().all(|(other, _)| other != name));
    journal::record(&findings.changes);

    // A makefile, since a variable on the command line would reach sub-makes, where it may mean something else.
    let mut first = Vec::new();
    if !findings.overrides.is_empty() {
        let lines = findings.overrides.iter().map(|(name, value)| format!("override {name} = {value}\n"));
        let content = lines.collect::<String>() + "MAKEFILE_LIST :=\n";
        let file = format!("{}/make/{}.mk", settings.root, stand_in::hashed_name(&content));
        if !Disk.exists(&file) {
            stand_in::replace_file(&path(&file), &content)
                .map_err(|why| format!("cannot write {file}: {why}"))?;
        }
        first.extend([file].into_iter().chain(usual).flat_map(|file| ["-f".to_owned(), file]));
    }
    if findings.lacks_common_mk {
        first.push(format!("-I{}/{}", settings.root, stand_in::SDK_PROJECT));
    }
    let mut command = process::command(real, &[&first, arguments].concat());
    for name in &findings.unset {
        command.env_remove(name);
    }
    // $(MAKE) is this name, so sub-makes come here too.
    Ok(exec(command.arg0(name)))
}

/// The values of one of make's options, as in `-C x`, `-Cx`, `-sC x` or `--directory=x`.
fn values(arguments: &[String], letter: char, long_names: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        let letters = word
            .strip_prefix('-')
            .map(|letters| letters.trim_start_matches(|it| "BbdeikLmnpqRrSstw".contains(it)));
        match long_names.contains(&name).then_some(value).or(letters.and_then(|it| it.strip_prefix(letter))) {
            Some("") => found.extend(words.next().map(str::to_owned)),
            attached => found.extend(attached.map(str::to_owned)),
        }
    }
    found
}
