//! What reading costs, in instructions, bytes and stack. Nothing here is timed.

use std::process::Command;

use cudrv_sys::__internal::image::names::{Index, demangle, parameter_count};
use cudrv_sys::__internal::image::{Image, read_file};

use crate::counting_allocator::{measure, with_little};
use crate::invariants;
use crate::tools::*;

fn on_a_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

/// Reads about `size` bytes of each kind of text that nests or repeats.
fn read_repetitions(size: usize) {
    let pieces = ["{", "(", "/*", "\"", ".entry k(.param ", ".global .u8 a[1]", ".extern .func f();", "\r"];
    for piece in pieces.into_iter().chain([".entry k(){}", ".section .debug_info "]) {
        invariants::image(&module(&piece.repeat(4 * size / piece.len())));
    }
    for piece in ["<", "(a)", "const ", "int ", "P", "a::"] {
        let long = piece.repeat(size);
        invariants::names(&format!("k{long}\n_Z1k{long}"));
    }
}

fn find_each_instance(count: usize) {
    let index = Index::new((0..count).map(|n| format!("_ZN2ns1kILi{n}EEEvPf")));
    (0..count).for_each(|n| assert_eq!(index.resolve(&format!("k<{n}>"), "kernel", "k"), Ok(n)));
}

fn find_each_kernel(count: usize) {
    let index = Index::new((0..count).map(|n| format!("_Z6k{n:05}Pf")));
    (0..count).for_each(|n| assert_eq!(index.resolve(&format!("k{n:05}"), "kernel", "k"), Ok(n)));
}

/// Asserts that four times the `size` takes about four times the instructions, as Valgrind counts
/// them. It runs the calling test again for that, with the size in the environment.
fn assert_linear(size: usize, work: fn(usize)) {
    const SIZE: &str = "CUDRV_TEST_SIZE";
    if let Ok(size) = std::env::var(SIZE) {
        return work(size.parse().unwrap());
    }
    if !have("valgrind") {
        return;
    }
    let instructions = |size: usize| -> f64 {
        let mut valgrind = Command::new("valgrind");
        valgrind.args([
            "--tool=cachegrind",
            "--cache-sim=no",
            "--cachegrind-out-file=/dev/null",
            "--read-inline-info=no",
        ]);
        valgrind
            .arg(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()]);
        let output = valgrind.env(SIZE, size.to_string()).output().unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{report}");
        report
            .split_once("refs:")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap()
            .replace(',', "")
            .parse()
            .unwrap()
    };
    // Starting the program costs the same at both sizes, which the lower bound keeps small.
    let ratio = instructions(4 * size) / instructions(size);
    assert!((3.0..4.4).contains(&ratio), "{ratio}");
}

#[test]
fn deep_and_repeated_text_costs_no_stack() {
    on_a_small_stack(|| read_repetitions(100_000));
}

#[test]
fn deep_and_repeated_text_costs_no_square() {
    assert_linear(1000, read_repetitions);
}

#[test]
fn finding_every_name_costs_no_square() {
    assert_linear(300, |count| {
        find_each_instance(count);
        find_each_kernel(count);
    });
}

#[test]
fn one_look_up_demangles_only_the_symbols_of_that_identifier() {
    const COUNT: usize = 5000;
    let index = Index::new((0..COUNT).map(|n| format!("_ZN2ns6k{n:05}IfEEvPT_")));
    for wanted in ["k00007<float>", "absent"] {
        let (found, memory) = measure(|| index.resolve(wanted, "kernel", "k"));
        assert_eq!(found.ok(), (wanted != "absent").then_some(7));
        // Demangling one takes over 20.
        assert!(memory.allocations < 5 * COUNT, "{memory:?}");
    }
}

#[test]
fn the_deepest_names_are_demangled_on_a_small_stack() {
    // As Thrust nests its iterators, up to the demangler's own limit and past it.
    let symbols =
        (1..40).map(|depth| format!("_Z1kI{}i{}EvT_", "N6thrust3zipI".repeat(depth), "EE".repeat(depth)));
    let symbols: Vec<_> =
        symbols.chain((1..20).map(|depth| format!("_Z1k{}i", "P".repeat(10 * depth)))).collect();
    let read =
        || -> Vec<_> { symbols.iter().map(|symbol| (demangle(symbol), parameter_count(symbol))).collect() };
    let expected = read();
    assert!(expected[9].0.is_some() && expected[38].0.is_none());
    assert_eq!(on_a_small_stack(read), expected);
    let found = on_a_small_stack(|| Index::new(&symbols).resolve("k<thrust::zip<int>>", "kernel", "k"));
    assert_eq!(found, Ok(0));
}

#[test]
fn a_huge_file_that_is_no_image_is_refused_by_its_head() {
    let sparse = |head: &[u8], size| {
        let file = tempfile::NamedTempFile::new_in(scratch("")).unwrap();
        std::fs::write(&file, head).unwrap();
        file.as_file().set_len(size).unwrap();
        file
    };
    for (head, what) in [
        (&b""[..], "3000000000 bytes"),
        (b"text", "not PTX"),
        (b"PK\x03\x04", "zip"),
        (&read("/bin/sh"), "host"),
    ] {
        let file = sparse(head, 3_000_000_000);
        let (refusal, memory) = measure(|| read_file(&file));
        assert_says!(refusal, 200, what);
        assert!(memory.peak < 1 << 20, "{memory:?}");
    }
    let after_long_comment = [b"/*", &[b'.'; 100_000][..], b"*/", &module("")].concat();
    for head in [module(""), after_long_comment, read(cubin("90"))] {
        assert_eq!(read_file(sparse(&head, 17 << 20)).unwrap().len(), 17 << 20);
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let plain = module(&"// padding\n".repeat(100_000));
    let file = write("large.ptx", &plain);
    let accented = [&plain[..], "// \u{e9}".as_bytes()].concat();
    let wide: Vec<u8> = plain.iter().flat_map(|&byte| [byte, 0]).collect();
    let marked = [b"# 1\n", &plain[..]].concat();
    let for_driver = |bytes| Image::parse(bytes, "k")?.driver_bytes().map(drop);
    with_little(500_000, || {
        assert_says!(read_file(&file), 2, "no host memory", plain.len());
        for bytes in [&plain, &accented, &wide, &marked] {
            assert_says!(for_driver(bytes), 2, "no host memory");
        }
        assert_eq!(Image::parse(&plain, "k").unwrap().extract_within(None, usize::MAX), None);
    });
}
