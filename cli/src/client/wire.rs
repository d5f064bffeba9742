//! Keeps the current line of each direction, to trace it and to read a long result from it.

use std::io::{self, Write};
use std::mem;

use mcpline::io::Direction;

use crate::exit::{Failure, Result};
use crate::size::Size;
use crate::spool::Spool;
use crate::terminal::{self, NAME, Output, WARNING};

/// Where each line is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    Off,
    Stderr,
    Stdout,
}

pub struct Wire {
    trace: Trace,
    limit: Size,
    sending: Spool,
    receiving: Spool,
    received: Spool,
}

impl Wire {
    pub fn new(trace: Trace, limit: Size) -> Self {
        let [sending, receiving, received] = Default::default();
        Self { trace, limit, sending, receiving, received }
    }

    /// Takes bytes of which only the last may be a line feed.
    pub fn pass(&mut self, direction: Direction, bytes: &[u8]) -> Result {
        let part = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        match direction {
            Direction::Sent if self.trace == Trace::Off => return Ok(()),
            Direction::Sent => self.sending.append(part)?,
            Direction::Received if self.receiving.len() + part.len() as u64 > self.limit.0 => {
                let limit = self.limit;
                return Err(Failure::Protocol(format!(
                    "the server wrote a line longer than {limit}; --max-size raises the limit"
                )));
            }
            Direction::Received => self.receiving.append(part)?,
        }
        if part.len() < bytes.len() {
            self.end_line(direction)?;
        }
        Ok(())
    }

    /// The line that the client has just acted on. At the end of input it has no line feed.
    pub fn take_line(&mut self) -> Result<Spool> {
        self.end_cut_line(Direction::Received)?;
        Ok(mem::take(&mut self.received))
    }

    /// Ends a line that its link broke off, if there is one.
    pub fn end_cut_line(&mut self, direction: Direction) -> io::Result<()> {
        if self.line(direction).len() > 0 { self.end_line(direction) } else { Ok(()) }
    }

    fn line(&mut self, direction: Direction) -> &mut Spool {
        match direction {
            Direction::Sent => &mut self.sending,
            Direction::Received => &mut self.receiving,
        }
    }

    fn end_line(&mut self, direction: Direction) -> io::Result<()> {
        let line = mem::take(self.line(direction));
        match self.trace {
            Trace::Off => {}
            Trace::Stderr => terminal::to_stderr(|output| show(output, direction, &line)),
            Trace::Stdout => show(&mut terminal::stdout(), direction, &line)?,
        }
        if direction == Direction::Received {
            self.received = line;
        }
        Ok(())
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        // The command has ended, for a cause that matters more than a failure here.
        _ = self.end_cut_line(Direction::Sent);
        _ = self.end_cut_line(Direction::Received);
    }
}

fn show(output: &mut Output<impl Write>, direction: Direction, line: &Spool) -> io::Result<()> {
    match direction {
        Direction::Sent => output.styled(NAME, "→ ")?,
        Direction::Received => output.styled(WARNING, "← ")?,
    }
    line.chunks(0..line.len()).try_for_each(|chunk| output.write_all(&chunk?))?;
    writeln!(output)?;
    output.flush()
}
