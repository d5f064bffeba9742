//! Where a relay's lines go: straight to the link, or through a [`SerialLine`] to a serial port.

use std::time::Instant;

use mcpline::io::{SerialEvent, SerialLine};
use mcpline::rpc::OwnedMessage;

use super::pipe::ByteWriter;

pub struct Outlet {
    writer: ByteWriter,
    serial: Option<SerialLine>,
    opened_at: Instant,
}

impl Outlet {
    pub fn new(writer: ByteWriter, serial: Option<SerialLine>) -> Self {
        Self { writer, serial, opened_at: Instant::now() }
    }

    pub fn is_serial(&self) -> bool {
        self.serial.is_some()
    }

    pub fn write(&mut self, message: OwnedMessage) {
        let mut line = String::from(message);
        line.push('\n');
        match &mut self.serial {
            Some(serial) => serial.send(line.as_bytes()),
            None => self.writer.write(line.into()),
        }
    }

    /// The bytes that wait to be written.
    pub fn unsent(&self) -> usize {
        self.writer.unsent() + self.serial.as_ref().map_or(0, SerialLine::backlog)
    }

    /// Whether another call should be written now. Calls for a busy device are better left with
    /// the relay, where they outlast a restart.
    pub fn wants_more(&self) -> bool {
        self.serial.as_ref().is_none_or(|serial| serial.backlog() == 0)
    }

    /// Whether [`poll`](Self::poll) must be called often.
    pub fn keeps_time(&self) -> bool {
        self.serial.as_ref().is_some_and(|serial| !serial.is_idle())
    }

    /// Drops the lines that wait, and ends whatever part of one the device holds.
    pub fn start_afresh(&mut self) {
        self.writer.drop_unsent();
        match &mut self.serial {
            Some(serial) => serial.reset(),
            None => self.writer.write(b"\n".into()),
        }
    }

    /// Takes bytes from the link. It gives them back unless [`poll`](Self::poll) is to.
    pub fn receive(&mut self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let now = self.now();
        let Some(serial) = &mut self.serial else { return Some(bytes) };
        serial.receive(&bytes, now);
        None
    }

    /// Writes what a serial line has to, and gives the next thing that it has for the relay.
    pub fn poll(&mut self) -> Option<SerialEvent> {
        let now = self.now();
        loop {
            match self.serial.as_mut()?.poll(now)? {
                SerialEvent::Write(bytes) => self.writer.write(bytes),
                event => return Some(event),
            }
        }
    }

    fn now(&self) -> u64 {
        self.opened_at.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        if let Some(serial) = &mut self.serial {
            self.writer.write(serial.finish());
        }
    }
}
