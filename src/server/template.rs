//! Matches URIs against the templates of RFC 6570 that can be matched without guessing: `{name}`
//! and `{+name}`, with fixed text between them.

use crate::bytes::Clamped;
use crate::error::{Result, error};
use crate::json::Str;
use crate::scan;

/// Splits off the fixed text before the next variable, and that variable with what follows it.
fn next_variable(template: &str) -> (&str, Option<(&str, &str)>) {
    match template.split_once('{') {
        Some((fixed, rest)) => (fixed, Some(rest.split_once('}').unwrap_or(("", "")))),
        None => (template, None),
    }
}

pub(super) fn check(mut template: &str) -> Result {
    while let (_, Some((variable, rest))) = next_variable(template) {
        let name = variable.strip_prefix('+').unwrap_or(variable);
        let is_name =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        if name.is_empty() || !is_name || rest.starts_with('{') {
            return Err(error!(
                InvalidValue,
                "a template takes {name} and {+name}, with text between"
            ));
        }
        template = rest;
    }
    Ok(())
}

fn without_prefix<'u>(text: Str<'u>, prefix: &str) -> Option<Str<'u>> {
    let mut codes = text.codes();
    prefix.chars().all(|character| codes.next() == Some(character.into())).then(|| codes.rest())
}

/// Whether `uri` fits `template`. Each variable is passed to `found` on the way. A variable ends
/// where the fixed text after it first appears, or for the last one, where that text ends the URI.
pub(super) fn matches<'u>(
    template: &str,
    uri: Str<'u>,
    mut found: impl FnMut(&str, Str<'u>),
) -> bool {
    let (fixed, mut next) = next_variable(template);
    let Some(mut rest) = without_prefix(uri, fixed) else { return false };
    while let Some((variable, after)) = next {
        let fixed;
        (fixed, next) = next_variable(after);
        let (name, takes_any) =
            variable.strip_prefix('+').map_or((variable, false), |it| (it, true));
        let (start, mut codes) = (rest, rest.codes());
        rest = loop {
            match codes.next().map(char::from_u32) {
                Some(Some('/' | '?' | '#')) if !takes_any => return false,
                Some(Some(_)) => {}
                Some(None) | None => return false,
            }
            match without_prefix(codes.rest(), fixed) {
                Some(rest) if next.is_some() || rest.is_empty() => break rest,
                _ => {}
            }
        };
        found(name, start.before(codes.rest()));
    }
    rest.is_empty()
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
