//! A screen for symbols that would stall the demangler.
//!
//! Where a symbol is malformed, the demangler tries each ambiguous construct around the
//! flaw in several ways, which takes time exponential in their nesting. It has no limit on
//! work, so we estimate that nesting first, from the brackets alone.

/// Real names nest deeper, but mostly inside `N...E`, which is not ambiguous.
const DEEPEST: usize = 8;

pub(super) fn is_too_deep(mangled: &str) -> bool {
    let mut rest = mangled.as_bytes().strip_prefix(b"_ZL").unwrap_or(mangled.as_bytes());
    // Each open bracket, and how many ambiguous ones are open there.
    let mut open = vec![(0, 0)];
    loop {
        let (inside, depth) = open.last().copied().unwrap_or_default();
        let length = match rest {
            [] => return false,
            _ if depth > DEEPEST => return true,
            // No kernel is an operator or a lambda of `std` itself.
            [b'S', b't', next, ..] if !next.is_ascii_digit() && *next != b'L' => return true,
            [b'S' | b'T' | b'A', tail @ ..] => 1 + index_length(tail),
            [b'D', b'v', tail @ ..] => 2 + index_length(tail),
            // A literal of a built-in type.
            [b'L', b'a'..=b'z', tail @ ..] if is_value(&tail[usize::from(tail.starts_with(b"n"))..]) => {
                3 + tail.iter().take_while(|&&byte| byte != b'E').count()
            }
            [b'L', b'0'..=b'9', ..] if inside != b'N' => {
                open.push((b'L', depth + 1));
                1 + name_length(&rest[1..])
            }
            [b'0'..=b'9', ..] if inside == b'L' && is_value(rest) => digits(rest),
            [b'0'..=b'9', ..] => name_length(rest),
            [b'L', b'0'..=b'9', ..] => 1,
            [b'E', ..] => {
                open.pop();
                1
            }
            [b'D', bracket @ (b'T' | b't'), ..] | [b'U', bracket @ b'l', ..] => {
                open.push((*bracket, depth + 1));
                2
            }
            [bracket @ (b'I' | b'L' | b'J' | b'N' | b'X' | b'F' | b'Z'), ..] => {
                let is_ambiguous = *bracket == b'L' || (*bracket == b'I' && inside != b'N');
                open.push((*bracket, depth + usize::from(is_ambiguous)));
                1
            }
            _ => 1,
        };
        rest = rest.get(length..).unwrap_or_default();
    }
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

fn is_value(text: &[u8]) -> bool {
    text.get(digits(text)) == Some(&b'E')
}

/// The length of an identifier and the number before it.
fn name_length(text: &[u8]) -> usize {
    let number = &text[..digits(text)];
    let push = |value: usize, digit: &u8| value.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
    number.iter().fold(0, push).saturating_add(number.len()).min(text.len())
}

/// The length of an index or array bound such as `1A_`, or 0.
fn index_length(text: &[u8]) -> usize {
    let index = match text {
        [b'A'..=b'Z', ..] => 1,
        [b'0'..=b'9', b'A'..=b'Z', ..] => 2,
        _ => digits(text),
    };
    if text.get(index) == Some(&b'_') { index + 1 } else { 0 }
}
