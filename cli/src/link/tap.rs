//! Records every line of a link in both directions, for `mcpline decode`.
//!
//! A tap file of version 1 starts with the line `mcpline-tap 1 START`, where `START` is the Unix
//! time in seconds. Each line after it is `SECONDS LINK MARK BYTES`: the time since the start at
//! which the line ended, the number of its link from 1, `>` if it went to the server and `<` if it
//! came from it, and the line exactly as it was.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Instant, SystemTime};

use mcpline::io::Direction;

use super::Link;
use crate::exit::{Failure, Result};
use crate::spool::Spool;
use crate::terminal;

pub const MAGIC: &str = "mcpline-tap";
pub const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Tap(Arc<Mutex<Recording>>);

struct Recording {
    /// It is given up after a failure, which must not end the conversation.
    file: Option<BufWriter<File>>,
    start: Instant,
    links: u32,
}

impl Tap {
    pub fn create(path: &Path) -> Result<Self> {
        let mut options = File::options();
        // Arguments and results may hold secrets.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let start = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let file = options.write(true).create(true).truncate(true).open(path);
        let file = file
            .and_then(|mut file| writeln!(file, "{MAGIC} {VERSION} {start:.6}").map(|()| file))
            .map_err(|error| {
                Failure::usage(format_args!("cannot write {}: {error}", path.display()))
            })?;
        let file = Some(BufWriter::new(file));
        Ok(Self(Arc::new(Mutex::new(Recording { file, start: Instant::now(), links: 0 }))))
    }

    /// The same link, recorded.
    pub fn watch(&self, Link { reader, writer, guard }: Link) -> Link {
        let mut recording = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recording.links += 1;
        let link = recording.links;
        let lines =
            |direction| Lines { tap: self.clone(), link, direction, line: Spool::default() };
        let reader = Box::new(Tapped { inner: reader, lines: lines(Direction::Received) });
        let writer = Box::new(Tapped { inner: writer, lines: lines(Direction::Sent) });
        Link { reader, writer, guard }
    }

    fn with_file(&self, write: impl FnOnce(&mut BufWriter<File>, f64) -> io::Result<()>) {
        let Recording { file, start, .. } =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Err(error)) = file.as_mut().map(|it| write(it, start.elapsed().as_secs_f64())) {
            terminal::note(terminal::WARNING, "tap", format_args!("recording stops here: {error}"));
            *file = None;
        }
    }
}

/// One direction of one link.
struct Lines {
    tap: Tap,
    link: u32,
    direction: Direction,
    line: Spool,
}

impl Lines {
    fn pass(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            if let Err(error) = self.line.append(part.strip_suffix(b"\n").unwrap_or(part)) {
                self.tap.with_file(|_, _| Err(error));
            }
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let (line, link) = (std::mem::take(&mut self.line), self.link);
        let mark = if self.direction == Direction::Sent { '>' } else { '<' };
        self.tap.with_file(|file, seconds| {
            write!(file, "{seconds:.6} {link} {mark} ")?;
            line.chunks(0..line.len()).try_for_each(|chunk| file.write_all(&chunk?))?;
            writeln!(file).and_then(|()| file.flush())
        });
    }

    /// Keeps what a link that ends leaves of a line.
    fn end(&mut self) {
        if self.line.len() > 0 {
            self.end_line();
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.end();
    }
}

struct Tapped<T> {
    inner: T,
    lines: Lines,
}

impl<R: Read> Read for Tapped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        match count {
            0 => self.lines.end(),
            _ => self.lines.pass(&buffer[..count]),
        }
        Ok(count)
    }
}

impl<W: Write> Write for Tapped<W> {
    /// The line feed is recorded before it is written, so that no answer precedes its request.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            let (text, end) = part.split_at(part.len() - usize::from(part.ends_with(b"\n")));
            for piece in [text, end] {
                self.lines.pass(piece);
                self.inner.write_all(piece)?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
