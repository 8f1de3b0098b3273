//! Real compiler output, read by us and by cuobjdump.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use cudrv_sys::__internal::image::names::Index;
use cudrv_sys::__internal::image::{Compression, Contents, Image, Kind, Target};
use cudrv_sys::__internal::signature::Class;

use crate::tools::*;

/// Each kernel's parameters, as offset and size.
type Layouts = BTreeMap<String, Vec<(usize, usize)>>;

fn layouts(contents: &Contents) -> Layouts {
    assert!(contents.complete);
    let kernels = contents.kernels.iter();
    kernels.map(|k| (k.name.clone(), k.params.iter().map(|p| (p.offset, p.size)).collect())).collect()
}

fn cuobjdump_layouts(cubin: &Path) -> Layouts {
    let mut layouts = Layouts::new();
    let mut kernel = String::new();
    for line in run("cuobjdump", "cuobjdump -elf", Some(cubin)).lines() {
        let field = |name| {
            let digits = line.split_once(name).unwrap().1.split_once("0x").unwrap().1;
            usize::from_str_radix(digits.split_whitespace().next().unwrap(), 16).unwrap()
        };
        if let Some(name) = line.strip_prefix(".nv.info.") {
            kernel = name.trim().into();
            layouts.entry(kernel.clone()).or_default();
        } else if line.contains("Ordinal") {
            layouts.get_mut(&kernel).unwrap().push((field("Offset"), field("Size")));
        }
    }
    layouts.values_mut().for_each(|params| params.sort());
    layouts
}

/// Kernels with scalars and over-aligned arrays; where allowed, some with over 4 KiB of them.
fn random_kernels(version: &str, allows_large: bool) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut ptx = format!(".version {version}\n.target sm_50\n.address_size 64\n");
    if allows_large {
        ptx = ptx.replace("sm_50", "sm_70");
    }
    for kernel in 0..32 {
        let mut params: Vec<_> = (0..random.usize(0..9))
            .map(|index| match random.choice(["u8", "s16", "u32", "f32", "f64", "u64", "", "", ""]) {
                Some("") => {
                    format!(".param .align {} .b8 p{index}[{}]", 1 << random.u32(0..8), random.u32(1..200))
                }
                scalar => format!(".param .{} p{index}", scalar.unwrap()),
            })
            .collect();
        if allows_large && kernel % 4 == 0 {
            let size = if kernel % 8 == 0 { 20_000 } else { random.u32(3600..4400) };
            params.push(format!(".param .align 64 .b8 large[{size}]"));
        }
        writeln!(ptx, ".visible .entry k{kernel}({}) {{ ret; }}", params.join(", ")).unwrap();
    }
    ptx
}

#[test]
fn random_signatures_agree_from_cuda_11_8_to_13_5() {
    for (piece, version, archs) in [
        ("ptxas-11.8", "7.8", &["52", "70", "90"][..]),
        ("ptxas-12.4", "8.4", &["86", "90a"]),
        ("ptxas-12.9", "8.8", &["90", "100a", "120"]),
        ("nvcc-13.0", "9.0", &["80", "90a"]),
        ("ptxas-13.5", "9.5", &["75", "90", "103a", "110"]),
    ] {
        let text = random_kernels(version, piece != "ptxas-11.8");
        let source = write(&format!("{piece}.ptx"), &text);
        for arch in archs {
            let name = format!("{piece}-{arch}.cubin");
            let file = make(&name, piece, &format!("ptxas -arch=sm_{arch} -o"), Some(&source));
            let (bytes, expected) = (read(&file), cuobjdump_layouts(&file));
            let cubin = Image::parse(&bytes, &name).unwrap();
            let target = cubin.codes()[0].arch.unwrap();
            assert_eq!(target.to_string(), format!("sm_{arch}"), "{name}");
            assert_eq!(expected.len(), 32);
            assert_eq!(layouts(&cubin.contents(None).unwrap()), expected, "{name}");
            assert_eq!(layouts(&contents(text.as_bytes(), Some(target.sm))), expected, "{name} as PTX");
        }
    }
}

#[test]
fn hand_written_ptx_agrees_with_its_cubin() {
    let source = data("by_hand.ptx");
    let file = make("by_hand.cubin", "ptxas-12.9", "ptxas -arch=sm_90 -o", Some(&source));
    let (ours, assembled) = (contents(&read(source), Some(90)), contents(&read(&file), None));
    assert_eq!(layouts(&ours), cuobjdump_layouts(&file));
    assert_eq!(ours.globals, assembled.globals);
    assert_eq!((ours.globals.len(), ours.unresolved.len()), (8, 0));
}

fn assert_holds_kernels_cu(found: &Contents) {
    let globals = ["table", "weights", "shared_with_host", "large", "ns::counter", "calls"];
    let index = Index::new(found.globals.iter().map(|global| &global.name));
    let sizes = globals.map(|name| found.globals[index.resolve(name, "global", "k").unwrap()].size);
    assert_eq!(sizes, [8, 48, 4, 1 << 24, 4, 4]);
    assert_eq!((found.kernels.len(), found.globals.len()), (10, globals.len()), "{found:?}");
    for name in ["blur", "hidden", "local", "over", "none", "scale<int>", "pointers"] {
        found.kernel(name, "k").unwrap();
    }
    assert!(found.unresolved.is_empty() && found.complete);
    assert_eq!((&found.objection, found.is_doubtful), (&None, false));
}

#[test]
fn every_form_lists_the_same_symbols() {
    let expected = cuobjdump_layouts(&cubin("90"));
    let entries = ["80", "90", "ptx"];
    let fatbins = ["none", "speed", "size"].map(|mode| fatbin(mode, &entries));
    for file in [ptx("kernels"), cubin("90")].into_iter().chain(fatbins) {
        let bytes = read(file);
        assert_holds_kernels_cu(&contents(&bytes, None));
        assert_eq!(layouts(&contents(&bytes, Some(90))), expected);
    }
}

fn assert_build_lists_them(name: &str, piece: &str, flags: &str) {
    let file = make(name, piece, &format!("nvcc -w {flags} -o"), Some(&data("kernels.cu")));
    let found = contents(&read(file), None);
    assert_holds_kernels_cu(&found);
    assert_eq!(found.unlinked_error("k").is_some(), flags.contains("-rdc"));
}

#[test]
fn relocatable_and_debug_builds_list_them_too() {
    assert_build_lists_them("relocatable.cubin", "nvcc-13.0", "-cubin -rdc=true -arch=sm_120");
    assert_build_lists_them("debug.fatbin", "nvcc-13.0", "-fatbin -G -arch=sm_90");
}

#[test]
fn a_cuda_12_build_lists_them_too() {
    if toolkit("nvcc-12.9").is_some() {
        assert_build_lists_them("cuda12.fatbin", "nvcc-12.9", "-fatbin -rdc=true -arch=sm_61");
    }
}

#[test]
fn symbols_are_the_contents_without_source_names() {
    for file in [ptx("kernels"), cubin("90"), fatbin("size", &["80", "90", "ptx"])] {
        let bytes = read(file);
        let mut symbols = Image::parse(&bytes, "k").unwrap().symbols(Some(90)).unwrap();
        assert!(symbols.kernels.iter().all(|kernel| kernel.demangled.is_empty()));
        symbols.kernels.iter_mut().for_each(|kernel| kernel.add_source_names());
        assert_eq!(symbols.kernels, contents(&bytes, Some(90)).kernels);
    }
}

#[test]
fn a_required_block_and_tritons_marks_are_read_from_both_forms() {
    const TRITON: &str = "116,114,105,116,111,110";
    for (index, (file, producer, directive, block)) in [
        ("k.py", TRITON, ".reqntid 128", Some([128, 1, 1])),
        ("k.cu", "99", ".reqntid 8, 4, 2", Some([8, 4, 2])),
        ("k.py", "99", ".maxntid 9", None),
    ]
    .into_iter()
    .enumerate()
    {
        let debug = format!(".section .debug_info {{ .b32 44 .b8 2,0 .b32 0 .b8 8,1 .b8 {producer},0 }}");
        let text =
            module(&format!(".file 1 \"{file}\" .entry k() {directive} {{ .loc 1 1 1 ret; }} {debug}"));
        let source = write("required.ptx", &text);
        let cubin = make(
            &format!("required{index}.cubin"),
            "nvcc-13.0",
            "ptxas -lineinfo -arch=sm_90 -o",
            Some(&source),
        );
        for found in [contents(&text, None), contents(&read(cubin), None)] {
            assert_eq!((found.kernels[0].required_block, found.made_by_triton), (block, producer == TRITON));
        }
    }
}

#[test]
fn fatbin_entries_are_described_from_their_headers() {
    for (mode, compression) in
        [("none", Compression::None), ("speed", Compression::Lz4), ("size", Compression::Zstd)]
    {
        let bytes = read(fatbin(mode, &["80", "90", "ptx"]));
        let codes = Image::parse(&bytes, "k").unwrap().codes();
        let mut found: Vec<_> =
            codes.iter().map(|code| (code.arch.unwrap().sm, code.kind, code.compression)).collect();
        found.sort_by_key(|(sm, ..)| *sm);
        assert_eq!(
            found,
            [(75, Kind::Ptx), (80, Kind::Cubin), (90, Kind::Cubin)].map(|(sm, kind)| (sm, kind, compression))
        );
        assert_eq!(codes.iter().find_map(|code| code.ptx_version).unwrap().to_string(), "9.0");
    }
}

#[test]
fn each_gpu_sees_its_own_entry_and_an_extract_keeps_it() {
    let bytes = read(fatbin("size", &["80", "90", "ptx"]));
    let image = Image::parse(&bytes, "k").unwrap();
    for (sm, offset, entries) in [(86, 32, 2), (90, 48, 2), (120, 64, 1)] {
        let found = image.contents(Some(sm)).unwrap();
        assert_eq!(found.kernel("over", "k").unwrap().params[1].offset, offset);
        let part = image.extract_within(Some(sm), usize::MAX).unwrap();
        assert_eq!(Image::parse(&part, "k").unwrap().codes().len(), entries);
        assert_eq!(contents(&part, Some(sm)), found);
        assert_eq!(image.extract_within(Some(sm), part.len() / 2), None);
    }
}

#[test]
fn types_come_from_the_name_and_then_from_ptx() {
    use Class::*;
    let classes = |file, kernel| -> Vec<_> {
        let found = contents(&read(file), Some(90));
        found.kernel(kernel, "k").unwrap().params.iter().map(|param| param.class).collect()
    };
    let both = || fatbin("size", &["80", "90", "ptx"]);
    assert_eq!(classes(cubin("90"), "typed"), [Pointer, Integer, Float, Unknown, Unknown, Integer]);
    assert_eq!(classes(both(), "typed"), [Pointer, Integer, Float, Unknown, Aggregate, Integer]);
    assert_eq!(classes(cubin("90"), "plain"), [Unknown; 8]);
    let from_ptx = [Unknown, Float, Unknown, Aggregate, Float, Unknown, Integer, IntegerOrPointer];
    assert_eq!(classes(both(), "plain"), from_ptx);
}

#[test]
fn a_group_of_cubins_is_left_to_the_driver() {
    let entries = ["80", "90"].map(|sm| {
        cubin(sm);
        format!("--image3=kind=elf,sm={sm},file={sm}.cubin")
    });
    let command = format!("fatbinary --64 --concat --compress-all {} --create", entries.join(" "));
    let bytes = read(make("group.fatbin", "ptxas-13.5", &command, None));
    let image = Image::parse(&bytes, "k").unwrap();
    let sm = Some(90);
    image.check(&Target { sm, ..Target::default() }).unwrap();
    assert!(!image.contents(sm).unwrap().complete);
    assert!(!contents(&image.extract_within(sm, usize::MAX).unwrap(), sm).complete);
}
