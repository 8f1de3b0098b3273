//! All that a stand-in program needs to know. It is stored with them, so they work after `cudrv port` ends.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Deserialize, Hash, PartialEq, Serialize)]
pub enum Lockstep {
    Always,
    Never,
    /// In the files that use the old warp intrinsics, and in all files of an old build.
    #[default]
    IfNeeded,
}

/// What the user chose and where things are. Equal choices share one stand-in toolkit.
#[derive(Clone, Default, Deserialize, Hash, Serialize)]
#[serde(default)]
pub struct Choices {
    /// The architectures of `--arch` or of this machine's GPUs, such as `90`; none if there is neither.
    pub wanted: Vec<String>,
    pub lockstep: Lockstep,
    pub assume_volatile: bool,
    /// The cudrv command, and the directories of its headers and its libraries.
    pub cudrv: String,
    pub include: String,
    pub lib: String,
    pub toolkit: Toolkit,
    /// The host compilers and make, by name, with the real program for each.
    pub programs: Vec<(String, String)>,
}

#[derive(Clone, Default, Deserialize, Hash, Serialize)]
#[serde(default)]
pub struct Toolkit {
    pub root: String,
    pub include: String,
    pub lib: Option<String>,
    pub nvcc: String,
}

/// What nvcc and the host compilers said of themselves.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Abilities {
    /// The architectures that nvcc has, in ascending order.
    pub architectures: Vec<u32>,
    /// The directory of nvcc's own programs, if ptxas can be replaced there.
    pub nvcc_home: Option<String>,
    /// Whether nvcc has the options that undo CUDA 13's changes to the linkage of kernels.
    pub has_linkage_options: bool,
    /// The names in `programs` that are clang.
    pub clangs: Vec<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    /// The stand-in toolkit.
    pub root: String,
    pub choices: Choices,
    pub abilities: Abilities,
}

impl Settings {
    pub fn real_program(&self, name: &str) -> Option<&str> {
        self.choices.programs.iter().find(|(known, _)| known == name).map(|(_, real)| real.as_str())
    }
}
