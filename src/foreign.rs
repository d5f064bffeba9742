//! Hooks for this project's C library. They may change in any release.
//!
//! A view that has been through C is only a pointer and a length, which may be stale or made up.
//! These functions validate its bytes again, so that a view's promise holds whatever C did.

use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::frame::{Decoder, Plan, Spill, Transcoder};
use crate::json::{Kind, STUB, Str, Stub, Unwatched, Value, Writer, take_next};
use crate::rpc::{Fault, Message};
use crate::scan::{self, Scanner, Syntax};
use crate::server::Param;

/// `core::str::from_utf8`, by the validator that firmware links already.
pub fn text(bytes: &[u8]) -> Option<&str> {
    scan::valid_prefix(bytes).filter(|text| text.len() == bytes.len())
}

/// Validates a piece of JSON text that need not be all of it.
fn advance(scanner: &mut Scanner, piece: &[u8], before: usize) -> Result {
    match scanner.run_to_end(piece, &mut Unwatched) {
        Err((Syntax::Unfinished, at)) if at == piece.len() => Ok(()),
        outcome => outcome.map_err(|(syntax, at)| syntax.at(before + at)),
    }
}

/// [`Value::parse`], for text in which stubs may stand for values.
pub fn value(bytes: &[u8]) -> Result<Value<'_>> {
    let (mut scanner, mut at) = (Scanner::new(), 0);
    loop {
        match scanner.run_to_end(bytes.after(at), &mut Unwatched) {
            Ok(()) => return Ok(Value::new(bytes.trim_ascii())),
            Err((_, offset)) if bytes.get(at + offset) == Some(&STUB) => {
                // The tabs make this invalid inside a string, or any other token.
                advance(&mut scanner, b"\t0\t", at + offset)?;
                at += offset + 1;
            }
            Err((syntax, offset)) => return Err(syntax.at(at + offset)),
        }
    }
}

/// Takes the next key or value from the inside of an object or an array, not yet validated.
pub fn next_span<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    take_next(rest).map(Value::bytes)
}

/// The string of which `content` is what stands between the quotes.
pub fn escaped(content: &[u8]) -> Result<Str<'_>> {
    let mut scanner = Scanner::new();
    advance(&mut scanner, b"\"", 0)?;
    advance(&mut scanner, content, 0)?;
    let closed = scanner.run_to_end(b"\"", &mut Unwatched);
    closed.map(|()| Str::escaped(content)).map_err(|(syntax, _)| syntax.at(content.len()))
}

/// A string's bytes as they are stored, and whether backslashes in them start escapes.
pub fn source(text: Str<'_>) -> (&[u8], bool) {
    text.source()
}

/// [`Param::range`] for an integer. At run time, that would link the float code of a number.
#[inline(always)]
pub fn integer(name: &str, least: i64, most: i64) -> Param<'_> {
    Param::integer(name).bounded(least, most)
}

/// The value that a handler sees: the argument, or else the default.
pub fn resolve<'a>(param: &Param<'a>, argument: Option<Value<'a>>) -> Option<Value<'a>> {
    param.resolve(argument)
}

/// The error for an argument that has passed its check, but that its C field cannot hold.
pub fn unfit(argument: &'static str) -> Error {
    error!(InvalidValue, "the value is too long or too large, or holds U+0000").in_member(argument)
}

/// Writes a stub where a string would stand.
pub fn write_stub(json: &mut Writer<'_>) {
    json.framed(Kind::String, |json| json.put(&[STUB]));
}

/// The address at which a stub stands.
pub fn address(stub: Stub) -> usize {
    Error::spilled(stub).number_of(crate::ErrorKind::Spilled).unwrap_or(0)
}

/// Gives `emit` the bytes that a string encodes in base64.
pub fn decode_base64(string: Value<'_>, emit: &mut dyn FnMut(&[u8])) -> Result {
    let mut transcoder = Transcoder::new(Plan::BASE64);
    transcoder.feed(string.read::<Str<'_>>()?.source().0, true, emit);
    transcoder.finish()
}

/// [`Decoder::decode_with`], or with no chunk [`Decoder::finish_with`], whose item never borrows
/// from the chunk.
pub fn decode_kept<'d>(
    decoder: &'d mut Decoder<'_>,
    chunk: Option<&mut &[u8]>,
    spill: Option<&mut dyn Spill>,
) -> Option<Result<Message<'d>, Fault<'d>>> {
    let has_ended = match chunk {
        Some(chunk) => decoder.advance(chunk, spill),
        None => decoder.end_input(spill),
    };
    has_ended.then(|| decoder.item())
}

pub(crate) fn extent<T>(memory: &[T]) -> (usize, usize) {
    (memory.as_ptr().addr(), size_of_val(memory))
}
