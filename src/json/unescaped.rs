//! Copies a string without its escapes, and gives the copy as text with no second check.

use super::unescape::{lone_surrogate, take_escape};
use crate::bytes::{Clamped, find};
use crate::error::{Error, Result};
use crate::scan::{Best, Skip};

/// Writes `content` to the front of `buffer`, and leaves the rest there. On an error `buffer` keeps
/// its length.
pub(super) fn unescape<'b>(
    content: &str,
    has_escapes: bool,
    buffer: &mut &'b mut [u8],
) -> Result<&'b str> {
    let (mut rest, mut length, mut encoded) = (content.as_bytes(), 0, [0; 4]);
    while let Some(&first) = rest.first() {
        let piece = if has_escapes && first == b'\\' {
            let character = char::from_u32(take_escape(&mut rest));
            // Only an escape that is not JSON's could end inside a character.
            let is_between_characters = rest.first().is_none_or(|byte| byte & 0xC0 != 0x80);
            let character = character.filter(|_| is_between_characters).ok_or(lone_surrogate())?;
            character.encode_utf8(&mut encoded).as_bytes()
        } else if has_escapes
            && let (read @ 1.., written) = Best.copy_unescaping(rest, buffer.after_mut(length))
        {
            (rest, length) = (rest.after(read), length + written);
            continue;
        } else {
            let escape = has_escapes.then(|| find(b'\\', rest)).flatten();
            let run = rest.head(escape.unwrap_or(rest.len()));
            rest = rest.after(run.len());
            run
        };
        buffer.after_mut(length).fill_from(piece);
        length += piece.len();
    }
    if length > buffer.len() {
        return Err(Error::overflow(length));
    }
    let text;
    (text, *buffer) = core::mem::take(buffer).halves_mut(length);
    debug_assert!(core::str::from_utf8(text).is_ok());
    // SAFETY: all of it fitted, so it is `content` with some runs of whole characters, each of
    // which starts with a backslash, replaced by one whole character.
    Ok(unsafe { core::str::from_utf8_unchecked(text) })
}
