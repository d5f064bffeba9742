//! Lets the library's client open and close links.

use std::io;

use super::{Guard, Link, Target};
use crate::exit::Halt;
use crate::size::Size;

pub struct Transport {
    target: Target,
    max_size: Size,
    guard: Option<Box<dyn Guard>>,
    /// Keeps a failure to open, which has an exit status of its own.
    halt: Halt,
}

impl Transport {
    pub fn new(target: Target, max_size: Size, halt: Halt) -> Self {
        Self { target, max_size, guard: None, halt }
    }
}

impl mcpline::io::Transport for Transport {
    fn open(&mut self) -> io::Result<mcpline::io::Link> {
        let link = self.halt.on(self.target.open(self.max_size));
        let Link { reader, writer, guard } = link.ok_or(io::ErrorKind::NotConnected)?;
        self.guard = Some(guard);
        let link = mcpline::io::Link::new(reader, writer);
        match self.target.serial_line() {
            Some(line) => line.attach(link),
            None => Ok(link),
        }
    }

    fn close(&mut self) {
        self.guard = None;
    }

    fn fate(&mut self) -> Option<String> {
        self.guard.as_mut().map(|guard| guard.fate())
    }
}
