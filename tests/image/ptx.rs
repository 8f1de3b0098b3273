//! PTX as people write and save it.

use std::borrow::Cow;

use cudrv_sys::__internal::image::Image;
use cudrv_sys::__internal::signature::Class;

use crate::tools::*;

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let mut saved: Vec<Vec<u8>> = vec![
        text.chars().map(|c| u8::try_from(c).unwrap_or(0x96)).collect(),
        format!("{text}\0\0\0").into(),
        format!("{text}\x1a").into(),
    ];
    for text in [text, &marked] {
        saved.push(text.into());
        saved.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        saved.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        saved.push(text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect());
    }
    saved
}

#[test]
fn any_encoding_and_line_end_assembles_as_the_clean_file_does() {
    let clean = String::from_utf8(read(data("by_hand.ptx"))).unwrap();
    let accented = (clean.replace("as people", "\u{2014} caf\u{e9} \u{1f600}"))
        .replace("{src}", "Jos\u{e9}")
        .replace(".entry bare", ".entry\u{a0}bare");
    let assemble = |text: &[u8]| {
        run("nvcc-13.0", "ptxas -arch=sm_90 -o saved.cubin", Some(&write("saved.ptx", text)));
        read(scratch("saved.cubin"))
    };
    let expected = (contents(clean.as_bytes(), None), assemble(clean.as_bytes()));
    for line_end in ["\n", "\r\n", "\r", "\r\r\n"] {
        for (index, bytes) in encodings(&accented.replace('\n', line_end)).iter().enumerate() {
            let image = Image::parse(bytes, "k").unwrap();
            assert_eq!(image.contents(None).unwrap(), expected.0);
            assert_eq!(image.ptx_line(None, 4).unwrap(), ".address_size 64");
            let for_driver = image.driver_bytes().unwrap();
            let text = for_driver.strip_suffix(b"\0").unwrap();
            assert_eq!(text.split(|&byte| byte == b'\n').nth(3).unwrap(), b".address_size 64");
            if line_end == "\r\n" || index == 0 {
                assert!(assemble(text) == expected.1);
            }
        }
    }
}

#[test]
fn text_gets_a_nul_and_is_copied_only_for_that() {
    let text = [module(""), b"\0junk".into()].concat();
    let (unterminated, terminated) = (&text[..text.len() - 5], &text[..text.len() - 4]);
    assert_eq!(Image::parse(unterminated, "k").unwrap().driver_bytes().unwrap(), terminated);
    let image = Image::parse(&text, "k").unwrap();
    assert!(matches!(image.driver_bytes().unwrap(), Cow::Borrowed(bytes) if bytes == terminated));
}

#[test]
fn a_leading_line_marker_is_hidden_from_the_driver() {
    let text = [&b"# 1 \"k\"\n"[..], &module(""), b"\0"].concat();
    assert_eq!(*Image::parse(&text, "k").unwrap().driver_bytes().unwrap(), [b"       ", &text[7..]].concat());
}

#[test]
fn only_declared_types_are_claimed() {
    use Class::*;
    let found = contents(&read(data("by_hand.ptx")), None);
    let classes: Vec<_> = found.kernels[1].params.iter().map(|param| param.class).collect();
    assert_eq!(classes, [Unknown, Aggregate, Integer, Pointer, Unknown, Float, IntegerOrPointer]);
}

#[test]
fn the_oldest_ptx_is_read() {
    for (version, kernel) in
        [("1.4", "(.param .u64 a, .param .s32 b) {"), ("1.3", "{ .param .u64 a; .param .s32 b;")]
    {
        let text = format!(
            "\t.version {version}\n\t.target sm_10\n.tex .u64 t;\n.const[2] .b8 c[6];\n@@DWARF .byte \"{{\n.entry k {kernel} exit; }}"
        );
        let found = contents(text.as_bytes(), Some(90));
        let layout: Vec<_> = found.kernels[0].params.iter().map(|p| (p.offset, p.size)).collect();
        assert_eq!((layout, found.globals[0].size), (vec![(0, 8), (8, 4)], 6));
    }
}

#[test]
fn an_unknown_type_makes_the_list_incomplete_and_not_wrong() {
    let found = contents(&module(".future 1; .entry a(.param .q96 x) {} .entry b(.param .u32 x) {}"), None);
    assert_eq!((found.kernels.len(), &*found.kernels[0].name, found.complete), (1, "b", false));
}

#[test]
fn only_functions_that_are_used_and_never_defined_are_unresolved() {
    let declared = ".extern .func unused(); .extern .func vprintf(); .func ahead(); .func missing(); .extern .func cudafy();";
    let body =
        ".entry k() { call vprintf; call ahead; call missing; call cudafy; /* unused */ } .func ahead() {}";
    assert_eq!(contents(&module(&[declared, body].concat()), None).unresolved, ["cudafy", "missing"]);
}

#[test]
fn broken_text_is_shown_with_its_line() {
    for (body, what, line) in [
        (".entry k() {\n  ret;", "truncated", "line 5: ret;"),
        (".entry k(.param .u32", "truncated", "line 4"),
        (".visible", "truncated", "line 4"),
        ("\n/* open", "inside a comment", "line 5: /* open"),
        (".file 1 \"k.c", "inside a string", "line 4"),
        (".entry k() {\0}", "truncated", "the NUL at byte 56"),
        (".entry k() {} stray", "directive should start", "stray"),
        (".entry k() {}\n.visib", "truncated", "line 5"),
        ("}", "closes nothing", "line 4: }"),
        (".version 7.0", "second .version", "line 4"),
        (".entry k() { add.s32 a, b, \u{2013}1; }", "outside ASCII", "\u{2013}1"),
    ] {
        assert_says!(Image::parse(&module(body), "k.ptx").unwrap().contents(None), 218, "k.ptx", what, line);
    }
}

#[test]
fn a_handle_of_a_texture_has_eight_bytes() {
    let found = contents(&module(".entry k(.param .u64 .ptr .texref t, .param .u32 n) { ret; }"), None);
    let layout: Vec<_> = found.kernels[0].params.iter().map(|p| (p.offset, p.size, p.class)).collect();
    assert_eq!(layout, [(0, 8, Class::IntegerOrPointer), (8, 4, Class::Integer)]);
}
