//! Lines of any length in bounded memory.
//!
//! A line waits in a [`Spool`] while a decoder validates it and keeps only its outline. Once it
//! is known to be valid, a [`Node`] reads from the spool whatever is to be shown.

mod node;
mod outline;

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

pub use node::Node;
pub use outline::Outline;
use tempfile::SpooledTempFile;

use crate::exit::Failure;
use crate::interrupt;
use crate::size::Size;

/// The longest line that is held in memory whole, and so the size of a decoder's buffer.
pub const HELD: usize = 1 << 20;
/// How many bytes are read at a time.
pub const CHUNK: usize = 64 << 10;

/// The option that limits a spool.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Limit {
    /// Refuse a line longer than this; a long line waits in a temporary file
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    pub max_size: Size,
}

/// The bytes of one line: in memory while they are few, then in a file that has no name.
#[derive(Debug)]
pub struct Spool {
    store: RefCell<SpooledTempFile>,
    length: u64,
}

impl Default for Spool {
    fn default() -> Self {
        Self { store: RefCell::new(SpooledTempFile::new(HELD)), length: 0 }
    }
}

impl Spool {
    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let store = self.store.get_mut();
        store.seek(SeekFrom::End(0)).and_then(|_| store.write_all(bytes)).map_err(explain)?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// The bytes in `range`, as far as there are any.
    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.min(self.length).saturating_sub(range.start) as usize];
        let mut store = self.store.borrow_mut();
        store
            .seek(SeekFrom::Start(range.start))
            .and_then(|_| store.read_exact(&mut bytes))
            .map_err(explain)?;
        Ok(bytes)
    }

    /// The bytes in `range`, a part at a time. Ctrl-C ends a long read with an error.
    pub fn chunks(&self, range: Range<u64>) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let end = range.end;
        range.step_by(CHUNK).enumerate().map(move |(index, start)| {
            if index > 0 && interrupt::is_requested() {
                return Err(io::Error::other(Failure::Interrupted));
            }
            self.read(start..end.min(start + CHUNK as u64))
        })
    }
}

fn explain(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    io::Error::other(format!("cannot use a temporary file in {}: {error}", folder.display()))
}
