//! Data files as people save them.

use std::io::{self, Read};

use cudrv_sys::__internal::cutil::data::{parse_characters, read_characters, write_characters};
use fastrand::Rng;

use crate::{assert_fails, floats, ints, numbers, utf16};

#[test]
fn every_way_of_saving_reads_alike() {
    for text in [
        "1.5 -2 30\n",
        "1.5 -2 30",
        "\u{feff}1.5\r\n-2\r\n30\r\n\u{1a}",
        "# title\r1.5\r-2\r30",
        "\n\n\t1.5\t-2\n\n  30  \n\n",
        "# 0.01\n1.5 -2 30 \n",
        "% MATLAB\n1.5 # one, 1,5\n-2// two\n30#three",
        "1.5,-2,30",
        "1.5, -2 ,30,\n",
        "1.5,-2,,\n,,,\n30,,,\n",
        "1.5;-2;30",
        "\"1.5\",\"-2\",\"30\"",
        "+15E-001 -2. .3e2",
    ] {
        assert_eq!(floats(text).unwrap(), [1.5, -2.0, 30.0], "{text:?}");
        assert_eq!(floats(utf16(text, u16::to_le_bytes)), floats(text), "{text:?}");
        assert_eq!(floats(utf16(text, u16::to_be_bytes)), floats(text), "{text:?}");
    }
    assert_eq!(floats("").unwrap(), []);
    assert_eq!(floats("# 0\n\n").unwrap(), []);
}

#[test]
fn a_comma_that_reads_both_ways_is_refused() {
    for word in ["1,5", "-0,25", "1,5e-3", "1,234.5", "1.234,5", "1,234,567"] {
        for around in ["7\n{}\n", "7\r\n2.5 {} 2,5", "\n{}, 2,5", "\n{};3", "\n{}# note"] {
            assert_fails(floats(around.replace("{}", word)), &["line 2", word, "ambiguous"]);
        }
    }
    assert_fails(ints("1,000,000"), &["line 1", "ambiguous"]);
}

#[test]
fn integers_with_decimal_commas_are_refused() {
    for text in ["1,0;2,0", "1,0\t2,0", "1,0 -2,0", "5;1,0", "1,0;", "1,0; 2", "1,00"] {
        assert_fails(ints(&format!("7,1\n{text}\n")), &["line 2", "`1,0", "ambiguous"]);
    }
    assert_eq!(ints("1,0\n2,05 # 3").unwrap(), [1, 0, 2, 5]);
    assert_eq!(ints("1,0, 2,0,").unwrap(), [1, 0, 2, 0]);
    assert_eq!(ints("1,0;2,0,3").unwrap(), [1, 0, 2, 0, 3]);
}

#[test]
fn a_comma_that_reads_one_way_separates() {
    assert_eq!(floats("1, 5").unwrap(), [1.0, 5.0]);
    assert_eq!(floats("1,2,3").unwrap(), [1.0, 2.0, 3.0]);
    assert_eq!(floats("1,5\n2.5,3").unwrap(), [1.0, 5.0, 2.5, 3.0]);
    assert_eq!(ints("1,5\n100,200").unwrap(), [1, 5, 100, 200]);
}

#[test]
fn a_whole_number_may_have_a_point_or_an_exponent() {
    assert_eq!(ints("3.0,-3.000000000000000000e+00 3E3 \"3\" 3000.000").unwrap(), [3, -3, 3000, 3, 3000]);
}

#[test]
fn a_broken_value_is_named_with_its_line() {
    for word in ["x", "1.2.3", "5x", "1e", "-", "0x10", "1e39", "1.#INF", "#N/A", "50%", "1-2", "\"1,5\""] {
        assert_fails(floats(format!("1\r\n\r\n2 {word} 3")), &["line 3", word]);
    }
    for word in
        ["2.5", "-3.000", "1e10", "nan", "inf", "2147483648", "-2147483649", "99999999999999999999999"]
    {
        assert_fails(ints(&format!("1\r{word}")), &["line 2", word, "whole number"]);
    }
    assert_fails(numbers::<u32>(&b"-1"[..]), &["-1", "from 0"]);
    assert_fails(floats("\"4,000.5\",5.5"), &["`\"4,000.5\"` is not"]);
    for word in ["\u{2212}3", "4\u{a0}000"] {
        assert_fails(floats(word), &["line 1", "outside ASCII"]);
    }
    assert_fails(floats("1, 2\n3,,4"), &["line 2", "missing"]);
    assert_fails(floats(",5"), &["line 1", "missing"]);
    assert_fails(floats("\x1b[2J"), &["\\u{1b}"]);
}

#[test]
fn an_endless_word_is_refused() {
    assert_fails(numbers::<f32>(io::repeat(0)), &["line 1"]);
    assert_fails(numbers::<f32>(io::repeat(b'1')), &["line 1", "111..."]);
    assert_fails(numbers::<f32>(b"\xff\xfe".chain(io::repeat(b'1'))), &["line 1"]);
}

/// Each text is longer than the reader's piece, so words, comments and CRLFs straddle its cuts.
#[test]
fn a_long_text_reads_as_a_short_one() {
    let separators = [" ", "\t", "\r\n", "\n\n", ", ", ",", ";", " # 1 2,3 x\r\n", ",\r"];
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let values: Vec<f32> = (0..40_000).map(|_| rng.i32(-9999..9999) as f32 / 4.0).collect();
        let mut text = String::new();
        for value in &values {
            let separator =
                separators.get(seed as usize).unwrap_or(&separators[rng.usize(..separators.len())]);
            text += &format!("{value:.2}{separator}");
        }
        assert_eq!(floats(&text).unwrap(), values, "seed {seed}");
        if seed % 5 == 0 {
            assert_eq!(floats(utf16(&text, u16::to_le_bytes)).unwrap(), values, "seed {seed}");
        }
        let line = text.replace("\r\n", "\n").matches(['\r', '\n']).count() + 1;
        assert_fails(floats(text + "x"), &[&format!("line {line}:")]);
    }
    assert_eq!(floats(format!("1 #{}\n2", "-".repeat(600_000))).unwrap(), [1.0, 2.0]);
}

#[test]
fn random_text_fails_with_a_line_or_gives_no_more_values_than_it_has_digits() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..50_000 {
        let text: Vec<u8> =
            (0..rng.usize(..12)).map(|_| *rng.choice(b"0115.,,; \r\n#/%\"e-\xff\xfe").unwrap()).collect();
        match floats(&text) {
            Ok(values) => assert!(values.len() <= text.iter().filter(|byte| byte.is_ascii_digit()).count()),
            Err(error) => assert!(error.cause.starts_with("line ")),
        }
    }
}

#[test]
fn characters_are_all_but_whitespace() {
    for text in ["a#,1", "a # , 1\n", "\u{feff}a\t#\r\n\r\n,1", "# \0\r\na # , 1 \r\n", "# 0\na#,1"] {
        assert_eq!(parse_characters(text.into()), b"a#,1", "{text:?}");
    }
    assert_eq!(parse_characters("# #\n# .\n".into()), b"###.");
}

#[test]
fn every_byte_survives_writing_and_reading() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for values in [(0..=255).collect(), vec![], b" \n".to_vec()] {
        write_characters(file.path(), &values).unwrap();
        assert_eq!(read_characters(file.path()).unwrap(), values);
    }
}
