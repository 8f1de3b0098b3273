//! Replaces the architectures that nvcc has dropped.

use super::arguments::Argument;
use super::command_line::{CommandLine, LINK_TIME_OPTIONS, Language};
use crate::port::journal::{Entry, Topic};
use crate::port::settings::{Lockstep, Settings};

/// The first architecture that schedules the threads of a warp independently.
pub const VOLTA: u32 = 70;

/// For plain C, nvcc picks instructions of later GPUs that rule lock-step out. PTX for this one has none of them
/// but `dp4a`, which tools/lockstep.rs can keep.
const LOCKSTEP_PTX: u32 = 75;

/// What we tell CMake for a project that names none. With CUDA 12's default, such a project is still seen to be old.
pub const CMAKES_DEFAULT: u32 = 52;

/// The 90 of `90` or `90a`.
pub fn number(name: &str) -> Option<u32> {
    name.strip_suffix(['a', 'f']).unwrap_or(name).parse().ok()
}

/// The architectures in an option such as `-gencode arch=compute_10,code="sm_10,compute_10"`.
fn named_by(argument: &Argument) -> Vec<u32> {
    let text = argument.text();
    let words = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    words.filter_map(|word| number(word.strip_prefix("sm_").or(word.strip_prefix("compute_"))?)).collect()
}

/// The architectures that a command asks for; `None` if it has no such option.
pub fn asked_for(line: &CommandLine) -> Option<Vec<u32>> {
    let mut options = line.arguments.iter().filter(|it| chooses_architecture(it)).peekable();
    options.peek().is_some().then(|| options.flat_map(named_by).collect())
}

fn chooses_architecture(argument: &Argument) -> bool {
    ["-arch", "-code", "-gencode"].contains(&argument.name.as_str())
}

/// What dead architectures become. A GPU that nvcc does not know gets the PTX of an older one.
fn targets(settings: &Settings) -> Vec<String> {
    let known = &settings.abilities.architectures;
    let oldest = known.first().unwrap_or(&75).to_string();
    let nearest = |wanted: &String| match number(wanted) {
        Some(number) if !known.is_empty() && !known.contains(&number) => {
            known.iter().rfind(|older| **older < number).map_or(oldest.clone(), u32::to_string)
        }
        _ => wanted.clone(),
    };
    let mut targets: Vec<_> = settings.choices.wanted.iter().map(nearest).collect();
    targets.dedup();
    if targets.is_empty() { vec![oldest] } else { targets }
}

/// Whether nvcc has dropped it. One that is too new is left for nvcc to refuse.
fn is_dead(number: u32, settings: &Settings) -> bool {
    let known = &settings.abilities.architectures;
    !known.contains(&number) && number < *known.last().unwrap_or(&75)
}

/// Whether nvcc would refuse the command as it is.
pub fn names_a_dead_one(line: &CommandLine, settings: &Settings) -> bool {
    asked_for(line).unwrap_or_default().into_iter().any(|number| is_dead(number, settings))
}

/// Returns whether the build is an old one: it asks for a GPU before Volta, or names neither a GPU nor a recent C++.
pub fn rewrite(line: &mut CommandLine, settings: &Settings, changes: &mut Vec<Entry>) -> bool {
    let asked = asked_for(line);
    let (names_none, asked) = (asked.is_none(), asked.unwrap_or_default());
    let is_default =
        names_none || line.has("-gencode") && asked.iter().all(|number| *number == CMAKES_DEFAULT);
    let is_old = match is_default {
        true => !line.asks_for_a_recent_standard(),
        false => asked.iter().any(|number| *number < VOLTA),
    };
    if !is_default && !is_old && !names_a_dead_one(line, settings) {
        return false;
    }

    let has_dead =
        |it: &Argument| chooses_architecture(it) && named_by(it).iter().any(|it| is_dead(*it, settings));
    // -code has no meaning without its -arch.
    let pair_is_dead =
        line.has("-code") && line.arguments.iter().any(|it| it.name != "-gencode" && has_dead(it));
    let is_of_the_pair = |it: &Argument| ["-arch", "-code"].contains(&it.name.as_str());
    line.arguments.retain(|it| !(has_dead(it) || pair_is_dead && is_of_the_pair(it)));
    let kept = asked_for(line);
    let (keeps_some, kept) = (kept.is_some(), kept.unwrap_or_default());

    // A removed option may have named living architectures too.
    let living = asked.iter().filter(|number| !is_dead(**number, settings)).map(u32::to_string);
    let mut added = Vec::new();
    for target in living.chain(targets(settings)) {
        if !added.contains(&target) && number(&target).is_none_or(|number| !kept.contains(&number)) {
            added.push(target);
        }
    }
    // These take one architecture.
    if line.has_any(&["-ptx", "-cubin"]) || line.has_any(LINK_TIME_OPTIONS) {
        added.truncate(usize::from(!keeps_some));
    }
    let keeps_lockstep = is_old && settings.choices.lockstep != Lockstep::Never;
    let mut options: Vec<_> = added.iter().map(|target| option(target, keeps_lockstep, line)).collect();
    options.dedup();
    line.prepend(options);

    let now = match settings.choices.wanted.is_empty() {
        true => "PTX for any GPU".to_owned(),
        false => targets(settings).iter().map(|target| format!("sm_{target}")).collect::<Vec<_>>().join("+"),
    };
    if names_none && line.has_source(Language::Cuda) {
        changes.push((Topic::Architecture, format!("none -> {now}")));
    }
    for old in asked.iter().filter(|number| is_dead(**number, settings)) {
        changes.push((Topic::Architecture, format!("sm_{old} -> {now}")));
    }
    is_old
}

/// Asks for the machine code of `target`, and for PTX that later GPUs can use.
fn option(target: &str, keeps_lockstep: bool, line: &CommandLine) -> Argument {
    if line.has_any(LINK_TIME_OPTIONS) {
        return Argument::flag(format!("-arch=sm_{target}"));
    }
    let ptx = match target.parse::<u32>() {
        Ok(number) if keeps_lockstep => number.min(LOCKSTEP_PTX).to_string(),
        _ => target.to_owned(),
    };
    let code = match (line.has("-ptx"), line.has("-cubin")) {
        (true, _) => format!("compute_{ptx}"),
        (_, true) => format!("sm_{target}"),
        _ => format!("[sm_{target},compute_{ptx}]"),
    };
    Argument::flag(format!("-gencode=arch=compute_{ptx},code={code}"))
}
