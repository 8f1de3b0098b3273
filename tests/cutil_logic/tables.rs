//! Tables with a cell that holds no number, and the lawful texts that look like them.

use fastrand::Rng;

use crate::{assert_fails, floats, ints, utf16};

#[test]
fn a_spreadsheets_error_is_no_comment() {
    let errors = ["#ZAHL!", "#SPILL!", "########", "#NV", "#ARVO!", "#I/T", "#ЗНАЧ!", "#¡DIV/0!", "#NÉV?"];
    for error in errors {
        for separator in [";", ",", "\t", " ", "; "] {
            for (line, column) in [1, 2].into_iter().flat_map(|line| [0, 1, 2].map(|column| (line, column))) {
                let mut rows = [["1.5", "-2", "30"]; 3];
                rows[line - 1][column] = error;
                let text = rows.map(|row| row.join(separator)).join("\r\n");
                assert_fails(floats(&text), &[&format!("line {line}:"), error, "spreadsheet"]);
                assert_fails(floats(utf16(&text, u16::to_le_bytes)), &[&format!("line {line}:")]);
            }
            assert_fails(floats(["1.5", error, "2.5"].join(separator)), &["line 1", error]);
        }
        assert_fails(floats(format!("1.5;{error}")), &["line 1", error]);
        if error != "########" {
            assert_fails(floats(format!("1.5\n{error}\n2.5")), &["line 2", error]);
        }
    }
    assert_fails(floats("1;#UNHEARD_OF;2"), &["#UNHEARD_OF"]);
    for narrow in ["1;##;3", "1.5,#,2.5"] {
        assert_fails(floats(narrow), &["line 1", "spreadsheet"]);
    }
}

#[test]
fn a_comment_that_looks_like_one_stays_a_comment() {
    let lines = [
        "########",
        "### 1",
        "## 5 6",
        "######## 1 ########",
        "### Section ###",
        "#TODO",
        "#X,Y",
        "#X\tY",
        "#N 100",
        "#5,6",
        "#,5,6",
        "#IMPORTANT! keep this",
        "#WARNING!",
        "#NV driver",
        "#ERROR! in run 2",
        "#I/O times",
        "########,,",
        "#注释",
        "#!/usr/bin/gnuplot",
    ];
    for comment in lines {
        let text = format!("{comment}\n1, 2\n{comment}\n3, 4\n{comment}");
        assert_eq!(ints(&text).unwrap(), [1, 2, 3, 4], "{comment}");
        assert_eq!(floats(utf16(&text, u16::to_be_bytes)).unwrap(), [1.0, 2.0, 3.0, 4.0], "{comment}");
    }
    for comment in
        [" #CHECK!", " ####", " ### 5", ",#note", ", #5,6", ",#5,6", "\t#TODO", "#X", "\t# N/A", ", ####"]
    {
        assert_eq!(ints(&format!("1, 2{comment}\n3, 4{comment}")).unwrap(), [1, 2, 3, 4], "{comment}");
    }
    assert_eq!(ints("#WARNING!\n1\n########\n2").unwrap(), [1, 2]);
}

#[test]
fn a_hole_in_a_table_is_named_with_its_line() {
    for (text, line) in [
        ("1\t\t3\n4\t5\t6\n", 1),
        ("1\t2\t3\n\t5\t6\n", 2),
        ("1\t2\t3\r\n4\t5\t\r\n7\t8\t9", 2),
        ("1,2,3\n4,5,\n7,8,9\n", 2),
        ("1;2;3\n4;5;", 2),
        ("1,2,3,\n4,5,,\n", 2),
        ("1,2,3,,\n4,5,,,\n7,8,9,,", 2),
        ("# x\n2 3\n1\t2\t3\n\n4\t \t6 # y", 5),
        ("1\t\t3\n4\t5\t\n", 2),
        ("1\t\t3\t4\n5\t6\t\t8\n", 2),
    ] {
        assert_fails(ints(text), &[&format!("line {line}:"), "missing"]);
    }
}

#[test]
fn aligned_columns_and_trailing_separators_are_no_holes() {
    for text in [
        "1\t\t2\t\t3\n4\t\t5\t\t6",
        "00000001\t2\t3\n4\t\t5\t6",
        "00000001\t2\t\t3\n4\t\t00000005\t6",
        "0001\t2\t\t3\n4\t\t0005\t6",
        "\t1\t2\t3\t\n\t4\t5\t6\t\n",
        "1\t2\t\n3\t4\n5\t6\t\t",
        "1,2,3,\n4,5,6,\n",
        "1,2,3,\n4,5,6\n",
        "1,2,3,4,\n5,6,\n",
        "1,2,3\n,,\n4,5,6\n,,",
        "1,\t\t2,\t3\n4,\t5,\t6",
        "1\t2\t3\t4\n5\t6\t\t# last",
        "1\t\n2 3\n4 5 6",
    ] {
        assert_eq!(ints(text).unwrap(), [1, 2, 3, 4, 5, 6], "{text:?}");
    }
}

/// The tables are longer than the reader's piece, and so are the rows of the second.
#[test]
fn one_bad_cell_is_found_in_a_table_of_any_shape() {
    let mut rng = Rng::with_seed(6);
    for (rows, columns) in [(12_000, 5), (3, 50_000)] {
        let mut cells: Vec<String> =
            (0..rows * columns).map(|_| rng.i32(-99_999..99_999).to_string()).collect();
        let text =
            |cells: &[String]| cells.chunks(columns).map(|row| row.join("\t") + "\n").collect::<String>();
        assert_eq!(ints(&text(&cells)).unwrap().len(), cells.len());
        for bad in ["", "", "", "#ZAHL!", "#####"] {
            let at = rng.usize(..cells.len());
            let good = std::mem::replace(&mut cells[at], bad.into());
            assert_fails(ints(&text(&cells)), &[&format!("line {}:", 1 + at / columns)]);
            cells[at] = good;
        }
    }
}
