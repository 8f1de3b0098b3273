//! All that a stand-in program needs to know. It is stored with them, so they work after `cudrv port` ends.
//!
//! These types are a stored format: a field may be added with a default, but not renamed.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub enum Lockstep {
    Always,
    Never,
    /// In the files that use the old warp intrinsics, and in all files of an old build.
    #[default]
    IfNeeded,
}

/// What the user chose and where things are. Equal choices share one stand-in toolkit.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Choices {
    /// The architectures of `--arch` or of this machine's GPUs, such as `90`; none if there is neither.
    pub wanted: Vec<String>,
    pub lockstep: Lockstep,
    pub assume_volatile: bool,
    /// The cudrv command, and the directories of its headers and its libraries.
    pub cudrv: StoredPath,
    pub include: StoredPath,
    pub lib: StoredPath,
    pub toolkit: Toolkit,
    /// The host compilers and make, by name, with the real program for each.
    pub programs: Vec<(String, StoredPath)>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Toolkit {
    pub root: StoredPath,
    pub include: StoredPath,
    pub lib: Option<StoredPath>,
    pub nvcc: StoredPath,
}

/// What nvcc and the host compilers said of themselves.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Abilities {
    /// The architectures that nvcc has, in ascending order.
    pub architectures: Vec<u32>,
    /// The directory of nvcc's own programs, if ptxas can be replaced there.
    pub nvcc_home: Option<StoredPath>,
    /// Whether nvcc has the options that undo CUDA 13's changes to the linkage of kernels.
    pub has_linkage_options: bool,
    /// The names in `programs` that are clang.
    pub clangs: Vec<String>,
    /// Those that are a gcc before 6.
    pub old_gccs: Vec<String>,
}

/// Such a gcc still gives old code its meaning, and refuses the flags that bring that back.
pub fn is_before_gcc_6(version: &str) -> bool {
    version.trim().split('.').next().and_then(|major| major.parse::<u8>().ok()).is_some_and(|major| major < 6)
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    /// The version of the stand-in's layout. Version 1 did not store it.
    pub format: Option<u32>,
    /// The stand-in toolkit.
    pub root: StoredPath,
    pub choices: Choices,
    pub abilities: Abilities,
    /// Changes when one of the files that the stand-in was made from does.
    pub stamp: Option<u64>,
}

impl Settings {
    pub fn real_program(&self, name: &str) -> Option<&Path> {
        self.choices.programs.iter().find(|(known, _)| known == name).map(|(_, real)| &**real)
    }

    /// The stand-in for nvcc, make or a host compiler.
    pub fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    /// The toolkit's files as links, which no build is given. It is outside the root, which a build may copy whole.
    pub fn links(&self) -> PathBuf {
        self.root.with_extension("links")
    }

    /// What a build gets where we only guess that it means the toolkit. No write there can reach the toolkit.
    pub fn detached(&self) -> PathBuf {
        self.root.join("detached/cuda")
    }

    /// Our headers that add to the toolkit's, and have their names.
    pub fn bridge_headers(&self) -> PathBuf {
        self.root.join("bridges")
    }

    /// Our replacements for the headers of the SDK and the samples.
    pub fn sdk_headers(&self) -> PathBuf {
        self.root.join("sdk/common/inc")
    }

    /// Our library, under each name that the SDK's had.
    pub fn sdk_libraries(&self) -> PathBuf {
        self.root.join("sdk/lib")
    }

    /// The directory of the nvcc that runs our ptxas.
    pub fn hooks(&self, lockstep: Lockstep) -> PathBuf {
        self.root.join(if lockstep == Lockstep::Always { "hooks-lockstep" } else { "hooks" })
    }
}

/// A path in JSON: a string, or else its bytes.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(from = "JsonPath", into = "JsonPath")]
pub struct StoredPath(PathBuf);

#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum JsonPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<JsonPath> for StoredPath {
    fn from(stored: JsonPath) -> Self {
        // Version 1 wrote a byte that is not UTF-8 as a character from U+10FF00 on.
        let bytes_of = |character: char| match u32::from(character).checked_sub(0x10_ff00) {
            Some(byte) => vec![byte as u8],
            None => character.to_string().into_bytes(),
        };
        let bytes = match stored {
            JsonPath::Text(text) => text.chars().flat_map(bytes_of).collect(),
            JsonPath::Bytes(bytes) => bytes,
        };
        Self(OsString::from_vec(bytes).into())
    }
}

impl From<StoredPath> for JsonPath {
    fn from(path: StoredPath) -> Self {
        path.0.into_os_string().into_string().map_or_else(|raw| Self::Bytes(raw.into_vec()), Self::Text)
    }
}

impl From<PathBuf> for StoredPath {
    fn from(path: PathBuf) -> Self {
        Self(path)
    }
}

impl Deref for StoredPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<OsStr> for StoredPath {
    fn as_ref(&self) -> &OsStr {
        self.0.as_os_str()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_are_not_utf8_keep_their_bytes_from_version_1_on() {
        let old: StoredPath = serde_json::from_str("\"/caf\u{10ffe9}/é\"").unwrap();
        let new: StoredPath = serde_json::from_str(&serde_json::to_string(&old).unwrap()).unwrap();
        assert_eq!(new.as_os_str().as_encoded_bytes(), b"/caf\xe9/\xc3\xa9");
    }
}
