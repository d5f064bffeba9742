//! Flaws in the bytes of a line, below the level of its JSON values. None adds a line feed.

use std::vec::Vec;

use arbitrary::{Result, Unstructured};

/// What no string of Unicode holds: half a surrogate pair, and the ways of getting UTF-8 wrong.
const BAD_TEXT: &[&[u8]] = &[
    br"\ud83d",
    br"\ude00",
    br"\ude00\ud83d",
    b"\xff",
    b"\xc3",
    b"\xc0\x80",
    b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80",
];
/// Lines that are no message at all.
const NOISE: &[&[u8]] =
    &[b"", b" ", b"[]", b"{}", b"null", b"1", b"\"a\"", b"[1]", b"hello", b"Content-Length: 2\r"];

pub(super) fn damage(data: &mut Unstructured<'_>, line: &mut Vec<u8>) -> Result<()> {
    match data.int_in_range(0..=7)? {
        0..=2 => change_byte(data, line),
        3..=5 => spoil_text(data, line),
        _ => misframe(data, line),
    }
}

/// Changes, adds or removes a byte, or cuts the end off.
fn change_byte(data: &mut Unstructured<'_>, line: &mut Vec<u8>) -> Result<()> {
    let at = data.choose_index(line.len())?;
    let byte = data.arbitrary().map(|byte| if byte == b'\n' { b'\r' } else { byte })?;
    match data.int_in_range(0..=3)? {
        0 => _ = line.splice(at..=at, [byte]),
        1 => line.insert(at, byte),
        2 => _ = line.remove(at),
        _ => line.truncate(at),
    }
    Ok(())
}

/// Puts bad text at the end of a string that is not a key.
fn spoil_text(data: &mut Unstructured<'_>, line: &mut Vec<u8>) -> Result<()> {
    let (mut ends, mut is_inside, mut is_escaped) = (Vec::new(), false, false);
    for (at, &byte) in line.iter().enumerate() {
        if byte == b'"' && !is_escaped {
            ends.extend((is_inside && line.get(at + 1) != Some(&b':')).then_some(at));
            is_inside = !is_inside;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    let at = data.choose(&ends).copied().unwrap_or(0);
    line.splice(at..at, data.choose(BAD_TEXT)?.iter().copied());
    Ok(())
}

/// Wraps, doubles, pads or replaces the whole message.
fn misframe(data: &mut Unstructured<'_>, line: &mut Vec<u8>) -> Result<()> {
    let message = &line[..];
    *line = match data.int_in_range(0..=11)? {
        0 => [b"[", message, b"]"].concat(),
        1 => [message, message].concat(),
        2 => [b"\xef\xbb\xbf", message].concat(),
        3 => [message, b"\r"].concat(),
        4 => [b" \t", message, b" "].concat(),
        5 => [message, b"\0"].concat(),
        // Deep enough to exhaust a parser that recurses.
        6 => b"[".repeat(*data.choose(&[200, 2000, 20_000])?),
        _ => data.choose(NOISE)?.to_vec(),
    };
    Ok(())
}
