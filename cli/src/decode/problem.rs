//! What is wrong with a line, where, and what the way that it was saved may have to do with it.

use std::io;

use mcpline::json::Syntax;
use mcpline::mcp::ShapeFault;
use mcpline::rpc::{Fault, FaultKind, Message};

use super::Line;
use crate::size::Size;
use crate::spool::HELD;
use crate::terminal::escape;

/// How many bytes are shown on each side of the byte at fault.
const CONTEXT: u64 = 40;

pub struct Problem {
    pub reason: String,
    /// From the start of the line. Offsets within a batch's item, or within the outline of a long
    /// line, do not count from there, and are left out.
    pub offset: Option<u64>,
    pub hint: Option<&'static str>,
}

impl Problem {
    fn plain(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), offset: None, hint: None }
    }

    pub fn over(limit: Size, line: &Line) -> Self {
        Self::plain(format!("line too long: {} bytes, and --max-size is {limit}", line.length))
    }

    pub fn of_shape(fault: &ShapeFault<'_>, line: &Line, is_item: bool) -> io::Result<Self> {
        let mut offset = None;
        if line.is_held() && !is_item {
            // White space or a byte-order mark may precede the message.
            let start = memchr::memchr2(b'{', b'[', &line.bytes.read(0..line.length)?);
            offset = start.map(|start| (start + fault.offset()) as u64);
        }
        Ok(Self { offset, ..Self::plain(fault.to_string()) })
    }

    pub fn of_fault(fault: &Fault<'_>, line: &Line, is_item: bool) -> io::Result<Self> {
        let (kind, offset) = (fault.kind(), fault.offset() as u64);
        if kind == FaultKind::TooLong {
            let limit = Size(HELD as u64);
            return Ok(Self::plain(format!("its outermost keys and values alone exceed {limit}")));
        }
        if is_item || !kind.is_invalid_json() && !line.is_held() {
            return Ok(Self::plain(kind.reason()));
        }
        let follows_cr = line.bytes.read(offset.saturating_sub(1)..offset)? == b"\r";
        let hint = hint(fault, follows_cr, line.origin.direction.is_some());
        Ok(Self { reason: fault.to_string(), offset: Some(offset), hint })
    }
}

fn hint(fault: &Fault<'_>, follows_cr: bool, is_from_wire: bool) -> Option<&'static str> {
    let text = fault.text();
    let is_in_log = || {
        memchr::memmem::find_iter(text, b"{\"").take(8).any(|at| {
            match Message::parse(&text[at..]) {
                Ok(_) => true,
                Err(it) => {
                    it.kind() == FaultKind::InvalidJson(Syntax::TrailingData)
                        && Message::parse(&text[at..at + it.offset()]).is_ok()
                }
            }
        })
    };
    Some(match fault.kind() {
        FaultKind::Utf16 => "save the capture as UTF-8, or use: iconv -f UTF-16 -t UTF-8",
        FaultKind::MultiLine => "if the capture is pretty-printed, use: jq -c .",
        FaultKind::InvalidJson(Syntax::TrailingData) if follows_cr => {
            r"the lines end in CR alone, and MCP needs LF; use: tr '\r' '\n'"
        }
        FaultKind::InvalidJson(Syntax::InvalidUtf8) => {
            "if the capture was saved in another encoding, convert it to UTF-8"
        }
        _ if text.starts_with(b"\x1f\x8b") => "the capture is compressed; use: gzip -dc",
        FaultKind::InvalidJson(_) if !is_from_wire && is_in_log() => {
            "other text precedes or follows the message; if a log added it, use: --log"
        }
        _ => return None,
    })
}

/// The text before the byte at `offset`, and from it on.
pub fn excerpt(line: &Line, offset: u64) -> io::Result<(String, String)> {
    let is_continuation = |byte: &&u8| (0x80..0xC0).contains(*byte);
    let (start, end) = (offset.saturating_sub(CONTEXT), offset + CONTEXT);
    let before = line.bytes.read(start..offset)?;
    let cut = before.iter().take(if start > 0 { 3 } else { 0 }).take_while(is_continuation).count();
    let mut after = line.bytes.read(offset..end)?;
    after.extend(line.bytes.read(end..end + 3)?.iter().take_while(is_continuation));
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    Ok((
        format!("{}{}", ellipsis(start > 0), escape(&before[cut..])),
        format!("{}{}", escape(&after), ellipsis(offset + (after.len() as u64) < line.length)),
    ))
}
