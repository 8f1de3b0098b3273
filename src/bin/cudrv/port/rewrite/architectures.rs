//! Replaces the architectures that nvcc has dropped.

use super::command_line::{Argument, CommandLine, Language};
use crate::port::journal::{Entry, Topic};
use crate::port::settings::Settings;

/// The first architecture that schedules the threads of a warp independently.
pub const VOLTA: u32 = 70;

/// The 90 of `90` or `90a`.
pub fn number(name: &str) -> Option<u32> {
    name.strip_suffix(['a', 'f']).unwrap_or(name).parse().ok()
}

/// The architectures in an option such as `-gencode arch=compute_10,code="sm_10,compute_10"`.
fn named_by(argument: &Argument) -> Vec<u32> {
    let words =
        argument.value.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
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

/// Returns whether the build is an old one: it asks for a GPU before Volta, or names none.
pub fn rewrite(line: &mut CommandLine, settings: &Settings, changes: &mut Vec<Entry>) -> bool {
    let known = &settings.abilities.architectures;
    // One that is too new is left for nvcc to refuse.
    let is_dead = |number: &u32| !known.contains(number) && number < known.last().unwrap_or(&75);
    let has_dead =
        |argument: &Argument| chooses_architecture(argument) && named_by(argument).iter().any(is_dead);
    let asked = asked_for(line);
    let (names_none, asked) = (asked.is_none(), asked.unwrap_or_default());
    let is_old = names_none || asked.iter().any(|number| *number < VOLTA);
    if !is_old && !asked.iter().any(is_dead) {
        return false;
    }

    // -code has no meaning without its -arch.
    let pair_is_dead =
        line.has("-code") && line.arguments.iter().any(|it| it.name != "-gencode" && has_dead(it));
    let is_of_the_pair = |it: &Argument| ["-arch", "-code"].contains(&it.name.as_str());
    line.arguments.retain(|it| !(has_dead(it) || pair_is_dead && is_of_the_pair(it)));
    let kept = asked_for(line);
    let (keeps_some, kept) = (kept.is_some(), kept.unwrap_or_default());
    let mut targets = targets(settings);
    if line.has("-ptx") || line.has("-cubin") {
        targets.truncate(usize::from(!keeps_some));
    }
    targets.retain(|target| number(target).is_none_or(|number| !kept.contains(&number)));
    line.prepend(targets.iter().map(|target| match keeps_some || targets.len() > 1 {
        true => {
            Argument::flag(&format!("-gencode=arch=compute_{target},code=[sm_{target},compute_{target}]"))
        }
        false => Argument::flag(&format!("-arch=sm_{target}")),
    }));

    let now = match settings.choices.wanted.is_empty() {
        true => "PTX for any GPU".to_owned(),
        false => {
            self::targets(settings).iter().map(|target| format!("sm_{target}")).collect::<Vec<_>>().join("+")
        }
    };
    if names_none && line.has_source(Language::Cuda) {
        changes.push((Topic::Architecture, format!("none -> {now}")));
    }
    let dead = asked.iter().filter(|number| is_dead(number));
    changes.extend(dead.map(|number| (Topic::Architecture, format!("sm_{number} -> {now}"))));
    is_old
}
