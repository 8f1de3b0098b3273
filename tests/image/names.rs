//! Source names, symbols and the types in them. The symbols are nvcc's.

use cudrv_sys::__internal::error::Result;
use cudrv_sys::__internal::image::names::{Index, annotate, demangle, parameter_count};
use cudrv_sys::__internal::signature::{Class, Param};

const BLUR: &str = "_Z4blurPf";
const NS_BLUR: &str = "_ZN2ns4blurEPf";
const DEEP: &str = "_ZN1a1b4deepEv";
const SCALE_FLOAT: &str = "_Z5scaleIfEvPT_S0_";
const SCALE_UNSIGNED: &str = "_Z5scaleIjEvPT_S0_";
const COPY_CONST: &str = "_Z4copyPKfm";
const COPY_INT: &str = "_Z4copyPii";
const LITERALS: &str = "_Z3litILj4ELsn3ELb1EEvv";
const NESTED: &str = "_Z4wrapI1WIS0_IiEEEvT_";
const EMPTY_PACK: &str = "_Z4packIfJEEvPT_S0_DpT0_";
const ANONYMOUS: &str = "_ZN32_GLOBAL__N__f6c8cd92_4_k_cu_init4anonEPi";
const STATIC: &str = "__nv_static_22__71d01d0c_4_p_cu__Z1hv__Z4statPi";
const ALL: [&str; 13] = [
    BLUR,
    NS_BLUR,
    DEEP,
    SCALE_FLOAT,
    SCALE_UNSIGNED,
    COPY_CONST,
    COPY_INT,
    LITERALS,
    NESTED,
    EMPTY_PACK,
    ANONYMOUS,
    STATIC,
    "plain",
];

fn resolve(
    wanted: &str,
    symbols: impl IntoIterator<Item: AsRef<str>>,
    noun: &str,
    label: &str,
) -> Result<usize> {
    Index::new(symbols).resolve(wanted, noun, label)
}

fn find(wanted: &str) -> Result<&'static str> {
    resolve(wanted, ALL, "kernel", "k.cubin").map(|index| ALL[index])
}

#[test]
fn each_way_of_writing_a_name_finds_it() {
    for (symbol, spellings) in [
        (BLUR, &["blur", "::blur", " blur ( float * ) ", "void blur(float*)"][..]),
        (NS_BLUR, &["ns::blur", "ns :: blur(float*)"]),
        (DEEP, &["deep", "b::deep", "a::b::deep(void)"]),
        (SCALE_FLOAT, &["scale<float>", "scale< float >", "scale(float*, float)"]),
        (SCALE_UNSIGNED, &["scale<unsigned>", "scale<int unsigned>", "scale<std::uint32_t>"]),
        (COPY_CONST, &["copy(const float*, size_t)", "copy(float const *__restrict__, unsigned long int)"]),
        (COPY_INT, &["copy(int *const, const int)"]),
        (LITERALS, &["lit", "lit<4, -3, true>", "lit<4u,(short)-3,1>()", "lit<4>"]),
        (NESTED, &["wrap<W<W<int>>>", "wrap<struct W<W<int> > >"]),
        (EMPTY_PACK, &["pack<float>", "pack<float>(float*, float)"]),
        (ANONYMOUS, &["anon", "(anonymous namespace)::anon"]),
        (STATIC, &["stat", "stat(int*)"]),
    ] {
        let demangled = demangle(symbol).unwrap();
        for wanted in spellings.iter().chain([&symbol, &&*demangled]) {
            assert_eq!(find(wanted), Ok(symbol), "{wanted}");
        }
    }
}

#[test]
fn a_symbol_that_does_not_demangle_is_still_found_by_its_name() {
    let symbols = ["_ZN2ns4gemmI?future?", "_Z4tile4Args?"];
    assert_eq!(symbols.map(demangle), [None, None]);
    let found = ["gemm", "ns::gemm", "tile", "Args"].map(|name| resolve(name, symbols, "kernel", "k").ok());
    assert_eq!(found, [Some(0), Some(0), Some(1), None]);
}

#[test]
fn a_kernel_may_be_named_like_a_qualifier_or_a_typedef() {
    let symbols = ["_Z8restrictPf", "_Z4half6__half"];
    let found = ["restrict", "restrict(float *restrict)", "half(half)"]
        .map(|name| resolve(name, symbols, "kernel", "k"));
    assert_eq!(found, [Ok(0), Ok(0), Ok(1)]);
}

#[test]
fn a_near_miss_is_never_taken() {
    for wanted in
        ["lur", "s::blur", "other::blur", "blur<float>", "blur(int*)", "scale<double>", "lit<44>", "", "::"]
    {
        assert_says!(find(wanted), 500, "has no kernel named");
    }
}

#[test]
fn a_type_may_be_named_without_its_namespace() {
    let symbols = [
        "_Z1rIN2la3SumEEvv",
        "_Z1rIN2la3MaxEEvv",
        "_Z1rI3MaxEvv",
        "_Z1rIN1a3MinEEvv",
        "_Z1rIN1b3MinEEvv",
        "_Z1pIN2la4TileIN1x1y4CellEEELi4EEvPKNS0_3SumE",
    ];
    let find = |name| resolve(name, symbols, "kernel", "k");
    let names = ["r<Sum>", "r<la::Max>", "r<Max>", "p<Tile<y::Cell>>", "p<Tile<Cell>, 4>", "p(const Sum *)"];
    assert_eq!(names.map(find), [0, 1, 2, 5, 5, 5].map(Ok));
    assert_says!(find("r<Min>"), 500, "2 kernels", "a::Min", "b::Min");
    for near_miss in
        ["r<um>", "r<a::Sum>", "r<la>", "r<Su>", "p<Tile>", "p<Tile<x::Cell>>", "p(Sum*)", "r<é>"]
    {
        assert_says!(find(near_miss), 500, "has no kernel named");
    }
}

#[test]
fn the_fix_shows_the_spelling_that_works() {
    let find = |name| resolve(name, ["_Z1kIL4Mode1EEvv"], "kernel", "k");
    for wanted in ["k<Mode::Exact>", "k<Exact>", "k<2 - 1>", "k(real)"] {
        assert_says!(find(wanted), 500, "spell it that way, as in k<(Mode)1>()", "explicit instantiation");
    }
    assert_eq!(["k<(Mode)1>()", "k<(Mode)1>", "k<1>"].map(find), [0; 3].map(Ok));
    assert!(!find("other<Mode::Exact>").unwrap_err().fix.contains("spell"));

    let both = ["_Z1kIL4Mode0EEvv", "_Z1kIL4Mode1EEvv", "_Z1jv"];
    let fix = resolve("k<Mode::Exact>", both, "kernel", "k").unwrap_err().fix;
    assert!(fix.contains("k<(Mode)0>() or k<(Mode)1>(), whichever you mean:"), "{fix}");
}

#[test]
fn an_ambiguous_name_lists_its_candidates() {
    assert_says!(
        find("scale"),
        500,
        "2 kernels in k.cubin",
        "scale<float>(",
        "scale<unsigned int>(",
        SCALE_FLOAT
    );
    assert_says!(find("copy"), 500, "copy(float const*, unsigned long)", "copy(int*, int)");
    assert_says!(resolve("v", ["_ZN1a1vE", "_ZN1b1vE"], "global", "k"), 500, "2 globals", "a::v", "b::v");
}

#[test]
fn an_absent_name_lists_the_nearest_first() {
    assert_says!(find("Plian"), 500, "\"Plian\"", "of its 13 are plain,");
    assert_says!(find("_Z4blurPd"), 500, "are blur(float*)");
    assert_says!(resolve("k", [""; 0], "kernel", "k"), 500, "no kernels at all", "nvrtcAddNameExpression");
    assert_says!(resolve("\x07", ["\x1b]0;"], "kernel", "k"), 500, "\\u{7}", "\\u{1b}]0;");
}

#[test]
fn messages_stay_short_however_many_names_there_are() {
    let instances: Vec<_> = (0..5000).map(|n| format!("_Z1kILi{n}EEvv")).collect();
    for wanted in ["k", "other"] {
        let cause = resolve(wanted, &instances, "kernel", "k").unwrap_err().cause;
        assert!(cause.contains("5000") && cause.len() < 1000, "{cause}");
    }
}

#[test]
fn types_are_claimed_only_where_they_line_up() {
    use Class::*;
    for (symbol, sizes, expected) in [
        (SCALE_FLOAT, &[8, 4][..], &[Pointer, Float][..]),
        (EMPTY_PACK, &[8, 4], &[Pointer, Float]),
        ("_Z4packIiJfPi1SEEvPT_S2_DpT0_", &[8, 4, 4, 8, 4], &[Pointer, Integer, Float, Pointer, Unknown]),
        ("_Z1kPFviiEM1Sid", &[8, 8, 8], &[Unknown, Unknown, Float]),
        ("_Z6addDpsPf", &[8], &[Pointer]),
        // The demangler takes `T*...` over long and double for (long, double*).
        ("_Z4ptrsIJldEEvDpPT_", &[8, 8], &[Unknown, Unknown]),
        (SCALE_FLOAT, &[8, 8], &[Unknown, Unknown]),
        (SCALE_FLOAT, &[8], &[Unknown]),
        ("f", &[4], &[Unknown]),
    ] {
        let mut params: Vec<_> =
            sizes.iter().map(|&size| Param { offset: 0, size, class: Unknown, type_name: None }).collect();
        annotate(symbol, &mut params);
        assert_eq!(params.iter().map(|param| param.class).collect::<Vec<_>>(), expected, "{symbol}");
    }
    assert_eq!(demangle("_Z4ptrsIJldEEvDpPT_").unwrap(), "void ptrs<long, double>(...)");
}

#[test]
fn a_member_of_a_template_or_a_function_is_found_by_its_own_name() {
    let symbols = ["_ZN1AIiE1vE", "_ZN2ns1vE", "_ZZ1kvE5local", "_ZN2nsL6hiddenE", "_ZN2ns1tIiEE"];
    let find = |name| resolve(name, symbols, "global", "k");
    assert_eq!(["A<int>::v", "ns::v", "local", "hidden", "t<int>"].map(find), [0, 1, 2, 3, 4].map(Ok));
    assert_says!(find("v"), 500, "2 globals");
}

#[test]
fn parameters_are_counted_only_where_the_name_is_sure() {
    let symbols = [DEEP, BLUR, EMPTY_PACK, STATIC, "_Z1kPFviiEM1Sid", "plain", "_Z4ptrsIJldEEvDpPT_"];
    assert_eq!(symbols.map(parameter_count), [Some(0), Some(1), Some(2), Some(1), Some(3), None, None]);
}
