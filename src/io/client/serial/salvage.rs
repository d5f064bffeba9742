//! Finds the whole messages in a line that holds more than one, or other text as well.

use std::vec::Vec;

use crate::bytes::Clamped;
use crate::json::Syntax;
use crate::rpc::{FaultKind, Message};

/// How many times its own length may be scanned for one line, so that the time stays linear.
const EFFORT: usize = 8;

pub(super) enum Piece<'a> {
    Message(Message<'a>),
    Other(&'a [u8]),
}

impl<'a> Piece<'a> {
    pub(super) fn text(&self) -> &'a [u8] {
        match self {
            Self::Message(message) => message.as_value().bytes(),
            Self::Other(text) => text,
        }
    }
}

/// The line's pieces in their order. None is blank.
pub(super) fn split(line: &[u8]) -> Vec<Piece<'_>> {
    let (mut pieces, mut effort) = (Vec::new(), line.len().saturating_mul(EFFORT));
    let (mut taken, mut at) = (0, 0);
    let other =
        |text| Some(text).filter(|it: &&[u8]| !it.trim_ascii().is_empty()).map(Piece::Other);
    while effort > 0
        && let Some(start) = memchr::memchr(b'{', line.after(at)).map(|offset| at + offset)
    {
        let (message, scanned) = leading_message(line.after(start));
        effort = effort.saturating_sub(scanned);
        at = start + 1;
        if let Some(message) = message {
            pieces.extend(other(line.within(taken..start)));
            pieces.push(Piece::Message(message));
            (taken, at) = (start + scanned, start + scanned);
        }
    }
    pieces.extend(other(line.after(taken)));
    pieces
}

/// The message that `text` starts with, and how many bytes it took to find out.
fn leading_message(text: &[u8]) -> (Option<Message<'_>>, usize) {
    const OPENINGS: [&str; 6] = ["jsonrpc", "id", "result", "error", "method", "params"];
    let key = text.after(1).trim_ascii_start().strip_prefix(b"\"").unwrap_or_default();
    if !OPENINGS.iter().any(|opening| key.starts_with(opening.as_bytes())) {
        return (None, 0);
    }
    let end = match Message::parse(text) {
        Ok(message) => return (Some(message), text.len()),
        Err(fault) if fault.kind() == FaultKind::InvalidJson(Syntax::TrailingData) => {
            fault.offset()
        }
        Err(fault) => return (None, fault.offset().max(1)),
    };
    // More JSON after it means that lost bytes have closed the message early.
    let is_cut_short = text.get(end).is_some_and(|byte| b",:\"]}".contains(byte));
    (Message::parse(text.head(end)).ok().filter(|_| !is_cut_short), end)
}

pub(super) fn contains(text: &[u8], word: &[u8]) -> bool {
    memchr::memmem::find(text, word).is_some()
}
