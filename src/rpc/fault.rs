//! What is known of a line that gave no message.

use core::fmt;

use super::Id;
use crate::json::Syntax;

/// Why a line is not a valid message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// The line is not JSON: log text, noise, or a damaged message.
    InvalidJson(Syntax),
    /// The line is a `Content-Length` header, as the Language Server Protocol frames messages.
    ContentLength,
    /// The line is UTF-16.
    Utf16,
    /// The line looks like one of several that a pretty-printed value spans.
    MultiLine,
    /// The input ended in the middle of the line.
    CutOff,
    /// The line is longer than the buffer. The fault's offset is that limit.
    TooLong,
    /// The line is JSON, but has no `method`, `result` or `error`.
    NotAMessage,
    /// `jsonrpc` is missing or is not `"2.0"`.
    Version,
    /// `id` is missing where one is needed, or is neither a string nor an integer.
    Id,
    /// `method` is not a string.
    Method,
    /// `params` is not an object.
    Params,
    /// `error` is not an object with an integer `code`.
    ErrorMember,
    /// A member of the envelope is repeated.
    RepeatedMember,
    /// The message does not have exactly one of `method`, `result` and `error`.
    Ambiguous,
    /// Some of the line never arrived, as was reported with
    /// [`input_lost`](crate::frame::Decoder::input_lost).
    InputLost,
}

impl FaultKind {
    /// The cause in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::InvalidJson(syntax) => syntax.reason(),
            Self::ContentLength => "a Content-Length header; MCP frames messages by line feeds",
            Self::Utf16 => "UTF-16 text; MCP is UTF-8",
            Self::MultiLine => "a value cut short, or pretty-printed over several lines",
            Self::CutOff => "cut off by the end of input",
            Self::TooLong => "line too long",
            Self::NotAMessage => "JSON that is not a JSON-RPC message",
            Self::Version => "jsonrpc must be \"2.0\"",
            Self::Id => "id must be a string or an integer",
            Self::Method => "method must be a string",
            Self::Params => "params must be an object",
            Self::ErrorMember => "error must be an object with an integer code",
            Self::RepeatedMember => "an envelope member is repeated",
            Self::Ambiguous => "needs exactly one of method, result and error",
            Self::InputLost => "input was lost",
        }
    }

    /// Whether the line failed as JSON, and not as a message.
    pub fn is_invalid_json(self) -> bool {
        use FaultKind::{ContentLength, CutOff, InputLost, InvalidJson, MultiLine, Utf16};
        matches!(self, InvalidJson(_) | ContentLength | Utf16 | MultiLine | CutOff | InputLost)
    }

    /// Names a known way of getting the framing wrong, where `line` shows one.
    fn explaining(syntax: Syntax, line: &[u8]) -> Self {
        const HEADER: &[u8] = b"content-length:";
        let zeros = line.iter().take(4).fold(1, |bits, &byte| bits << 1 | u32::from(byte == 0));
        if matches!(zeros, 0b1_0101 | 0b1_1010)
            || matches!(line, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..])
        {
            return Self::Utf16;
        }
        // How much of the header the line starts with, in either case.
        let mut matched = 0;
        for &byte in line {
            match (matched, byte) {
                (0, b' ' | b'\t' | b'\r') => {}
                (0, b'}' | b']') => return Self::MultiLine,
                (0, b'"') if syntax == Syntax::TrailingData => return Self::MultiLine,
                _ if HEADER.get(matched) == Some(&(byte | 0x20)) => matched += 1,
                _ => break,
            }
        }
        if matched == HEADER.len() { Self::ContentLength } else { Self::InvalidJson(syntax) }
    }
}

/// What a bad line looked like, as far as it could be read. A bad request should get an error, and
/// a bad response should fail its call. Any other bad line should not be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// It had a `method` and an `id`, though perhaps no usable one.
    Request,
    /// It had no `method`, and was evidently a response.
    Response,
    /// A notification, or noise.
    Other,
}

/// The report of a line that is not a valid message. The lines after it are not affected.
#[derive(Clone, Copy, Debug)]
pub struct Fault<'a> {
    pub(crate) kind: FaultKind,
    /// Whether `text` may explain a line that is not JSON. That is left until the kind is asked for.
    pub(crate) is_unexplained: bool,
    /// Whether the line, which is too long, starts as a batch that holds a request.
    pub(crate) is_batch: bool,
    pub(crate) shape: Shape,
    pub(crate) offset: usize,
    pub(crate) length: usize,
    pub(crate) id: Option<Id<'a>>,
    pub(crate) text: &'a [u8],
}

impl<'a> Fault<'a> {
    /// The cause.
    pub fn kind(&self) -> FaultKind {
        match self.kind {
            FaultKind::InvalidJson(syntax) if self.is_unexplained => {
                FaultKind::explaining(syntax, self.text)
            }
            kind => kind,
        }
    }

    /// Whether the line looked like a request, a response or neither.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The offset of the byte at fault, from the start of the line. For a bad envelope in a line
    /// that spilled, each spilled value counts as one byte.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The line's length in bytes, without its line feed.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The top-level id, if the line showed a whole and usable one.
    pub fn id(&self) -> Option<Id<'a>> {
        self.id
    }

    /// The bytes of the line that were kept: all of them if it fitted in the buffer, and otherwise
    /// some or none of its start. They come from the peer, and need not be text.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// The same fault with copies of its [`id`](Self::id) and its [`text`](Self::text), so that it
    /// can outlive its line.
    pub fn with_copies<'c>(&self, id: Option<Id<'c>>, text: &'c [u8]) -> Fault<'c> {
        let Self { is_batch, shape, offset, length, .. } = *self;
        Fault {
            kind: self.kind(),
            is_unexplained: false,
            is_batch,
            shape,
            offset,
            length,
            id,
            text,
        }
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, Self { offset, length, .. }) = (self.kind(), self);
        let reason = kind.reason();
        match kind {
            FaultKind::TooLong => write!(formatter, "{reason}: {length} bytes, limit {offset}"),
            FaultKind::NotAMessage => formatter.write_str(reason),
            _ if kind.is_invalid_json() => {
                write!(formatter, "invalid JSON at byte {offset}: {reason}")
            }
            _ => write!(formatter, "invalid message at byte {offset}: {reason}"),
        }
    }
}

impl core::error::Error for Fault<'_> {}
