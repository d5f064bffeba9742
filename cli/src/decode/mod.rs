//! `mcpline decode`: explains a capture line by line.

mod origin;
mod pairing;
mod problem;
mod report;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::PathBuf;

use mcpline::frame::Decoder;
use mcpline::mcp::Revision;
use mcpline::rpc::{Fault, FaultKind, Message};

use self::origin::{Content, Format, Origin};
use self::pairing::Pairing;
use self::problem::Problem;
use self::report::{Entry, Report};
use crate::exit::{Failure, Result};
use crate::size::Size;
use crate::spool::{CHUNK, HELD, Limit, Outline, Spool};
use crate::{revision, terminal};

type Item<'a> = std::result::Result<Message<'a>, Fault<'a>>;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// One message a line, or the output of `bridge --tap` or of `--trace` [default: standard input]
    file: Option<PathBuf>,

    /// Print a JSON object for each message and each bad line
    #[arg(long)]
    json: bool,

    /// With --json, leave out the `message` member, which repeats the line
    #[arg(long, requires = "json")]
    no_message: bool,

    /// Read a log, in which other text surrounds the messages
    #[arg(long)]
    log: bool,

    /// Also check each message's members and their types against this protocol revision
    #[arg(long, value_name = "R", value_parser = revision::parser())]
    revision: Option<Revision>,

    #[command(flatten)]
    limit: Limit,
}

struct Line {
    number: u64,
    /// Without the line feed. It is more than the spool holds if the line is over the limit.
    length: u64,
    bytes: Spool,
    has_line_feed: bool,
    origin: Origin,
}

impl Line {
    fn numbered(number: u64) -> Self {
        Self {
            number,
            length: 0,
            bytes: Spool::default(),
            has_line_feed: false,
            origin: Origin::default(),
        }
    }

    /// A line of the same number that has only these of its bytes.
    fn part(&self, range: Range<u64>) -> io::Result<Self> {
        let (length, has_line_feed) = (range.end - range.start, self.has_line_feed);
        let mut part = Self { length, has_line_feed, ..Self::numbered(self.number) };
        self.bytes.chunks(range).try_for_each(|chunk| part.bytes.append(&chunk?))?;
        Ok(part)
    }

    /// Whether a decoder keeps all of it.
    fn is_held(&self) -> bool {
        self.length <= HELD as u64
    }
}

pub fn run(arguments: Arguments) -> Result {
    let path = arguments.file.filter(|path| path.as_os_str() != "-");
    let name = path.as_ref().map_or("standard input".into(), |path| path.display().to_string());
    let unreadable = |error| Failure::usage(format_args!("cannot read {name}: {error}"));
    let input: Box<dyn Read> = match &path {
        Some(path) => Box::new(File::open(path).map_err(unreadable)?),
        None => Box::new(io::stdin()),
    };
    let mut input = BufReader::with_capacity(CHUNK, input);
    let mut capture = Capture {
        format: if arguments.log { Format::Log } else { Format::Plain },
        report: Report::new(terminal::stdout(), arguments.json, !arguments.no_message),
        pairing: Pairing::new(arguments.revision),
        limit: arguments.limit.max_size,
        last_utf16_line: None,
    };
    let (mut line, mut buffer) = (Line::numbered(1), vec![0; HELD]);
    loop {
        // A capture may be live, so what is known is shown before waiting for more.
        if input.buffer().is_empty() {
            capture.report.output.flush()?;
        }
        let chunk = input.fill_buf().map_err(unreadable)?;
        if chunk.is_empty() {
            capture.explain(&line, &mut buffer)?;
            return if capture.report.finish()? { Ok(()) } else { Err(Failure::Reported) };
        }
        let length = memchr::memchr(b'\n', chunk).unwrap_or(chunk.len());
        line.has_line_feed = length < chunk.len();
        line.length += length as u64;
        if line.length <= capture.limit.0 {
            line.bytes.append(&chunk[..length])?;
        }
        input.consume(length + usize::from(line.has_line_feed));
        if line.has_line_feed {
            capture.explain(&line, &mut buffer)?;
            line = Line::numbered(line.number + 1);
        }
    }
}

struct Capture {
    format: Format,
    report: Report,
    pairing: Pairing,
    limit: Size,
    last_utf16_line: Option<u64>,
}

impl Capture {
    fn explain(&mut self, line: &Line, buffer: &mut [u8]) -> Result {
        if line.length > self.limit.0 {
            return Ok(self.report.add(&Entry::bad(
                line,
                None,
                Problem::over(self.limit, line),
            ))?);
        }
        match self.format.content(line, buffer)? {
            Content::Whole => self.explain_message(line, buffer)?,
            Content::Part(range, origin) => {
                self.explain_message(&Line { origin, ..line.part(range)? }, buffer)?;
            }
            Content::Aside if line.length > 0 => self.report.count_aside(),
            Content::Aside | Content::Header => {}
        }
        Ok(())
    }

    fn explain_message(&mut self, line: &Line, buffer: &mut [u8]) -> io::Result<()> {
        match decode(&mut Decoder::new(buffer), line, Outline::Structure)? {
            Some(Err(fault)) if fault.kind() == FaultKind::TooLong => {}
            item => return item.map_or(Ok(()), |item| self.add(line, None, item, false)),
        }
        let mut decoder = Decoder::new(buffer);
        let item = decode(&mut decoder, line, Outline::Envelope)?;
        item.map_or(Ok(()), |item| self.add(line, None, item, true))
    }

    fn add(
        &mut self,
        line: &Line,
        index: Option<usize>,
        item: Item<'_>,
        is_outline: bool,
    ) -> io::Result<()> {
        let message = match item {
            Ok(message) => message,
            Err(fault) if self.is_utf16_remnant(line, &fault) => return Ok(()),
            Err(fault) => {
                let problem = Problem::of_fault(&fault, line, index.is_some())?;
                return self.report.add(&Entry::bad(line, index, problem));
            }
        };
        let (method, fault) = self.pairing.judge(&message, line.origin);
        let problem = fault.map(|it| Problem::of_shape(&it, line, index.is_some())).transpose()?;
        let is_partly_checked = is_outline && self.pairing.checks_shapes();
        let entry =
            Entry { line, index, message: Some(message), method, problem, is_partly_checked };
        self.report.add(&entry)?;
        let Message::Batch(batch) = message else { return Ok(()) };
        let mut items = batch.messages().enumerate();
        items.try_for_each(|(index, item)| self.add(line, Some(index), item, is_outline))
    }

    /// What is left of a UTF-16 line ending is no line of its own.
    fn is_utf16_remnant(&mut self, line: &Line, fault: &Fault<'_>) -> bool {
        let is_remnant = matches!(fault.text(), b"\0" | b"\0\0" | b"\0\r\0")
            && self.last_utf16_line == Some(line.number - 1);
        if is_remnant || fault.kind() == FaultKind::Utf16 {
            self.last_utf16_line = Some(line.number);
        }
        is_remnant
    }
}

/// What the line is, or `None` if it is blank.
fn decode<'d>(
    decoder: &'d mut Decoder<'_>,
    line: &Line,
    mut outline: Outline,
) -> io::Result<Option<Item<'d>>> {
    for chunk in line.bytes.chunks(0..line.length) {
        // Without a line feed there is no item yet.
        decoder.decode_with(&mut &chunk?[..], &mut outline);
    }
    Ok(match line.has_line_feed {
        true => decoder.decode_with(&mut &b"\n"[..], &mut outline),
        false => decoder.finish_with(&mut outline),
    })
}
