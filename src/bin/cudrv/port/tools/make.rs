//! make, and the shell that make and SCons run their commands with.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::question;
use crate::port::child::exec;
use crate::port::journal::{self, Topic};
use crate::port::process::{joined, split_once, variable};
use crate::port::rewrite::makefile::Makefiles;
use crate::port::rewrite::shell;
use crate::port::settings::Settings;
use crate::port::stand_in;

/// Lists the environment variables that the user had not set, and we did.
pub const OUR_DEFAULTS: &str = "CUDRV_PORT_DEFAULTS";

/// Runs make with stand_in/before.mk and after.mk around the project's makefiles, if they need them.
pub fn run(name: &str, real: &Path, arguments: &[OsString], settings: &Settings) -> u8 {
    let mut directory = std::env::current_dir().unwrap_or_default();
    directory.extend(values(arguments, b'C', &["--directory"]));
    let named = values(arguments, b'f', &["--file", "--makefile"]);
    let mut command = Command::new(real);
    // $(MAKE) is this name, so sub-makes come here too.
    command.arg0(name).env(question::MAKES_ERRORS, question::errors());
    // So does make itself, with our arguments, when it has remade a makefile.
    let before = settings.root.join("make/before.mk");
    if named.iter().any(|file| *file == before) {
        return exec(command.args(arguments));
    }
    let usual = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|it| directory.join(it).exists());
    let usual: Vec<_> = usual.filter(|_| named.is_empty()).map(OsString::from).into_iter().collect();

    let inherited = variable("MAKEFLAGS").unwrap_or_default();
    let words = arguments.iter().chain([&inherited]).map(|word| word.to_string_lossy());
    let words = words.collect::<Vec<_>>().join(" ");
    let assigned: BTreeMap<_, _> = words.split(' ').filter_map(|word| word.split_once('=')).collect();
    let text = |value: &OsStr| value.to_string_lossy().into_owned();
    let mut given: BTreeMap<_, _> =
        std::env::vars_os().map(|(name, value)| (text(&name), text(&value))).collect();
    given.extend(assigned.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    given.insert("CURDIR".to_owned(), text(directory.as_os_str()));
    let makefiles = Makefiles::read(&[&named[..], &usual].concat(), &directory, given);

    for name in text(&variable(OUR_DEFAULTS).unwrap_or_default()).split_whitespace() {
        let is_ours = variable(name).is_some_and(|value| Path::new(&value).starts_with(&*settings.root));
        if is_ours && makefiles.has_its_own(name) {
            command.env_remove(name);
        }
    }
    let mut overrides = OsString::new();
    for (name, old, new) in
        makefiles.gone_toolkits(settings).into_iter().filter(|it| !assigned.contains_key(it.0))
    {
        journal::record(&[(Topic::Redirected, format!("{name}={old}"))]);
        overrides.push(joined(&[&name, &"=", &new, &" "]));
    }
    let needs_common_mk = makefiles.needs_the_sdks_common_mk();
    if overrides.is_empty() && !needs_common_mk && !makefiles.may_hard_code_a_compiler() {
        return exec(command.args(arguments));
    }

    command
        .env("CUDRV_PORT_OVERRIDES", overrides)
        .env("CUDRV_PORT_COMMON_MK", if needs_common_mk { "1" } else { "" });
    let (options, rest) =
        arguments.split_at(arguments.iter().position(|it| it == "--").unwrap_or(arguments.len()));
    let file = |name: &dyn AsRef<OsStr>| joined(&[&"--file=", name]);
    command.arg(file(&before)).args(usual.iter().map(|name| file(name)));
    command.args(options).arg(file(&settings.root.join("make/after.mk")));
    if needs_common_mk {
        command.arg(joined(&[&"-I", &settings.root.join(stand_in::SDK_PROJECT)]));
    }
    exec(command.args(rest))
}

/// The values of one of make's options, as in `-C x`, `-Cx`, `-sC x` or `--directory=x`.
fn values(arguments: &[OsString], letter: u8, long_names: &[&str]) -> Vec<OsString> {
    let mut found = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let (name, value) = split_once(word, b'=').unwrap_or((word, "".as_ref()));
        let long = long_names.iter().any(|long| name == *long).then_some(value.as_bytes());
        let short = word.as_bytes().strip_prefix(b"-").and_then(|letters| {
            let flags = letters.iter().take_while(|it| b"BbdeikLmnpqRrSstw".contains(it)).count();
            letters[flags..].strip_prefix(&[letter])
        });
        match long.or(short) {
            Some([]) => found.extend(words.next().cloned()),
            attached => found.extend(attached.map(|value| OsStr::from_bytes(value).to_owned())),
        }
    }
    found
}

/// Runs the build's own shell on a command, with the stand-ins in place of the compilers that it hard-codes.
pub fn shell(arguments: &[OsString], settings: &Settings) -> u8 {
    // One of ours would run itself for ever.
    let is_real =
        |shell: &OsString| !Path::new(shell).ancestors().nth(2).is_some_and(stand_in::is_a_stand_in);
    let real = variable("CUDRV_PORT_SHELL").filter(is_real).unwrap_or("/bin/sh".into());
    let mut command = Command::new(&real);
    let Some((text, options)) = arguments.split_last() else { return exec(&mut command) };

    // In a command, $(SHELL) is to be the real one.
    let ours = settings.root.join("make/sh");
    let (ours, mut text) = (ours.as_os_str().as_bytes(), text.as_bytes().to_vec());
    for at in memchr::memmem::rfind_iter(&text, ours).collect::<Vec<_>>() {
        text.splice(at..at + ours.len(), real.as_bytes().iter().copied());
    }
    let mut changes = Vec::new();
    let text = shell::redirect(&text, &variable("PATH").unwrap_or_default(), settings, &mut changes);
    journal::record(&changes);
    exec(command.args(options).arg(OsString::from_vec(text)))
}
