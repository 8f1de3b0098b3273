//! For each toolkit, a generated Rust program uses every name that the C compiler sees in the
//! headers. The C compiler then judges each value, size and offset that the program prints, and
//! says which symbol each call should have reached.

use crate::c_header::{Declarations, Source};
use crate::harness::{Build, INTEROP_FEATURES, SNAPSHOT_VERSION, fake_driver, skip, stdout, toolkit};
use crate::newer_names;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Mutex;

const PER_THREAD: &str = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM";
const EVERY_VERSION: &str = "-D__CUDA_API_VERSION_INTERNAL";

#[test]
fn cuda_11_8() {
    compare("11.8", 368);
}

#[test]
fn cuda_12_0() {
    compare("12.0", 380);
}

#[test]
fn cuda_12_4() {
    compare("12.4", 429);
}

#[test]
fn cuda_12_9() {
    compare("12.9", 452);
}

#[test]
fn cuda_13_0() {
    compare("13.0", 449);
}

#[test]
fn cuda_13_5() {
    compare("13.5", 492);
}

/// A call in Rust, and the symbol that it must reach.
struct Call {
    path: String,
    symbol: String,
}

/// A number, as C and as Rust compute it.
pub struct Fact {
    pub c: String,
    pub rust: String,
}

fn compare(version: &'static str, functions_in_cuda_h: usize) {
    let root = toolkit(version);
    let built = Build::new().env("CUDA_PATH", &root).features(&INTEROP_FEATURES).run();
    let source = Source::new(&root, built.folder());
    let public = source.declarations(&[]);
    // The bindings have the snapshot's names too, on every toolkit.
    let newest = Source::new(&toolkit(SNAPSHOT_VERSION), built.folder());
    let mut symbols = newest.declarations(&[EVERY_VERSION]).functions;
    symbols.extend(source.declarations(&[EVERY_VERSION]).functions);
    let interop = |name: &&String| ["GL", "Egl", "VDPAU", "Profiler"].iter().any(|word| name.contains(word));
    assert_eq!(public.functions.keys().filter(|name| !interop(name)).count(), functions_in_cuda_h);

    let (calls, mut facts) = (calls([&newest, &source], &symbols), facts(&public));
    let own_facts = facts.len();
    assert!(own_facts > 1500, "only {own_facts} facts");
    facts.extend(newer_names::facts(&public, &newest.declarations(&[])));
    let program = built.compile(&program(&public, &symbols, &calls, &facts));
    // Each function of this driver returns its own position.
    let definitions =
        symbols.keys().enumerate().map(|(at, name)| format!("int {name}(void) {{ return {at} + 5000; }}\n"));
    fake_driver(built.folder(), &definitions.collect::<String>());
    let output = stdout(Command::new(program).env("LD_LIBRARY_PATH", built.folder()));
    let lines: Vec<&str> = output.lines().collect();
    assert_eq!(lines.len(), calls.len() + facts.len());
    let (results, numbers) = lines.split_at(calls.len());

    let names: Vec<&String> = symbols.keys().collect();
    for (call, result) in calls.iter().zip(results) {
        let (code, signature) = result.split_once(' ').unwrap();
        let reached = code.parse::<usize>().unwrap().checked_sub(5000).map(|at| names[at]);
        assert_eq!(reached, Some(&call.symbol), "{} gave {code}", call.path);
        if split_version(&call.path).is_some() {
            // A struct's tag may gain `_v1` when a second version appears; its typedefs stay.
            assert_same_on_other_toolkits(&call.path, &signature.replace("_v1_st", "_st"), version);
        }
    }

    // The conditional makes clang fold a cast pointer, as GCC does unasked.
    let assertion = |(Fact { c, .. }, number): (&Fact, &&str)| {
        format!("_Static_assert(__builtin_constant_p(0) ? (long long)({c}) == {number} : 0, \"\");\n")
    };
    let mut assertions: Vec<String> = facts.iter().zip(numbers).map(assertion).collect();
    newest.run("cc", &["-fsyntax-only"], &assertions.split_off(own_facts).concat());
    let assertions = assertions.concat();
    source.run("cc", &["-fsyntax-only"], &assertions);
    if Command::new("clang").arg("--version").output().is_err() {
        return skip(&format!("layouts of CUDA {version} on other targets"), "no clang");
    }
    // No field is a `long`, so Rust lays a struct out alike on all three targets.
    for target in ["--target=aarch64-unknown-linux-gnu", "--target=x86_64-pc-windows-msvc"] {
        source.run("clang", &[target, "-nostdlibinc", "-ffreestanding", "-fsyntax-only"], &assertions);
    }
}

/// Whichever toolkit's test comes first sets the signature for the rest.
fn assert_same_on_other_toolkits(path: &str, signature: &str, version: &'static str) {
    static FIRST_SEEN: Mutex<BTreeMap<String, (String, &str)>> = Mutex::new(BTreeMap::new());
    let (first, other) =
        FIRST_SEEN.lock().unwrap().entry(path.into()).or_insert((signature.into(), version)).clone();
    assert_eq!(signature, first, "{path} differs between CUDA {version} and {other}");
}

fn split_version(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once("_v")
}

/// A name that both `sources` have means what the second makes it mean.
fn calls(sources: [&Source; 2], symbols: &BTreeMap<String, usize>) -> Vec<Call> {
    let mut calls = BTreeMap::new();
    // Every symbol has a versioned name; the per-thread ones have it in their module.
    for symbol in symbols.keys() {
        let plain = symbol.strip_suffix("_ptds").or(symbol.strip_suffix("_ptsz"));
        let (module, name) = plain.map_or(("", &**symbol), |plain| ("per_thread::", plain));
        let first = if split_version(name).is_some() { "" } else { "_v1" };
        calls.insert(format!("{module}{name}{first}"), symbol.clone());
    }
    // Every name that a C program can write means what it means in C.
    for (module, defines) in [("", &[][..]), ("per_thread::", &[PER_THREAD])] {
        let meanings = sources.into_iter().flat_map(|source| {
            let declared = source.declarations(defines);
            let spellings = declared.functions.keys().chain(&declared.renames);
            source.expand(defines, spellings.filter(|name| !name.contains("_pt")))
        });
        for (name, symbol) in meanings.collect::<BTreeMap<_, _>>() {
            // An inline function, which calls the plain symbol with another flag.
            let inline = symbol.strip_suffix("_ptsz").filter(|_| name.starts_with("cuGetProcAddress"));
            let symbol = inline.map_or(symbol.clone(), str::to_owned);
            calls
                .entry(format!("{module}{name}"))
                .and_modify(|known| assert_eq!(*known, symbol))
                .or_insert(symbol);
        }
    }
    calls.into_iter().map(|(path, symbol)| Call { path, symbol }).collect()
}

fn facts(public: &Declarations) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut add = |c: String, rust: String| facts.push(Fact { c, rust });
    for name in &public.enumerators {
        add(name.clone(), format!("{name}.0"));
    }
    for (name, first_token) in &public.constants {
        let field = if public.enumerators.contains(first_token) { ".0" } else { "" };
        add(name.clone(), format!("{name}{field}"));
    }
    for name in public.typedefs.iter().chain(public.records.keys()).collect::<BTreeSet<_>>() {
        let rust = name.trim_start_matches("struct ");
        add(format!("sizeof({name})"), format!("size_of::<{rust}>()"));
        add(format!("_Alignof({name})"), format!("align_of::<{rust}>()"));
        for (c_path, rust_path) in public.records.get(name).into_iter().flatten() {
            add(format!("offsetof({name}, {c_path})"), format!("std::mem::offset_of!({rust}, {rust_path})"));
        }
    }
    facts
}

/// Prints each call's code and signature, then each fact.
fn program(
    public: &Declarations,
    symbols: &BTreeMap<String, usize>,
    calls: &[Call],
    facts: &[Fact],
) -> String {
    let mut statements = Vec::new();
    for Call { path, symbol } in calls {
        let arity =
            *symbols.get(symbol).unwrap_or_else(|| panic!("{path} means {symbol}, which is not declared"));
        let [types, arguments] = ["_, ", "zeroed(), "].map(|each| each.repeat(arity));
        statements.push(format!(
            "let f: unsafe extern \"C\" fn({types}) -> CUresult = {path};
            call(unsafe {{ f({arguments}) }}, type_name_of_val(&f));"
        ));
    }
    statements.extend(facts.iter().map(|fact| format!("number({} as i64);", fact.rust)));
    statements.extend(
        public.records.keys().map(|name| format!("let _ = plain::<{}>;", name.trim_start_matches("struct "))),
    );

    // Type inference is quadratic in a function's length.
    let steps: Vec<String> = statements.chunks(20).map(|chunk| chunk.join("\n")).collect();
    let steps = steps.iter().map(|step| format!("{{ fn step() {{\n{step}\n}} step() }}\n"));
    format!(
        "use cudrv_sys::*;
        use std::{{any::type_name_of_val, mem::zeroed}};
        fn call(code: CUresult, signature: &str) {{ println!(\"{{}} {{signature}}\", code.0) }}
        fn number(number: i64) {{ println!(\"{{number}}\") }}
        fn plain<T: Copy + Default + std::fmt::Debug>() {{}}
        {}
        fn main() {{\n{}}}",
        newer_names::SUPPORT,
        steps.collect::<String>(),
    )
}
