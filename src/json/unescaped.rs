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
    let length = copy_unescaped(content.as_bytes(), has_escapes, buffer)?;
    let text;
    (text, *buffer) = core::mem::take(buffer).halves_mut(length);
    debug_assert!(core::str::from_utf8(text).is_ok());
    // SAFETY: the copy is `content` with some runs of whole characters, each of which starts with a
    // backslash, replaced by one whole character.
    Ok(unsafe { core::str::from_utf8_unchecked(text) })
}

/// Writes all of `content` to the front of `buffer`, and gives the length.
pub fn copy_unescaped(content: &[u8], has_escapes: bool, buffer: &mut [u8]) -> Result<usize> {
    let (mut rest, mut length, mut encoded) = (content, 0, [0; 4]);
    while let Some(&first) = rest.first() {
        if !cfg!(feature = "small")
            && has_escapes
            && let Some((escape, after)) = rest.split_first_chunk()
            && let Some(room) = buffer.get_mut(length..).and_then(<[u8]>::first_chunk_mut::<3>)
            && let Some(character) = usual_escape(escape)
        {
            (rest, length) = (after, length + character.encode_utf8(room).len());
            continue;
        }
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
    if length > buffer.len() { Err(Error::overflow(length)) } else { Ok(length) }
}

/// A short cut for `\uXXXX` with no surrogate, which is how Python writes all but ASCII.
#[inline(always)]
fn usual_escape(escape: &[u8; 6]) -> Option<char> {
    let [b'\\', b'u', digits @ ..] = *escape else { return None };
    let digits = Some(u32::from_be_bytes(digits)).filter(|digits| digits & 0x8080_8080 == 0)?;
    // Letters of either case have bit 6 set, and their low bits count from one.
    let nibbles = ((digits & 0x0F0F_0F0F) + (digits >> 6 & 0x0101_0101) * 9) & 0x0F0F_0F0F;
    let pairs = nibbles | nibbles >> 4;
    char::from_u32(pairs >> 8 & 0xFF00 | pairs & 0xFF)
}
