//! The headers of the driver API, grouped by Cargo feature.

use crate::cargo;

/// A group of headers, with its own generated files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// The stem of those files and, for all but cuda.h, the Cargo feature.
    pub name: &'static str,
    /// NVIDIA's headers.
    pub headers: &'static [&'static str],
    /// The headers in `build/include` that it alone needs.
    stand_ins: &'static [&'static str],
}

pub const CUDA: Part = Part { name: "cuda", headers: &["cuda.h"], stand_ins: &[] };
pub const D3D: Part =
    Part { name: "d3d", headers: &["cudaD3D9.h", "cudaD3D10.h", "cudaD3D11.h"], stand_ins: &[] };
pub const PARTS: [Part; 6] = [
    CUDA,
    Part { name: "gl", headers: &["cudaGL.h"], stand_ins: &["gl.h"] },
    Part { name: "egl", headers: &["cudaEGL.h"], stand_ins: &["egl.h", "eglext.h"] },
    Part { name: "vdpau", headers: &["cudaVDPAU.h"], stand_ins: &["vdpau.h"] },
    Part { name: "profiler", headers: &["cudaProfiler.h"], stand_ins: &[] },
    D3D,
];

impl Part {
    pub fn is_enabled(&self) -> bool {
        *self == CUDA || !cargo::setting(&format!("CARGO_FEATURE_{}", self.name.to_uppercase())).is_empty()
    }

    pub fn of_header(path: &str) -> Self {
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let has_file = |part: &Part| part.headers.contains(&file) || part.stand_ins.contains(&file);
        PARTS.into_iter().find(has_file).unwrap_or(CUDA)
    }

    pub fn files(&self) -> [String; 2] {
        [format!("{}.rs", self.name), format!("per_thread/{}.rs", self.name)]
    }
}
