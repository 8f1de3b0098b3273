//! Architectures and versions, and which goes with which.

use std::fmt;
use std::str::FromStr;

/// How far from its own SM a piece of code may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// No suffix.
    Portable,
    /// `f`: on later members of its family.
    Family,
    /// `a`: nowhere else.
    Exact,
}

/// A compilation target, such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arch {
    /// Ten times the major compute capability, plus the minor.
    pub sm: u32,
    /// The suffix.
    pub scope: Scope,
}

impl FromStr for Arch {
    type Err = ();

    /// Reads `sm_90`, `sm_90a` or `compute_100f`.
    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.strip_prefix("sm_").or(text.strip_prefix("compute_"));
        let text = text.ok_or(())?;
        let (digits, scope) = match (text.strip_suffix('a'), text.strip_suffix('f')) {
            (Some(digits), _) => (digits, Scope::Exact),
            (_, Some(digits)) => (digits, Scope::Family),
            _ => (text, Scope::Portable),
        };
        let sm = digits.parse().map_err(drop)?;
        Ok(Self { sm, scope })
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.scope {
            Scope::Portable => "",
            Scope::Family => "f",
            Scope::Exact => "a",
        };
        write!(f, "sm_{}{suffix}", self.sm)
    }
}

/// A CUDA version as the driver counts it: 12040 is 12.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CudaVersion(pub u32);

impl CudaVersion {
    /// The version `major.minor`.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self(major as u32 * 1000 + minor as u32 * 10)
    }

    /// 12 for 12.4.
    pub fn major(self) -> u32 {
        self.0 / 1000
    }

    /// 4 for 12.4.
    pub fn minor(self) -> u32 {
        self.0 % 1000 / 10
    }

    /// The first driver branch that supports this version, where we know it.
    fn driver_branch(self) -> Option<u32> {
        let branches: &[u32] = match self.major() {
            11 => &[450, 455, 460, 465, 470, 495, 510, 515, 520],
            12 => &[525, 530, 535, 545, 550, 555, 560, 565, 570, 575],
            13 => &[580],
            _ => &[],
        };
        branches.get(self.minor() as usize).copied()
    }

    /// The PTX that its toolkit makes, and the newest that its driver compiles, where we know it.
    pub fn ptx(self) -> Option<PtxVersion> {
        let mut newest_first = (60..=u8::MAX).rev().map(PtxVersion::from_tenths);
        newest_first.find(|ptx| self.major() <= 13 && ptx.cuda().is_some_and(|cuda| cuda <= self))
    }

    /// The fix for a driver that is older than this.
    pub fn driver_advice(self) -> String {
        let branch = self.driver_branch().map(|branch| format!(" (r{branch} or later)"));
        format!("update to a driver for CUDA {self}{}", branch.unwrap_or_default())
    }
}

impl fmt::Display for CudaVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.minor())
    }
}

/// A version of the PTX instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PtxVersion {
    /// 8 for 8.4.
    pub major: u16,
    /// 4 for 8.4.
    pub minor: u16,
}

impl PtxVersion {
    /// The newest whose rules we know.
    pub(super) const NEWEST_KNOWN: Self = Self::from_tenths(95);

    pub(super) const fn from_tenths(tenths: u8) -> Self {
        Self { major: tenths as u16 / 10, minor: tenths as u16 % 10 }
    }

    /// Whether a toolkit has ever made it, or may yet.
    pub(super) fn exists(self) -> bool {
        const LAST_MINOR: [u16; 8] = [5, 3, 2, 3, 1, 5, 8, 8];
        self.major > 0 && LAST_MINOR.get(usize::from(self.major) - 1).is_none_or(|&last| self.minor <= last)
    }

    /// The CUDA release that introduced it. `None` is older than any driver that we
    /// support, or newer than our table.
    pub fn cuda(self) -> Option<CudaVersion> {
        Some(match (self.major, self.minor) {
            _ if !self.exists() => return None,
            (6, minor @ 0..=2) => CudaVersion::new(9, minor),
            (6, minor) => CudaVersion::new(10, minor - 3),
            (7, minor) => CudaVersion::new(11, minor),
            // CUDA 12.6 brought no new PTX.
            (8, minor @ 6..=8) => CudaVersion::new(12, minor + 1),
            (8, minor @ 0..=5) => CudaVersion::new(12, minor),
            (9, minor @ 0..=99) => CudaVersion::new(13, minor),
            _ => return None,
        })
    }

    /// Whether a driver of that CUDA version is known to be too old for it.
    pub fn is_newer_than(self, driver: CudaVersion) -> bool {
        match self.cuda() {
            Some(needed) => needed > driver,
            None => self.major >= 9 && driver.major() <= 13,
        }
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
