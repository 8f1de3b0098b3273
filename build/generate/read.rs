//! Runs bindgen over `wrapper.h`.

use super::macros::Macro;
use super::model::{Api, Notes};
use super::part::{CUDA, Part};
use crate::cargo;
use bindgen::callbacks::{DiscoveredItem, DiscoveredItemId, ParseCallbacks, SourceLocation, Token};
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

/// Loads libclang for bindgen, which would panic without it.
pub fn load_libclang() -> Result<(), String> {
    cargo::env("LIBCLANG_PATH");
    clang_sys::load()
}

/// Reads `parts` from the headers in `include`, with the given `-D` options.
pub fn headers(include: &Path, parts: &[Part], defines: &[&str]) -> Result<Api, String> {
    let package = cargo::package_dir();
    let features = parts.iter().filter(|part| **part != CUDA);
    let notes = Rc::default();
    let failed = |error: &dyn std::fmt::Display| {
        format!(
            "bindgen cannot read the headers in {}: {error}\nSet CUDA_PATH to an intact toolkit, \
             or use the snapshot with `default-features = false`.",
            include.display(),
        )
    };

    let bindings = bindgen::builder()
        .header(package.join("wrapper.h").to_string_lossy())
        .clang_arg(format!("-I{}", package.join("build/include").display()))
        .clang_arg(format!("-I{}", include.display()))
        // CUtensorMap is aligned only from C11 on.
        .clang_arg("-std=gnu11")
        .clang_args(defines)
        .clang_args(features.map(|part| format!("-DCUDRV_FEATURE_{}", part.name.to_uppercase())))
        .allowlist_file(r".*[/\\]cuda[^/\\]*\.h")
        .allowlist_function("cu[A-Z].*")
        .allowlist_item("CU.*")
        .blocklist_var(undefined_macros(&include.join("cuda.h")).join("|"))
        // Only Windows has these, so src/raw declares them for every toolkit and the snapshot.
        .blocklist_item("cuWGLGetDevice|HGPUNV")
        .default_enum_style(bindgen::EnumVariation::NewType { is_bitfield: false, is_global: true })
        .prepend_enum_name(false)
        .use_core()
        .wrap_unsafe_ops(true)
        .generate_cstr(true)
        .generate_comments(false)
        .layout_tests(false)
        .derive_debug(false)
        .formatter(bindgen::Formatter::None)
        .parse_callbacks(Box::new(Callbacks(Rc::clone(&notes))))
        .generate()
        .map_err(|error| failed(&error))?;
    let file = syn::parse_file(&bindings.to_string()).map_err(|error| failed(&error))?;
    Ok(Api::new(file, notes.take()))
}

/// The macros that a header uses for itself and undefines, which bindgen does not notice.
fn undefined_macros(header: &Path) -> Vec<String> {
    let bytes = std::fs::read(header).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let names = text.lines().filter_map(|line| line.trim_start().strip_prefix("#undef "));
    let names = names.filter_map(|rest| rest.split_whitespace().next());
    names.filter(|name| !name.starts_with("cu")).map(str::to_owned).collect()
}

/// The text of the parts' headers, with `ending` in place of `.h`, as far as the directory has them.
pub fn text(include: &Path, parts: &[Part], ending: &str) -> String {
    let mut text = String::new();
    for header in parts.iter().flat_map(|part| part.headers) {
        let path = include.join(header.replace(".h", ending));
        if let Ok(bytes) = std::fs::read(&path) {
            cargo::watch(&path);
            text += &String::from_utf8_lossy(&bytes);
        }
    }
    text
}

#[derive(Debug)]
struct Callbacks(Rc<RefCell<Notes>>);

impl ParseCallbacks for Callbacks {
    fn header_file(&self, path: &str) {
        cargo::watch(path);
    }

    fn include_file(&self, path: &str) {
        cargo::watch(path);
    }

    fn read_env_var(&self, name: &str) {
        cargo::env(name);
    }

    fn modify_macro(&self, name: &str, tokens: &mut Vec<Token>) {
        if let Some(kind) = Macro::classify(tokens) {
            self.0.borrow_mut().macros.push((name.to_owned(), kind));
        }
    }

    fn new_item_found(&self, _: DiscoveredItemId, item: DiscoveredItem, at: Option<&SourceLocation>) {
        use DiscoveredItem::*;
        let (Struct { final_name: name, .. }
        | Union { final_name: name, .. }
        | Alias { alias_name: name, .. }
        | Enum { final_name: name }
        | Function { final_name: name }
        | Method { final_name: name, .. }
        | Constant { final_name: name }
        | Variable { final_name: name }) = item;
        if let Some(header) = at.and_then(|location| location.file_name.as_deref()) {
            self.0.borrow_mut().parts.insert(name, Part::of_header(header));
        }
    }
}
