//! Matches URIs against the templates of RFC 6570 that can be matched without guessing: `{name}`
//! and `{+name}`, with fixed text between them.

use crate::bytes::{Clamped, find};
use crate::error::{Result, error};
use crate::json::{Codes, Str};
use crate::scan;

/// What stands before and after the first `delimiter`, which is ASCII. `str::split_once` would
/// link a panic.
fn split(text: &str, delimiter: u8) -> Option<(&str, &str)> {
    let at = find(delimiter, text.as_bytes())?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// Splits off the fixed text before the next variable. The rest starts with that variable's name.
fn next_fixed(template: &str) -> (&str, Option<&str>) {
    split(template, b'{').map_or((template, None), |(fixed, rest)| (fixed, Some(rest)))
}

pub(super) fn check(template: &str) -> Result {
    let mut next = next_fixed(template).1;
    while let Some(rest) = next {
        let (variable, after) = split(rest, b'}').unwrap_or_default();
        let name = variable.strip_prefix('+').unwrap_or(variable);
        let is_name =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        if name.is_empty() || !is_name || after.starts_with('{') {
            return Err(error!(
                InvalidValue,
                "a template takes {name} and {+name}, with text between"
            ));
        }
        next = next_fixed(after).1;
    }
    Ok(())
}

/// What follows `fixed` in `uri`. A client percent-encodes the characters that a URI cannot hold
/// (RFC 6570, 3.1), so those may come in either form.
fn after_fixed<'u>(mut uri: Codes<'u>, fixed: &str) -> Option<Codes<'u>> {
    for character in fixed.chars() {
        let start = uri.clone();
        if uri.next() == Some(character.into()) {
            continue;
        }
        if character.is_ascii_graphic() && !b"\"%<>\\^`|}".contains(&(character as u8)) {
            return None;
        }
        uri = start;
        for &byte in character.encode_utf8(&mut [0; 4]).as_bytes() {
            let is_escape = uri.next() == Some(b'%'.into());
            let mut digit = || char::from_u32(uri.next()?)?.to_digit(16);
            (is_escape && digit()? << 4 | digit()? == u32::from(byte)).then_some(())?;
        }
    }
    Some(uri)
}

/// Whether a character ends the value of `{name}`.
fn is_delimiter(code: u32) -> bool {
    matches!(char::from_u32(code), Some('/' | '?' | '#'))
}

/// One variable of a template, and how much of the URI it has taken so far.
#[derive(Clone)]
struct Variable<'t, 'u> {
    name: &'t str,
    /// Whether it is `{+name}`, whose value may hold delimiters.
    takes_any: bool,
    /// The fixed text that ends it, and the template from the next variable's name on.
    fixed: &'t str,
    next: Option<&'t str>,
    start: Str<'u>,
    end: Codes<'u>,
}

impl<'t, 'u> Variable<'t, 'u> {
    fn new(template: &'t str, uri: Codes<'u>) -> Option<Self> {
        let (variable, after) = split(template, b'}')?;
        let (name, (fixed, next)) = (variable.strip_prefix('+'), next_fixed(after));
        let (takes_any, start) = (name.is_some(), uri.rest());
        Some(Self { name: name.unwrap_or(variable), takes_any, fixed, next, start, end: uri })
    }

    fn take_character(&mut self) -> Option<()> {
        let code = self.end.next().filter(|&code| char::from_u32(code).is_some())?;
        (self.takes_any || !is_delimiter(code)).then_some(())
    }

    /// Takes characters until the fixed text follows, with at most `most_left` bytes after it, and
    /// gives those.
    fn take_until_fixed(&mut self, most_left: usize) -> Option<Codes<'u>> {
        let most_left = if self.next.is_some() { most_left } else { 0 };
        loop {
            match after_fixed(self.end.clone(), self.fixed) {
                Some(rest) if rest.rest().max_len() <= most_left => return Some(rest),
                _ => self.take_character()?,
            }
        }
    }
}

/// Matches `uri` against `template`. If it fits, gives the value of the variable `wanted`, where
/// there is one of that name.
///
/// Each variable takes as little as it can. If the rest then does not fit, the last `{+name}` takes
/// more: enough to pass another delimiter, as no shorter step could help. So the time is linear in
/// the URI.
pub(super) fn capture<'u>(
    template: &str,
    uri: Str<'u>,
    wanted: &str,
    allows_empty: bool,
) -> Option<Option<Str<'u>>> {
    let (fixed, mut next) = next_fixed(template);
    let mut rest = after_fixed(uri.codes(), fixed)?;
    let (mut found, mut retry) = (None, None);
    while let Some(template) = next {
        let mut variable = Variable::new(template, rest)?;
        let has_begun = allows_empty || variable.take_character().is_some();
        let mut ending = has_begun.then(|| variable.take_until_fixed(usize::MAX)).flatten();
        if ending.is_none() && !variable.takes_any {
            let mut failed: Codes<'u>;
            (variable, failed, found) = retry.take()?;
            failed.find(|&code| is_delimiter(code))?;
            ending = variable.take_until_fixed(failed.rest().max_len());
        }
        (rest, next) = (ending?, variable.next);
        let value = (variable.name == wanted).then(|| variable.start.before(variable.end.rest()));
        if variable.takes_any {
            retry = Some((variable, rest.clone(), found));
        }
        found = found.or(value);
    }
    rest.rest().is_empty().then_some(found)
}

/// Undoes JSON's escapes and then the URI's.
pub(super) fn decode<'b>(value: Str<'_>, buffer: &'b mut [u8]) -> Result<&'b str> {
    let invalid = error!(InvalidValue, "the URI is not percent-encoded UTF-8");
    let length = value.unescape_into(buffer)?.len();
    let (mut read, mut written) = (0, 0);
    loop {
        let hex = |digit: u8| char::from(digit).to_digit(16).ok_or(invalid);
        let (byte, width) = match *buffer.within(read..length) {
            [] => break,
            [b'%', high, low, ..] => ((hex(high)? << 4 | hex(low)?) as u8, 3),
            [b'%', ..] => return Err(invalid),
            [byte, ..] => (byte, 1),
        };
        written += buffer.after_mut(written).fill_from(&[byte]);
        read += width;
    }
    scan::text(buffer.head(written)).ok_or(invalid)
}
