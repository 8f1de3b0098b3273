//! Outside text and lists of names, as messages show them.

use crate::helpers::error::printable;

/// At most a terminal line or two of outside text, safe to print.
pub(super) fn excerpt(text: &[u8]) -> String {
    const LIMIT: usize = 200;
    let more = if text.len() > LIMIT { "..." } else { "" };
    printable(&text[..text.len().min(LIMIT)]) + more
}

/// The numbers below `count`, in order of their keys and then of themselves. All sorting by name
/// goes through here, as each copy of a sort adds kilobytes to the library.
#[inline(never)]
pub(super) fn order_by<'k>(count: usize, key: &dyn Fn(usize) -> &'k str) -> Vec<usize> {
    let mut keyed: Vec<_> = (0..count).map(|at| (key(at), at)).collect();
    keyed.sort_unstable();
    keyed.iter().map(|(_, at)| *at).collect()
}

/// The first few of `items`, and how many more there are.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const LIMIT: usize = 12;
    let more = items.len().saturating_sub(LIMIT);
    let shown = items.take(LIMIT).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}
