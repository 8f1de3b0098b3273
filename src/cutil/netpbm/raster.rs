//! Finding the samples of a binary image, any of which may look like a part of its header.

use super::words::{filler_len, is_space, line_at};
use crate::cutil::errors::{at_line, invalid};
use crate::helpers::error::Result;

/// Cuts the `count` samples out of a binary file whose maxval ends at `header_end`.
pub fn cut_out(mut content: Vec<u8>, header_end: usize, count: usize) -> Result<Vec<u8>> {
    let line = line_at(&content, header_end);
    let (header, rest) = content.split_at(header_end);
    let start = header_end + skip_comments(rest, after_maxval(header, rest, count), count);
    let windows_header = content[..start].ends_with(b"\r\n");
    content.drain(..start);

    if windows_header && content.len() > count && has_only_crlf(&content, count) {
        // Text mode put a CR before every sample of value 10.
        content.dedup_by(|next, kept| {
            let pair = (*kept, *next) == (b'\r', b'\n');
            if pair {
                *kept = b'\n';
            }
            pair
        });
        if !content.get(count..).is_some_and(|rest| rest.trim_ascii().is_empty()) {
            return Err(invalid(
                format!("after line {line}: a conversion of line ends has damaged the pixels"),
                "copy the file again, as binary",
            ));
        }
    }
    if content.len() < count {
        return Err(at_line(
            line,
            &format!("the header promises {count} bytes of pixels, but {} follow", content.len()),
            "get the whole file, or correct its width and height",
        ));
    }
    content.truncate(count);
    Ok(content)
}

/// Whether the first `count` bytes hold a CRLF, and no line feed anywhere lacks its CR.
fn has_only_crlf(raster: &[u8], count: usize) -> bool {
    let mut feeds = (0..raster.len()).filter(|&at| raster[at] == b'\n').peekable();
    feeds.peek().is_some_and(|&first| first <= count) && feeds.all(|at| raster[..at].ends_with(b"\r"))
}

/// Where in `rest`, which follows the maxval, the header ends.
///
/// By the format that is after one whitespace byte, and any bytes may follow the last sample.
/// But people end the maxval's line with a CRLF, blanks or a comment, and the SDK read on past those.
fn after_maxval(header: &[u8], rest: &[u8], count: usize) -> usize {
    let header_has = |end: &[u8]| header.windows(end.len()).any(|window| window == end);
    let after_samples = |start: usize| rest.get(start.saturating_add(count)..);
    let ends_cleanly = |start| {
        let is_padding = |after: &[u8]| after.iter().all(|&byte| byte == 0 || is_space(byte));
        after_samples(start).is_some_and(|after| is_next_image(after) || is_padding(after))
    };
    let Some(line) = rest[..filler_len(rest)].iter().position(|&byte| byte == b'\n').map(|at| at + 1) else {
        return rest.len().min(1);
    };
    let whole_line = match rest[0] {
        b'#' => true,
        b'\r' if header_has(b"\r\n") => true,
        _ if after_samples(line).is_none() => false,
        b'\r' => line == 2 && !header_has(b"\r"),
        // Where both readings fit, a header of one line more likely ends with a space.
        _ => !ends_cleanly(1) || ends_cleanly(line) && header_has(b"\n"),
    };
    if whole_line { line } else { 1 }
}

/// Moves `start` past lines of comment, but only if the samples then end where the file does.
fn skip_comments(rest: &[u8], start: usize, count: usize) -> usize {
    let fits = |last_line_end: &[u8]| {
        let end = rest.strip_suffix(last_line_end)?.len().checked_sub(count)?;
        let comments = rest.get(start..end)?;
        let are_comments = matches!(comments, [b'#', _, .., b'\n']) && filler_len(comments) == comments.len();
        (are_comments && !is_next_image(&rest[start + count..])).then_some(end)
    };
    [&b""[..], b"\n", b"\r\n"].into_iter().find_map(fits).unwrap_or(start)
}

fn is_next_image(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'1'..=b'7', space, ..] if is_space(*space))
}
