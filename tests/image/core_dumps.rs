//! `cudrv inspect` on GPU core dumps, which c-tests/core-dump/writer.h makes around real cubins.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use cudrv_sys::__internal::image::Image;
use serde_json::{Value, json};

use crate::command::{cudrv, expect};
use crate::invariants;
use crate::mutation::mutate;
use crate::tools::*;

const IN_INNERMOST: &str = "kernel=_Z7inlinesPilfb kind=14 marker=0x5eed0001";
const IN_FETCH: &str = "kernel=calls kind=14 marker=0x5eed0003 caller_marker=0x5eed0004";
const IN_PLAIN: &str = "kernel=plain marker=0x5eed0002";
const SPINNING: &str = "kernel=spins marker=0x5eed0005 others_marker=0x5eed0006 block=128";

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("c-tests/core-dump").join(name)
}

fn compile(name: &str, flags: &str) -> PathBuf {
    make(name, "nvcc-13.0", &format!("nvcc -arch=sm_90 {flags} -o"), Some(&source("kernels.cu")))
}

fn with_lines() -> PathBuf {
    compile("lines.cubin", "-cubin -lineinfo")
}

fn without_lines() -> PathBuf {
    compile("bare.cubin", "-cubin")
}

/// `fields` are those of `struct core_dump`.
fn dump(cubin: &Path, fields: &str) -> PathBuf {
    static WRITER: LazyLock<PathBuf> = LazyLock::new(|| {
        expect(Command::new("cc").arg(source("write.c")).arg("-o").arg(scratch("write-dump")), 0, &[]);
        scratch("write-dump")
    });
    let path = scratch(&format!("{}.core", fastrand::u64(..)));
    expect(Command::new(&*WRITER).arg(&path).arg(cubin).args(fields.split(' ')), 0, &[]);
    path
}

#[track_caller]
fn says(cubin: &Path, fields: &str, facts: &[&str]) -> String {
    expect(cudrv("inspect").arg(dump(cubin, fields)), 0, facts)
}

fn as_json(path: &Path, status: i32) -> Value {
    serde_json::from_str(&expect(cudrv("inspect --json").arg(path), status, &[])).unwrap()
}

/// Of each frame: the comment that ends its line, its function's name, and whether it is inlined.
fn stack(cubin: &Path, fields: &str) -> Value {
    let found = as_json(&dump(cubin, fields), 0);
    let frames = found["fault"]["frames"].as_array().unwrap().iter().map(|frame| {
        let comment = frame["text"].as_str().and_then(|text| text.rsplit("// ").next());
        json!([comment, frame["demangled"].as_str().unwrap().split('(').next(), frame["inlined"]])
    });
    frames.collect()
}

fn inlined_stack() -> Value {
    json!([["innermost", "innermost", true], ["middle", "middle", true], ["inlines", "inlines", false]])
}

#[test]
fn a_fault_is_given_its_kernel_line_threads_and_arguments() {
    let parameters = "0000e07fce7f0000feffffffffffffff0000c03f01";
    let fields = format!("{IN_INNERMOST} grid=4,3 block=5 resident_blocks=6 parameters={parameters}");
    let facts = [
        "CUDA_ERROR_ILLEGAL_ADDRESS (700)",
        "inlines(int*, long, float, bool) touched memory that is not its own, at kernels.cu:5 in innermost(",
        "return cells[at] ^ 0x5eed0001;",
        "inlined at kernels.cu:10 in middle(",
        "in block (1, 1, 0), threads 0 to 4; grid 4 x 3, block 5",
        "argument 1 (int*) is 0x7fce7fe00000",
        "argument 2 (long) is -2",
        "argument 3 (float) is 1.5",
    ];
    assert!(!says(&with_lines(), &fields, &facts).contains("-lineinfo"));

    let found = as_json(&dump(&with_lines(), &fields), 0);
    let (launch, fault) = (&found["launches"][0], &found["fault"]);
    assert_eq!(
        json!([found["kind"], fault["kind"], fault["launch"], found["diagnosis"]["code"], found["error"]]),
        json!(["core-dump", "illegal-address", 0, 700, null])
    );
    assert_eq!(fault["threads"], json!({"block": [1, 1, 0], "first": [0, 0, 0], "last": [4, 0, 0]}));
    assert_eq!(
        json!([
            launch["name"],
            launch["grid"],
            launch["block"],
            launch["resident_blocks"],
            launch["param_bytes"]
        ]),
        json!(["_Z7inlinesPilfb", [4, 3, 1], [5, 1, 1], 6, parameters])
    );
    assert_eq!(launch["params"][2], json!({"offset": 16, "size": 4, "class": "float", "type": "float"}));
}

#[test]
fn callers_are_found_however_the_code_was_built() {
    for cubin in [with_lines(), compile("debug.cubin", "-cubin -G")] {
        assert_eq!(stack(&cubin, IN_INNERMOST), inlined_stack());
        let called =
            json!([["fetch", "fetch", true], ["callee", "callee", false], ["calls", "calls", false]]);
        assert_eq!(stack(&cubin, IN_FETCH), called);
    }
    fs::copy(source("callee.cu"), scratch("callee.cu")).unwrap();
    let flags = "nvcc -arch=sm_90 -cubin -dlink -rdc=true -lineinfo -DCALLEE_IS_ELSEWHERE -o linked.cubin";
    fs::copy(source("kernels.cu"), scratch("first.cu")).unwrap();
    run("nvcc-13.0", &format!("{flags} first.cu callee.cu"), None);
    // nvlink loses which name is whose, for all but the first file.
    let linked = json!([["fetch", "", true], ["callee", "callee", false], ["calls", "calls", false]]);
    assert_eq!(stack(&scratch("linked.cubin"), IN_FETCH), linked);
}

#[test]
fn the_line_tables_of_cuda_11_8_to_13_5_are_read() {
    let text = String::from_utf8(read(compile("lines.ptx", "-ptx -lineinfo"))).unwrap();
    let old = write("old_lines.ptx", text.replace(".version 9.0", ".version 7.8"));
    for (piece, sm) in [("ptxas-11.8", 90), ("ptxas-12.4", 90), ("ptxas-13.5", 120)] {
        let command = format!("ptxas -lineinfo -arch=sm_{sm} -o");
        let cubin = make(&format!("lines-{piece}.cubin"), piece, &command, Some(&old));
        assert_eq!(stack(&cubin, IN_INNERMOST), inlined_stack(), "{piece}");
    }
}

#[test]
fn each_kind_has_its_code_and_words() {
    for (fields, facts) in [
        ("kind=6", &["(716)", "not a multiple", "float4"][..]),
        ("kind=5", &["(700)", "shared or local memory out of range", "the block has no shared memory"]),
        ("kind=5 shared_bytes=256", &["at most 256 bytes of shared memory"]),
        ("kind=7", &["(717)", "far out of range"]),
        ("kind=4", &["(715)"]),
        ("kind=12", &["(710)", "failed an assert", "standard error"]),
        ("kind=-1", &["(719)", "plain trapped"]),
        ("kind=99", &["(719)", "exception 99"]),
        ("kind=14 has_old_rows block=40", &["(700)", "threads 0 to 31"]),
    ] {
        says(&with_lines(), &format!("{IN_PLAIN} {fields}"), &[facts, &["at kernels.cu:22\n"]].concat());
    }
    let recursion = "kernel=calls kind=5 marker=0x5eed0003 caller_marker=0x5eed0003 calls=300";
    let text = says(&with_lines(), recursion, &["ran out of stack", "cudaLimitStackSize"]);
    assert!(text.lines().count() < 40, "{text}");
}

#[test]
fn without_lines_the_producers_option_is_named() {
    let fields = "kernel=plain kind=14 offset=0x40";
    says(&without_lines(), fields, &["at offset 0x40\n", "nvcc -lineinfo"]);
    says(&without_lines(), IN_FETCH, &["in callee(int const*, long)", "called at offset"]);
    says(&without_lines(), "kernel=plain kind=4 offset=0x100000", &["0x7f00001", "which is in no function"]);
    for (number, (symbol, kind, fact)) in [
        ("bump", 14, "CUPY_CUDA_COMPILE_WITH_DEBUG=1"),
        ("_ZN8__main__4bumpB2v1B4cw51Ex", 14, "lineinfo=True"),
        ("_ZN2at6native4fillEv", 14, "PyTorch's own"),
        ("_ZN2at6native16nll_loss_forwardEv", 12, "number of classes"),
        ("_ZN2at6native16indexSelectSmallEv", 12, "an index is out of range"),
        ("_Z16nll_loss_of_mineP5index", 12, "read the assertion"),
    ]
    .into_iter()
    .enumerate()
    {
        let text = write(&format!("producer{number}.ptx"), module(&format!(".entry {symbol}() {{ trap; }}")));
        let cubin =
            make(&format!("producer{number}.cubin"), "ptxas-12.4", "ptxas -arch=sm_90 -o", Some(&text));
        says(&cubin, &format!("kernel={symbol} kind={kind}"), &[fact]);
    }
}

#[test]
fn a_kernel_that_was_merely_running_is_not_blamed() {
    let beside = format!("{IN_PLAIN} kind=14 bystander=spins grid=7 parameters=2a00000000000000");
    let facts = ["cause: plain touched", "kernels.cu:22", "grid 7", "argument 1 is 42"];
    says(&with_lines(), &beside, &facts);
    says(&with_lines(), &format!("{beside} warp_has_exited"), &[&facts[..], &["has since exited"]].concat());
    // Either launch may have called the function, or run the kernel.
    for fields in [IN_FETCH, "kernel=plain bystander=plain kind=14"] {
        let found = as_json(&dump(&with_lines(), &format!("{fields} warp_has_exited")), 0);
        assert_eq!(
            json!([found["fault"]["kind"], found["fault"]["launch"]]),
            json!(["illegal-address", null])
        );
    }
}

#[test]
fn a_hang_is_given_the_lines_where_its_threads_are() {
    let all_there = format!("{SPINNING} grid=2 resident_blocks=2");
    let facts = [
        "spins was running, with 2 of its 2 blocks",
        "224 threads, such as block 0, threads 0 to 31, at kernels.cu:43",
        "32 threads, such as block 1, threads 0 to 31, at kernels.cu:40",
    ];
    assert!(!says(&with_lines(), &all_there, &facts).contains("Cooperative"));
    let found = as_json(&dump(&with_lines(), &all_there), 0);
    let place = &found["places"][1];
    assert_eq!(
        json!([found["fault"], place["thread_count"], place["frames"][0]["line"]]),
        json!([null, 32, 40])
    );
    let too_many = format!("{SPINNING} grid=9 resident_blocks=2");
    says(&without_lines(), &too_many, &["2 of its 9 blocks", "cudaLaunchCooperativeKernel", "-lineinfo"]);
    says(&with_lines(), "kind=0", &["no kernel was running"]);
}

#[test]
fn more_sections_than_the_elf_header_can_count_are_read() {
    let path = dump(&with_lines(), &format!("{IN_PLAIN} kind=14 grid=24 block=1024 resident_blocks=24"));
    assert_eq!(read(&path)[60..62], [0, 0]);
    expect(cudrv("inspect").arg(&path), 0, &["kernels.cu:22", "in block 23, threads 0 to 31"]);
    fs::remove_file(path).unwrap();
}

#[test]
fn a_dump_may_be_larger_than_any_image() {
    let path = dump(&with_lines(), IN_INNERMOST);
    fs::File::options().write(true).open(&path).unwrap().set_len(80 << 30).unwrap();
    let output = cudrv("inspect").arg(&path).output().unwrap();
    fs::remove_file(path).unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("kernels.cu:5"), "{output:?}");
}

#[test]
fn a_line_is_quoted_only_from_the_source_that_was_compiled() {
    let text =
        "\u{feff}extern \"C\" __global__ void k(int *p) {\t*p ^= 0x5eed0001; } // caf\u{e9} \x1b[31m\r\n";
    let file = write("edited.cu", text);
    let cubin = make("edited.cubin", "nvcc-13.0", "nvcc -arch=sm_90 -cubin -lineinfo -o", Some(&file));
    let quoted = "edited.cu:1\n             extern \"C\" __global__ void k(int *p) { *p ^= 0x5eed0001; } // caf\u{e9} \\u{1b}[31m\n";
    says(&cubin, "kernel=k kind=14 marker=0x5eed0001", &[quoted]);
    write("edited.cu", format!("// A new first line.\n{text}"));
    says(&cubin, "kernel=k kind=14 marker=0x5eed0001", &["edited.cu:1\n         in block"]);
}

#[test]
fn a_source_is_found_by_a_path_in_any_script() {
    let file = write("ядро.cu", "extern \"C\" __global__ void k(int *p)\r{ *p ^= 0x5eed0001; }\r");
    let cubin = make("script.cubin", "nvcc-13.0", "nvcc -arch=sm_90 -cubin -lineinfo -o", Some(&file));
    says(&cubin, "kernel=k kind=14 marker=0x5eed0001", &["at ядро.cu:2\n", "{ *p ^= 0x5eed0001; }\n"]);
}

#[test]
fn a_cut_or_damaged_dump_is_called_so() {
    let whole = read(dump(&with_lines(), IN_INNERMOST));
    for size in [20, 63, 64, whole.len() / 2, whole.len() - 1] {
        let cut = write("cut.core", &whole[..size]);
        expect(
            cudrv("inspect").arg(&cut),
            1,
            &["truncated GPU core dump", &format!("it has {size}"), "disk"],
        );
        assert_eq!(as_json(&cut, 1)["error"]["code"], 200);
    }
    let cubin = whole.windows(4).rposition(|start| start == b"\x7fELF").unwrap();
    for (zeros, fact) in
        [(whole.len() / 2..whole.len(), "lists no GPU"), (cubin..cubin + 4, "one of its cubins")]
    {
        let mut bytes = whole.clone();
        bytes[zeros].fill(0);
        expect(cudrv("inspect").arg(write("zeros.core", bytes)), 1, &["damaged GPU core dump", fact]);
    }
}

#[test]
fn a_dump_is_not_taken_for_a_cubin() {
    let bytes = read(dump(&with_lines(), IN_INNERMOST));
    assert_says!(Image::parse(&bytes, "gpu.core"), 200, "is a GPU core dump", "cudrv inspect");
}

#[test]
fn mutated_dumps_keep_the_invariants() {
    let mut random = fastrand::Rng::with_seed(4);
    for (cubin, fields) in [(with_lines(), SPINNING), (compile("debug.cubin", "-cubin -G"), IN_FETCH)] {
        let original = read(dump(&cubin, fields));
        let readable = (0..400).filter(|_| invariants::dump(&mutate(&original, &mut random))).count();
        assert!((40..360).contains(&readable), "{readable}");
    }
}
