//! Telling a comment from what a spreadsheet saves for a cell with no value, such as `#N/A`.
//! Skipped as a comment, that would drop the rest of its row and shift all later values.

use super::number::Number;
use super::words::{is_line_end, is_separator, unquoted, until};

/// The errors that no comment begins with.
const CLASSIC: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];

/// Newer and translated errors. The rest are known by their shape and their place.
const KNOWN: &str = "#SPILL! #CALC! #FIELD! #BLOCKED! #BUSY! #CONNECT! #UNKNOWN! #ERROR! #GETTING_DATA \
    #NV #ZAHL! #WERT! #BEZUG! #VALEUR! #NOMBRE! #NOM? #VALOR! #N/D #YOK #HIÁNYZIK #NEDOSTUPNÝ \
    #NENÍ_K_DISPOZICI";

/// What stands before a `#` on its line.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    /// No value and no comma or semicolon.
    Nothing,
    /// A comma, a semicolon or a tab, with no space after it.
    Separator,
    /// Anything else.
    Value,
}

/// What a `#` begins.
pub enum Meaning {
    Comment,
    Cell,
    /// A cell, if its row has this many values fewer than the row beside it.
    CellIfRowLacks(usize),
}

#[derive(PartialEq)]
enum Shape {
    Known,
    /// A row of `#`, which stands for a number that is too wide for its column.
    Overflow,
    /// Capitals with the punctuation of an error: `#ARVO!`, `#I/T`.
    Error,
    Capitals,
}

/// What the `#` at the start of `rest` begins.
pub fn meaning(rest: &[u8], before: Before) -> Meaning {
    // Headings such as `### 2` are shorter than this, and a column of numbers is not.
    const LONGEST_HEADING_MARK: usize = 5;
    if CLASSIC.iter().any(|name| rest.starts_with(name.as_bytes())) {
        return Meaning::Cell;
    }
    let word = until(rest, is_separator);
    let tail = || until(&rest[word.len()..], is_line_end);
    let separator_before = before == Before::Separator;
    let Some(shape) = shape(word) else {
        // A narrow column overflows as `#` or `##`, which elsewhere begin comments.
        let is_field =
            matches!(word, b"#" | b"##") && separator_before && matches!(tail(), [b',' | b';', ..]);
        return if is_field && count_cells(tail()) > Some(0) { Meaning::Cell } else { Meaning::Comment };
    };
    let tail = tail();
    let separator_after = matches!(tail, [b',' | b';' | b'\t', ..]);
    let Some(cells) = count_cells(tail) else {
        let is_field = separator_before && separator_after && shape != Shape::Capitals;
        return if is_field { Meaning::Cell } else { Meaning::Comment };
    };
    let row_goes_on = separator_after && cells > 0;
    let is_banner = cells == 0 || word.len() <= LONGEST_HEADING_MARK || tail.trim_ascii().ends_with(b"#");
    match shape {
        Shape::Known => Meaning::Cell,
        Shape::Capitals if separator_before && row_goes_on => Meaning::Cell,
        Shape::Capitals => Meaning::Comment,
        _ if separator_before || row_goes_on => Meaning::Cell,
        Shape::Overflow if before == Before::Nothing && is_banner => Meaning::Comment,
        _ if before == Before::Value && cells > 0 && word != b"###" => Meaning::Cell,
        _ => Meaning::CellIfRowLacks(1 + cells),
    }
}

fn shape(word: &[u8]) -> Option<Shape> {
    let is_capital = |byte: &u8| matches!(byte, b'A'..=b'Z' | 0x80..);
    let [b'#', name @ ..] = word else {
        return None;
    };
    if name.len() < 2 {
        None
    } else if name.iter().all(|&byte| byte == b'#') {
        Some(Shape::Overflow)
    } else if !is_capital(&name[0]) || !name.iter().all(|byte| is_capital(byte) || b"0/_.!?".contains(byte)) {
        None
    } else if KNOWN.split(' ').any(|known| word == known.as_bytes()) {
        Some(Shape::Known)
    } else if matches!(name, [.., b'!' | b'?']) || name.contains(&b'/') {
        Some(Shape::Error)
    } else {
        Some(Shape::Capitals)
    }
}

/// The numbers and errors in the rest of a line, up to a comment; `None` if it has other words.
fn count_cells(tail: &[u8]) -> Option<usize> {
    let is_comment = |word: &[u8]| word.starts_with(b"//") || word.starts_with(b"#") && shape(word).is_none();
    let words = tail.split(|&byte| is_separator(byte)).filter(|word| !word.is_empty());
    words.take_while(|word| !is_comment(word)).try_fold(0, |cells, word| {
        (word.starts_with(b"#") || f64::parse(unquoted(word)).is_some()).then_some(cells + 1)
    })
}
