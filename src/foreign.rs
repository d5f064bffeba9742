//! Hooks for this project's C library. They may change in any release.
//!
//! A view that has been through C is only a pointer and a length, which may be stale or made up.
//! These functions validate its bytes again, so that a view's promise holds whatever C did.

use crate::bytes::Clamped;
use crate::error::{Error, Result, error};
use crate::frame::{Decoder, Plan, Spill, Transcoder};
pub use crate::json::spans::{Part, Span, copy_unescaped, take_plain_key, usual_string};
use crate::json::{Object, STUB, Str, Stub, Unwatched, Value, Writer, take_span};
use crate::rpc::{Fault, Message};
pub use crate::scan::Entry;
use crate::scan::{self, Scanner, Syntax};
use crate::server::Param;
use crate::server::foreign::Type;
pub use crate::server::foreign::{Declaration, Property, Signature, Table};

/// `core::str::from_utf8`, by the validator that firmware links already.
pub fn text(bytes: &[u8]) -> Option<&str> {
    scan::text(bytes)
}

/// Validates a piece of JSON text that need not be all of it.
fn advance(scanner: &mut Scanner, piece: &[u8], before: usize) -> Result {
    match scanner.run_to_end(piece, &mut Unwatched) {
        Err((Syntax::Unfinished, at)) if at == piece.len() => Ok(()),
        outcome => outcome.map(drop).map_err(|(syntax, at)| syntax.at(before + at)),
    }
}

/// [`Value::parse`], for text in which stubs may stand for values.
#[inline(always)]
pub fn value(bytes: &[u8]) -> Result<Value<'_>> {
    match scan::validate(bytes) {
        Some(value) => Ok(Value::trimmed(value)),
        None => scan_with_stubs(bytes),
    }
}

#[inline(never)]
fn scan_with_stubs(bytes: &[u8]) -> Result<Value<'_>> {
    let (mut scanner, mut at) = (Scanner::new(), 0);
    loop {
        match scanner.run_to_end(bytes.after(at), &mut Unwatched) {
            Ok(text) if at == 0 => return Ok(Value::trimmed(text)),
            Ok(_) => return Ok(Value::stored(bytes.trim_ascii())),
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
#[cfg_attr(not(feature = "small"), inline(always))]
pub fn next_span<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    take_span(rest)
}

/// The string of which `content` is what stands between the quotes.
pub fn escaped(content: &[u8]) -> Result<Str<'_>> {
    Str::parse_content(content)
}

/// A value's text, with none of the check that [`Value::as_json`] makes.
#[inline(always)]
pub fn bytes(value: Value<'_>) -> &[u8] {
    value.bytes()
}

/// A string's bytes as they are stored, and whether they hold escapes.
pub fn source(text: Str<'_>) -> (&[u8], bool) {
    (text.source().0, !text.is_plain())
}

/// [`Value::read`] with no error to make, which is less code.
pub fn string(value: Value<'_>) -> Option<Str<'_>> {
    Str::of(value)
}

/// The integer that a value is, with no error to make.
pub fn integer(value: Value<'_>) -> Option<i64> {
    value.integer()
}

/// Whether a value is `true`, with no error to make.
pub fn is_true(value: Value<'_>) -> bool {
    value.first() == b't'
}

/// A parameter's type alone, which is a twentieth of its size.
#[derive(Clone, Copy)]
pub struct ParamType(&'static Type);

impl ParamType {
    /// The type of `param`.
    pub const fn of(param: Param<'_>) -> Self {
        Self(param.of)
    }

    /// A parameter of this type, with no rules yet.
    #[inline(always)]
    pub const fn declare(self, name: &str) -> Param<'_> {
        Param::new(name, self.0)
    }
}

/// Sets the bounds of a parameter that is known to be an integer or a fixed-point number.
#[inline(always)]
pub fn set_range(param: &mut Param<'_>, bounds: [i64; 2]) {
    param.bounds = bounds;
}

/// Sets the decimals of a parameter that is known to be a fixed-point number.
#[inline(always)]
pub fn set_decimals(param: &mut Param<'_>, decimals: u8) {
    param.size = decimals.into();
}

/// The value that a handler sees for a parameter: its member of `object`, or else its default.
#[inline(always)]
pub fn argument<'v>(param: &Param<'v>, object: Value<'v>) -> Option<Value<'v>> {
    param.argument_in(Object::known(object))
}

/// The index of the choice that a string is.
#[inline(always)]
pub fn choice(param: &Param<'_>, value: Value<'_>) -> Option<usize> {
    param.position_of_choice(Str::of(value)?)
}

/// The argument of a fixed-point parameter, in units of its last decimal.
#[inline(always)]
pub fn scaled(param: &Param<'_>, value: Value<'_>) -> Option<i64> {
    crate::json::Number::of(value)?.scaled(param.size as u8)
}

/// `number` in decimal.
#[inline(never)]
pub fn decimal(number: i64, buffer: &mut [u8; 20]) -> &str {
    let mut json = Writer::new(buffer);
    json.put_signed(number);
    let length = json.length();
    text(buffer.head(length)).unwrap_or_default()
}

/// An error that has no words, only a number that is not zero.
#[inline(always)]
pub const fn numbered(number: usize) -> Error {
    error!(Failed, "").with_number(number)
}

/// The number of a [`numbered`] error; zero for any other.
#[inline(always)]
pub fn number(error: &Error) -> usize {
    error.number_of(crate::ErrorKind::Failed).unwrap_or(0)
}

/// The error for an argument that has passed its check, but that its C field cannot hold.
pub fn unfit(argument: &'static str) -> Error {
    error!(InvalidValue, "the value is too large, or holds U+0000").in_member(argument)
}

/// Writes a stub where a string would stand.
pub fn write_stub(json: &mut Writer<'_>) {
    json.framed(b'"', |json| json.put_byte(STUB));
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

/// The same message, which borrows from nothing but its text.
#[inline]
pub fn without_index(message: Message<'_>) -> Message<'_> {
    message.without_index()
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

/// The error for a buffer that must have `needed` bytes.
#[inline(always)]
pub const fn overflow(needed: usize) -> Error {
    Error::overflow(needed)
}

/// The internal error that a session sends in place of a response that failed for `cause`.
#[inline(always)]
pub fn refusal(id: Option<crate::rpc::Id<'_>>, cause: Error) -> crate::session::Refusal<'_> {
    crate::session::Refusal::internal(id, cause)
}

/// A batch's items, in an iterator that has a name and so can be stored.
#[inline(always)]
pub fn batch_items(batch: crate::rpc::Batch<'_>) -> crate::json::Items<'_> {
    batch.items()
}

/// The message that one of [`batch_items`] is.
#[inline(always)]
pub fn batch_message(item: Value<'_>) -> Result<Message<'_>, Fault<'_>> {
    crate::rpc::Envelope::of_item(item)
}

pub(crate) fn extent<T>(memory: &[T]) -> (usize, usize) {
    (memory.as_ptr().addr(), size_of_val(memory))
}
