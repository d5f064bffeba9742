//! Runs a [`SerialLine`] between a blocking client and a blocking port.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::vec::Vec;
use std::{boxed::Box, thread};

use super::super::Link;
use super::super::threads::write_all;
use super::{SerialEvent, SerialLine};
use crate::bytes::Clamped;

impl SerialLine {
    /// Gives a link that a [`Client`](crate::io::Client) can use in place of `port`.
    ///
    /// The port's reads must fail with [`ErrorKind::TimedOut`] after 100 ms or less of silence,
    /// since that is when the line looks at the time. A thread does the writing.
    pub fn attach(self, port: Link) -> io::Result<Link> {
        let (reader, mut writer) = port.into_parts();
        let (output, pieces) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new().name("mcpline serial".into()).spawn(move || {
            // A port that cannot be written cannot be read either, which ends the link.
            _ = pieces.iter().try_for_each(|piece| write_all(&mut writer, &piece));
        })?;
        let state = State {
            line: self,
            epoch: Instant::now(),
            output: Some(output),
            input: VecDeque::new(),
        };
        let shared = Shared(Arc::new(Mutex::new(state)));
        Ok(Link::new(Reader { port: reader, shared: shared.clone() }, Writer(shared)))
    }
}

struct State {
    line: SerialLine,
    epoch: Instant,
    /// For the port, until the client has closed its end.
    output: Option<Sender<Vec<u8>>>,
    /// For the client.
    input: VecDeque<u8>,
}

impl State {
    fn now(&self) -> u64 {
        self.epoch.elapsed().as_millis().try_into().unwrap_or(u64::MAX)
    }

    fn poll(&mut self) {
        while let Some(event) = self.line.poll(self.now()) {
            match event {
                SerialEvent::Write(bytes) => _ = self.output.as_ref().map(|it| it.send(bytes)),
                SerialEvent::Received(bytes) => self.input.extend(bytes),
                SerialEvent::Noise(text) => self.input.extend(text.into_iter().chain([b'\n'])),
            }
        }
    }
}

#[derive(Clone)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Reader {
    port: Box<dyn Read + Send>,
    shared: Shared,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.shared.lock().input.is_empty() {
            let count = match self.port.read(buffer) {
                Err(error) if error.kind() == ErrorKind::TimedOut => 0,
                Ok(count @ 1..) => count,
                end => return end,
            };
            let mut state = self.shared.lock();
            let now = state.now();
            state.line.receive(buffer.head(count), now);
            state.poll();
        }
        match self.shared.lock().input.read(buffer)? {
            0 => Err(ErrorKind::TimedOut.into()),
            count => Ok(count),
        }
    }
}

struct Writer(Shared);

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut state = self.0.lock();
        state.line.send(bytes);
        state.poll();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        if let Some(output) = state.output.take() {
            _ = output.send(state.line.finish());
        }
    }
}
