//! What `cudrv inspect` found, as text and as JSON.

use std::fmt::Write;

use cudrv_sys::__internal::driver;
use cudrv_sys::__internal::error::{Error, counted, printable};
use cudrv_sys::__internal::image::{Code, Compression, Contents, CudaVersion, Kind, Target, names};
use cudrv_sys::__internal::signature::{Class, Param};
use serde_json::{Value, json};

pub struct Report {
    pub file: String,
    pub target: Target,
    /// `None` where the file is no module image.
    pub kind: Option<Kind>,
    pub codes: Vec<Code>,
    pub contents: Contents,
    /// Whether the driver itself was asked to load it.
    pub tried: bool,
    pub error: Option<Error>,
}

impl Report {
    pub fn new(file: String, target: Target) -> Self {
        Self {
            file,
            target,
            kind: None,
            codes: Vec::new(),
            contents: Contents::default(),
            tried: false,
            error: None,
        }
    }

    fn verdict(&self) -> &'static str {
        let vouched = |code: &Code| !code.is_opaque() && self.target.sm.is_none_or(|sm| code.may_run_on(sm));
        match self.target {
            _ if self.error.is_some() => "fails",
            _ if !self.tried && !self.codes.iter().any(vouched) => "undecided",
            Target { sm: None, .. } => "sound",
            _ => "loads",
        }
    }

    pub fn text(&self) -> String {
        let Some(kind) = self.kind else {
            return String::new();
        };
        let mut lines = vec![format!("{}: {}", printable(&self.file), kind.name())];
        lines.extend(self.codes.iter().map(code_line));
        for kernel in &self.contents.kernels {
            lines.push(format!("kernel {}", both_names(&kernel.demangled, &kernel.name)));
            lines.extend(kernel.params.iter().map(param_line));
        }
        for global in &self.contents.globals {
            let name = both_names(&global.demangled, &global.name);
            lines.push(format!("global {name}: {}", counted(global.size, "byte")));
        }
        lines.extend(
            self.contents.unresolved.iter().map(|name| format!("unresolved {}", names::describe(name))),
        );
        if self.error.is_none() {
            if !self.contents.complete {
                lines.push("part of it is in a form that cudrv does not read, and may hold more".into());
            }
            lines.extend(self.contents.unlinked_error("it").map(|caveat| caveat.cause));
            if kind == Kind::Ptx && !self.tried {
                lines.push("its instructions were not checked; ptxas or a driver does that".into());
            }
            lines.push(self.verdict_line());
        }
        lines.join("\n") + "\n"
    }

    fn verdict_line(&self) -> String {
        let Target { sm, cuda, device } = &self.target;
        let cuda = cuda.map(|cuda| format!(" with a CUDA {} driver", CudaVersion(cuda)));
        let cuda = cuda.unwrap_or_default();
        match (self.verdict(), sm, device) {
            ("undecided", ..) => "undecided: only the driver can tell whether it loads".into(),
            (_, None, _) => format!("sound{cuda}; give --arch to check it against a GPU"),
            (_, Some(sm), None) => format!("loads on sm_{sm}{cuda}"),
            (_, Some(sm), Some(device)) => format!("loads on {device}, sm_{sm},{cuda}"),
        }
    }

    pub fn json(&self) -> String {
        let Contents { kernels, globals, unresolved, relocatable, complete, .. } = &self.contents;
        let object = json!({
            "file": self.file,
            "kind": self.kind.map(Kind::name),
            "code": list(&self.codes, |code| json!({
                "kind": code.kind.name(),
                "arch": code.arch.map(|arch| arch.to_string()),
                "ptx_version": code.ptx_version.map(|version| version.to_string()),
                "compression": code.compression.name(),
            })),
            "kernels": list(kernels, |kernel| json!({
                "name": kernel.name,
                "demangled": kernel.demangled,
                "params": list(&kernel.params, |param| json!({
                    "offset": param.offset,
                    "size": param.size,
                    "class": class_name(param.class),
                    "type": param.type_name,
                })),
            })),
            "globals": list(globals, |global| json!({
                "name": global.name,
                "demangled": global.demangled,
                "size": global.size,
            })),
            "unresolved": unresolved,
            "relocatable": relocatable,
            "complete": complete,
            "arch": self.target.sm.map(|sm| format!("sm_{sm}")),
            "cuda": self.target.cuda.map(|cuda| CudaVersion(cuda).to_string()),
            "verdict": self.verdict(),
            "tried": self.tried,
            "error": self.error.as_ref().map(|error| json!({
                "code": error.code.0,
                "name": driver::describe(error.code).name.to_string_lossy(),
                "cause": error.cause,
                "fix": error.fix,
            })),
        });
        ascii_only(&format!("{object:#}\n"))
    }
}

fn list<T>(items: &[T], convert: impl Fn(&T) -> Value) -> Value {
    items.iter().map(convert).collect()
}

/// JSON may hold controls above U+007E as they are, and a terminal would obey them.
fn ascii_only(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => drop(write!(ascii, "\\u{unit:04x}")),
        }
    }
    ascii
}

fn class_name(class: Class) -> &'static str {
    match class {
        Class::Unknown => "unknown",
        Class::Integer => "integer",
        Class::Float => "float",
        Class::Pointer => "pointer",
        Class::IntegerOrPointer => "integer-or-pointer",
        Class::Aggregate => "aggregate",
    }
}

fn both_names(demangled: &str, symbol: &str) -> String {
    match demangled == symbol {
        true => printable(symbol),
        false => printable(format!("{demangled} [{symbol}]")),
    }
}

fn code_line(code: &Code) -> String {
    let mut line = format!("  {}", code.kind.name());
    line.extend(code.ptx_version.map(|version| format!(" {version}")));
    line.extend(code.arch.map(|arch| format!(" for {arch}")));
    if code.compression != Compression::None {
        line += &format!(", {} compression", code.compression.name());
    }
    line
}

fn param_line(param: &Param) -> String {
    let type_name = param.type_name.as_deref().unwrap_or_default();
    let line = format!("  offset {:<5} size {:<5} {type_name}", param.offset, param.size);
    line.trim_end().to_owned()
}
