//! Turns an old command line into one for today's compilers. Nothing here has a side effect.
//!
//! `rewrite` makes only the changes that cannot break a command that works. All others are `remedies`.

pub mod architectures;
pub mod arguments;
pub mod cmake;
pub mod command_line;
pub mod evidence;
pub mod makefile;
mod missing_includes;
mod obsolete;
pub mod old_behaviour;
pub mod remedies;
mod search_paths;
pub mod shell;
#[cfg(test)]
mod tests;
pub mod toolkit_paths;

use arguments::{Argument, Tool};
pub use command_line::Role;
use command_line::{CommandLine, Language};
use remedies::Remedy;

use crate::port::journal::Entry;
use crate::port::settings::{Lockstep, Settings};

pub struct Rewritten {
    pub line: CommandLine,
    pub changes: Vec<Entry>,
    /// What the hooks in nvcc are to do.
    pub lockstep: Lockstep,
    /// Why they cannot.
    pub obstacle: Option<&'static str>,
}

pub fn rewrite(original: &CommandLine, role: Role, remedies: &[Remedy], settings: &Settings) -> Rewritten {
    let (mut line, mut changes) = (original.clone(), Vec::new());
    let (mut lockstep, mut obstacle) = (Lockstep::Never, None);
    if role == Role::Step || line.tool == Tool::Nvcc {
        obsolete::remove(&mut line, settings, &mut changes);
    }
    search_paths::prefer_real_libraries(&mut line, settings);
    if line.tool == Tool::Nvcc {
        let is_old = architectures::rewrite(&mut line, settings, &mut changes);
        if line.has_source(Language::Cuda) {
            (lockstep, obstacle) = choose_lockstep(&line, is_old, settings);
            add_device_options(&mut line, is_old, lockstep, settings);
        }
    }
    old_behaviour::restore(&mut line, role, settings, &mut changes);
    if line.has_sources() {
        search_paths::add_headers(&mut line, settings);
    }
    changes.extend(remedies.iter().map(|remedy| remedy.entry(&original.subject())));
    let mut remedies = [remedies, &unasked(original, role, remedies)].concat();
    // A library has to follow all that need it.
    remedies.sort_by_key(|it| {
        (matches!(it, Remedy::Library(_)), matches!(it, Remedy::Library(name) if *name != "cudart_static"))
    });
    remedies.iter().for_each(|remedy| remedy.apply(&mut line, settings));
    if line.links() {
        search_paths::add_libraries(&mut line, settings);
    }
    Rewritten { line, changes, lockstep, obstacle }
}

/// Our SDK comes last in every search, so it can be added at once where a second try is impossible or slow.
fn unasked(line: &CommandLine, role: Role, remedies: &[Remedy]) -> Vec<Remedy> {
    let runs_once = role == Role::Step && !line.can_repeat();
    let has_our_headers = role == Role::Step && remedies.iter().any(|it| matches!(it, Remedy::SdkHeaders(_)));
    let headers = runs_once.then(|| Remedy::SdkHeaders(String::new()));
    let library = (line.links() && (runs_once || has_our_headers)).then_some(Remedy::CutilFunctions);
    headers.into_iter().chain(library).collect()
}

fn choose_lockstep(
    line: &CommandLine,
    is_old: bool,
    settings: &Settings,
) -> (Lockstep, Option<&'static str>) {
    let wanted = match settings.choices.lockstep {
        Lockstep::IfNeeded if is_old || settings.choices.assume_volatile => Lockstep::Always,
        chosen => chosen,
    };
    let obstacle = match settings.abilities.nvcc_home {
        None => "nvcc did not say where its programs are",
        _ if line.has_link_time_optimisation() => "with link-time optimisation, there is no PTX to change",
        _ => return (wanted, None),
    };
    // Without CUDRV_LOCKSTEP_, our headers warn of each old intrinsic themselves.
    (Lockstep::Never, (wanted == Lockstep::Always).then_some(obstacle))
}

fn add_device_options(line: &mut CommandLine, is_old: bool, lockstep: Lockstep, settings: &Settings) {
    if lockstep != Lockstep::Never {
        line.prepend([Argument::flag("-DCUDRV_LOCKSTEP_")]);
    }
    if settings.choices.assume_volatile {
        // Above -O1, ptxas 13.0 has given wrong results for PTX that cicc did not optimise.
        line.arguments.extend([Argument::option("-Xcicc", "-O0"), Argument::option("-Xptxas", "-O1")]);
    }
    // Before CUDA 13, a template kernel could be launched from another file, and a library exported its kernels.
    if is_old && settings.abilities.has_linkage_options {
        let names = ["-static-global-template-stub", "-device-entity-has-hidden-visibility"];
        let missing: Vec<_> = names.into_iter().filter(|name| !line.has(name)).collect();
        line.prepend(missing.iter().map(|name| Argument::flag(format!("{name}=false"))));
    }
}
