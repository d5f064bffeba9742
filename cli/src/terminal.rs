//! Standard output and standard error.
//!
//! A peer's control characters never reach a terminal raw: there they are shown as JSON escapes,
//! and bytes that are not UTF-8 as `\xNN`. A pipe or a file gets every byte as it is.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fmt, mem};

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const NAME: Style = AnsiColor::Cyan.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

const ERASE_LINE: &str = "\r\x1b[K";

/// The last line of standard error, which is redrawn in place and kept below all other text.
static STATUS: Mutex<String> = Mutex::new(String::new());

/// A stream on which anything may be written, whoever it came from.
#[derive(Debug)]
pub struct Output<W: Write> {
    inner: W,
    is_terminal: bool,
    has_colour: bool,
    /// The end of the last write, where only what follows can tell how to show it.
    undecided: Vec<u8>,
}

pub type Stdout = Output<BufWriter<io::Stdout>>;

/// Buffered standard output. Flush it to learn of errors.
pub fn stdout() -> Stdout {
    Output::new(BufWriter::with_capacity(64 << 10, io::stdout()), io::stdout().is_terminal())
}

/// Writes whole lines to standard error. A failure to do so has nowhere to be reported.
pub fn to_stderr(write: impl FnOnce(&mut Output<BufWriter<io::Stderr>>) -> io::Result<()>) {
    let status = lock_status();
    let mut output = Output::new(BufWriter::new(io::stderr()), io::stderr().is_terminal());
    if !status.is_empty() {
        _ = output.inner.write_all(ERASE_LINE.as_bytes());
    }
    _ = write(&mut output);
    _ = output.write_all(status.as_bytes());
    _ = output.flush();
}

/// Writes `label: message` to standard error.
pub fn note(style: Style, label: &str, message: impl fmt::Display) {
    to_stderr(|output| {
        output.styled(style, format_args!("{label}:"))?;
        writeln!(output, " {message}")
    });
}

/// Shows `line` at the foot of a terminal until the next call. An empty one removes it.
pub fn set_status(line: &str) {
    let mut status = lock_status();
    if io::stderr().is_terminal() && !is_dumb() && *status != line {
        *status = escape(line.as_bytes());
        _ = io::stderr().write_all(format!("{ERASE_LINE}{status}").as_bytes());
    }
}

fn lock_status() -> MutexGuard<'static, String> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_dumb() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// `bytes` as text that stays on one line and is harmless anywhere.
pub fn escape(bytes: &[u8]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        chunk.valid().chars().for_each(|character| push_escaped(&mut shown, character));
        shown.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    shown
}

fn push_escaped(shown: &mut String, character: char) {
    let reorders_text = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    match character {
        '\n' => shown.push_str("\\n"),
        '\r' => shown.push_str("\\r"),
        '\t' => shown.push_str("\\t"),
        _ if character.is_control() || reorders_text => {
            shown.push_str(&format!("\\u{:04x}", u32::from(character)));
        }
        _ => shown.push(character),
    }
}

impl<W: Write> Output<W> {
    pub fn new(inner: W, is_terminal: bool) -> Self {
        let wants_colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let has_colour = is_terminal && wants_colour && !is_dumb();
        Self { inner, is_terminal, has_colour, undecided: Vec::new() }
    }

    /// Writes `text`, in `style` if this is a terminal.
    pub fn styled(&mut self, style: Style, text: impl fmt::Display) -> io::Result<()> {
        let style = if self.has_colour { style } else { Style::new() };
        self.settle()?;
        write!(self.inner, "{style}")?;
        write!(self, "{text}")?;
        self.settle()?;
        write!(self.inner, "{style:#}")
    }

    fn settle(&mut self) -> io::Result<()> {
        self.inner.write_all(escape(&mem::take(&mut self.undecided)).as_bytes())
    }

    fn write_escaped(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut text = mem::take(&mut self.undecided);
        text.extend_from_slice(bytes);
        let undecided = match text.utf8_chunks().last() {
            _ if text.ends_with(b"\r") => 1,
            Some(chunk) => chunk.invalid().len(),
            None => 0,
        };
        self.undecided = text.split_off(text.len() - undecided);
        for piece in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\t')) {
            let kept = match piece {
                [.., b'\r', b'\n'] => 2,
                [.., b'\n' | b'\t'] => 1,
                _ => 0,
            };
            let (content, layout) = piece.split_at(piece.len() - kept);
            self.inner.write_all(escape(content).as_bytes())?;
            self.inner.write_all(layout)?;
        }
        Ok(())
    }
}

impl<W: Write> Write for Output<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            self.write_escaped(bytes).map(|()| bytes.len())
        } else {
            self.inner.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.settle()?;
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(bytes: &[u8], step: usize, is_terminal: bool) -> Vec<u8> {
        let mut output = Output::new(Vec::new(), is_terminal);
        bytes.chunks(step).for_each(|chunk| output.write_all(chunk).unwrap());
        output.flush().unwrap();
        output.inner
    }

    const HOSTILE: &[u8] = b"\x1b[2J\x07\xc2\x9b\x9b caf\xc3\xa9\t\r\na\rb\xe2\x80\xae\x7f\xe6\x97";

    #[test]
    fn a_terminal_gets_no_control_character_however_the_writes_are_cut() {
        let expected = "\\u001b[2J\\u0007\\u009b\\x9b café\t\r\na\\rb\\u202e\\u007f\\xe6\\x97";
        for step in 1..=HOSTILE.len() {
            assert_eq!(String::from_utf8(shown(HOSTILE, step, true)).unwrap(), expected);
        }
    }

    #[test]
    fn a_pipe_gets_every_byte_as_it_is() {
        assert_eq!(shown(HOSTILE, 3, false), HOSTILE);
    }
}
