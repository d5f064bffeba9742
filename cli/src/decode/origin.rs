//! Captures in which other text surrounds each message: a tap, a `--trace`, and a host's log.

use std::io;
use std::ops::Range;

use mcpline::frame::Decoder;
use mcpline::io::Direction;
use mcpline::json::Syntax;
use mcpline::rpc::{FaultKind, Shape};

use super::{Line, decode};
use crate::exit::{Failure, Result};
use crate::link::tap;
use crate::spool::Outline;

/// How far into a line its message may start, and how many places are tried.
const PREFIX: u64 = 4096;
const STARTS: usize = 8;
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// What a capture says about a line, besides its bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    pub direction: Option<Direction>,
    /// Seconds since the tap began.
    pub time: Option<f64>,
    /// Which of the tap's links carried it.
    pub link: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Each line is a message, until one shows the capture to be of another format.
    Plain,
    Tap,
    Trace,
    Log,
}

pub enum Content {
    /// The line as it is.
    Whole,
    Part(Range<u64>, Origin),
    /// A tap's header.
    Header,
    /// Text that the capture holds beside the conversation.
    Aside,
}

impl Format {
    /// Finds what went over the wire in a line. `buffer` is for a decoder.
    pub fn content(&mut self, line: &Line, buffer: &mut [u8]) -> Result<Content> {
        let start = line.bytes.read(0..PREFIX)?;
        let text = start.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let unmarked = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let rest_from = |rest: &str| (text.len() - rest.len()) as u64..line.length;
        // Taps that were joined with `cat` have a header each.
        if let Some(header) = unmarked.strip_prefix(tap::MAGIC).and_then(|it| it.strip_prefix(' '))
            && (line.number == 1 || *self == Self::Tap)
        {
            let version = header.split_whitespace().next().unwrap_or_default();
            if version.parse() != Ok(tap::VERSION) {
                let known = tap::VERSION;
                let reason = format!(
                    "this is a tap of version {version}; this mcpline reads version {known}"
                );
                return Err(Failure::Usage(reason));
            }
            *self = Self::Tap;
            // With other line endings than LF, the whole file would pass for its header.
            let is_alone = header.split_whitespace().count() <= 2;
            return Ok(if is_alone { Content::Header } else { Content::Whole });
        }
        if *self == Self::Tap {
            let record = tap_record(text);
            return Ok(record
                .map_or(Content::Whole, |(origin, rest)| Content::Part(rest_from(rest), origin)));
        }
        for (arrow, direction) in [("→ ", Direction::Sent), ("← ", Direction::Received)] {
            if let Some(rest) = unmarked.strip_prefix(arrow) {
                *self = if *self == Self::Plain { Self::Trace } else { *self };
                let origin = Origin { direction: Some(direction), ..Origin::default() };
                return Ok(Content::Part(rest_from(rest), origin));
            }
        }
        Ok(match self {
            Self::Log => logged(line, &start, buffer)?,
            // Copying from a terminal can put colour codes or odd spaces around an arrow.
            Self::Trace if text.chars().take(16).any(|it| matches!(it, '→' | '←')) => {
                logged(line, &start, buffer)?
            }
            // A trace shares standard error with the server's logs and the command's notes.
            Self::Trace => Content::Aside,
            _ => Content::Whole,
        })
    }
}

fn tap_record(text: &str) -> Option<(Origin, &str)> {
    let mut fields = text.splitn(4, ' ');
    let time = fields.next()?.parse().ok().filter(|time: &f64| time.is_finite())?;
    let link = fields.next()?.parse().ok()?;
    let direction = match fields.next()?.trim_end() {
        ">" => Direction::Sent,
        "<" => Direction::Received,
        _ => return None,
    };
    let origin = Origin { direction: Some(direction), time: Some(time), link: Some(link) };
    Some((origin, fields.next().unwrap_or_default()))
}

/// The first message in a line of a log or, failing that, the first broken one.
fn logged(line: &Line, start: &[u8], buffer: &mut [u8]) -> io::Result<Content> {
    let opens_object = |text: &[u8]| {
        text.strip_prefix(b"{").is_some_and(|it| it.trim_ascii_start().starts_with(b"\""))
    };
    let opens = |&at: &usize| {
        let text = &start[at..];
        opens_object(text.strip_prefix(b"[").map_or(text, <[u8]>::trim_ascii_start))
    };
    let mut from = 0;
    for at in memchr::memchr2_iter(b'{', b'[', start).filter(opens).take(STARTS) {
        let (prefix, at) = (&start[..at], at as u64);
        if at < from {
            continue;
        }
        let (mut end, mut part) = (line.length, line.part(at..line.length)?);
        if let Some(Err(fault)) = decode(&mut Decoder::new(buffer), &part, Outline::Envelope)?
            && fault.kind() == FaultKind::InvalidJson(Syntax::TrailingData)
        {
            end = at + fault.offset() as u64;
            part = line.part(at..end)?;
            // In a log whose lines end in CR alone, all later messages would pass for a suffix.
            if line.bytes.read(end..end + PREFIX)?.trim_ascii_end().contains(&b'\r') {
                return Ok(Content::Whole);
            }
        }
        // Hosts also log JSON of their own, such as a server's settings.
        match decode(&mut Decoder::new(buffer), &part, Outline::Envelope)? {
            Some(Err(fault)) if fault.shape() == Shape::Other && !mentions_envelope(&part)? => {
                from = if fault.kind().is_invalid_json() { from } else { end };
            }
            _ => {
                return Ok(Content::Part(
                    at..end,
                    Origin { direction: direction_in(prefix), ..Origin::default() },
                ));
            }
        }
    }
    Ok(Content::Aside)
}

fn mentions_envelope(part: &Line) -> io::Result<bool> {
    let start = part.bytes.read(0..16)?;
    Ok([&br#""jsonrpc""#[..], br#""method""#]
        .iter()
        .any(|key| memchr::memmem::find(&start, key).is_some()))
}

/// Desktop hosts write "Message from client" and "Message from server".
fn direction_in(prefix: &[u8]) -> Option<Direction> {
    let prefix = String::from_utf8_lossy(prefix).to_lowercase();
    match (prefix.contains("from client"), prefix.contains("from server")) {
        (true, false) => Some(Direction::Sent),
        (false, true) => Some(Direction::Received),
        _ => None,
    }
}
