//! Picks, from a whole stack, the frames that are the program's own.

use cudrv_sys::__internal::watching::is_math_library;
use cudrv_sys::__internal::watching::record::Site;
use serde_json::{Value, json};

use super::symbols::{self, Frame, file_name};

/// How many frames are shown. A stripped program needs more, as the runtime's cannot be told apart.
const NAMED_FRAMES: usize = 3;
const UNNAMED_FRAMES: usize = 6;

pub struct CallSite {
    /// The innermost first.
    pub frames: Vec<Frame>,
    /// Whether the call came through the CUDA runtime.
    pub uses_runtime: bool,
    /// The runtime function that the program called, where its name is known.
    pub runtime_call: Option<String>,
    /// Whether the call came through a math library.
    pub is_by_math_library: bool,
}

impl CallSite {
    /// `kernel` is the symbol of the kernel being launched, which its host stub shares.
    pub fn new(site: &Site, kernel: Option<&str>) -> Self {
        let stack: Vec<_> = site.native.iter().flat_map(|(path, at)| symbols::frames(path, *at)).collect();
        let mut chosen = Self::from_stack(stack, kernel);
        let unnamed_caller = chosen.frames.first().filter(|frame| frame.symbol.is_none());
        if let Some((path, _)) = unnamed_caller.and_then(|frame| frame.binary.as_ref()) {
            chosen.uses_runtime |= symbols::has_runtime_kernels(path);
        }
        chosen.skip_installed_code();
        chosen.shorten();
        if !site.python.is_empty() {
            // An extension's own source line is worth showing; the insides of a framework are not.
            chosen.frames.retain(|frame| frame.source.is_some() && !frame.binary_name().contains("python"));
            chosen.frames.extend(python_frames(site));
        }
        chosen
    }

    /// Drops the frames of the runtime, and of the code that nvcc generates for a launch.
    fn from_stack(mut frames: Vec<Frame>, kernel: Option<&str>) -> Self {
        let mut runtime_call: Option<String> = None;
        let mut skipped = 0;
        for frame in &frames {
            let name = frame.function().unwrap_or_default();
            let name = name.split('<').next().unwrap_or_default();
            let is_entry = name.trim_start_matches('_').strip_prefix("cuda").is_some_and(starts_upper);
            let entry = name.trim_start_matches('_').trim_end_matches("_ptsz").trim_end_matches("_ptds");
            // A program may name a function of its own cudaSomething.
            if is_entry && runtime_call.as_deref().map_or(frame.source.is_none(), |called| called == entry) {
                runtime_call = Some(entry.into());
            } else if !is_runtime_detail(frame, name)
                && (kernel.is_none() || frame.symbol.as_deref() != kernel)
            {
                break;
            }
            skipped += 1;
        }
        frames.drain(..skipped);
        let mut names = frames
            .iter()
            .flat_map(|frame| [frame.function().unwrap_or_default(), frame.binary_name().into()]);
        let is_by_math_library = names.any(|name| is_math_library(&name));
        Self { frames, uses_runtime: skipped > 0, runtime_call, is_by_math_library }
    }

    /// Drops the frames of Rust's crates and of header libraries, if the program's own code is further out.
    fn skip_installed_code(&mut self) {
        const INSTALLED: [&str; 7] = [
            "/registry/src/",
            "/git/checkouts/",
            "/rustc/",
            "/rustlib/",
            "/include/c++/",
            "/thrust/",
            "/cub/",
        ];
        let mut names = self.frames.iter().filter_map(Frame::function);
        let own_crate = names.find_map(|name| Some(format!("{}::", name.strip_suffix("::main")?)));
        let is_own = |frame: &Frame| match (&frame.source, &own_crate) {
            (Some((path, _)), _) => !INSTALLED.iter().any(|part| path.contains(part)),
            (None, Some(own)) => {
                frame.function().is_some_and(|name| name.trim_start_matches('<').starts_with(own))
            }
            (None, None) => true,
        };
        if self.frames.iter().any(|frame| is_own(frame) && !is_start_up(frame)) {
            self.frames.retain(|frame| is_own(frame) || is_start_up(frame));
        }
        let main = self.frames.iter().position(|frame| {
            own_crate.is_some() && frame.function().is_some_and(|it| it.ends_with("::main"))
        });
        self.frames.truncate(main.map_or(usize::MAX, |main| main + 1));
    }

    /// As [`Self::runtime_call`], but also from a stripped binary's code. That reads much of the file.
    pub fn runtime_call_of(site: &Site) -> Option<String> {
        let is_unnamed = |(path, at): &&(String, u64)| {
            symbols::frames(path, *at).iter().all(|frame| frame.symbol.is_none())
        };
        let mut unnamed = site.native.iter().take_while(is_unnamed);
        Self::new(site, None)
            .runtime_call
            .or_else(|| unnamed.find_map(|(path, at)| symbols::stripped_runtime_entry(path, *at)))
    }

    /// The one frame that best says where this is.
    pub fn headline(&self) -> String {
        let in_python = self.frames.iter().find(|frame| frame.binary.is_none());
        let named = in_python.or_else(|| self.frames.iter().find(|frame| frame.source.is_some()));
        named.or(self.frames.first()).map_or("an unknown place".into(), Frame::to_string)
    }

    fn shorten(&mut self) {
        let frames = &mut self.frames;
        frames.truncate(frames.iter().position(is_start_up).unwrap_or(frames.len()));
        // Of a stripped library's frames, only the entry point says anything.
        let library = frames.first().map(Frame::binary_name).filter(|name| name.contains(".so"));
        let mut inside = frames.iter().take_while(|frame| Some(frame.binary_name()) == library);
        frames.drain(..inside.position(|frame| frame.symbol.is_some()).unwrap_or(0));
        let is_named = frames.first().is_some_and(|frame| frame.symbol.is_some());
        frames.truncate(if is_named { NAMED_FRAMES } else { UNNAMED_FRAMES });
    }

    /// The lines of a report, the first under `label`.
    pub fn lines(&self, label: &str) -> String {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        labels.zip(&self.frames).map(|(label, frame)| format!("  {label:6} {frame}\n")).collect()
    }

    pub fn to_json(&self) -> Value {
        let object = |frame: &Frame| {
            let (file, line) = frame.source.clone().unzip();
            let (binary, address) = frame.binary.clone().unzip();
            json!({"function": frame.function(), "file": file, "line": line, "binary": binary, "address": address})
        };
        self.frames.iter().map(object).collect()
    }
}

fn is_start_up(frame: &Frame) -> bool {
    ["libc.so", "libpthread.so", "ld-linux"].iter().any(|name| frame.binary_name().starts_with(name))
}

fn starts_upper(text: &str) -> bool {
    text.starts_with(char::is_uppercase)
}

fn is_runtime_detail(frame: &Frame, name: &str) -> bool {
    const PREFIXES: [&str; 6] = [
        "libcudart_static_",
        "__cudart",
        "cudart::",
        "__cudaLaunch",
        "__device_stub_",
        "__wrapper__device_stub_",
    ];
    let is_toolkit = |path: &str| {
        matches!(file_name(path), "cuda_runtime.h" | "cuda_runtime_api.h") || path.ends_with(".stub.c")
    };
    frame.binary_name().starts_with("libcudart")
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || frame.source.as_ref().is_some_and(|(path, _)| is_toolkit(path))
}

/// The program's own Python frames; if it has none, those of installed packages.
fn python_frames(site: &Site) -> impl Iterator<Item = Frame> {
    let is_installed =
        |file: &str| ["-packages/", "/lib/python3", "<frozen "].iter().any(|part| file.contains(part));
    let has_own = site.python.iter().any(|(_, file, _)| !is_installed(file));
    let shown = site.python.iter().filter(move |(_, file, _)| !has_own || !is_installed(file));
    shown.take(NAMED_FRAMES).map(|(function, file, line)| Frame {
        symbol: Some(function.clone()),
        source: Some((file.clone(), *line)),
        binary: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each frame is `binary symbol`, or `binary symbol source`; `?` is a missing symbol.
    fn choose(stack: &[&str], kernel: Option<&str>) -> (String, Option<String>) {
        let frame = |text: &&str| {
            let words: Vec<_> = text.split(' ').collect();
            Frame {
                binary: Some((words[0].into(), 16)),
                symbol: (words[1] != "?").then(|| words[1].into()),
                source: words.get(2).map(|file| (file.to_string(), 7)),
            }
        };
        let mut site = CallSite::from_stack(stack.iter().map(frame).collect(), kernel);
        site.skip_installed_code();
        site.shorten();
        (site.frames.iter().map(Frame::to_string).collect::<Vec<_>>().join(", "), site.runtime_call)
    }

    #[test]
    fn a_launch_skips_the_runtime_and_the_stubs() {
        let stack = [
            "a libcudart_static_4d8b",
            "a __cudaLaunchKernel_ptsz",
            "a _Z23__device_stub__Z4blurPfPf",
            "a _Z4blurPf t.cu",
            "a main t.cu",
            "libc.so.6 ?",
            "a _start",
        ];
        assert_eq!(
            choose(&stack, Some("_Z4blurPf")),
            ("main (t.cu:7)".into(), Some("cudaLaunchKernel".into()))
        );
    }

    #[test]
    fn a_function_that_is_only_named_like_the_runtimes_stays() {
        let stack = ["libcudart.so.13 ?", "libcudart.so.13 cudaFree", "a cudaCleanUp", "a main"];
        assert_eq!(choose(&stack, None).0, "cudaCleanUp (a+0x10), main (a+0x10)");
        assert_eq!(choose(&["a cudaSetUp t.c"], None), ("cudaSetUp (t.c:7)".into(), None));
    }

    #[test]
    fn a_rust_program_with_no_lines_shows_its_own_crate() {
        let stack = [
            "a _ZN4peer4load17h0123456789abcdefE",
            "a _ZN3app4main17h0123456789abcdefE",
            "a main",
            "libc.so.6 ?",
        ];
        assert_eq!(choose(&stack, None).0, "app::main (a+0x10)");
    }

    #[test]
    fn a_stripped_library_shows_its_entry_point() {
        let stack = ["libblas.so ?", "libblas.so ?", "libblas.so gemm", "a main t.c"];
        assert_eq!(choose(&stack, None).0, "gemm (libblas.so+0x10), main (t.c:7)");
    }
}
